/* Folding that works on any type: constants, bounds, operand order and powers. */
#include <math.h>

#include "core/compiler/symbolic/linear.h"
#include "core/ir/build.h"
#include "core/ir/fold.h"
#include "core/rewrite/helper.h"

/* A float power above this is left to POW, since every product adds to the error. */
enum { MAX_FLOAT_EXPONENT = 64 };

/* Constants */

HELPER(fold_constants, OPS_ELEMENTWISE) {
  NodeSpec spec = node_spec(arguments[0]);
  ArithStatus status = ARITH_OK;
  return changed_or_decline(rewriter, arguments[0],
                            fold_spec(rewriter_store(rewriter), &spec, &status),
                            "an operand is not a constant, or an index would leave int64");
}

/* What depends on a loop of one turn or none has one value, but must stay inside that loop. */
static gboolean is_inside_optional_turn(Node *node) {
  for (guint i = 0; i < node->open->count; i++) {
    Node *scope = node->open->scopes[i];
    if (scope->op == OP_RANGE && scope->src[0]->bounds.min < 1 && scope->src[0]->bounds.max <= 1)
      return TRUE;
  }
  return FALSE;
}

HELPER(fold_by_bounds, OPS_ANY) {
  Node *node = arguments[0];
  gboolean has_bounds =
      is_plain_integer(node) ||
      (node_scalar(node) == TYPE_BOOL && !dtype_is_pointer(node->dtype) && node->shape->rank == 0);
  if (!has_bounds || node->bounds.min != node->bounds.max ||
      !bounds_fit_type(node->bounds, node_scalar(node)))
    return decline(rewriter, "its bounds allow more than one value");
  if (is_inside_optional_turn(node))
    return decline(rewriter, "it is inside a loop that may have no turn");
  return build_int(rewriter_store(rewriter), node->dtype, node->bounds.min);
}

HELPER(order_operands, OPS_COMMUTATIVE) {
  Node *node = arguments[0];
  if (node_compare(node->src[0], node->src[1]) <= 0)
    return decline(rewriter, "the operands are in order");
  return build_binary(rewriter_store(rewriter), node->op, node->src[1], node->src[0]);
}

/* Powers */

static Node *build_power(Store *store, Node *base, guint64 exponent) {
  Node *product = NULL;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 == 1)
      product = build_chain(store, OP_MUL, product, base);
    if (exponent > 1)
      base = build_binary(store, OP_MUL, base, base);
  }
  return product;
}

static Node *build_float_power(Store *store, Node *base, gdouble exponent) {
  gdouble size = fabs(exponent);
  if (!(size <= MAX_FLOAT_EXPONENT) || size * 2 != floor(size * 2))
    return NULL;
  if (exponent < 0)
    base = build_unary(store, OP_RECIPROCAL, base);
  Node *whole = build_power(store, base, (guint64)size);
  if (size == floor(size))
    return whole;
  return build_chain(store, OP_MUL, whole, build_unary(store, OP_SQRT, base));
}

HELPER(multiply_out_power, OPS(POW)) {
  Store *store = rewriter_store(rewriter);
  Node *power = arguments[0], *base = power->src[0], *exponent = power->src[1], *product = NULL;
  if (exponent->op == OP_CONST && scalar_is_float(node_scalar(power)))
    product = build_float_power(store, base, node_value(exponent).f);
  else if (exponent->op == OP_CONST && node_integer(exponent) > 0)
    product = build_power(store, base, node_value(exponent).u);
  return changed_or_decline(rewriter, power, product,
                            "the exponent is not a small whole or half constant");
}
