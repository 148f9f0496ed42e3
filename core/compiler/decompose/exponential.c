/* exp2, log2 and pow. The polynomials interpolate at Chebyshev points.
 *
 * A later pass may fuse any product with a sum that uses it, and --fast-math may cancel constants,
 * so no step here relies on the rounding of a plain product or on `(x + c) - c`. */
#include <math.h>

#include "core/compiler/decompose/decompose.h"
#include "core/compiler/decompose/lanes.h"

/* (2^r - 1) / r, for r from -1/2 to 1/2. */
static const Coefficients EXP2_TERMS = {
    {0.693147182, 0.240226507, 0.0555035695, 0.00961808302, 0.00133908633, 0.000154531634},
    {0.6931471805599453, 0.24022650695910097, 0.0555041086648216, 0.009618129107606888,
     0.0013333558146416936, 0.0001540353044173605, 1.525273382983615e-05, 1.321544258792168e-06,
     1.0178062445829852e-07, 7.07258594927111e-09, 4.4549606010172113e-10},
};

/* log2((1 + s) / (1 - s)) is s times (2 / ln 2 + s² times this of s²), for |s| up to 0.1716. */
static const Coefficients LOG2_TERMS = {
    {0.961796701, 0.577079773, 0.411901206, 0.336589038},
    {0.9617966939259756, 0.5770780163555981, 0.412198583102111, 0.3205989004217394,
     0.26230786392018784, 0.2219765239473407, 0.19142775061177814, 0.18880200391464913},
};

#define LOG2_SLOPE 2.8853900817779268
#define LOG2_SLOPE_LOW 4.0710547481862066e-17

static int bias_of(Node *x) {
  return exponent_bias(float_format(node_scalar(x)));
}

/* exp2 */

/* For an integer whose low bits are a normal exponent with its bias. The others are shifted out. */
static Node *power_of_two(Store *store, Node *biased, Node *like) {
  return build_bitcast(store, by_whole(store, OP_SHL, biased, mantissa_bits(like)),
                       node_scalar(like));
}

/* Beyond this, on either side, 2^x is 0 or infinite. */
static gdouble exp2_limit(Node *x) {
  return bias_of(x) + (gdouble)mantissa_bits(x) + 2;
}

/* 2^(x + low), where `low` is tiny or NULL. */
static Node *exp2_of_sum(Store *store, Node *x, Node *low) {
  gdouble limit = exp2_limit(x);
  x = build_where(store, by_real(store, OP_CMPLT, x, -limit), real(store, x, -limit), x);
  x = build_where(store, exceeds(store, x, limit), real(store, x, limit), x);
  /* Adding this leaves the nearest integer to x in the low bits, with a bias for each half of it.
   */
  gdouble rounder = ldexp(1.5, (int)mantissa_bits(x)) + 2 * bias_of(x);
  Node *shifted = signed_bits(store, by_real(store, OP_ADD, x, rounder));
  Node *n =
      by_whole(store, OP_ADD, shifted, -(Wide)value_to_bits(node_scalar(x), (Value){.f = rounder}));
  Node *rest =
      build_subtract(store, x, build_cast(store, build_cast(store, n, TYPE_INT32), node_scalar(x)));
  rest = low != NULL ? add(store, rest, low) : rest;
  Node *fraction = fused(store, polynomial(store, rest, &EXP2_TERMS), rest, real(store, x, 1));
  /* In two steps, to reach subnormal results and infinity. */
  Node *half = by_whole(store, OP_SHR, shifted, 1);
  return multiply(store, multiply(store, fraction, power_of_two(store, half, x)),
                  power_of_two(store, build_subtract(store, shifted, half), x));
}

Node *decomposed_exp2(Store *store, Node *x) {
  return exp2_of_sum(store, x, NULL);
}

/* log2 */

/* A positive, finite x as 2^exponent * (1 + f), with 1 + f between √½ and √2. */
typedef struct {
  Node *exponent, *f;
  Node *s;    /* f / (2 + f) */
  Node *tail; /* the logarithm of 1 + f is s * (LOG2_SLOPE + s * s * tail) */
} Reduced;

static Reduced reduce_for_log2(Store *store, Node *x) {
  ScalarType type = node_scalar(x);
  guint shift = mantissa_bits(x);
  Node *is_subnormal = by_real(store, OP_CMPLT, x, ldexp(1, 1 - bias_of(x)));
  Node *bits = signed_bits(
      store, build_where(store, is_subnormal, by_real(store, OP_MUL, x, ldexp(1, (int)shift)), x));
  Wide least = value_to_bits(type, value_from_double(type, G_SQRT2 / 2));
  Node *n = by_whole(store, OP_SHR, by_whole(store, OP_ADD, bits, -least), shift);
  Node *mantissa =
      build_bitcast(store, add(store, bits, by_whole(store, OP_MUL, n, -bit(shift))), type);
  n = build_where(store, is_subnormal, by_whole(store, OP_ADD, n, -(Wide)shift), n);
  Reduced parts = {build_cast(store, build_cast(store, n, TYPE_INT32), type),
                   by_real(store, OP_ADD, mantissa, -1)};
  parts.s = build_binary(store, OP_FDIV, parts.f, by_real(store, OP_ADD, mantissa, 1));
  parts.tail = polynomial(store, multiply(store, parts.s, parts.s), &LOG2_TERMS);
  return parts;
}

static Node *is_ordinary(Store *store, Node *x) {
  return build_binary(store, OP_AND, exceeds(store, x, 0), by_real(store, OP_CMPLT, x, INFINITY));
}

static Node *with_log2_specials(Store *store, Node *x, Node *logarithm) {
  Node *special = build_where(store, by_real(store, OP_CMPLT, x, 0), real(store, x, NAN), x);
  special = build_where(store, by_real(store, OP_CMPEQ, x, 0), real(store, x, -INFINITY), special);
  return build_where(store, is_ordinary(store, x), logarithm, special);
}

Node *decomposed_log2(Store *store, Node *x) {
  Reduced parts = reduce_for_log2(store, x);
  Pair slope = real_pair(store, x, LOG2_SLOPE, LOG2_SLOPE_LOW);
  Node *curve = fused(store, multiply(store, parts.s, parts.s), parts.tail, slope.low);
  Node *fraction = fused(store, parts.s, slope.high, multiply(store, parts.s, curve));
  return with_log2_specials(store, x, add(store, fraction, parts.exponent));
}

/* pow */

/* An exponent multiplies the logarithm's error, so pow carries it with extra precision. */
static Pair precise_log2(Store *store, Node *x) {
  Reduced parts = reduce_for_log2(store, x);
  Node *s = parts.s;
  Pair slope = real_pair(store, x, LOG2_SLOPE, LOG2_SLOPE_LOW);
  /* What the division left over, and then the logarithm's slope at s, carry s's own error. */
  Node *left_over =
      fused(store, build_negate(store, s), parts.f, fused(store, s, real(store, x, -2), parts.f));
  Node *s_low = build_binary(store, OP_FDIV, left_over, by_real(store, OP_ADD, parts.f, 2));
  Node *square = multiply(store, s, s);
  Node *rough = fused(store, s, slope.high, parts.exponent);
  Node *rest = fused(store, s, slope.high, build_subtract(store, parts.exponent, rough));
  rest = fused(store, s_low, fused(store, square, slope.high, slope.high), rest);
  rest = fused(store, s, fused(store, square, parts.tail, slope.low), rest);
  Node *high = add(store, rough, rest);
  return (Pair){with_log2_specials(store, x, high),
                add(store, build_subtract(store, rough, high), rest)};
}

/* For a base that is not negative. */
static Node *magnitude_of_pow(Store *store, Node *base, Node *exponent) {
  Pair logarithm = precise_log2(store, base);
  Node *high = multiply(store, exponent, logarithm.high);
  Node *low = fused(store, exponent, logarithm.low,
                    fused(store, exponent, logarithm.high, build_negate(store, high)));
  Node *in_range = by_real(store, OP_CMPLT, absolute(store, high), exp2_limit(base));
  Node *power = exp2_of_sum(store, high, build_where(store, in_range, low, real(store, base, 0)));
  Node *is_one = build_binary(store, OP_OR, by_real(store, OP_CMPEQ, base, 1),
                              by_real(store, OP_CMPEQ, exponent, 0));
  return build_where(store, is_one, real(store, base, 1), power);
}

static Node *is_whole(Store *store, Node *x) {
  return build_binary(store, OP_CMPEQ, build_unary(store, OP_TRUNC, x), x);
}

Node *decomposed_pow(Store *store, Node *base, Node *exponent) {
  Node *magnitude = magnitude_of_pow(store, absolute(store, base), exponent);
  Node *is_even = is_whole(store, by_real(store, OP_MUL, exponent, 0.5));
  Node *has_sign = by_whole(store, OP_CMPLT, signed_bits(store, base), 0);
  Node *signed_power =
      build_where(store, build_binary(store, OP_AND, has_sign, build_invert(store, is_even)),
                  build_negate(store, magnitude), magnitude);
  Node *is_imaginary = is_ordinary(store, build_negate(store, base));
  return build_where(store, is_whole(store, exponent), signed_power,
                     build_where(store, is_imaginary, real(store, base, NAN), magnitude));
}
