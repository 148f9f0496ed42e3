/* Picking lanes out of vectors. */
#include "core/compiler/symbolic/linear.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/ir/lanes.h"
#include "core/rewrite/helper.h"

enum { MAX_LANE_VISITS = 5 * MAX_TERMS };

HELPER(pick_lanes, OPS(GEP)) {
  Node *gep = arguments[0];
  Node *picked = lanes_pick(rewriter_store(rewriter), gep->src[0], gep->arg, gep->n_arg);
  return changed_or_decline(rewriter, gep, picked, "the lanes are not at hand");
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

HELPER(pick_from_sum, OPS(GEP)) {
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
