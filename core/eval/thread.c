#include "core/eval/thread.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/ir/arg.h"

enum { FEW_REDUCE_TURNS = 2 };

static gint64 count_of(const Thread *thread, const Task *loop) {
  return loop->node == NULL ? loop->size : thread_cells(thread, loop->operands[0])->value.i;
}

static gint64 choose_turn(Thread *thread, const Task *loop, gint64 count) {
  if (loop->node == NULL)
    return world_unrolled(thread->world, loop->axis, count);
  if (loop->node->op == OP_RANGE)
    return world_turn(thread->world, loop->node, count);
  return count > 0 ? 0 : world_stop(thread->world, OUTCOME_VACUOUS);
}

static void set_turn(Thread *thread, const Task *task, gint64 turn) {
  gboolean is_typed = task->node != NULL && task->node->op != OP_IF;
  ScalarType type = is_typed ? node_scalar(task->node) : TYPE_INDEX;
  Cell *cell = thread_cells(thread, task);
  *cell = cell_exact(type, (Value){.i = turn});
  if (thread->observe != NULL)
    thread->observe(thread, task, thread->observer_data);
}

static gboolean has_axis(const Task *loop, AxisType axis) {
  return loop->node != NULL && loop->node->op == OP_RANGE && range_axis(loop->node) == axis;
}

static gint64 turns_to_run(const World *world, const Task *loop) {
  if (world->extent == EXTENT_FEW_TURNS && loop->node != NULL)
    return has_axis(loop, AXIS_REDUCE) ? FEW_REDUCE_TURNS : 1;
  /* The threads of a work-group may fill local memory for each other. */
  gboolean may_share = has_axis(loop, AXIS_LOCAL) || has_axis(loop, AXIS_GROUP_REDUCE);
  return world->extent == EXTENT_SOME_OUTPUTS && loop->spreads_output && !may_share ? 1
                                                                                    : G_MAXINT64;
}

/* Whether the body is to run. */
static gboolean enter_loop(Thread *thread, const Task *loop) {
  gint64 first = 0, end = count_of(thread, loop), turns = turns_to_run(thread->world, loop);
  if (loop->node != NULL && (thread_cells(thread, loop->operands[0])->flags & CELL_UNKNOWN))
    return world_fail(thread->world, OUTCOME_UNKNOWN, "how often a loop runs is not known");
  if (end <= 0 || loop->first == NULL)
    return FALSE;
  if (turns < end) {
    first = choose_turn(thread, loop, end);
    end = first + MIN(turns, end - first);
  }
  thread_cells(thread, loop)[1].value.i = end;
  set_turn(thread, loop, first);
  return TRUE;
}

/* What comes after `task`, which may be the next turn of its loop. */
static const Task *successor(Thread *thread, const Task *task) {
  while (task->next == NULL) {
    task = task->loop;
    if (task->loop == NULL)
      return NULL;
    const Cell *state = thread_cells(thread, task);
    if (state[0].value.i + 1 < state[1].value.i) {
      set_turn(thread, task, state[0].value.i + 1);
      return task->first;
    }
  }
  return task->next;
}

static void accumulate(Thread *thread, const Task *task) {
  const Task *reduce = task->target;
  const Cell *terms = thread_cells(thread, reduce->operands[0]);
  guint per_lane = task->lanes / reduce->lanes;
  for (guint lane = 0; lane < task->lanes; lane++)
    accumulator_add(&thread->accumulators[reduce->accumulator + lane / per_lane],
                    (Op)task->node->arg[ARG_OP], &terms[lane], thread->world->errors);
}

gsize thread_unrolled_position(const Thread *thread, const Task *task) {
  gint64 position = 0;
  for (guint i = 1; i < task->n_operands; i++)
    position =
        position * task->operands[i]->size + thread_cells(thread, task->operands[i])->value.i;
  return (gsize)position;
}

static void gather(Thread *thread, const Task *task) {
  Cell *lanes = thread_cells(thread, task->target);
  memcpy(&lanes[thread_unrolled_position(thread, task) * task->lanes],
         thread_cells(thread, task->operands[0]), task->lanes * sizeof(Cell));
}

static void take_as_unknown(Thread *thread, const Task *task) {
  guint64 context = 0;
  for (guint i = 0; i < task->n_operands; i++)
    context = hash_scramble(context, thread_cells(thread, task->operands[i])->value.u);
  context = task->n_operands > 0 || thread->number > 0 ? hash_scramble(context, thread->number) : 0;
  if (node_scalar(task->node) == TYPE_VOID) {
    Place place = {region_key(REGION_OPAQUE, task->node->id, 0), (gint64)context};
    cell_map_set(&thread->world->writes, place, cell_zero(TYPE_BOOL));
    return;
  }
  for (guint lane = 0; lane < task->lanes; lane++)
    thread_cells(thread, task)[lane] = world_opaque(thread->world, task->node, context + lane);
}

static Cell chosen_element(Thread *thread, Node *tensor) {
  gint64 position = tensors_choose(thread->tensors, tensor);
  return tensors_element(thread->tensors,
                         tensor == thread->plan->root ? tensor_value(tensor) : tensor, position);
}

/* Whether the task's lanes are now set. */
static gboolean execute(Thread *thread, const Task *task) {
  switch (task->kind) {
  case TASK_COMPUTE:
    thread_compute(thread, task);
    return TRUE;
  case TASK_TENSOR:
    *thread_cells(thread, task) = chosen_element(thread, task->node);
    return TRUE;
  case TASK_OPAQUE:
    take_as_unknown(thread, task);
    return TRUE;
  case TASK_FREE:
    set_turn(thread, task, choose_turn(thread, task, count_of(thread, task)));
    break;
  case TASK_LAUNCH:
    set_turn(thread, task, thread->launch[task->axis]);
    break;
  case TASK_ACCUMULATE:
    accumulate(thread, task);
    break;
  case TASK_GATHER:
    gather(thread, task);
    break;
  case TASK_LOOP:
    break;
  }
  return FALSE;
}

void thread_start(Thread *thread) {
  if (thread->plan->n_accumulators > 0)
    memset(thread->accumulators, 0, thread->plan->n_accumulators * sizeof(Accumulator));
  thread->task = thread->plan->top.first;
}

void thread_resume(Thread *thread) {
  if (thread->observe != NULL && thread->world->outcome == OUTCOME_DONE)
    thread->observe(thread, thread->task, thread->observer_data);
  thread->task = successor(thread, thread->task);
}

/* Whether a task is left. */
static gboolean skip_to_needed(Thread *thread) {
  while (thread->only_serves && thread->task != NULL && !thread->task->serves_group)
    thread->task = successor(thread, thread->task);
  return thread->task != NULL;
}

void thread_run(Thread *thread) {
  while (skip_to_needed(thread) && world_spend(thread->world, thread->task->lanes)) {
    const Task *task = thread->task;
    if (task->kind == TASK_COMPUTE && node_is(task->node, OPS(BARRIER) | OPS(WMMA)))
      return;
    /* Only the chosen thread has to be inside the loops that the root is inside. */
    if (task->kind == TASK_FREE && thread->number != 0 && count_of(thread, task) <= 0)
      thread->task = NULL;
    else if (task->kind == TASK_LOOP && enter_loop(thread, task))
      thread->task = task->first;
    else if (execute(thread, task))
      thread_resume(thread);
    else
      thread->task = successor(thread, task);
  }
}
