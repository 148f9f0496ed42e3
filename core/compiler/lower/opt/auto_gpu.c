/* What `auto` picks for a target with work-groups. */
#include "core/compiler/lower/opt/auto_stage.h"

enum {
  FEW_OUTPUTS = 2048,  /* too few threads to fill a GPU, unless they share a reduction */
  LONG_REDUCTION = 32, /* worth a barrier */
  GROUP_SIZE = 128,
  ROW_THREADS = 32, /* side by side, so that their accesses coalesce */
  SHORT_LOOP = 4,
  VECTOR = 4,
  MIN_THREADS = 64, /* an upcast is not worth leaving fewer */
};

static gint64 output_size(const Nest *nest) {
  Wide size = 1;
  for (guint i = 0; i < nest->n_outputs; i++)
    size = MIN(size * MIN(nest_axis(nest, i)->bounds.max + 1, G_MAXINT32), G_MAXINT32);
  return (gint64)size;
}

static gint64 output_id(const Nest *nest, guint from_last) {
  return from_last < nest->n_outputs ? range_id(nest_axis(nest, nest->n_outputs - 1 - from_last))
                                     : -1;
}

/* Two tiles each way share their loads. */
static gboolean use_tensor_core(Plan *plan) {
  if (!plan_add(plan, (Option){OPTION_TC}, NULL))
    return FALSE;
  gint64 ids[] = {output_id(plan->nest, 0), output_id(plan->nest, 1)};
  for (guint i = 0; i < G_N_ELEMENTS(ids); i++)
    if (plan_turns(plan, ids[i]) >= 4)
      plan_try(plan, OPTION_UPCAST, ids[i], 2);
  return TRUE;
}

static gboolean share_reduction(Plan *plan) {
  const Nest *nest = plan->nest;
  Node *last = nest_reduce_count(nest) > 0 ? nodes_last(nest->axes) : NULL;
  if (last == NULL || output_size(nest) > FEW_OUTPUTS || range_turns(last) < LONG_REDUCTION)
    return FALSE;
  Node *factors[2];
  if (reduce_factors(nodes_last(nest->reduces), factors) &&
      loop_that_reuses(nest, factors[0], factors[1]) &&
      loop_that_reuses(nest, factors[1], factors[0]))
    return FALSE;
  gint64 threads = largest_divisor(range_turns(last), MIN(range_turns(last) / 2, GROUP_SIZE));
  return threads >= 4 && plan_try(plan, OPTION_GROUP, range_id(last), threads);
}

static void tile_outputs(Plan *plan) {
  const Nest *nest = plan->nest;
  /* An image is written a whole pixel at a time. */
  if (output_size(nest) >= MIN_THREADS * VECTOR || nest->target->uses_images)
    plan_try(plan, OPTION_UPCAST, output_id(nest, 0), VECTOR);
  Node *factors[2];
  if (nest->reduces->len == 0 || !reduce_factors(nodes_last(nest->reduces), factors))
    return;
  for (guint i = 0; i < 2; i++) {
    g_autoptr(GPtrArray) lanes = open_ranges(factors[i], AXES_OF_LANES);
    Node *rows = lanes->len > 0 ? loop_that_reuses(nest, factors[i], factors[1 - i]) : NULL;
    if (rows != NULL && output_size(nest) >= MIN_THREADS * VECTOR &&
        plan_try(plan, OPTION_UPCAST, range_id(rows), VECTOR))
      return;
  }
}

static void unroll_last_reduction(Plan *plan) {
  const Nest *nest = plan->nest;
  if (nest_reduce_count(nest) == 0)
    return;
  Node *last = nodes_last(nest->axes);
  if (range_turns(last) <= SHORT_LOOP)
    plan_try(plan, OPTION_UNROLL, range_id(last), 0);
  else if (loads_along(nest->result, last).adjacent > 0)
    plan_try(plan, OPTION_UNROLL, range_id(last), VECTOR);
}

static void fill_work_group(Plan *plan) {
  const Nest *nest = plan->nest;
  for (guint i = nest->n_outputs; i-- > 0;) {
    gint64 room = MIN(GROUP_SIZE, nest->target->max_local_size) / nest_group_size(nest);
    gint64 id = range_id(nest_axis(nest, i));
    gint64 turns = plan_turns(plan, id);
    gint64 threads = largest_divisor(turns, i > 0 ? MIN(room, ROW_THREADS) : room);
    /* A symbolic size, or one without small factors, would leave one thread to a group. */
    gboolean is_long = nest_axis(nest, i)->bounds.max >= 8 * room;
    if (threads * 8 <= room && is_long && plan_try(plan, OPTION_PADTO, id, room))
      threads = room;
    if (threads > 1)
      plan_try(plan, OPTION_LOCAL, id, threads);
  }
}

void plan_for_gpu(Plan *plan) {
  if (use_tensor_core(plan) || stage_product(plan) || share_reduction(plan))
    return;
  tile_outputs(plan);
  unroll_last_reduction(plan);
  fill_work_group(plan);
}
