/* `keep`: the terms of a reduction are computed into scratch memory. The reduction reads them
 * there, and so does the last output loop where it would compute them again, as that of a softmax
 * does. */
#include "core/compiler/lower/opt/transforms.h"

static Node *find_reduction_over(const Nest *nest, Node *range) {
  Node *found = NULL;
  for (guint i = 0; i < nest->reduces->len; i++) {
    Node *reduce = nodes_at(nest->reduces, i);
    if (closes_range(reduce, range) && (found != NULL || reduce->n_src != 2))
      return NULL;
    found = closes_range(reduce, range) ? reduce : found;
  }
  return found;
}

static gboolean has_loop_inside(Node *term, Node *range) {
  g_autoptr(GPtrArray) nodes = graph_toposort(term);
  for (guint i = 0; i < nodes->len; i++)
    if (node_is(nodes_at(nodes, i), OPS(END) | OPS(REDUCE)) &&
        node_is_inside(nodes_at(nodes, i), range))
      return TRUE;
  return FALSE;
}

gboolean transform_keep(Nest *nest, Node *range, Option *option, GError **error) {
  Store *store = nest->store;
  Node *reduce = find_reduction_over(nest, range);
  Node *outputs = nest->n_outputs > 0 ? nest_axis(nest, nest->n_outputs - 1) : NULL;
  if (reduce == NULL || outputs == NULL || range_turns(range) == 0 ||
      range_turns(outputs) != range_turns(range) || node_is_inside(reduce, outputs))
    return MISFIT(error, "the axis is not one reduction of a row of the outputs");
  Node *term = reduce->src[0];
  Node *again = graph_substitute(store, term, &range, &outputs, 1);
  g_autoptr(GPtrArray) lanes = open_ranges(term, AXES_OF_LANES);
  if (lanes->len > 0 || node_scalar(term) == TYPE_INDEX || has_loop_inside(term, range))
    return MISFIT(error, "the terms are indices, or have lanes or loops of their own");
  if (again == term || !g_ptr_array_find(nest->nodes, again, NULL))
    return MISFIT(error, "the outputs do not compute its terms again");
  g_autoptr(GPtrArray) layout = g_ptr_array_new();
  nodes_add(layout, range);
  Node *filled = build_filled_scratch(nest, term, layout, error);
  if (filled == NULL)
    return FALSE;
  Node *const from[] = {term, again};
  Node *const to[] = {build_load(store, build_index(store, filled, range, NULL)),
                      build_load(store, build_index(store, filled, outputs, NULL))};
  nest_set_root(nest, nest_substitute(nest, nest->root, from, to, 2));
  return TRUE;
}
