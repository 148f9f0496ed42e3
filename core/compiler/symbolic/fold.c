/* Folding that works on any type: constants, bounds, operand order, powers, casts and WHERE. */
#include <math.h>

#include "core/compiler/symbolic/helpers.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/arith.h"
#include "core/ir/build.h"
#include "core/ir/float_format.h"

/* A float power above this is left to POW, since every product adds to the error. */
enum { MAX_FLOAT_EXPONENT = 64 };

/* Constants */

static gboolean fold_lane(Node *node, guint lane, Value *result) {
  Value operands[3];
  for (guint i = 0; i < node->n_src; i++)
    operands[i] = node_lane_value(node->src[i], lane);
  ScalarType from = node_scalar(node->src[node->n_src - 1]), to = node_scalar(node);
  if (node->op == OP_CAST)
    *result = value_cast(to, from, operands[0]);
  else if (node->op == OP_BITCAST)
    *result = value_from_bits(to, value_to_bits(from, operands[0]));
  else
    return arith_apply(node->op, from, operands, result) != ARITH_OVERFLOW;
  return TRUE;
}

static Node *fold(Store *store, Node *node) {
  gboolean varies = FALSE;
  for (guint i = 0; i < node->n_src; i++) {
    if (!node_is(node->src[i], OPS_CONSTANT) || node->src[i]->dtype.lanes != node->dtype.lanes)
      return NULL;
    varies |= node->src[i]->op == OP_VCONST;
  }
  Value value;
  if (!varies)
    return fold_lane(node, 0, &value) ? build_const(store, node->dtype, value) : NULL;
  g_autofree Value *values = g_new(Value, node->dtype.lanes);
  for (guint lane = 0; lane < node->dtype.lanes; lane++)
    if (!fold_lane(node, lane, &values[lane]))
      return NULL;
  return build_vconst(store, node->dtype, values);
}

Node *fold_constants(Rewriter *rewriter, Node *const *arguments) {
  return changed_or_decline(rewriter, arguments[0], fold(rewriter_store(rewriter), arguments[0]),
                            "an operand is not a constant, or an index would leave int64");
}

Node *fold_constant_chain(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *outer = arguments[0], *inner = outer->src[0];
  Node *constant = inner->op == outer->op
                       ? fold(store, build_binary(store, outer->op, inner->src[1], outer->src[1]))
                       : NULL;
  if (constant == NULL)
    return decline(rewriter, "it is not one op twice, with two constants that combine");
  return build_binary(store, outer->op, inner->src[0], constant);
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

Node *fold_by_bounds(Rewriter *rewriter, Node *const *arguments) {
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

Node *order_operands(Rewriter *rewriter, Node *const *arguments) {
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

Node *multiply_out_power(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *power = arguments[0], *base = power->src[0], *exponent = power->src[1], *product = NULL;
  if (exponent->op == OP_CONST && scalar_is_float(node_scalar(power)))
    product = build_float_power(store, base, node_value(exponent).f);
  else if (exponent->op == OP_CONST && node_integer(exponent) > 0)
    product = build_power(store, base, node_value(exponent).u);
  return changed_or_decline(rewriter, power, product,
                            "the exponent is not a small whole or half constant");
}

Node *power_as_exponential(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *power = arguments[0], *base = power->src[0];
  if (base->op != OP_CONST || !scalar_is_float(node_scalar(power)) || !(node_value(base).f > 0))
    return decline(rewriter, "the base is not a positive float constant");
  Node *scale = build_float(store, power->dtype, log2(node_value(base).f));
  return build_unary(store, OP_EXP2, build_binary(store, OP_MUL, power->src[1], scale));
}

/* Casts */

static gboolean float_holds_float(ScalarType wide, ScalarType narrow) {
  const FloatFormat *to = float_format(wide), *from = float_format(narrow);
  return to->has_infinity && to->exponent_bits >= from->exponent_bits &&
         to->mantissa_bits >= from->mantissa_bits;
}

/* Whether a cast to `type` leaves every value of `node` as it is. */
static gboolean keeps_value(Node *node, ScalarType type) {
  if (scalar_is_float(node_scalar(node)))
    return scalar_is_float(type) && float_holds_float(type, node_scalar(node));
  if (!scalar_is_float(type))
    return bounds_fit_type(node->bounds, type);
  Wide exact = (Wide)2 << float_format(type)->mantissa_bits;
  return node->bounds.min >= -exact && node->bounds.max <= exact;
}

static gboolean is_double_cast(Node *outer) {
  return outer->src[0]->op == OP_CAST && !dtype_is_pointer(outer->dtype);
}

/* Integer casts keep the low bits, so a wider type in between changes nothing. */
static gboolean inner_cast_is_idle(Node *outer) {
  Node *value = outer->src[0]->src[0];
  ScalarType from = node_scalar(value), through = node_scalar(outer->src[0]);
  ScalarType to = node_scalar(outer);
  if (scalar_is_integer(from) && scalar_is_integer(through) && scalar_is_integer(to) &&
      to != TYPE_INDEX && scalar_size(to) <= scalar_size(through))
    return TRUE;
  gboolean may_saturate = scalar_is_float(through) && !scalar_is_float(from) &&
                          scalar_is_integer(to) && !keeps_value(value, to);
  return keeps_value(value, through) && !may_saturate;
}

Node *undo_cast(Rewriter *rewriter, Node *const *arguments) {
  Node *outer = arguments[0];
  if (!is_double_cast(outer) || !dtype_equal(outer->dtype, outer->src[0]->src[0]->dtype) ||
      !inner_cast_is_idle(outer))
    return decline(rewriter, "it is not a cast back from a type that holds every value");
  return outer->src[0]->src[0];
}

Node *skip_inner_cast(Rewriter *rewriter, Node *const *arguments) {
  Node *outer = arguments[0];
  if (!is_double_cast(outer) || !inner_cast_is_idle(outer))
    return decline(rewriter, "the inner cast can change the outcome");
  return build_cast(rewriter_store(rewriter), outer->src[0]->src[0], node_scalar(outer));
}

/* WHERE */

/* `node` with each WHERE among its operands replaced by one of its branches. */
static Node *on_branch(Store *store, Node *node, guint branch) {
  Node *sources[3];
  for (guint i = 0; i < node->n_src; i++)
    sources[i] = node->src[i]->op == OP_WHERE ? node->src[i]->src[branch] : node->src[i];
  return build_with_sources(store, node, sources, node->n_src);
}

static gboolean divides_integers(Node *node) {
  return node_is(node, OPS_DIVISION) || (node->op == OP_POW && is_plain_integer(node));
}

Node *apply_to_branches(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0], *where = NULL;
  for (guint i = 0; i < node->n_src; i++) {
    if (node->src[i]->op == OP_WHERE && where == NULL)
      where = node->src[i];
    else if (node->src[i]->op != OP_CONST)
      return decline(rewriter, "its operands are not one WHERE and constants");
  }
  if (where == NULL || where->dtype.lanes != node->dtype.lanes ||
      (divides_integers(node) && where == node->src[1]))
    return decline(rewriter, "no operand but a divisor is a WHERE");
  return build_where(store, where->src[0], on_branch(store, node, 1), on_branch(store, node, 2));
}

Node *merge_selections(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0], *a = node->src[0], *b = node->src[1];
  if (a->op != OP_WHERE || b->op != OP_WHERE || a->src[0] != b->src[0] || divides_integers(node))
    return decline(rewriter, "it divides, or its operands do not choose by one condition");
  for (guint branch = 1; branch <= 2; branch++)
    if (a->src[branch]->op == OP_CONST && b->src[branch]->op == OP_CONST)
      return build_where(store, a->src[0], on_branch(store, node, 1), on_branch(store, node, 2));
  return decline(rewriter, "neither pair of branches is constant");
}
