#include "app/gui/model/worker_pool.h"

enum { MAX_IDLE_WORKERS = 4, EDITING_GRACE_MS = 500 };

struct WorkerPool {
  GAsyncQueue *idle;
  GMutex stopwatch;
  Call terms;
  Worker *editing;
  GCancellable *editor; /* of the last call to borrow that, until it returns; under `lock` */
  GMutex lock;
};

WorkerPool *worker_pool_new(void) {
  WorkerPool *pool = g_atomic_rc_box_new0(WorkerPool);
  pool->idle = g_async_queue_new_full((GDestroyNotify)worker_free);
  g_mutex_init(&pool->stopwatch);
  pool->editing = worker_new_for_role("compile");
  g_mutex_init(&pool->lock);
  return pool;
}

WorkerPool *worker_pool_ref(WorkerPool *pool) {
  return g_atomic_rc_box_acquire(pool);
}

static void clear(gpointer data) {
  WorkerPool *pool = data;
  g_async_queue_unref(pool->idle);
  g_mutex_clear(&pool->stopwatch);
  worker_free(pool->editing);
  g_mutex_clear(&pool->lock);
}

void worker_pool_unref(WorkerPool *pool) {
  g_atomic_rc_box_release_full(pool, clear);
}

GMutex *worker_pool_stopwatch(WorkerPool *pool) {
  return &pool->stopwatch;
}

void worker_pool_set_terms(WorkerPool *pool, const Call *terms) {
  pool->terms = *terms;
}

/* It is worth waiting for a call that is cancelled, but not for another tab's. */
static gboolean claim_editing(WorkerPool *pool, GCancellable *cancellable) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
  if (pool->editor != NULL && !g_cancellable_is_cancelled(pool->editor))
    return FALSE;
  pool->editor = cancellable;
  return TRUE;
}

Call worker_pool_borrow(WorkerPool *pool, GCancellable *cancellable, gboolean follows_edit) {
  Call call = pool->terms;
  call.cancellable = cancellable;
  if (follows_edit && claim_editing(pool, cancellable)) {
    call.worker = pool->editing;
    call.grace_ms = EDITING_GRACE_MS;
  } else if ((call.worker = g_async_queue_try_pop(pool->idle)) == NULL) {
    call.worker = worker_new_for_role("compile");
  }
  return call;
}

void worker_pool_return(WorkerPool *pool, const Call *call) {
  if (call->worker == pool->editing) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    if (pool->editor == call->cancellable)
      pool->editor = NULL;
  } else if (g_async_queue_length(pool->idle) < MAX_IDLE_WORKERS) {
    g_async_queue_push_front(pool->idle, call->worker);
  } else {
    worker_free(call->worker);
  }
}
