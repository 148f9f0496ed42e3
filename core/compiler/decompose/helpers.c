/* The C helpers behind data/rules/decompose. Each takes the node that its rule matched. */
#include "core/compiler/decompose/decompose.h"
#include "core/compiler/decompose/lanes.h"
#include "core/ir/fold.h"
#include "core/program/lowering.h"

#define OPS_LANE_MOVE (OPS(GEP) | OPS(VECTORIZE) | OPS(CAT))

/* Integers */

HELPER(power_by_squaring, OPS(POW)) {
  if (!scalar_is_integer(node_scalar(arguments[0])))
    return decline(rewriter, "it is not of integers");
  return decomposed_integer_pow(rewriter_store(rewriter), arguments[0]->src[0],
                                arguments[0]->src[1]);
}

HELPER(threefry_rounds, OPS(THREEFRY)) {
  return decomposed_threefry(rewriter_store(rewriter), arguments[0]->src[0], arguments[0]->src[1]);
}

/* Functions. Outside a compilation there is no target, so everything is lacking. */

HELPER(spell_out_function, OPS_TRANSCENDENTAL) {
  const Lowering *lowering = lowering_of(rewriter);
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0];
  ScalarType type = node_scalar(node);
  if (lowering != NULL && !lowering->recipe->decompose &&
      node_is(node, lowering->target->native_functions |
                        (type == TYPE_FLOAT64 ? lowering->target->native_in_float64 : 0)))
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

/* A constant is converted at once. */
static Node *bits_of(Store *store, Node *value) {
  Node *bits = build_bitcast(store, value->op == OP_BITCAST ? value->src[0] : value,
                             carrier_of(node_scalar(value)));
  NodeSpec spec = node_spec(bits);
  ArithStatus status = ARITH_OK;
  return node_is(value, OPS_CONSTANT) ? fold_spec(store, &spec, &status) : bits;
}

HELPER(convert_small_float, OPS(CAST)) {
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

HELPER(bitcast_the_bits, OPS(BITCAST)) {
  Store *store = rewriter_store(rewriter);
  if (!is_emulated(arguments[0]->src[0]))
    return decline(rewriter, "it is not from bfloat16 or FP8");
  return build_bitcast(store, bits_of(store, arguments[0]->src[0]), node_scalar(arguments[0]));
}

/* The same op on the bits of its small floats, and on addresses of bits. */
HELPER(work_on_bits, OPS_LANE_MOVE | OPS(WHERE) | OPS(LOAD) | OPS(STORE) | OPS(WMMA)) {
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
