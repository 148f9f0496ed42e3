#include "backends/runtime/thread_pool.h"

#include "tests/support/test.h"

enum { THREADS = 5, MOST_ITEMS = 300 };

typedef struct {
  gint visits[MOST_ITEMS];
  gint busy[THREADS];
} Job;

static void visit(gpointer data, gint64 first, gint64 end, guint worker) {
  Job *job = data;
  g_assert_cmpuint(worker, <, THREADS);
  g_assert_cmpint(g_atomic_int_add(&job->busy[worker], 1), ==, 0);
  for (gint64 item = first; item < end; item++)
    g_atomic_int_inc(&job->visits[item]);
  g_thread_yield();
  g_atomic_int_add(&job->busy[worker], -1);
}

TEST("/backends/thread-pool/each-item-once") {
  g_autoptr(ThreadPool) pool = thread_pool_new(THREADS);
  for (gint count = 0; count <= MOST_ITEMS; count += 1 + count / 16) {
    Job job = {0};
    /* Now and then the workers have time to fall asleep. */
    if (count % 10 == 0)
      g_usleep(2000);
    thread_pool_run(pool, visit, &job, count);
    for (gint item = 0; item < MOST_ITEMS; item++)
      g_assert_cmpint(job.visits[item], ==, item < count);
  }
}
