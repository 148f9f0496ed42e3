#include "core/eval/thread.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/ir/arg.h"

enum { FEW_REDUCE_TURNS = 2 };

static gint64 count_of(const Thread *thread, const Step *loop) {
  return loop->node == NULL ? loop->size : thread_cells(thread, loop->operands[0])->value.i;
}

static gint64 choose_turn(Thread *thread, const Step *loop, gint64 count) {
  if (loop->node == NULL)
    return world_unrolled(thread->world, loop->axis, count);
  if (loop->node->op == OP_RANGE)
    return world_turn(thread->world, loop->node, count);
  return count > 0 ? 0 : world_stop(thread->world, OUTCOME_VACUOUS);
}

static void set_turn(Thread *thread, const Step *step, gint64 turn) {
  gboolean is_typed = step->node != NULL && step->node->op != OP_IF;
  ScalarType type = is_typed ? node_scalar(step->node) : TYPE_INDEX;
  Cell *cell = thread_cells(thread, step);
  *cell = cell_exact(type, (Value){.i = turn});
  if (thread->observe != NULL)
    thread->observe(thread, step, thread->observer_data);
}

static gboolean has_axis(const Step *loop, AxisType axis) {
  return loop->node != NULL && loop->node->op == OP_RANGE && range_axis(loop->node) == axis;
}

static gint64 turns_to_run(const World *world, const Step *loop) {
  if (world->extent == EXTENT_FEW_TURNS && loop->node != NULL)
    return has_axis(loop, AXIS_REDUCE) ? FEW_REDUCE_TURNS : 1;
  /* The threads of a work-group may fill local memory for each other. */
  gboolean may_share = has_axis(loop, AXIS_LOCAL) || has_axis(loop, AXIS_GROUP_REDUCE);
  return world->extent == EXTENT_SOME_OUTPUTS && loop->spreads_output && !may_share ? 1
                                                                                    : G_MAXINT64;
}

/* Whether the body is to run. */
static gboolean enter_loop(Thread *thread, const Step *loop) {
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

/* What comes after `step`, which may be the next turn of its loop. */
static const Step *successor(Thread *thread, const Step *step) {
  while (step->next == NULL) {
    step = step->loop;
    if (step->loop == NULL)
      return NULL;
    const Cell *state = thread_cells(thread, step);
    if (state[0].value.i + 1 < state[1].value.i) {
      set_turn(thread, step, state[0].value.i + 1);
      return step->first;
    }
  }
  return step->next;
}

static void accumulate(Thread *thread, const Step *step) {
  const Step *reduce = step->target;
  const Cell *terms = thread_cells(thread, reduce->operands[0]);
  guint per_lane = step->lanes / reduce->lanes;
  for (guint lane = 0; lane < step->lanes; lane++)
    accumulator_add(&thread->accumulators[reduce->accumulator + lane / per_lane],
                    (Op)step->node->arg[ARG_OP], &terms[lane], thread->world->errors);
}

gsize thread_unrolled_position(const Thread *thread, const Step *step) {
  gint64 position = 0;
  for (guint i = 1; i < step->n_operands; i++)
    position =
        position * step->operands[i]->size + thread_cells(thread, step->operands[i])->value.i;
  return (gsize)position;
}

static void gather(Thread *thread, const Step *step) {
  Cell *lanes = thread_cells(thread, step->target);
  memcpy(&lanes[thread_unrolled_position(thread, step) * step->lanes],
         thread_cells(thread, step->operands[0]), step->lanes * sizeof(Cell));
}

static void take_as_unknown(Thread *thread, const Step *step) {
  guint64 context = 0;
  for (guint i = 0; i < step->n_operands; i++)
    context = hash_scramble(context, thread_cells(thread, step->operands[i])->value.u);
  context = step->n_operands > 0 || thread->number > 0 ? hash_scramble(context, thread->number) : 0;
  if (node_scalar(step->node) == TYPE_VOID) {
    Place place = {region_key(REGION_OPAQUE, step->node->id, 0), (gint64)context};
    cell_map_set(&thread->world->writes, place, cell_zero(TYPE_BOOL));
    return;
  }
  for (guint lane = 0; lane < step->lanes; lane++)
    thread_cells(thread, step)[lane] = world_opaque(thread->world, step->node, context + lane);
}

static Cell chosen_element(Thread *thread, Node *tensor) {
  gint64 position = tensors_choose(thread->tensors, tensor);
  return tensors_element(thread->tensors,
                         tensor == thread->plan->root ? tensor_value(tensor) : tensor, position);
}

/* Whether the step's lanes are now set. */
static gboolean execute(Thread *thread, const Step *step) {
  switch (step->kind) {
  case STEP_COMPUTE:
    thread_compute(thread, step);
    return TRUE;
  case STEP_TENSOR:
    *thread_cells(thread, step) = chosen_element(thread, step->node);
    return TRUE;
  case STEP_OPAQUE:
    take_as_unknown(thread, step);
    return TRUE;
  case STEP_FREE:
    set_turn(thread, step, choose_turn(thread, step, count_of(thread, step)));
    break;
  case STEP_LAUNCH:
    set_turn(thread, step, thread->launch[step->axis]);
    break;
  case STEP_ACCUMULATE:
    accumulate(thread, step);
    break;
  case STEP_GATHER:
    gather(thread, step);
    break;
  case STEP_LOOP:
    break;
  }
  return FALSE;
}

void thread_start(Thread *thread) {
  if (thread->plan->n_accumulators > 0)
    memset(thread->accumulators, 0, thread->plan->n_accumulators * sizeof(Accumulator));
  thread->step = thread->plan->top.first;
}

void thread_resume(Thread *thread) {
  if (thread->observe != NULL && thread->world->outcome == OUTCOME_DONE)
    thread->observe(thread, thread->step, thread->observer_data);
  thread->step = successor(thread, thread->step);
}

void thread_run(Thread *thread) {
  while (thread->step != NULL && world_spend(thread->world, thread->step->lanes)) {
    const Step *step = thread->step;
    if (step->kind == STEP_COMPUTE && node_is(step->node, OPS(BARRIER) | OPS(WMMA)))
      return;
    /* Only the chosen thread has to be inside the loops that the root is inside. */
    if (step->kind == STEP_FREE && thread->number != 0 && count_of(thread, step) <= 0)
      thread->step = NULL;
    else if (step->kind == STEP_LOOP && enter_loop(thread, step))
      thread->step = step->first;
    else if (execute(thread, step))
      thread_resume(thread);
    else
      thread->step = successor(thread, step);
  }
}
