#include "core/ir/fold.h"

#include "core/ir/build.h"

static ArithStatus fold_lane(const NodeSpec *spec, guint lane, Value *result) {
  Value operands[3];
  for (guint i = 0; i < spec->n_src; i++)
    operands[i] = node_lane_value(spec->src[i], lane);
  ScalarType from = node_scalar(spec->src[spec->n_src - 1]), to = spec->dtype.scalar;
  if (spec->op == OP_CAST)
    *result = value_cast(to, from, operands[0]);
  else if (spec->op == OP_BITCAST)
    *result = value_from_bits(to, value_to_bits(from, operands[0]));
  else
    return arith_apply(spec->op, from, operands, result);
  return ARITH_OK;
}

Node *fold_spec(Store *store, const NodeSpec *spec, ArithStatus *status) {
  gboolean varies = FALSE;
  *status = ARITH_OK;
  for (guint i = 0; i < spec->n_src; i++) {
    if (!node_is(spec->src[i], OPS_CONSTANT) || spec->src[i]->dtype.lanes != spec->dtype.lanes)
      return NULL;
    varies |= spec->src[i]->op == OP_VCONST;
  }
  if (!varies) {
    Value value;
    *status = fold_lane(spec, 0, &value);
    return *status != ARITH_OVERFLOW ? build_const(store, spec->dtype, value) : NULL;
  }
  g_autofree Value *values = g_new(Value, spec->dtype.lanes);
  for (guint lane = 0; lane < spec->dtype.lanes; lane++) {
    ArithStatus of_lane = fold_lane(spec, lane, &values[lane]);
    *status = MAX(*status, of_lane);
  }
  return *status != ARITH_OVERFLOW ? build_vconst(store, spec->dtype, values) : NULL;
}
