#include "core/base/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/error.h"
#include "tests/support/test.h"

/* The test program is its own worker. */
static GVariant *obey(GVariant *request, WorkerChannel *channel, GError **error) {
  const char *order = g_variant_get_string(request, NULL);
  worker_notify(channel, g_variant_new_int32(getpid()));
  if (g_str_equal(order, "crash"))
    abort();
  if (g_str_equal(order, "die"))
    raise(SIGKILL);
  /* A sanitizer's allocator reports a failure itself, so these ask the kernel. */
  if (g_str_has_prefix(order, "exhaust") &&
      mmap(NULL, G_MAXSSIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
    if (g_str_has_suffix(order, "abort"))
      abort();
    g_error("failed to allocate");
  }
  while (g_str_equal(order, "hang"))
    pause();
  if (!g_str_equal(order, "refuse"))
    return g_variant_new_take_string(g_ascii_strup(order, -1));
  fail(error, ERROR_INPUT, "no");
  return NULL;
}

__attribute__((constructor(101))) static void serve_if_asked(int argc, char **argv) {
  if (argc == 2 && g_str_equal(argv[1], "--worker=test"))
    _exit(worker_serve(obey));
}

typedef struct {
  gint32 pid;
  GCancellable *cancel_on_notice;
} Observer;

static void on_notice(GVariant *notice, gpointer data) {
  Observer *observer = data;
  observer->pid = g_variant_get_int32(notice);
  g_cancellable_cancel(observer->cancel_on_notice);
}

static GVariant *order(Worker *worker, const char *text, guint deadline_ms, Observer *observer,
                       GError **error) {
  WorkerCall call = {"the job", deadline_ms, observer->cancel_on_notice, on_notice, observer};
  return worker_call(worker, g_variant_new_string(text), &call, error);
}

static gint32 assert_answers(Worker *worker) {
  Observer observer = {0};
  g_autoptr(GError) error = NULL;
  g_autoptr(GVariant) reply = order(worker, "echo", 0, &observer, &error);
  g_assert_no_error(error);
  g_assert_cmpstr(g_variant_get_string(reply, NULL), ==, "ECHO");
  return observer.pid;
}

TEST("/base/worker/stays-between-calls-and-passes-errors-on") {
  g_autoptr(Worker) worker = worker_new_for_role("test");
  gint32 pid = assert_answers(worker);
  g_autoptr(GError) error = NULL;
  g_assert_null(order(worker, "refuse", 0, &(Observer){0}, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_INPUT);
  g_assert_cmpint(assert_answers(worker), ==, pid);
}

TEST("/base/worker/carries-large-messages") {
  g_autoptr(Worker) worker = worker_new_for_role("test");
  g_autofree char *large = g_strnfill(5 << 20, 'a');
  g_autoptr(GVariant) reply = order(worker, large, 0, &(Observer){0}, NULL);
  g_assert_cmpuint(strspn(g_variant_get_string(reply, NULL), "A"), ==, 5 << 20);
}

static void assert_recovers(const char *text, guint deadline_ms, GCancellable *cancellable,
                            ErrorCode expected, const char *words) {
  g_autoptr(Worker) worker = worker_new_for_role("test");
  gint32 pid = assert_answers(worker);
  g_autoptr(GError) error = NULL;
  g_assert_null(order(worker, text, deadline_ms, &(Observer){0, cancellable}, &error));
  g_assert_error(error, UOPVIZ_ERROR, (gint)expected);
  assert_contains(error->message, words);
  g_assert_cmpint(kill(pid, 0), ==, -1);
  g_assert_cmpint(assert_answers(worker), !=, pid);
}

TEST("/base/worker/starts-again-after-a-crash") {
  assert_recovers("crash", 0, NULL, ERROR_RUN, "the job crashed");
  assert_recovers("die", 0, NULL, ERROR_RUN, "the job was killed");
}

TEST("/base/worker/running-out-of-memory-is-no-crash") {
  assert_recovers("exhaust and log", 0, NULL, ERROR_MEMORY, "the job ran out of memory");
  assert_recovers("exhaust and abort", 0, NULL, ERROR_MEMORY, "the job ran out of memory");
}

TEST("/base/worker/is-killed-at-its-deadline") {
  assert_recovers("hang", 50, NULL, ERROR_TIMEOUT, "the job did not finish");
}

TEST("/base/worker/is-killed-to-cancel") {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  assert_recovers("hang", 0, cancellable, ERROR_CANCELLED, "the job was cancelled");
}

TEST("/base/worker/outlives-a-cancelled-call-that-ends-in-its-grace") {
  g_autoptr(Worker) worker = worker_new_for_role("test");
  gint32 pid = assert_answers(worker);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  WorkerCall call = {"the job", 0, cancellable, on_notice, &(Observer){0, cancellable}, 60000};
  g_autoptr(GVariant) reply = worker_call(worker, g_variant_new_string("echo"), &call, NULL);
  g_assert_cmpint(assert_answers(worker), ==, pid);
  g_cancellable_reset(cancellable);
  call.grace_ms = 50;
  g_autoptr(GError) error = NULL;
  g_assert_null(worker_call(worker, g_variant_new_string("hang"), &call, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_CANCELLED);
}
