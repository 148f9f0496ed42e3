/* `pack`: a factor of a sum of products is computed into scratch memory before the loops that reuse
 * it, laid out in the order that they read it. */
#include "core/compiler/lower/access.h"
#include "core/compiler/lower/opt/transforms.h"

enum { MIN_COPY_LANES = 4, MAX_COPY_REGISTERS = 4 };

static gint later_id_first(gconstpointer left, gconstpointer right) {
  gint64 a = range_id(*(Node *const *)left);
  gint64 b = range_id(*(Node *const *)right);
  return (a < b) - (a > b);
}

/* The upcast or unrolled loop whose turns lie side by side in the product's vectors, or NULL. */
static Node *fastest_lanes(Node *reduce) {
  g_autoptr(GPtrArray) lanes = open_ranges(reduce->src[0], AXES_OF_LANES);
  g_ptr_array_sort(lanes, later_id_first);
  return nodes_last(lanes);
}

/* Whether each load under `value` moves on by at most `stride` elements along `range`. */
static gboolean reads_within(Node *value, Node *range, guint stride) {
  g_autoptr(GPtrArray) nodes = graph_toposort(value);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_INDEX && (guint64)stride_along(node->src[1], range) > stride)
      return FALSE;
  }
  return TRUE;
}

static gboolean reads_in_runs(Node *value, Node *range) {
  return reads_within(value, range, 1);
}

static gboolean only_lanes_run(Node *factor, const GPtrArray *lanes, const GPtrArray *loops) {
  return lanes->len > 0 && loops->len > 0 && reads_in_runs(factor, nodes_last(lanes)) &&
         !reads_in_runs(factor, nodes_last(loops));
}

/* The scratch's axes, slowest first. A factor that is only broadcast keeps a loop last, along which
 * it can be computed in vectors, unless that loop walks across its memory. */
static GPtrArray *choose_layout(const Nest *nest, Node *reduce, Node *factor, guint first_axis) {
  GPtrArray *loops = g_ptr_array_new();
  for (guint i = first_axis; i < nest->axes->len; i++) {
    Node *range = nest_axis(nest, i);
    if (node_is_inside(factor, range) && (i < nest->n_outputs || closes_range(reduce, range)))
      nodes_add(loops, range);
  }
  GPtrArray *lanes = open_ranges(factor, AXES_OF_LANES);
  g_ptr_array_sort(lanes, later_id_first);
  gboolean loop_last =
      nodes_last(lanes) != fastest_lanes(reduce) && !only_lanes_run(factor, lanes, loops);
  g_ptr_array_extend_and_steal(loop_last ? lanes : loops, loop_last ? loops : lanes);
  return loop_last ? lanes : loops;
}

/* The most turns, up to `limit`, that divide the loop; 1 if that is too few for a vector. */
static gint64 dividing_lanes(Node *range, gint64 limit) {
  while (range_turns(range) % limit != 0)
    limit--;
  return limit >= MIN_COPY_LANES ? limit : 1;
}

/* The greatest power of two, up to `limit`, that divides the loop. */
static gint64 even_lanes(Node *range, gint64 limit) {
  return MIN(range_turns(range) & -range_turns(range), limit);
}

/* One axis of the scratch, as the copy walks it. */
typedef struct {
  Node *range;
  gint64 lanes; /* the turns that it takes at a time */
  guint depth;  /* its loop is inside those of less */
} CopyAxis;

enum { DEPTH_MASKED, DEPTH_GATED, DEPTH_FREE, DEPTH_CROSSING, N_DEPTHS };

/* Masks take long to work out, so the loops that change them go outside those that do not. */
static guint depth_by_gates(const GPtrArray *nodes, Node *range, Node *lanes) {
  guint depth = DEPTH_FREE;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_CMPLT && node_scalar(node->src[0]) == TYPE_INDEX &&
        node_is_inside(node, range))
      depth = MIN(depth, node_is_inside(node, lanes) ? DEPTH_MASKED : DEPTH_GATED);
  }
  return depth;
}

/* Runs along the last axis, and the tile's further lanes with them, while they fit. */
static void copy_in_runs(CopyAxis *axes, guint count, gint64 room) {
  axes[count - 1].lanes = is_range_of(axes[count - 1].range, AXES_OF_LANES) &&
                                  range_turns(axes[count - 1].range) <= room
                              ? range_turns(axes[count - 1].range)
                              : dividing_lanes(axes[count - 1].range, room);
  for (guint i = count - 1; i > 0 && axes[i].lanes == range_turns(axes[i].range); i--) {
    room /= axes[i].lanes;
    if (is_range_of(axes[i - 1].range, AXES_OF_LANES) && range_turns(axes[i - 1].range) <= room)
      axes[i - 1].lanes = range_turns(axes[i - 1].range);
  }
}

/* A square is read in rows, transposed in registers, and written in rows. The loop along the source
 * goes innermost, so that the source is read in order. */
static void copy_in_squares(CopyAxis *axes, guint count, Node *factor, gint64 side) {
  gint64 lanes = even_lanes(axes[count - 1].range, side);
  for (guint i = count - 1; lanes >= MIN_COPY_LANES && i-- > 0;) {
    if (even_lanes(axes[i].range, side) < MIN_COPY_LANES || !reads_in_runs(factor, axes[i].range))
      continue;
    axes[count - 1].lanes = lanes;
    axes[i].lanes = even_lanes(axes[i].range, side);
    axes[i].depth = DEPTH_CROSSING;
    return;
  }
}

static CopyAxis *plan_copy(const Target *target, Node *factor, const GPtrArray *layout) {
  g_autoptr(GPtrArray) nodes = graph_toposort(factor);
  CopyAxis *axes = g_new(CopyAxis, layout->len + 1);
  Node *last = nodes_last(layout);
  gint64 lanes = target->vector_bytes / 4;
  for (guint i = 0; i < layout->len; i++)
    axes[i] = (CopyAxis){nodes_at(layout, i), 1, depth_by_gates(nodes, nodes_at(layout, i), last)};
  if (last != NULL && reads_within(factor, last, target->vector_alu ? MAX_RUN_STRIDE : 1))
    copy_in_runs(axes, layout->len, lanes * MAX_COPY_REGISTERS);
  else if (last != NULL && target->vector_alu)
    copy_in_squares(axes, layout->len, factor, lanes);
  return axes;
}

static Node *build_copy(Nest *nest, Node *scratch, Node *factor, GPtrArray *layout) {
  Store *store = nest->store;
  g_autofree CopyAxis *axes = plan_copy(nest->target, factor, layout);
  g_autofree Node **counters = g_new0(Node *, layout->len + 1);
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (guint depth = 0; depth < N_DEPTHS; depth++) {
    for (guint i = 0; i < layout->len; i++) {
      gint64 turns = range_turns(axes[i].range) / axes[i].lanes;
      if (axes[i].depth == depth && (turns > 1 || axes[i].lanes == 1))
        nodes_add(loops, counters[i] = nest_new_range(nest, turns, AXIS_LOOP));
    }
  }
  /* The lanes that are made first lie side by side. */
  for (guint i = layout->len; i-- > 0;) {
    if (axes[i].lanes == 1)
      continue;
    nodes_add(loops, nest_new_range(nest, axes[i].lanes, AXIS_UPCAST));
    counters[i] = build_tiled(store, counters[i], axes[i].lanes, nodes_last(loops));
  }
  Node *position = graph_substitute(store, build_flat_position(store, layout), nodes_data(layout),
                                    counters, layout->len);
  Node *value = nest_substitute(nest, factor, nodes_data(layout), counters, layout->len);
  Node *address = build_index(store, scratch, position, NULL);
  return build_end(store, build_store(store, address, value), nodes_data(loops), loops->len);
}

gboolean can_be_stored(Node *factor, GError **error) {
  g_autoptr(GPtrArray) nodes = graph_toposort(factor);
  for (guint i = 0; i < nodes->len; i++)
    if (node_is(nodes_at(nodes, i), OPS(END) | OPS(REDUCE)))
      return MISFIT(error, "the operand is packed already, or has loops of its own");
  return node_scalar(factor) != TYPE_INDEX || MISFIT(error, "the operand is an index");
}

Wide count_elements(const GPtrArray *layout) {
  Wide elements = 1;
  for (guint i = 0; i < layout->len; i++)
    elements = MIN(elements * range_turns(nodes_at(layout, i)), G_MAXINT64);
  return elements;
}

static Wide private_bytes(const Nest *nest) {
  Wide bytes = 0;
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op == OP_DEFINE_REG)
      bytes += (Wide)node->arg[ARG_SIZE] * scalar_size(node_scalar(node));
  }
  return bytes;
}

static Node *find_sum_of_products(const Nest *nest, Node *factors[2]) {
  for (guint i = 0; i < nest->reduces->len; i++)
    if (reduce_factors(nodes_at(nest->reduces, i), factors))
      return nodes_at(nest->reduces, i);
  return NULL;
}

gboolean transform_pack(Nest *nest, Node *range, Option *option, GError **error) {
  Store *store = nest->store;
  Node *factors[2];
  Node *reduce = find_sum_of_products(nest, factors);
  if (reduce == NULL)
    return MISFIT(error, "the kernel has no sum of products");
  if (option->amount > 1)
    return MISFIT(error, "the operand is 0 or 1");
  Node *factor = factors[option->amount];
  if (!can_be_stored(factor, error))
    return FALSE;
  g_autoptr(GPtrArray) layout = choose_layout(nest, reduce, factor, option->axis);
  Wide elements = count_elements(layout);
  if (elements == 0)
    return MISFIT(error, "the operand has a symbolic size");
  if (private_bytes(nest) + elements * scalar_size(node_scalar(factor)) >
      nest->target->max_private_bytes)
    return MISFIT(error, "the operand needs more than the target's %u bytes of scratch memory",
                  nest->target->max_private_bytes);

  DType pointer = dtype_pointer(node_scalar(factor), SPACE_REGISTER, 1);
  Node *scratch = build_scratch(store, pointer, nest->next_id++, (gint64)elements);
  Node *copy = build_copy(nest, scratch, factor, layout);
  Node *filled = build_after(store, scratch, &copy, 1);
  factors[option->amount] =
      build_load(store, build_index(store, filled, build_flat_position(store, layout), NULL));
  Node *packed = reduce_with_factors(store, reduce, factors[0], factors[1]);
  nest_set_root(nest, nest_substitute(nest, nest->root, &reduce, &packed, 1));
  return TRUE;
}
