/* Reductions become plain arithmetic and memory. Across lanes, the parts of a vector are combined.
 * Across a work-group, the threads meet in local memory, after a barrier. Over loops, a register
 * starts at the identity, is updated in each turn, and is read after the END. */
#include "core/compiler/lower/helpers.h"
#include "core/ir/arith.h"
#include "core/ir/lanes.h"

static Op reduce_op(Node *reduce) {
  return (Op)reduce->arg[ARG_OP];
}

static Node *identity_of(Store *store, Op op, DType dtype) {
  return build_const(store, dtype, arith_identity(op, dtype.scalar));
}

/* The lower or the upper half of each run of `run` lanes. */
static Node *half_of_runs(Store *store, Node *vector, guint run, gboolean upper) {
  guint half = run / 2;
  guint count = vector->dtype.lanes / 2U;
  g_autofree gint64 *lanes = g_new(gint64, count);
  for (guint i = 0; i < count; i++)
    lanes[i] = i / half * run + i % half + (upper ? half : 0);
  return lanes_pick(store, vector, lanes, count);
}

/* Lane `first` of each run. Products are taken apart, so that each can fuse with its addition. */
static Node *lane_of_runs(Store *store, Node *vector, guint first, guint run) {
  guint count = vector->dtype.lanes / run;
  if (vector->op != OP_MUL || run == 1)
    return lanes_stride(store, vector, first, run, count);
  Node *left = lanes_stride(store, vector->src[0], first, run, count);
  return build_binary(store, OP_MUL, left, lanes_stride(store, vector->src[1], first, run, count));
}

/* Halving takes the fewest vector operations; a chain lets each scalar step fuse with a product. */
static Node *combine_runs(Store *store, Op op, Node *vector, guint lanes, gboolean by_halves) {
  guint run = vector->dtype.lanes / lanes;
  for (; by_halves && run % 2 == 0; run /= 2) {
    Node *lower = half_of_runs(store, vector, run, FALSE);
    vector = build_binary(store, op, lower, half_of_runs(store, vector, run, TRUE));
  }
  Node *total = lane_of_runs(store, vector, 0, run);
  for (guint i = 1; i < run; i++)
    total = build_binary(store, op, total, lane_of_runs(store, vector, i, run));
  return total;
}

HELPER(reduce_lanes, OPS(REDUCE)) {
  Store *store = rewriter_store(rewriter);
  Node *reduce = arguments[0];
  Op op = reduce_op(reduce);
  g_autoptr(GPtrArray) loops = closed_ranges(reduce, ~0U);
  if (loops->len > 0 && reduce->src[0]->dtype.lanes == reduce->dtype.lanes)
    return decline(rewriter, "it has only loops to combine");
  /* Halves of runs are contiguous only if there is one run, or if the runs are long. */
  guint run = reduce->src[0]->dtype.lanes / reduce->dtype.lanes;
  gboolean by_halves =
      keeps_vectors(lowering_of(rewriter)) && (reduce->dtype.lanes == 1 || run >= 16);
  Node *total = combine_runs(store, op, reduce->src[0], reduce->dtype.lanes, by_halves);
  if (loops->len > 0)
    return build_closer(store, reduce, total, loops);
  /* A sum starts from +0, so it is never -0. */
  gboolean is_float_sum = op == OP_ADD && scalar_is_float(node_scalar(reduce));
  return is_float_sum ? build_binary(store, op, total, identity_of(store, op, total->dtype))
                      : total;
}

/* Memory holds only sized types. */
static Node *storable(Store *store, Node *value) {
  return node_scalar(value) == TYPE_INDEX ? build_cast(store, value, TYPE_INT64) : value;
}

static Node *scratch_for(Rewriter *rewriter, Node *value, AddressSpace space, gint64 size) {
  DType pointer = dtype_pointer(node_scalar(value), space, value->dtype.lanes);
  return build_scratch(rewriter_store(rewriter), pointer, fresh_id(rewriter), size);
}

/* 0 unless they are constant and fit a work-group. */
static gint64 count_threads(const GPtrArray *ranges, const Target *target) {
  gint64 threads = 1;
  for (guint i = 0; i < ranges->len && threads != 0; i++) {
    gint64 turns = range_turns(nodes_at(ranges, i));
    threads = turns <= target->max_local_size / threads ? threads * turns : 0;
  }
  return threads;
}

HELPER(reduce_in_group, OPS(REDUCE)) {
  Store *store = rewriter_store(rewriter);
  Node *reduce = arguments[0];
  if (reduce->n_src != 2 || !is_range_of(reduce->src[1], AXES(GROUP_REDUCE)))
    return decline(rewriter, "it is not over one axis of a work-group");
  Node *member = reduce->src[1];
  g_autoptr(GPtrArray) place = open_ranges(reduce, AXES_IN_GROUP);
  nodes_add(place, member);
  gint64 threads = count_threads(place, target_of(rewriter));
  if (threads == 0)
    return decline(rewriter, "its threads do not fit a work-group of the target");

  Node *value = storable(store, reduce->src[0]);
  Node *shared = scratch_for(rewriter, value, SPACE_LOCAL, threads);
  Node *own = build_index(store, shared, build_flat_position(store, place), NULL);
  Node *written = build_end(store, build_store(store, own, value), &member, 1);
  Node *barrier = BUILD(store, OP_BARRIER, dtype_scalar(TYPE_VOID), written);

  Node *other = build_range(store, member->src[0], fresh_id(rewriter), AXIS_REDUCE);
  place->pdata[place->len - 1] = node_key(other);
  Node *filled = build_after(store, shared, &barrier, 1);
  Node *part =
      build_load(store, build_index(store, filled, build_flat_position(store, place), NULL));
  part = build_cast(store, part, node_scalar(reduce));
  return build_with_sources(store, reduce, (Node *const[]){part, other}, 2);
}

static Node *accumulator_after(Store *store, Node *accumulator, Node *const *earlier, guint count) {
  Node *buffer = build_after(store, accumulator, earlier, count);
  return build_index(store, buffer, build_size(store, 0), NULL);
}

HELPER(reduce_in_register, OPS(REDUCE)) {
  Store *store = rewriter_store(rewriter);
  Node *reduce = arguments[0];
  g_autoptr(GPtrArray) loops = closed_ranges(reduce, ~0U);
  if (loops->len == 0 || reduce->src[0]->dtype.lanes != reduce->dtype.lanes)
    return decline(rewriter, "it combines lanes, not only loops");
  Node *value = storable(store, reduce->src[0]);
  Node *accumulator = scratch_for(rewriter, value, SPACE_REGISTER, 1);

  Node *fresh = accumulator_after(store, accumulator, reduce->open->scopes, reduce->open->count);
  Node *start = build_store(store, fresh, identity_of(store, reduce_op(reduce), value->dtype));
  g_autoptr(GPtrArray) earlier = g_ptr_array_copy(loops, NULL, NULL);
  g_ptr_array_insert(earlier, 0, node_key(start));
  Node *running = accumulator_after(store, accumulator, nodes_data(earlier), earlier->len);
  Node *next = build_binary(store, reduce_op(reduce), build_load(store, running), value);
  Node *end = build_end(store, build_store(store, running, next), nodes_data(loops), loops->len);
  Node *total = build_load(store, accumulator_after(store, accumulator, &end, 1));
  return build_cast(store, total, node_scalar(reduce));
}
