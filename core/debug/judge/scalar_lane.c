#include "core/debug/judge/scalar_lane.h"

#include "core/eval/cell_map.h"
#include "core/ir/build.h"

enum { MAX_DEPTH = 100 };

/* `built` holds the id of the scalar for each node and lane that has been met. */
static Node *lane_at_depth(Store *store, CellMap *built, Node *node, guint lane, guint depth) {
  while (node_is(node, OPS(GEP) | OPS(VECTORIZE) | OPS(CAT))) {
    Node *const *part = node->src;
    lane = node->op == OP_GEP ? (guint)node->arg[lane] : lane;
    for (; node->op != OP_GEP && lane >= (*part)->dtype.lanes; part++)
      lane -= (*part)->dtype.lanes;
    node = *part;
  }
  DType scalar = dtype_scalar(node_scalar(node));
  if (node_is(node, OPS_CONSTANT))
    return build_const(store, scalar, node_lane_value(node, lane));
  if (!node_is(node, OPS_ELEMENTWISE) || depth == MAX_DEPTH)
    return build_gep(store, node, (const gint64[]){lane}, 1);
  Place place = {node->id, lane};
  const Cell *known = cell_map_find(built, place);
  if (known != NULL)
    return store_node(store, (guint32)known->value.u);
  Node *operands[3];
  for (guint i = 0; i < node->n_src; i++)
    operands[i] = lane_at_depth(store, built, node->src[i], lane, depth + 1);
  Node *result = build_retyped(store, node, scalar, operands, node->n_src);
  cell_map_set(built, place, (Cell){.value.u = result->id});
  return result;
}

Node *scalar_lane(Store *store, Node *vector, guint lane) {
  g_auto(CellMap) built = {0};
  return lane_at_depth(store, &built, vector, lane, 0);
}
