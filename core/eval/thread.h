/* One thread's way through a plan, up to its end or to a task that needs the other threads. */
#pragma once

#include "core/eval/plan.h"
#include "core/eval/tensor.h"

typedef struct Thread Thread;

/* Sees each task's lanes as they are computed. */
typedef void (*Observer)(const Thread *thread, const Task *task, gpointer data);

struct Thread {
  const EvalPlan *plan;
  World *world;
  Tensors *tensors;
  Observer observe; /* may be NULL */
  gpointer observer_data;

  guint number;         /* in its work-group, but 0 for the chosen thread */
  gboolean only_serves; /* it leaves out the tasks that no other thread needs */
  gint64 launch[MAX_LAUNCH_AXES];
  Cell *cells;
  Accumulator *accumulators;
  const Task *task; /* the next one; NULL at the end */
};

static inline Cell *thread_cells(const Thread *thread, const Task *task) {
  return &thread->cells[task->cell];
}

void thread_start(Thread *thread);
/* Stops before a BARRIER or a WMMA, at the end, or when the world stops. */
void thread_run(Thread *thread);
/* Goes on past the task that it stopped before, which has been done for it. */
void thread_resume(Thread *thread);

/* A TASK_COMPUTE other than those two. */
void thread_compute(Thread *thread, const Task *task);
/* Does the WMMA of the warp that starts at `threads`, the last `available` of their work-group, and
 * returns how many threads that is. A work-group of one stands for a warp of equal threads. */
guint threads_multiply(Thread *threads, guint available, guint group_size);
/* Which of its positions an UNROLL or a TASK_GATHER is at. */
gsize thread_unrolled_position(const Thread *thread, const Task *task);
