/* The copy may walk the scratch in any order, and takes the one that reads the source best. Axes
 * that the source has as one are joined. The last axis is copied in vectors: as runs if it lies
 * along the source, or else as squares that are transposed in registers. Masks take long to work
 * out, so the loops that change them go outside those that do not. */
#include "core/compiler/lower/opt/pack_copy.h"

#include "core/compiler/lower/access.h"
#include "core/compiler/lower/opt/transforms.h"

enum {
  MIN_LANES = 4,
  MAX_REGISTERS = 4,
  /* Turns of a loop that share one mask. Each may read another plane of an image, and more than
   * this can fall in one set of an eight-way cache. */
  MASK_REUSE = 8,
};

/* The order of the copy's loops, from the outside in. */
typedef enum {
  DEPTH_BLOCKS,
  DEPTH_MASKED,
  DEPTH_GATED,
  DEPTH_FREE,
  DEPTH_CROSSING,
  N_DEPTHS
} Depth;

/* One axis of the scratch, as the copy walks it. */
typedef struct {
  Node *range;
  Depth depth;
  gint64 lanes;  /* the turns that it takes at a time */
  gint64 blocks; /* if more than 1, it has a loop of this many turns at DEPTH_BLOCKS too */
  Node *counter;
} Axis;

static gboolean reads_within(Node *value, Node *range, guint stride) {
  g_autoptr(GPtrArray) nodes = graph_toposort(value);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_INDEX && (guint64)stride_along(node->src[1], range) > stride)
      return FALSE;
  }
  return TRUE;
}

gboolean reads_in_runs(Node *value, Node *range) {
  return reads_within(value, range, 1);
}

static gboolean is_lanes(Node *range) {
  return is_range_of(range, AXES_OF_LANES);
}

/* Returns the factor in terms of the shorter layout. */
static Node *join_loops(Nest *nest, Node *factor, GPtrArray *layout) {
  for (guint i = layout->len; i-- > 1;) {
    Node *const pair[] = {nodes_at(layout, i - 1), nodes_at(layout, i)};
    if (is_lanes(pair[0]) || is_lanes(pair[1]))
      continue;
    g_autoptr(Nest) alone = nest_new(nest->store, nest->target, factor);
    if (!nest_is_contiguous(alone, pair[0], pair[1]))
      continue;
    Node *both = nest_new_range(nest, range_turns(pair[0]) * range_turns(pair[1]), AXIS_LOOP);
    factor = graph_substitute(nest->store, factor, pair,
                              (Node *const[]){build_size(nest->store, 0), both}, 2);
    layout->pdata[i - 1] = node_key(both);
    g_ptr_array_remove_index(layout, i);
  }
  return factor;
}

static Depth depth_by_gates(const GPtrArray *nodes, Node *range, Node *last) {
  Depth depth = DEPTH_FREE;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_CMPLT && node_scalar(node->src[0]) == TYPE_INDEX &&
        node_is_inside(node, range))
      depth = MIN(depth, node_is_inside(node, last) ? DEPTH_MASKED : DEPTH_GATED);
  }
  return depth;
}

/* The greatest power of two, up to `limit`, that the loop has turns for. */
static gint64 whole_lanes(Node *range, gint64 limit) {
  return MIN(G_GINT64_CONSTANT(1) << (g_bit_storage((gulong)range_turns(range)) - 1), limit);
}

/* The tile's further lanes join those of the last axis while they fit. */
static void copy_in_runs(Axis *axes, guint count, gint64 room) {
  for (guint i = count; i-- > 0;) {
    gint64 turns = range_turns(axes[i].range);
    if (!is_lanes(axes[i].range) || turns > room) {
      if (i + 1 == count && turns >= MIN_LANES)
        axes[i].lanes = whole_lanes(axes[i].range, room);
      return;
    }
    axes[i].lanes = turns;
    room /= turns;
  }
}

/* A loop that takes up the source where the last axis leaves it goes innermost, so that several
 * panels are copied from longer runs. */
static void lengthen_runs(Axis *axes, guint count, Node *factor) {
  gint64 run = range_turns(axes[count - 1].range);
  for (guint i = 0; i + 2 < count; i++)
    if (axes[i].depth == DEPTH_FREE && axes[i].lanes == 1 &&
        reads_within(factor, axes[i].range, (guint)run) &&
        !reads_within(factor, axes[i].range, (guint)run - 1))
      axes[i].depth = DEPTH_CROSSING;
}

/* The loop along the source goes innermost, so that the source is read in order. */
static void copy_in_squares(Axis *axes, guint count, Node *factor, gint64 side) {
  for (guint i = count - 1; range_turns(axes[count - 1].range) >= MIN_LANES && i-- > 0;) {
    if (range_turns(axes[i].range) < MIN_LANES || !reads_in_runs(factor, axes[i].range))
      continue;
    axes[count - 1].lanes = whole_lanes(axes[count - 1].range, side);
    axes[i].lanes = whole_lanes(axes[i].range, side);
    axes[i].depth = DEPTH_CROSSING;
    return;
  }
}

static void block_under_masks(Axis *axes, guint count) {
  gboolean has_masked_loop = FALSE;
  for (guint i = 0; i < count; i++)
    has_masked_loop |= axes[i].depth < DEPTH_FREE && axes[i].lanes < range_turns(axes[i].range);
  for (guint i = 0; has_masked_loop && i < count; i++) {
    gint64 turns = range_turns(axes[i].range);
    if (axes[i].depth == DEPTH_FREE && axes[i].lanes == 1 && turns % MASK_REUSE == 0)
      axes[i].blocks = turns / MASK_REUSE;
  }
}

static Axis *plan_axes(const Target *target, Node *factor, const GPtrArray *layout) {
  g_autoptr(GPtrArray) nodes = graph_toposort(factor);
  Axis *axes = g_new(Axis, layout->len + 1);
  Node *last = nodes_last(layout);
  gint64 lanes = target->vector_bytes / 4;
  for (guint i = 0; i < layout->len; i++)
    axes[i] = (Axis){nodes_at(layout, i), depth_by_gates(nodes, nodes_at(layout, i), last), 1, 1};
  if (last != NULL && reads_within(factor, last, target->vector_alu ? MAX_RUN_STRIDE : 1))
    copy_in_runs(axes, layout->len, lanes * MAX_REGISTERS);
  else if (last != NULL && target->vector_alu)
    copy_in_squares(axes, layout->len, factor, lanes);
  if (last != NULL && is_lanes(last) && reads_in_runs(factor, last))
    lengthen_runs(axes, layout->len, factor);
  block_under_masks(axes, layout->len);
  return axes;
}

static void add_loop(Nest *nest, Axis *axis, gint64 turns, GPtrArray *loops) {
  nodes_add(loops, nest_new_range(nest, turns, AXIS_LOOP));
  axis->counter = build_tiled(nest->store, axis->counter, turns, nodes_last(loops));
}

/* If they do not divide the axis, the last vector moves back and copies some elements again. */
static void add_lanes(Nest *nest, Axis *axis, GPtrArray *loops) {
  Store *store = nest->store;
  gint64 turns = range_turns(axis->range);
  nodes_add(loops, nest_new_range(nest, axis->lanes, AXIS_UPCAST));
  if (turns % axis->lanes == 0) {
    axis->counter = build_tiled(store, axis->counter, axis->lanes, nodes_last(loops));
    return;
  }
  Node *start = build_binary_int(store, OP_MUL, axis->counter, axis->lanes);
  start = build_binary_int(store, OP_MIN, start, turns - axis->lanes);
  axis->counter = build_binary(store, OP_ADD, start, nodes_last(loops));
}

/* Gives each axis its counter, and returns the loops that those count with, outermost first. */
static GPtrArray *make_loops(Nest *nest, Axis *axes, guint count) {
  GPtrArray *loops = g_ptr_array_new();
  for (Depth depth = 0; depth < N_DEPTHS; depth++) {
    for (Axis *axis = axes; axis < axes + count; axis++) {
      gint64 turns = (gint64)ceil_div(range_turns(axis->range), (Wide)axis->lanes * axis->blocks);
      if (depth == DEPTH_BLOCKS && axis->blocks > 1)
        add_loop(nest, axis, axis->blocks, loops);
      if (depth == axis->depth && (turns > 1 || axis->lanes == 1))
        add_loop(nest, axis, turns, loops);
    }
  }
  /* The lanes that are made first lie side by side. */
  for (guint i = count; i-- > 0;)
    if (axes[i].lanes > 1)
      add_lanes(nest, &axes[i], loops);
  return loops;
}

Node *build_pack_copy(Nest *nest, Node *scratch, Node *factor, const GPtrArray *layout) {
  Store *store = nest->store;
  g_autoptr(GPtrArray) ranges = g_ptr_array_copy((GPtrArray *)layout, NULL, NULL);
  factor = join_loops(nest, factor, ranges);
  g_autofree Axis *axes = plan_axes(nest->target, factor, ranges);
  g_autoptr(GPtrArray) loops = make_loops(nest, axes, ranges->len);
  g_autofree Node **counters = g_new(Node *, ranges->len + 1);
  for (guint i = 0; i < ranges->len; i++)
    counters[i] = axes[i].counter;
  Node *position = graph_substitute(store, build_flat_position(store, ranges), nodes_data(ranges),
                                    counters, ranges->len);
  Node *value = nest_substitute(nest, factor, nodes_data(ranges), counters, ranges->len);
  Node *address = build_index(store, scratch, position, NULL);
  return build_end(store, build_store(store, address, value), nodes_data(loops), loops->len);
}
