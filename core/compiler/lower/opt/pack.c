/* `pack`: a factor of a sum of products is computed into scratch memory before the loops that reuse
 * it, laid out in the order that they read it. */
#include "core/compiler/lower/opt/pack_copy.h"
#include "core/compiler/lower/opt/transforms.h"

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

static gboolean require_room(const Nest *nest, Wide bytes, GError **error) {
  if (bytes == 0)
    return MISFIT(error, "the operand has a symbolic size");
  return private_bytes(nest) + bytes <= nest->target->max_private_bytes ||
         MISFIT(error, "the operand needs more than the target's %u bytes of scratch memory",
                nest->target->max_private_bytes);
}

Node *build_filled_scratch(Nest *nest, Node *value, const GPtrArray *layout, GError **error) {
  Wide elements = count_elements(layout);
  if (!require_room(nest, elements * scalar_size(node_scalar(value)), error))
    return NULL;
  DType pointer = dtype_pointer(node_scalar(value), SPACE_REGISTER, 1);
  Node *scratch = build_scratch(nest->store, pointer, nest->next_id++, (gint64)elements);
  Node *copy = build_pack_copy(nest, scratch, value, layout);
  return build_after(nest->store, scratch, &copy, 1);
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
  Node *filled = build_filled_scratch(nest, factor, layout, error);
  if (filled == NULL)
    return FALSE;
  factors[option->amount] =
      build_load(store, build_index(store, filled, build_flat_position(store, layout), NULL));
  Node *packed = reduce_with_factors(store, reduce, factors[0], factors[1]);
  nest_set_root(nest, nest_substitute(nest, nest->root, &reduce, &packed, 1));
  return TRUE;
}
