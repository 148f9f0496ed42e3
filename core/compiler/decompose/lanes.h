/* Short names for building branch-free arithmetic, the same on every lane of a scalar or a vector.
 */
#pragma once

#include "core/ir/build.h"
#include "core/ir/float_format.h"

static inline Node *add(Store *store, Node *a, Node *b) {
  return build_binary(store, OP_ADD, a, b);
}

static inline Node *multiply(Store *store, Node *a, Node *b) {
  return build_binary(store, OP_MUL, a, b);
}

/* a * b + c, rounded once. */
static inline Node *fused(Store *store, Node *a, Node *b, Node *c) {
  return build_alu(store, OP_MULACC, (Node *[]){a, b, c});
}

/* A constant with the type and lanes of `like`. */
static inline Node *real(Store *store, Node *like, gdouble number) {
  return build_float(store, like->dtype, number);
}

static inline Node *whole(Store *store, Node *like, Wide number) {
  return build_int(store, like->dtype, number);
}

/* `op` with a constant of `a`'s type. */
static inline Node *by_real(Store *store, Op op, Node *a, gdouble number) {
  return build_binary(store, op, a, real(store, a, number));
}

static inline Node *by_whole(Store *store, Op op, Node *a, Wide number) {
  return build_binary_int(store, op, a, number);
}

static inline Node *exceeds(Store *store, Node *a, gdouble number) {
  return build_binary(store, OP_CMPLT, real(store, a, number), a);
}

/* Whether any of the bits in `mask` is set. */
static inline Node *has_bits(Store *store, Node *a, Wide mask) {
  return by_whole(store, OP_CMPNE, by_whole(store, OP_AND, a, mask), 0);
}

static inline Wide bit(guint position) {
  return (Wide)1 << position;
}

static inline guint mantissa_bits(Node *x) {
  return float_format(node_scalar(x))->mantissa_bits;
}

static inline int exponent_bias(const FloatFormat *format) {
  return (1 << (format->exponent_bits - 1)) - 1;
}

/* The bits of a float, as a signed integer. */
Node *signed_bits(Store *store, Node *x);
Node *absolute(Store *store, Node *x);

/* Lowest power first, for float32 and for float64. A list ends at its first 0. */
enum { MAX_COEFFICIENTS = 12 };
typedef struct {
  gdouble narrow[MAX_COEFFICIENTS], wide[MAX_COEFFICIENTS];
} Coefficients;

Node *polynomial(Store *store, Node *x, const Coefficients *coefficients);

/* A number with twice the precision of its type: the sum of the two. */
typedef struct {
  Node *high, *low;
} Pair;

/* The constant `high + low`, given as two doubles, in the type of `like`. */
Pair real_pair(Store *store, Node *like, gdouble high, gdouble low);
