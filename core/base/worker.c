#include "core/base/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/out_of_memory.h"

/* The two talk over a socket that the child finds at this descriptor, so that a library which
 * prints cannot garble a message. */
enum { CHILD_DESCRIPTOR = 3 };

enum { STATUS_OUT_OF_MEMORY = 100 + ENOMEM };

typedef enum { MESSAGE_REQUEST, MESSAGE_NOTICE, MESSAGE_REPLY, MESSAGE_ERROR } MessageKind;

typedef struct {
  guint64 kind, size;
} MessageHeader;

#define MAX_MESSAGE_BYTES (G_GUINT64_CONSTANT(16) << 30)

struct Worker {
  GStrv argv;
  GMutex lock;
  GPid pid; /* 0 while there is no process */
  int socket;
};

struct WorkerChannel {
  int socket;
  gint64 deadline; /* on the monotonic clock; 0 for none */
  int cancel;      /* readable once the call is cancelled; -1 for none */
  ErrorCode fault; /* why a transfer failed */
  gint64 grace;    /* until when `cancel` is not heeded */
};

/* Transfers */

static gboolean await(WorkerChannel *channel, short events) {
  for (;;) {
    gint64 now = g_get_monotonic_time();
    if (channel->deadline != 0 && now >= channel->deadline) {
      channel->fault = ERROR_TIMEOUT;
      return FALSE;
    }
    gboolean in_grace = now < channel->grace;
    gint64 until = MIN(in_grace ? channel->grace : G_MAXINT64,
                       channel->deadline != 0 ? channel->deadline : G_MAXINT64);
    int wait_ms = until != G_MAXINT64 ? (int)MIN((until - now + 999) / 1000, G_MAXINT) : -1;
    struct pollfd watched[] = {{channel->socket, events, 0},
                               {in_grace ? -1 : channel->cancel, POLLIN, 0}};
    if (poll(watched, 2, wait_ms) <= 0)
      continue;
    if (watched[1].revents != 0)
      channel->fault = ERROR_CANCELLED;
    return watched[1].revents == 0;
  }
}

static gboolean is_passing_fault(gssize count) {
  return count < 0 && (errno == EAGAIN || errno == EINTR);
}

static gboolean send_bytes(WorkerChannel *channel, const char *data, gsize size) {
  for (gsize done = 0; done < size;) {
    gssize count = send(channel->socket, data + done, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0)
      done += (gsize)count;
    else if (!is_passing_fault(count) || !await(channel, POLLOUT))
      return FALSE;
  }
  return TRUE;
}

static gboolean receive_bytes(WorkerChannel *channel, char *data, gsize size) {
  for (gsize done = 0; done < size;) {
    if (!await(channel, POLLIN))
      return FALSE;
    gssize count = recv(channel->socket, data + done, size - done, MSG_DONTWAIT);
    if (count > 0)
      done += (gsize)count;
    else if (!is_passing_fault(count))
      return FALSE;
  }
  return TRUE;
}

static gboolean send_message(WorkerChannel *channel, MessageKind kind, GVariant *body) {
  g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(body));
  MessageHeader header = {kind, g_variant_get_size(boxed)};
  return send_bytes(channel, (const char *)&header, sizeof header) &&
         send_bytes(channel, g_variant_get_data(boxed), header.size);
}

static GVariant *receive_message(WorkerChannel *channel, MessageKind *kind) {
  MessageHeader header;
  if (!receive_bytes(channel, (char *)&header, sizeof header) || header.size > MAX_MESSAGE_BYTES)
    return NULL;
  g_autofree char *data = g_try_malloc(header.size);
  if (data == NULL)
    channel->fault = ERROR_MEMORY;
  if (data == NULL || !receive_bytes(channel, data, header.size))
    return NULL;
  *kind = (MessageKind)header.kind;
  g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), header.size);
  g_autoptr(GVariant) boxed =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, FALSE));
  return g_variant_get_variant(boxed);
}

/* The parent's end */

Worker *worker_new(const char *const *argv) {
  Worker *worker = g_new0(Worker, 1);
  worker->argv = g_strdupv((GStrv)argv);
  g_mutex_init(&worker->lock);
  return worker;
}

Worker *worker_new_for_role(const char *role) {
  g_autofree char *option = g_strconcat("--worker=", role, NULL);
  /* This link holds even after the program is upgraded or rebuilt. */
  return worker_new((const char *const[]){"/proc/self/exe", option, NULL});
}

/* Returns an errno. GLib would fork, which stalls a large process and then makes each of its pages
 * fault again. The child gets a group of its own, so that a kill takes the compilers that it
 * started too. */
static int spawn(char **argv, int socket, GPid *pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, CHILD_DESCRIPTOR);
  posix_spawn_file_actions_addclosefrom_np(&actions, CHILD_DESCRIPTOR + 1);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  int cause = posix_spawn(pid, argv[0], &actions, &attributes, argv, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

static gboolean start(Worker *worker, GError **error) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return fail(error, ERROR_RUN, "cannot start a worker process: %s", g_strerror(errno));
  int cause = spawn(worker->argv, ends[1], &worker->pid);
  close(ends[1]);
  worker->socket = ends[0];
  if (cause == 0)
    return TRUE;
  close(ends[0]);
  worker->pid = 0;
  return fail(error, ERROR_RUN, "cannot start a worker process %s: %s", worker->argv[0],
              g_strerror(cause));
}

/* Returns the wait status. */
static int stop(Worker *worker) {
  int status = 0;
  kill(-worker->pid, SIGKILL);
  while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
    ;
  close(worker->socket);
  worker->pid = 0;
  return status;
}

/* An idle worker has nothing to say, so a readable socket means that it has died. */
static gboolean has_died(const Worker *worker) {
  struct pollfd watched = {worker->socket, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

/* Lets an idle worker exit by itself, so that a leak checker or a profiler in it can report. */
static void dismiss(Worker *worker) {
  struct pollfd watched = {worker->socket, POLLIN, 0};
  shutdown(worker->socket, SHUT_WR);
  poll(&watched, 1, 2000);
  stop(worker);
}

void worker_free(Worker *worker) {
  if (worker->pid != 0)
    dismiss(worker);
  g_mutex_clear(&worker->lock);
  g_strfreev(worker->argv);
  g_free(worker);
}

static void report_loss(ErrorCode fault, int status, const WorkerCall *call, GError **error) {
  if (fault == ERROR_CANCELLED)
    fail(error, fault, "%s was cancelled", call->activity);
  else if (fault == ERROR_TIMEOUT)
    fail(error, fault, "%s did not finish within %g s", call->activity, call->deadline_ms / 1e3);
  else if (fault == ERROR_MEMORY ||
           (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_OUT_OF_MEMORY))
    fail(error, ERROR_MEMORY, "%s ran out of memory", call->activity);
  else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    fail(error, fault, "%s was killed, as the system does when it runs out of memory",
         call->activity);
  else if (WIFSIGNALED(status))
    fail(error, fault, "%s crashed: %s", call->activity, g_strsignal(WTERMSIG(status)));
  else
    fail(error, fault, "%s ended its process with status %d", call->activity, WEXITSTATUS(status));
}

/* The reply or the error that ends a call, or NULL if the channel failed. */
static GVariant *converse(WorkerChannel *channel, GVariant *request, const WorkerCall *call,
                          MessageKind *kind) {
  if (!send_message(channel, MESSAGE_REQUEST, request))
    return NULL;
  for (;;) {
    g_autoptr(GVariant) message = receive_message(channel, kind);
    if (message == NULL || *kind != MESSAGE_NOTICE)
      return g_steal_pointer(&message);
    if (call->on_notice != NULL)
      call->on_notice(message, call->data);
  }
}

static GVariant *call_running(Worker *worker, GVariant *request, const WorkerCall *call,
                              GError **error) {
  gint64 now = g_get_monotonic_time(), deadline = now + (gint64)call->deadline_ms * 1000;
  WorkerChannel channel = {worker->socket, call->deadline_ms != 0 ? deadline : 0,
                           g_cancellable_get_fd(call->cancellable), ERROR_RUN,
                           now + (gint64)call->grace_ms * 1000};
  MessageKind kind = MESSAGE_REPLY;
  g_autoptr(GVariant) answer = converse(&channel, request, call, &kind);
  if (channel.cancel >= 0)
    g_cancellable_release_fd(call->cancellable);
  if (answer == NULL) {
    report_loss(channel.fault, stop(worker), call, error);
    return NULL;
  }
  if (kind == MESSAGE_REPLY)
    return g_steal_pointer(&answer);
  gint32 code = ERROR_RUN;
  const char *message = "";
  g_variant_get(answer, "(i&s)", &code, &message);
  fail(error, (ErrorCode)code, "%s", message);
  return NULL;
}

GVariant *worker_call(Worker *worker, GVariant *request, const WorkerCall *call, GError **error) {
  g_autoptr(GVariant) owned = g_variant_ref_sink(request);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
  if (g_cancellable_is_cancelled(call->cancellable)) {
    report_loss(ERROR_CANCELLED, 0, call, error);
    return NULL;
  }
  if (worker->pid != 0 && has_died(worker))
    stop(worker);
  if (worker->pid == 0 && !start(worker, error))
    return NULL;
  return call_running(worker, owned, call, error);
}

/* The child's end */

/* The kernel's parent-death signal follows the thread that spawned us, which may end long before
 * the parent does. So watch the socket instead. */
static gpointer die_with_parent(gpointer unused) {
  struct pollfd watched = {CHILD_DESCRIPTOR, 0, 0};
  while (poll(&watched, 1, -1) <= 0)
    ;
  kill(0, SIGKILL);
  return NULL;
}

static GVariant *error_to_variant(const GError *error) {
  gint32 code = error->domain == UOPVIZ_ERROR ? error->code : ERROR_RUN;
  return g_variant_new("(i@s)", code,
                       g_variant_new_take_string(g_utf8_make_valid(error->message, -1)));
}

static gboolean answer_request(WorkerChannel *channel, WorkerHandler handler) {
  MessageKind kind = MESSAGE_REQUEST;
  g_autoptr(GVariant) request = receive_message(channel, &kind);
  if (request == NULL)
    return FALSE;
  g_autoptr(GError) error = NULL;
  /* So that a shortage which an earlier request survived does not explain a crash in this one. */
  errno = 0;
  g_autoptr(GVariant) reply = handler(request, channel, &error);
  if (reply == NULL)
    return send_message(channel, MESSAGE_ERROR, error_to_variant(error));
  return send_message(channel, MESSAGE_REPLY, g_variant_take_ref(reply));
}

int worker_serve(WorkerHandler handler) {
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(CHILD_DESCRIPTOR, SOL_SOCKET, SO_TYPE, &type, &size) != 0 ||
      getpgrp() != getpid()) {
    g_printerr("uopviz: a worker is started by uopviz itself\n");
    return 2;
  }
  dup2(STDERR_FILENO, STDOUT_FILENO);
  signal(SIGTTOU, SIG_IGN);
  out_of_memory_watch(STATUS_OUT_OF_MEMORY, "", "");
  g_thread_unref(g_thread_new("orphan-watch", die_with_parent, NULL));
  WorkerChannel channel = {CHILD_DESCRIPTOR, 0, -1, ERROR_RUN};
  while (answer_request(&channel, handler))
    ;
  return channel.fault == ERROR_MEMORY ? STATUS_OUT_OF_MEMORY : 0;
}

void worker_notify(WorkerChannel *channel, GVariant *notice) {
  send_message(channel, MESSAGE_NOTICE, notice);
}
