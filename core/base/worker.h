/* A child process that does work which may hang or crash. It is spawned on first use, kept between
 * calls, killed at a deadline and started again by the next call. It dies with its parent.
 *
 * A call sends one request and receives any number of notices, then one reply or an error. */
#pragma once

#include <gio/gio.h>

typedef struct Worker Worker;

/* `argv` starts a program that calls worker_serve(). */
Worker *worker_new(const char *const *argv);
/* A worker that runs this very program with `--worker=ROLE`. */
Worker *worker_new_for_role(const char *role);
void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)

typedef struct {
  const char *activity; /* the subject of a failure's message: "layout", "the kernel" */
  guint deadline_ms;    /* 0 for none */
  GCancellable *cancellable;
  void (*on_notice)(GVariant *notice, gpointer data);
  gpointer data;
  /* Until it is this old, a cancelled call is left to end, so that the process lives on with all
   * that it has learnt. It may then succeed. */
  guint grace_ms;
} WorkerCall;

/* Blocks; calls from several threads take turns. Sinks a floating `request`. Fails with the
 * handler's error, or with ERROR_TIMEOUT, ERROR_CANCELLED, ERROR_MEMORY, or ERROR_RUN if the
 * process died. */
GVariant *worker_call(Worker *worker, GVariant *request, const WorkerCall *call, GError **error);

/* The child's end. */
typedef struct WorkerChannel WorkerChannel;
typedef GVariant *(*WorkerHandler)(GVariant *request, WorkerChannel *channel, GError **error);

/* Answers requests until the parent hangs up, and returns an exit status. */
int worker_serve(WorkerHandler handler);
void worker_notify(WorkerChannel *channel, GVariant *notice);
