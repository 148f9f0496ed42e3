/* bfloat16 and FP8, to and from float32, on their bits. */
#include <math.h>

#include "core/compiler/decompose/decompose.h"
#include "core/compiler/decompose/lanes.h"
#include "core/ir/graph.h"

/* The layout of float32. */
enum { MANTISSA_BITS = 23, BIAS = 127, INFINITY_BITS = 0x7f800000, MAGNITUDE_MASK = 0x7fffffff };
/* And of FP8. */
enum { FP8_SIGN = 0x80, FP8_MAGNITUDE_MASK = 0x7f, FP8_NAN = 0x7f, FP8_SIGN_DISTANCE = 24 };
enum { BFLOAT16_NAN = 0x7fc0 };

static guint dropped_bits(const FloatFormat *format) {
  return MANTISSA_BITS - format->mantissa_bits;
}

/* What the exponent of float32 is ahead by, in its place there. */
static Wide bias_difference(const FloatFormat *format) {
  return (Wide)(BIAS - exponent_bias(format)) << MANTISSA_BITS;
}

static gdouble least_subnormal(const FloatFormat *format) {
  return float_decode(format, 1);
}

static Wide largest_code(const FloatFormat *format) {
  return float_encode(format, float_largest(format));
}

/* Decoding */

static Node *decode_fp8(Store *store, Node *code, const FloatFormat *format) {
  Node *magnitude = by_whole(store, OP_AND, code, FP8_MAGNITUDE_MASK);
  Node *in_place = by_whole(store, OP_SHL, magnitude, dropped_bits(format));
  Node *subnormal =
      by_real(store, OP_MUL, build_cast(store, magnitude, TYPE_FLOAT32), least_subnormal(format));
  Node *bits = build_where(store, by_whole(store, OP_CMPLT, magnitude, bit(format->mantissa_bits)),
                           signed_bits(store, subnormal),
                           by_whole(store, OP_ADD, in_place, bias_difference(format)));
  bits = build_where(store, by_whole(store, OP_CMPLT, magnitude, largest_code(format) + 1), bits,
                     by_whole(store, OP_OR, in_place, INFINITY_BITS));
  return build_binary(
      store, OP_OR, bits,
      by_whole(store, OP_SHL, by_whole(store, OP_AND, code, FP8_SIGN), FP8_SIGN_DISTANCE));
}

Node *decode_small_float(Store *store, Node *bits, ScalarType type) {
  const FloatFormat *format = float_format(type);
  Node *wide =
      type == TYPE_BFLOAT16
          ? by_whole(store, OP_SHL, build_cast(store, bits, TYPE_UINT32), dropped_bits(format))
          : decode_fp8(store, build_cast(store, bits, TYPE_INT32), format);
  return build_bitcast(store, wide, TYPE_FLOAT32);
}

/* Into float32 by rounding to odd: an inexact result keeps a set bit at its end, so that it rounds
 * to a narrower type as the original would have. */

static Node *double_to_odd(Store *store, Node *x) {
  Node *nearest = build_cast(store, x, TYPE_FLOAT32);
  Node *size = absolute(store, x);
  Node *rounded_size = absolute(store, build_cast(store, nearest, TYPE_FLOAT64));
  Node *bits = signed_bits(store, nearest);
  Node *towards_zero = build_where(store, build_binary(store, OP_CMPLT, size, rounded_size),
                                   by_whole(store, OP_ADD, bits, -1), bits);
  Node *odd = build_where(store, build_binary(store, OP_CMPNE, size, rounded_size),
                          by_whole(store, OP_OR, towards_zero, 1), bits);
  return build_bitcast(store, odd, TYPE_FLOAT32);
}

/* Drops one more byte for each byte that the magnitude has beyond those of float32. */
static Node *integer_to_odd(Store *store, Node *x) {
  Wide reach = MAX(wide_abs(x->bounds.min), wide_abs(x->bounds.max));
  if (reach > bit(MANTISSA_BITS + 1) && node_scalar(x) == TYPE_INDEX)
    x = build_cast(store, x, TYPE_INT64);
  Node *kept = x;
  for (guint top = MANTISSA_BITS + 1, dropped = 8; top < 64 && reach > bit(top);
       top += 8, dropped += 8) {
    Node *sticky =
        by_whole(store, OP_ADD, by_whole(store, OP_AND, x, bit(dropped) - 1), bit(dropped) - 1);
    Node *coarse = by_whole(store, OP_AND, build_binary(store, OP_OR, x, sticky), -bit(dropped));
    Node *is_small = by_whole(store, OP_CMPLT, x, bit(top));
    if (scalar_is_signed(node_scalar(x)))
      is_small = build_binary(store, OP_AND, is_small,
                              build_binary(store, OP_CMPLT, whole(store, x, -bit(top)), x));
    kept = build_where(store, is_small, kept, coarse);
  }
  return build_cast(store, kept, TYPE_FLOAT32);
}

/* Encoding */

/* `magnitude >> dropped`, to nearest even. */
static Node *round_off(Store *store, Node *magnitude, guint dropped) {
  Node *is_odd = by_whole(store, OP_AND, by_whole(store, OP_SHR, magnitude, dropped), 1);
  return by_whole(store, OP_SHR,
                  add(store, by_whole(store, OP_ADD, magnitude, bit(dropped - 1) - 1), is_odd),
                  dropped);
}

static Node *encode_fp8(Store *store, Node *magnitude, const FloatFormat *format) {
  /* The last place of this number is the least subnormal, so adding it does the rounding. */
  gdouble rounder = ldexp(least_subnormal(format), MANTISSA_BITS);
  Node *sum = by_real(store, OP_ADD, build_bitcast(store, magnitude, TYPE_FLOAT32), rounder);
  Node *subnormal =
      by_whole(store, OP_AND, build_bitcast(store, sum, TYPE_UINT32), FP8_MAGNITUDE_MASK);
  Node *normal = round_off(store, by_whole(store, OP_ADD, magnitude, -bias_difference(format)),
                           dropped_bits(format));
  Node *is_subnormal =
      by_whole(store, OP_CMPLT, magnitude, bias_difference(format) + bit(MANTISSA_BITS));
  Node *finite = build_where(store, is_subnormal, subnormal,
                             by_whole(store, OP_MIN, normal, largest_code(format)));
  return build_where(store, by_whole(store, OP_CMPLT, magnitude, INFINITY_BITS), finite,
                     whole(store, magnitude, largest_code(format) + 1));
}

Node *encode_small_float(Store *store, Node *x, ScalarType type) {
  const FloatFormat *format = float_format(type);
  gboolean is_bfloat16 = type == TYPE_BFLOAT16;
  /* FP8 saturates long before float32 runs out of digits for integers. */
  if (scalar_is_integer(node_scalar(x)) && is_bfloat16)
    x = integer_to_odd(store, x);
  x = node_scalar(x) == TYPE_FLOAT64 ? double_to_odd(store, x) : build_cast(store, x, TYPE_FLOAT32);
  Node *bits = build_bitcast(store, x, TYPE_UINT32);
  Node *magnitude = by_whole(store, OP_AND, bits, MAGNITUDE_MASK);
  Node *code = is_bfloat16 ? round_off(store, magnitude, dropped_bits(format))
                           : encode_fp8(store, magnitude, format);
  code = build_where(store, by_whole(store, OP_CMPLT, magnitude, INFINITY_BITS + 1), code,
                     whole(store, bits, is_bfloat16 ? BFLOAT16_NAN : FP8_NAN));
  guint width = 8 * scalar_size(type);
  Node *sign = by_whole(store, OP_AND, by_whole(store, OP_SHR, bits, 32 - width), bit(width - 1));
  return build_cast(store, build_binary(store, OP_OR, code, sign),
                    scalar_integer(scalar_size(type), FALSE));
}

/* Memory */

Node *retyped_address(Store *store, Node *address, ScalarType type) {
  g_autoptr(GPtrArray) chain = g_ptr_array_new();
  for (; node_is(address, OPS(INDEX) | OPS(CAST) | OPS(AFTER)); address = address->src[0])
    g_ptr_array_add(chain, node_key(address));
  if (!node_is(address, OPS_DEFINE))
    return NULL;
  address = build_retyped(store, address, dtype_with_scalar(address->dtype, type), NULL, 0);
  for (guint i = chain->len; i-- > 0;) {
    Node *link = nodes_at(chain, i);
    g_autofree Node **sources = g_memdup2(link->src, link->n_src * sizeof(Node *));
    sources[0] = address;
    address =
        build_retyped(store, link, dtype_with_scalar(link->dtype, type), sources, link->n_src);
  }
  return address;
}
