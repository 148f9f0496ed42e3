/* Runs a plan over its launch grid, one work-group after another. Threads that never wait for each
 * other run in turn, in the same cells. If the plan has a BARRIER or a WMMA, every thread of the
 * group has cells of its own and runs until it must wait; when all wait, they are let go. The
 * *chosen* thread is the one whose lanes the caller gets. */
#include "core/eval/evaluator.h"

#include "core/ir/arg.h"

enum { MAX_GROUP_CELLS = 1 << 25, MAX_GROUP_THREADS = 1 << 20 };

struct Evaluator {
  EvalPlan *plan;
  Tensors *tensors;
  Observer observe;
  gpointer observer_data;
  Thread *threads;
  Cell *cells;
  Accumulator *accumulators;
  gsize room; /* threads */
};

/* Launch axes that run through their values together, the first fastest. */
typedef struct {
  guint axes[MAX_LAUNCH_AXES];
  guint n_axes;
  Wide size;
} Odometer;

typedef struct {
  gint64 counts[MAX_LAUNCH_AXES], turns[MAX_LAUNCH_AXES];
  Odometer groups, threads;
  guint chosen; /* of the threads */
} Launch;

Evaluator *evaluator_new(Node *root, GHashTable *opaque) {
  Evaluator *evaluator = g_new0(Evaluator, 1);
  evaluator->plan = eval_plan_new(root, opaque);
  evaluator->tensors = tensors_new(opaque);
  return evaluator;
}

static void free_threads(Evaluator *evaluator) {
  g_free(evaluator->threads);
  g_free(evaluator->cells);
  g_free(evaluator->accumulators);
}

void evaluator_free(Evaluator *evaluator) {
  free_threads(evaluator);
  tensors_free(evaluator->tensors);
  eval_plan_free(evaluator->plan);
  g_free(evaluator);
}

const EvalPlan *evaluator_plan(const Evaluator *evaluator) {
  return evaluator->plan;
}

Tensors *evaluator_tensors(const Evaluator *evaluator) {
  return evaluator->tensors;
}

void evaluator_observe(Evaluator *evaluator, Observer observe, gpointer data) {
  evaluator->observe = observe;
  evaluator->observer_data = data;
}

/* A warp's turns are consecutive threads, as are those of local dim 0. */
static gint64 speed_rank(Node *axis) {
  if (axis->op == OP_RANGE)
    return range_axis(axis) == AXIS_WARP ? -1 : 0;
  return axis->arg[ARG_SPECIAL_DIM];
}

static void odometer_add(Odometer *odometer, const EvalPlan *plan, guint axis, gint64 count) {
  guint at = odometer->n_axes++;
  for (;
       at > 0 && speed_rank(plan->launch[odometer->axes[at - 1]]) > speed_rank(plan->launch[axis]);
       at--)
    odometer->axes[at] = odometer->axes[at - 1];
  odometer->axes[at] = axis;
  odometer->size = MIN(odometer->size * MAX(count, 0), G_MAXINT64);
}

static void odometer_set(const Odometer *odometer, const Launch *launch, gint64 number,
                         gint64 *turns) {
  for (guint i = 0; i < odometer->n_axes; i++) {
    guint axis = odometer->axes[i];
    turns[axis] = number % launch->counts[axis];
    number /= launch->counts[axis];
  }
}

static void prepare_launch(Evaluator *evaluator, World *world, Launch *launch) {
  const EvalPlan *plan = evaluator->plan;
  gboolean is_whole = world->extent == EXTENT_WHOLE;
  launch->groups = launch->threads = (Odometer){.size = 1};
  for (guint axis = 0; axis < plan->n_launch; axis++) {
    Node *node = plan->launch[axis];
    gint64 count = tensors_element(evaluator->tensors, node->src[0], 0).value.i;
    launch->counts[axis] = count;
    launch->turns[axis] = is_whole ? 0 : world_turn(world, node, count);
    if (launch_axis_is_local(node) && (is_whole || plan->is_collective || world->whole_group))
      odometer_add(&launch->threads, plan, axis, count);
    else if (is_whole)
      odometer_add(&launch->groups, plan, axis, count);
  }
  launch->chosen = 0;
  if (launch->threads.size > MAX_GROUP_THREADS)
    world_stop(world, OUTCOME_EXHAUSTED);
  for (guint i = launch->threads.n_axes; i-- > 0;) {
    guint axis = launch->threads.axes[i];
    launch->chosen = launch->chosen * (guint)launch->counts[axis] + (guint)launch->turns[axis];
  }
}

static gboolean make_room(Evaluator *evaluator, World *world, gsize threads) {
  const EvalPlan *plan = evaluator->plan;
  if (threads <= evaluator->room)
    return TRUE;
  if (threads * plan->n_cells > MAX_GROUP_CELLS)
    return world_stop(world, OUTCOME_EXHAUSTED);
  free_threads(evaluator);
  evaluator->threads = g_new(Thread, threads);
  evaluator->cells = g_new0(Cell, threads * plan->n_cells);
  evaluator->accumulators = g_new(Accumulator, threads * plan->n_accumulators + 1);
  evaluator->room = threads;
  return TRUE;
}

static Thread *start_thread(Evaluator *evaluator, World *world, const Launch *launch, guint number,
                            gsize seat) {
  const EvalPlan *plan = evaluator->plan;
  Thread *thread = &evaluator->threads[seat];
  thread->plan = plan;
  thread->world = world;
  thread->tensors = evaluator->tensors;
  thread->observe = number == launch->chosen ? evaluator->observe : NULL;
  thread->observer_data = evaluator->observer_data;
  thread->number = number ^ launch->chosen;
  /* The first thread does all its work too, since it may be the one that writes for the group. */
  thread->only_serves = plan->only_copies && world->extent == EXTENT_SOME_OUTPUTS && number != 0 &&
                        number != launch->chosen;
  thread->cells = &evaluator->cells[seat * plan->n_cells];
  thread->accumulators = &evaluator->accumulators[seat * plan->n_accumulators];
  for (guint axis = 0; axis < plan->n_launch; axis++)
    thread->launch[axis] = launch->turns[axis];
  odometer_set(&launch->threads, launch, number, thread->launch);
  thread_start(thread);
  return thread;
}

/* Lets the waiting threads go on: those at a WMMA, or else all from their barrier. Returns FALSE
 * once none waits. */
static gboolean release(Thread *threads, guint count) {
  gboolean released = FALSE;
  for (guint i = 0; i < count;) {
    gboolean multiplies = threads[i].task != NULL && threads[i].task->node->op == OP_WMMA;
    i += multiplies ? threads_multiply(&threads[i], count - i, count) : 1;
    released |= multiplies;
  }
  if (released)
    return TRUE;
  for (guint i = 0; i < count; i++) {
    if (threads[i].task != NULL) {
      thread_resume(&threads[i]);
      released = TRUE;
    }
  }
  return released;
}

static void run_together(Evaluator *evaluator, World *world, const Launch *launch) {
  guint count = (guint)launch->threads.size;
  world->worker++;
  for (guint number = 0; number < count; number++)
    start_thread(evaluator, world, launch, number, number);
  do {
    for (guint i = 0; i < count; i++)
      thread_run(&evaluator->threads[i]);
  } while (world->outcome == OUTCOME_DONE && release(evaluator->threads, count));
}

/* The chosen thread has a seat of its own, so that its lanes outlast the others. */
static void run_in_turn(Evaluator *evaluator, World *world, const Launch *launch) {
  for (guint number = 0; number < launch->threads.size && world_spend(world, 1); number++) {
    world->worker++;
    thread_run(start_thread(evaluator, world, launch, number, number != launch->chosen));
  }
}

const Cell *evaluator_run(Evaluator *evaluator, World *world) {
  const EvalPlan *plan = evaluator->plan;
  if (plan->problem != NULL) {
    world_fail(world, OUTCOME_MEANINGLESS, "%s", plan->problem);
    return NULL;
  }
  tensors_begin(evaluator->tensors, world);
  Launch launch;
  prepare_launch(evaluator, world, &launch);
  gsize seats = (gsize)CLAMP(launch.threads.size, 1, plan->is_collective ? G_MAXINT : 2);
  if (world->outcome != OUTCOME_DONE || !make_room(evaluator, world, seats))
    return NULL;
  for (gint64 group = 0; group < launch.groups.size && world_spend(world, 1); group++) {
    cell_map_empty(&world->scratch);
    odometer_set(&launch.groups, &launch, group, launch.turns);
    if (plan->is_collective)
      run_together(evaluator, world, &launch);
    else
      run_in_turn(evaluator, world, &launch);
  }
  if (world->outcome != OUTCOME_DONE)
    return NULL;
  gsize seat = plan->is_collective ? launch.chosen : 0;
  return &evaluator->cells[seat * plan->n_cells + plan->result->cell];
}
