/* Picking lanes out of vectors, and joining them again. */
#include "core/compiler/symbolic/helpers.h"
#include "core/compiler/symbolic/lanes.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum { MAX_LANE_VISITS = 5 * MAX_TERMS };

/* Picking */

Node *pick_lanes(Rewriter *rewriter, Node *const *arguments) {
  Node *gep = arguments[0];
  Node *picked = lanes_pick(rewriter_store(rewriter), gep->src[0], gep->arg, gep->n_arg);
  return changed_or_decline(rewriter, gep, picked, "the lanes are not at hand");
}

Node *pick_from_operands(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *gep = arguments[0], *vector = gep->src[0], *operands[3];
  if (!node_is(vector, OPS_ELEMENTWISE) || dtype_is_pointer(vector->dtype) ||
      vector->src[0]->dtype.lanes != vector->dtype.lanes)
    return decline(rewriter, "the vector is not computed lane by lane");
  for (guint i = 0; i < vector->n_src; i++)
    operands[i] = lanes_pick(store, vector->src[i], gep->arg, gep->n_arg);
  return build_retyped(store, vector, gep->dtype, operands, vector->n_src);
}

/* The factor that one lane of `node` is, if that is a constant. */
static gboolean lane_number(Node *node, guint lane, Wide *number) {
  if (node->op == OP_VECTORIZE)
    node = node->src[lane];
  if (node_is(node, OPS_CONSTANT))
    *number = node_lane_value(node, lane).i;
  return node_is(node, OPS_CONSTANT);
}

typedef struct {
  Store *store;
  guint visits;
  Linear form;
} LaneSum;

static void add_lane(LaneSum *sum, Node *node, guint lane, Wide factor) {
  Wide number = 0;
  if (++sum->visits > MAX_LANE_VISITS || !wide_fits_int64(factor)) {
    sum->form.failed = TRUE;
  } else if (lane_number(node, lane, &number)) {
    linear_add_constant(&sum->form, number * factor);
  } else if (node->op == OP_VECTORIZE) {
    linear_add_node(&sum->form, node->src[lane], factor);
  } else if (node->op == OP_GEP) {
    add_lane(sum, node->src[0], (guint)node->arg[lane], factor);
  } else if (node->op == OP_ADD) {
    add_lane(sum, node->src[0], lane, factor);
    add_lane(sum, node->src[1], lane, factor);
  } else if (node->op == OP_MUL && lane_number(node->src[1], lane, &number)) {
    add_lane(sum, node->src[0], lane, number * factor);
  } else {
    linear_add_node(&sum->form, lanes_at(sum->store, node, lane), factor);
  }
}

Node *pick_from_sum(Rewriter *rewriter, Node *const *arguments) {
  Node *gep = arguments[0];
  if (!dtype_equal(gep->dtype, dtype_scalar(TYPE_INDEX)))
    return decline(rewriter, "it does not pick one lane of an index");
  LaneSum sum;
  sum.store = rewriter_store(rewriter);
  sum.visits = 0;
  linear_init(&sum.form, gep->dtype);
  add_lane(&sum, gep, 0, 1);
  return changed_or_decline(rewriter, gep, linear_build(sum.store, &sum.form),
                            "the vector is not a short sum");
}

/* Joining */

Node *join_constants(Rewriter *rewriter, Node *const *arguments) {
  Node *vector = arguments[0];
  g_autofree Value *values = g_new(Value, vector->n_src);
  for (guint i = 0; i < vector->n_src; i++) {
    if (vector->src[i]->op != OP_CONST)
      return decline(rewriter, "a lane is not a constant");
    values[i] = node_value(vector->src[i]);
  }
  return build_vconst(rewriter_store(rewriter), vector->dtype, values);
}

Node *join_lanes(Rewriter *rewriter, Node *const *arguments) {
  Node *vector = arguments[0];
  g_autofree gint64 *lanes = g_new(gint64, vector->n_src);
  for (guint i = 0; i < vector->n_src; i++) {
    Node *lane = vector->src[i];
    if (lane->op != OP_GEP || lane->src[0] != vector->src[0]->src[0])
      return decline(rewriter, "the lanes do not come from one vector");
    lanes[i] = lane->arg[0];
  }
  return build_gep(rewriter_store(rewriter), vector->src[0]->src[0], lanes, vector->n_src);
}

Node *join_vectors(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *joined = arguments[0];
  g_autoptr(GPtrArray) scalars = g_ptr_array_sized_new(joined->dtype.lanes);
  for (guint i = 0; i < joined->n_src; i++) {
    Node *part = joined->src[i];
    for (guint lane = 0; lane < part->dtype.lanes; lane++)
      g_ptr_array_add(scalars, node_key(lanes_at(store, part, lane)));
  }
  return build_vectorize(store, nodes_data(scalars), scalars->len);
}

static gboolean is_broadcast(Node *vector) {
  for (guint i = 1; i < vector->n_src && vector->op == OP_VECTORIZE; i++)
    if (vector->src[i] != vector->src[0])
      return FALSE;
  return vector->op == OP_VECTORIZE || vector->op == OP_CONST;
}

Node *apply_before_broadcast(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0], *scalars[3];
  if (node->dtype.lanes == 1 || dtype_is_pointer(node->dtype))
    return decline(rewriter, "it is not a vector of numbers");
  for (guint i = 0; i < node->n_src; i++)
    if (!is_broadcast(node->src[i]) || node->src[i]->dtype.lanes != node->dtype.lanes)
      return decline(rewriter, "an operand differs between lanes");
  for (guint i = 0; i < node->n_src; i++) {
    Node *operand = node->src[i];
    scalars[i] = operand->op == OP_CONST
                     ? build_const(store, dtype_with_lanes(operand->dtype, 1), node_value(operand))
                     : operand->src[0];
  }
  Node *scalar = build_retyped(store, node, dtype_with_lanes(node->dtype, 1), scalars, node->n_src);
  return build_broadcast(store, scalar, node->dtype.lanes);
}
