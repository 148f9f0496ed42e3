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

/* How many turns the copy takes at a time: of its last axis, and of one along the source. */
typedef struct {
  gint64 lanes;
  Node *crossing; /* NULL unless the copy transposes */
  gint64 crossing_lanes;
} CopyTile;

/* The greatest power of two, up to `limit`, that divides the loop. */
static gint64 even_lanes(Node *range, gint64 limit) {
  return MIN(range_turns(range) & -range_turns(range), limit);
}

static CopyTile choose_copy_tile(const Nest *nest, Node *factor, const GPtrArray *layout) {
  Node *last = nodes_last(layout);
  gint64 lanes = nest->target->vector_bytes / 4;
  if (last == NULL)
    return (CopyTile){1};
  if (reads_within(factor, last, nest->target->vector_alu ? MAX_RUN_STRIDE : 1))
    return (CopyTile){dividing_lanes(last, lanes * MAX_COPY_REGISTERS)};
  /* A square is read in rows, transposed in registers, and written in rows. */
  for (guint i = layout->len - 1; nest->target->vector_alu && i-- > 0;) {
    Node *range = nodes_at(layout, i);
    CopyTile square = {even_lanes(last, lanes), range, even_lanes(range, lanes)};
    if (MIN(square.lanes, square.crossing_lanes) >= MIN_COPY_LANES && reads_in_runs(factor, range))
      return square;
  }
  return (CopyTile){1};
}

/* A counter for `range` that takes `lanes` turns at a time. Its loops are added to `loops`. */
static Node *copy_counter(Nest *nest, Node *range, gint64 lanes, GPtrArray *loops) {
  gint64 turns = range_turns(range) / lanes;
  Node *outer = turns > 1 || lanes == 1 ? nest_new_range(nest, turns, AXIS_LOOP) : NULL;
  if (outer != NULL)
    nodes_add(loops, outer);
  if (lanes == 1)
    return outer;
  nodes_add(loops, nest_new_range(nest, lanes, AXIS_UPCAST));
  return build_tiled(nest->store, outer, lanes, nodes_last(loops));
}

static Node *build_copy(Nest *nest, Node *scratch, Node *factor, GPtrArray *layout) {
  Store *store = nest->store;
  CopyTile tile = choose_copy_tile(nest, factor, layout);
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  g_autofree Node **counters = g_new(Node *, layout->len + 1);
  for (guint i = 0; i < layout->len; i++)
    if (nodes_at(layout, i) != tile.crossing)
      counters[i] =
          copy_counter(nest, nodes_at(layout, i), i + 1 == layout->len ? tile.lanes : 1, loops);
  Node *position = build_flat_position(store, loops);
  guint crossing = 0;
  /* Its loop goes innermost, so that the source is read in order. */
  if (g_ptr_array_find(layout, tile.crossing, &crossing)) {
    counters[crossing] = copy_counter(nest, tile.crossing, tile.crossing_lanes, loops);
    position = graph_substitute(store, build_flat_position(store, layout), nodes_data(layout),
                                counters, layout->len);
  }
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
