/* The expander. An upcast or unrolled loop becomes an UNROLL of its counter's values, and every
 * node that uses an UNROLL becomes a vector node under one, until a STORE or a CONTRACT ends it. */
#include <string.h>

#include "core/compiler/lower/expand.h"
#include "core/compiler/lower/helpers.h"
#include "core/ir/lanes.h"

enum { MAX_UNROLLED_AXES = 32 };

/* Unrolled axes, the slowest first. */
typedef struct {
  guint count;
  gint64 ids[MAX_UNROLLED_AXES], sizes[MAX_UNROLLED_AXES];
  gint64 positions;
} Axes;

#define NO_AXES ((Axes){.positions = 1})

static gint find_axis(const Axes *axes, gint64 id) {
  for (guint i = 0; i < axes->count; i++)
    if (axes->ids[i] == id)
      return (gint)i;
  return -1;
}

/* Fails if there would be too many lanes, or if the axis is there with another size. */
static gboolean add_axis(Axes *axes, gint64 id, gint64 size) {
  gint known = find_axis(axes, id);
  if (known >= 0)
    return axes->sizes[known] == size;
  if (axes->count == MAX_UNROLLED_AXES || size < 1 || size > MAX_LANES / axes->positions)
    return FALSE;
  axes->ids[axes->count] = id;
  axes->sizes[axes->count++] = size;
  axes->positions *= size;
  return TRUE;
}

/* Those of an UNROLL or a CONTRACT that `except` lacks. */
static gboolean add_axes_of(Axes *axes, Node *node, const Axes *except) {
  guint count = node->n_arg / 2;
  for (guint i = 0; i < count; i++)
    if (find_axis(except, node->arg[i]) < 0 && !add_axis(axes, node->arg[i], node->arg[count + i]))
      return FALSE;
  return TRUE;
}

/* The axis that was made first varies fastest, so the first upcast picks what lies side by side. */
static void sort_axes(Axes *axes) {
  for (guint i = 1; i < axes->count; i++) {
    gint64 id = axes->ids[i];
    gint64 size = axes->sizes[i];
    guint slot = i;
    for (; slot > 0 && axes->ids[slot - 1] < id; slot--) {
      axes->ids[slot] = axes->ids[slot - 1];
      axes->sizes[slot] = axes->sizes[slot - 1];
    }
    axes->ids[slot] = id;
    axes->sizes[slot] = size;
  }
}

static Node *build_over_axes(Store *store, Op op, Node *value, const Axes *axes) {
  if (axes->count == 0)
    return value;
  gint64 arg[2 * MAX_UNROLLED_AXES];
  memcpy(arg, axes->ids, axes->count * sizeof *arg);
  memcpy(arg + axes->count, axes->sizes, axes->count * sizeof *arg);
  gint64 lanes =
      op == OP_UNROLL ? value->dtype.lanes / axes->positions : value->dtype.lanes * axes->positions;
  DType dtype = dtype_with_lanes(value->dtype, (guint)lanes);
  return store_intern(store, &(NodeSpec){op, dtype, 1, 2 * axes->count, &value, arg});
}

Node *build_along_axis(Store *store, Op op, Node *value, gint64 id, guint size) {
  return build_over_axes(store, op, value, &(Axes){1, {id}, {size}, size});
}

static Node *unrolled_counter(Store *store, Node *range) {
  guint turns = (guint)range_turns(range);
  g_autofree Value *values = g_new(Value, turns);
  for (guint turn = 0; turn < turns; turn++)
    values[turn].i = turn;
  Node *counter = build_vconst(store, dtype_with_lanes(range->dtype, turns), values);
  return build_along_axis(store, OP_UNROLL, counter, range_id(range), turns);
}

HELPER(unroll_ranges, OPS(END) | OPS(REDUCE)) {
  Store *store = rewriter_store(rewriter);
  Node *closer = arguments[0];
  g_autoptr(GPtrArray) ranges = closed_ranges(closer, AXES_OF_LANES);
  if (ranges->len == 0)
    return decline(rewriter, "it closes no upcast or unrolled loop");
  if (closer->src[0]->dtype.lanes != 1)
    return decline(rewriter, "its value is already a vector");
  Axes axes = NO_AXES;
  g_autoptr(GPtrArray) counters = g_ptr_array_new();
  for (guint i = 0; i < ranges->len; i++) {
    Node *range = nodes_at(ranges, i);
    if (!add_axis(&axes, range_id(range), range_turns(range)))
      return decline(rewriter, "its loops do not have a small, constant number of turns");
    nodes_add(counters, unrolled_counter(store, range));
  }
  Node *body = rewrite_substitute(rewriter, "unroll counters", closer->src[0], nodes_data(ranges),
                                  nodes_data(counters), ranges->len);
  sort_axes(&axes);
  if (closer->op == OP_REDUCE)
    body = build_over_axes(store, OP_CONTRACT, body, &axes);
  g_autoptr(GPtrArray) loops = closed_ranges(closer, ~AXES_OF_LANES);
  return build_closer(store, closer, body, loops);
}

/* How far apart in its source's lanes an operand's values are along an axis; 0 if it is constant.
 */
static gint64 lane_step(Node *operand, gint64 id) {
  guint count = operand->op == OP_UNROLL ? operand->n_arg / 2 : 0;
  gint64 step = operand->dtype.lanes;
  for (guint i = count; i-- > 0; step *= operand->arg[count + i])
    if (operand->arg[i] == id)
      return step;
  return 0;
}

/* An INDEX is rearranged by its offsets, so that it still shows which addresses are adjacent. */
static Node *pick_operand(Store *store, Node *vector, const gint64 *lanes, guint count) {
  if (vector->op != OP_INDEX || vector->dtype.width != 1)
    return lanes_pick(store, vector, lanes, count);
  Node *gate = vector->n_src > 2 ? lanes_pick(store, vector->src[2], lanes, count) : NULL;
  return build_index(store, vector->src[0], lanes_pick(store, vector->src[1], lanes, count), gate);
}

/* The operand at every position of `axes`, which include its own: a swizzle or a broadcast. */
static Node *spread(Store *store, Node *operand, const Axes *axes) {
  guint filled = operand->dtype.lanes;
  g_autofree gint64 *lanes = g_new(gint64, (gsize)axes->positions * filled);
  for (guint lane = 0; lane < filled; lane++)
    lanes[lane] = lane;
  for (guint i = axes->count; i-- > 0; filled *= (guint)axes->sizes[i]) {
    gint64 step = lane_step(operand, axes->ids[i]);
    for (guint lane = filled; lane < filled * axes->sizes[i]; lane++)
      lanes[lane] = lanes[lane - filled] + step;
  }
  return pick_operand(store, operand->op == OP_UNROLL ? operand->src[0] : operand, lanes, filled);
}

HELPER(join_unrolls, OPS(UNROLL), OPS(UNROLL)) {
  Node *outer = arguments[0];
  Node *inner = arguments[1];
  Axes axes = NO_AXES;
  if (outer->src[0] != inner || !add_axes_of(&axes, inner, &NO_AXES) ||
      !add_axes_of(&axes, outer, &NO_AXES) || 2 * axes.count != inner->n_arg + outer->n_arg)
    return decline(rewriter, "the two share an axis");
  return build_over_axes(rewriter_store(rewriter), OP_UNROLL, inner->src[0], &axes);
}

HELPER(contract_lanes, OPS(CONTRACT)) {
  Store *store = rewriter_store(rewriter);
  Node *contract = arguments[0];
  Node *value = contract->src[0];
  Axes gathered = NO_AXES;
  Axes left = NO_AXES;
  gboolean fits = add_axes_of(&gathered, contract, &NO_AXES) &&
                  (value->op != OP_UNROLL || add_axes_of(&left, value, &gathered));
  Axes all = left;
  if (!fits || !add_axes_of(&all, contract, &NO_AXES) ||
      (value->op == OP_UNROLL && !add_axes_of(&all, value, &NO_AXES)) ||
      all.positions * value->dtype.lanes > MAX_LANES)
    return decline(rewriter, "its axes clash, or need too many lanes");
  return build_over_axes(store, OP_UNROLL, spread(store, value, &all), &left);
}

/* Buffers and loops are the same at every position. */
static gboolean is_expanded(Node *node, guint position) {
  return node->op == OP_INDEX ? position > 0 : node->op != OP_REDUCE || position == 0;
}

static gboolean gather_axes(Node *node, Axes *axes) {
  gint64 widest = (gint64)node->dtype.lanes * node->dtype.width;
  for (guint i = 0; i < node->n_src; i++) {
    Node *source = node->src[i];
    if (source->op == OP_UNROLL && (!is_expanded(node, i) || !add_axes_of(axes, source, &NO_AXES)))
      return FALSE;
    widest = MAX(widest, source->dtype.lanes);
  }
  sort_axes(axes);
  return axes->positions * widest <= MAX_LANES;
}

/* A GEP, VECTORIZE or CAT arranges lanes within each position. */
static Node *arrange_each(Store *store, Node *node, const GPtrArray *operands, guint positions) {
  g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (gint64 position = 0; position < positions; position++) {
    gint64 start = 0;
    for (guint i = 0; i < node->n_src; start += nodes_at(operands, i++)->dtype.lanes) {
      guint own = node->src[i]->dtype.lanes;
      for (guint k = 0; k < (node->op == OP_GEP ? node->n_arg : own); k++) {
        gint64 lane = start + position * own + (node->op == OP_GEP ? node->arg[k] : k);
        g_array_append_val(lanes, lane);
      }
    }
  }
  return lanes_pick(store, lanes_join(store, operands), &g_array_index(lanes, gint64, 0),
                    lanes->len);
}

static gboolean has_unrolled_source(Node *node) {
  for (guint i = 0; i < node->n_src; i++)
    if (node->src[i]->op == OP_UNROLL)
      return TRUE;
  return FALSE;
}

HELPER(expand_operands, OPS_ELEMENTWISE | OPS_BETWEEN(GEP, CAT) | OPS_BETWEEN(WMMA, STORE)) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0];
  if (!has_unrolled_source(node))
    return decline(rewriter, "no operand is unrolled");
  Axes axes = NO_AXES;
  if (!gather_axes(node, &axes))
    return decline(rewriter, "its operands' axes clash, or need too many lanes");
  if (node->op == OP_INDEX && node->dtype.width != node->src[0]->dtype.width)
    return decline(rewriter, "it is a pixel or a masked access");
  g_autoptr(GPtrArray) src = g_ptr_array_new();
  for (guint i = 0; i < node->n_src; i++)
    nodes_add(src, is_expanded(node, i) ? spread(store, node->src[i], &axes) : node->src[i]);
  if (node->op == OP_STORE)
    return build_with_sources(store, node, nodes_data(src), src->len);
  DType dtype = dtype_with_lanes(node->dtype, (guint)axes.positions * node->dtype.lanes);
  Node *vector = node_is(node, OPS_BETWEEN(GEP, CAT))
                     ? arrange_each(store, node, src, (guint)axes.positions)
                     : build_retyped(store, node, dtype, nodes_data(src), src->len);
  return build_over_axes(store, OP_UNROLL, vector, &axes);
}
