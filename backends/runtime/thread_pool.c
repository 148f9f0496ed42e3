#include "backends/runtime/thread_pool.h"

#include <stdatomic.h>

#include "core/base/tasks.h"

enum {
  SPIN_MICROSECONDS = 500,
  SPINS_BETWEEN_YIELDS = 64,
  CHUNKS_PER_SHARE = 8,
  CACHE_LINE_BYTES = 64,
};

/* Each worker starts on a share of its own, so that it meets the same data in every kernel and
 * every run, and then helps with the others'. A worker that the system holds back delays nobody. */
typedef struct {
  _Alignas(CACHE_LINE_BYTES) _Atomic guint64 next;
  guint64 end;
  ThreadPool *pool;
  GThread *thread;
} Worker;

struct ThreadPool {
  Worker *workers; /* the first is the caller */
  guint size;

  ThreadTask task;
  gpointer data;
  guint64 chunk;

  atomic_uint generation; /* counts jobs */
  atomic_bool open;       /* the job's fields may be read */
  atomic_uint helping, sleeping;
  atomic_bool stopping;
  GMutex lock;
  GCond wake;
};

guint thread_count(guint requested) {
  guint count = requested != 0 ? requested : processor_count();
  return MIN(count, MAX_THREADS);
}

static void relax(guint spins) {
  if (spins % SPINS_BETWEEN_YIELDS == 0)
    g_thread_yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static void work(ThreadPool *pool, guint worker) {
  for (guint i = 0; i < pool->size; i++) {
    Worker *owner = &pool->workers[(worker + i) % pool->size];
    while (owner->next < owner->end) {
      guint64 first = atomic_fetch_add(&owner->next, pool->chunk);
      if (first < owner->end)
        pool->task(pool->data, (gint64)first, (gint64)MIN(first + pool->chunk, owner->end), worker);
    }
  }
}

static guint await_job(ThreadPool *pool, guint seen) {
  gint64 deadline = g_get_monotonic_time() + SPIN_MICROSECONDS;
  for (guint spins = 1; pool->generation == seen && g_get_monotonic_time() < deadline; spins++)
    relax(spins);
  if (pool->generation == seen) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    pool->sleeping++;
    while (pool->generation == seen)
      g_cond_wait(&pool->wake, &pool->lock);
    pool->sleeping--;
  }
  return pool->generation;
}

static gpointer serve(gpointer data) {
  Worker *worker = data;
  ThreadPool *pool = worker->pool;
  for (guint seen = await_job(pool, 0); !pool->stopping; seen = await_job(pool, seen)) {
    /* Either the caller sees this and waits, or this sees that the job is over. */
    pool->helping++;
    if (pool->open)
      work(pool, (guint)(worker - pool->workers));
    pool->helping--;
  }
  return NULL;
}

static void announce(ThreadPool *pool) {
  pool->generation++;
  if (pool->sleeping > 0) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    g_cond_broadcast(&pool->wake);
  }
}

ThreadPool *thread_pool_new(guint threads) {
  ThreadPool *pool = g_new0(ThreadPool, 1);
  g_mutex_init(&pool->lock);
  g_cond_init(&pool->wake);
  pool->workers = g_aligned_alloc0(threads, sizeof(Worker), CACHE_LINE_BYTES);
  for (pool->size = 1; pool->size < threads; pool->size++) {
    Worker *worker = &pool->workers[pool->size];
    worker->pool = pool;
    worker->thread = g_thread_try_new("kernel", serve, worker, NULL);
    if (worker->thread == NULL)
      break;
  }
  return pool;
}

void thread_pool_free(ThreadPool *pool) {
  if (pool == NULL)
    return;
  pool->stopping = TRUE;
  announce(pool);
  for (guint i = 1; i < pool->size; i++)
    g_thread_join(pool->workers[i].thread);
  g_mutex_clear(&pool->lock);
  g_cond_clear(&pool->wake);
  g_aligned_free(pool->workers);
  g_free(pool);
}

static void share_out(ThreadPool *pool, guint64 count) {
  guint64 share = count / pool->size;
  guint64 first = 0;
  for (guint i = 0; i < pool->size; i++) {
    pool->workers[i].next = first;
    pool->workers[i].end = first += share + (i < count % pool->size);
  }
  pool->chunk = MAX(share / CHUNKS_PER_SHARE, 1);
}

void thread_pool_run(ThreadPool *pool, ThreadTask task, gpointer data, gint64 count) {
  if (count <= 1 || pool->size == 1) {
    task(data, 0, count, 0);
    return;
  }
  pool->task = task;
  pool->data = data;
  share_out(pool, (guint64)count);
  pool->open = TRUE;
  announce(pool);
  work(pool, 0);
  pool->open = FALSE;
  for (guint spins = 1; pool->helping > 0; spins++)
    relax(spins);
}
