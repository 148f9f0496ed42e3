#include "core/eval/eval.h"

#include "core/eval/cell_map.h"
#include "core/ir/graph.h"

typedef struct {
  LeafValue leaf;
  gpointer data;
  CellMap lanes;
} Expression;

static gboolean is_computed(Node *node, gpointer data) {
  return node_is(node, OPS_CONSTANT | OPS_ELEMENTWISE | OPS(GEP) | OPS(VECTORIZE) | OPS(CAT));
}

static Cell known_lane(const Expression *expression, Node *node, guint lane) {
  lane = node->dtype.lanes == 1 ? 0 : lane;
  if (is_computed(node, NULL))
    return *cell_map_find(&expression->lanes, (Place){node->id, lane});
  return cell_exact(node_scalar(node), expression->leaf(node, lane, expression->data));
}

static Cell compute_lane(const Expression *expression, Node *node, guint lane) {
  if (node_is(node, OPS_CONSTANT))
    return cell_exact(node_scalar(node), node_lane_value(node, lane));
  if (node->op == OP_GEP)
    return known_lane(expression, node->src[0], (guint)node->arg[lane]);
  if (node_is(node, OPS_ELEMENTWISE)) {
    Cell operands[3];
    for (guint i = 0; i < node->n_src; i++)
      operands[i] = known_lane(expression, node->src[i], lane);
    return cell_apply(node, operands, ERRORS_NONE);
  }
  Node *const *part = node->src;
  for (; lane >= (*part)->dtype.lanes; part++)
    lane -= (*part)->dtype.lanes;
  return known_lane(expression, *part, lane);
}

Value eval_expression(Node *node, guint lane, LeafValue leaf, gpointer data, gboolean *undefined) {
  Expression expression = {leaf, data};
  g_autoptr(GPtrArray) nodes = graph_toposort_where(node, is_computed, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *part = nodes_at(nodes, i);
    for (guint at = 0; at < part->dtype.lanes; at++)
      cell_map_set(&expression.lanes, (Place){part->id, at}, compute_lane(&expression, part, at));
  }
  Cell result = known_lane(&expression, node, lane);
  cell_map_clear(&expression.lanes);
  if (undefined != NULL && (result.flags & CELL_DIVIDED))
    *undefined = TRUE;
  return result.value;
}
