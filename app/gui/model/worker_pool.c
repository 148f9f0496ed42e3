#include "app/gui/model/worker_pool.h"

enum { MAX_IDLE_WORKERS = 4 };

struct WorkerPool {
  GAsyncQueue *idle;
  GMutex stopwatch;
  Call terms;
};

WorkerPool *worker_pool_new(void) {
  WorkerPool *pool = g_atomic_rc_box_new0(WorkerPool);
  pool->idle = g_async_queue_new_full((GDestroyNotify)worker_free);
  g_mutex_init(&pool->stopwatch);
  return pool;
}

WorkerPool *worker_pool_ref(WorkerPool *pool) {
  return g_atomic_rc_box_acquire(pool);
}

static void clear(gpointer data) {
  WorkerPool *pool = data;
  g_async_queue_unref(pool->idle);
  g_mutex_clear(&pool->stopwatch);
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

Call worker_pool_borrow(WorkerPool *pool) {
  Worker *worker = g_async_queue_try_pop(pool->idle);
  Call call = pool->terms;
  call.worker = worker != NULL ? worker : worker_new_for_role("compile");
  return call;
}

void worker_pool_return(WorkerPool *pool, Worker *worker) {
  if (g_async_queue_length(pool->idle) < MAX_IDLE_WORKERS)
    g_async_queue_push_front(pool->idle, worker);
  else
    worker_free(worker);
}
