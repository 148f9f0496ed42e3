/* The C helpers behind data/rules/decompose. Each takes the node that its rule matched. */
#include <float.h>

#include "core/compiler/decompose/decompose.h"
#include "core/compiler/decompose/lanes.h"
#include "core/program/pass.h"

#define OPS_FUNCTION (OPS(EXP2) | OPS(LOG2) | OPS(SIN) | OPS(POW))
#define OPS_LANE_MOVE (OPS(GEP) | OPS(VECTORIZE) | OPS(CAT))

/* Integers */

static Node *divide_by_shifting(Rewriter *rewriter, Node *const *arguments) {
  Node *divisor = arguments[0]->src[1];
  Wide value = divisor->op == OP_CONST ? node_integer(divisor) : 0;
  if (value <= 0 || (value & (value - 1)) != 0)
    return decline(rewriter, "the divisor is not a power of two");
  return build_binary_int(rewriter_store(rewriter), OP_SHR, arguments[0]->src[0],
                          __builtin_ctzll((guint64)value));
}

static Node *power_by_squaring(Rewriter *rewriter, Node *const *arguments) {
  if (!scalar_is_integer(node_scalar(arguments[0])))
    return decline(rewriter, "it is not of integers");
  return decomposed_integer_pow(rewriter_store(rewriter), arguments[0]->src[0],
                                arguments[0]->src[1]);
}

static Node *threefry_rounds(Rewriter *rewriter, Node *const *arguments) {
  return decomposed_threefry(rewriter_store(rewriter), arguments[0]->src[0], arguments[0]->src[1]);
}

/* Functions. Outside a compilation there is no target, so everything is lacking. */

static Node *spell_out_function(Rewriter *rewriter, Node *const *arguments) {
  const Lowering *lowering = lowering_of(rewriter);
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0];
  ScalarType type = node_scalar(node);
  if (lowering != NULL && !lowering->recipe->decompose &&
      node_is(node, lowering->target->native_functions))
    return decline(rewriter, "the target has this function, and --decompose is not given");
  if (type != TYPE_FLOAT16 && type != TYPE_FLOAT32 && type != TYPE_FLOAT64)
    return decline(rewriter, "it is not of float16, float32 or float64");
  ScalarType working = MAX(type, TYPE_FLOAT32);
  Node *x = build_cast(store, node->src[0], working);
  Node *result = node->op == OP_EXP2   ? decomposed_exp2(store, x)
                 : node->op == OP_LOG2 ? decomposed_log2(store, x)
                 : node->op == OP_SIN
                     ? decomposed_sin(store, x)
                     : decomposed_pow(store, x, build_cast(store, node->src[1], working));
  return build_cast(store, result, type);
}

/* Small floats. Each rewrite gives such a value as a BITCAST of its bits, which its users then look
 * through, until none is left. */

static gboolean is_emulated(Node *node) {
  return scalar_is_emulated(node_scalar(node)) && !dtype_is_pointer(node->dtype);
}

static ScalarType carrier_of(ScalarType type) {
  return scalar_integer(scalar_size(type), FALSE);
}

/* A constant is converted at once, lane by lane. */
static Node *convert_constant(Store *store, Node *constant, ScalarType type, gboolean keeps_bits) {
  g_autofree Value *values = g_new(Value, constant->dtype.lanes);
  for (guint lane = 0; lane < constant->dtype.lanes; lane++) {
    Value value = node_lane_value(constant, lane);
    values[lane] = keeps_bits ? value_from_bits(type, value_to_bits(node_scalar(constant), value))
                              : value_cast(type, node_scalar(constant), value);
  }
  return build_vconst(store, dtype_with_scalar(constant->dtype, type), values);
}

static Node *bits_of(Store *store, Node *value) {
  ScalarType carrier = carrier_of(node_scalar(value));
  if (node_is(value, OPS_CONSTANT))
    return convert_constant(store, value, carrier, TRUE);
  return build_bitcast(store, value->op == OP_BITCAST ? value->src[0] : value, carrier);
}

static Node *as_float32(Store *store, Node *value) {
  return node_is(value, OPS_CONSTANT) ? convert_constant(store, value, TYPE_FLOAT32, FALSE)
                                      : build_cast(store, value, TYPE_FLOAT32);
}

/* FP8 saturates a power that is finite, which is one that float64 holds, but float32 may not. */
static Node *keep_finite(Store *store, Node *power) {
  Node *exponent = power->src[power->n_src - 1];
  if (power->op == OP_POW)
    exponent =
        multiply(store, exponent, build_unary(store, OP_LOG2, absolute(store, power->src[0])));
  Node *clamped = by_real(store, OP_MAX, by_real(store, OP_MIN, power, FLT_MAX), -FLT_MAX);
  return build_where(store, by_real(store, OP_CMPLT, exponent, DBL_MAX_EXP), clamped, power);
}

static Node *compute_in_float32(Rewriter *rewriter, Node *const *arguments) {
  const Lowering *lowering = lowering_of(rewriter);
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0];
  ScalarType type = node_scalar(node->src[node->n_src - 1]);
  gboolean has_float16 = lowering != NULL && lowering->target->has_float16;
  if (!scalar_is_emulated(type) && (type != TYPE_FLOAT16 || has_float16))
    return decline(rewriter, "the target computes in this type");
  Node *operands[3];
  for (guint i = 0; i < node->n_src; i++)
    operands[i] =
        node_scalar(node->src[i]) == type ? as_float32(store, node->src[i]) : node->src[i];
  Node *result = build_alu(store, node->op, operands);
  if (node_is(node, OPS(EXP2) | OPS(POW)) && float_format(type)->saturates)
    result = keep_finite(store, result);
  return build_cast(store, result, node_scalar(node));
}

static Node *convert_small_float(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *source = arguments[0]->src[0];
  ScalarType type = node_scalar(arguments[0]);
  if (is_emulated(source))
    return build_cast(store, decode_small_float(store, bits_of(store, source), node_scalar(source)),
                      type);
  if (!is_emulated(arguments[0]))
    return decline(rewriter, "it is neither from nor to bfloat16 or FP8");
  return build_bitcast(store, encode_small_float(store, source, type), type);
}

static Node *bitcast_the_bits(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  if (!is_emulated(arguments[0]->src[0]))
    return decline(rewriter, "it is not from bfloat16 or FP8");
  return build_bitcast(store, bits_of(store, arguments[0]->src[0]), node_scalar(arguments[0]));
}

/* The same op on the bits of its small floats, and on addresses of bits. */
static Node *work_on_bits(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0];
  g_autofree Node **sources = g_new(Node *, node->n_src);
  gboolean has_small_floats = FALSE;
  for (guint i = 0; i < node->n_src; i++) {
    sources[i] = node->src[i];
    ScalarType type = node_scalar(sources[i]);
    if (!scalar_is_emulated(type))
      continue;
    gboolean is_address = i == 0 && node_is(node, OPS(LOAD) | OPS(STORE));
    sources[i] = is_address                ? retyped_address(store, sources[i], carrier_of(type))
                 : is_emulated(sources[i]) ? bits_of(store, sources[i])
                                           : NULL;
    if (sources[i] == NULL)
      return decline(rewriter, "it is not on values, or through one pointer into one buffer");
    has_small_floats = TRUE;
  }
  if (!has_small_floats)
    return decline(rewriter, "it has no bfloat16 or FP8");
  if (!is_emulated(node))
    return build_with_sources(store, node, sources, node->n_src);
  DType carrier = dtype_with_scalar(node->dtype, carrier_of(node_scalar(node)));
  return build_bitcast(store, build_retyped(store, node, carrier, sources, node->n_src),
                       node_scalar(node));
}

const Helper decompose_helpers[] = {
    {"divide_by_shifting", divide_by_shifting, {OPS(FLOORDIV)}},
    {"power_by_squaring", power_by_squaring, {OPS(POW)}},
    {"threefry_rounds", threefry_rounds, {OPS(THREEFRY)}},
    {"spell_out_function", spell_out_function, {OPS_FUNCTION}},
    {"compute_in_float32", compute_in_float32, {OPS_ALU}},
    {"convert_small_float", convert_small_float, {OPS(CAST)}},
    {"bitcast_the_bits", bitcast_the_bits, {OPS(BITCAST)}},
    {"work_on_bits",
     work_on_bits,
     {OPS_LANE_MOVE | OPS(WHERE) | OPS(LOAD) | OPS(STORE) | OPS(WMMA)}},
    {NULL},
};
