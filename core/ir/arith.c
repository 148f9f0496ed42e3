#include "core/ir/arith.h"

#include <math.h>

#include "core/ir/float_format.h"

/* Mathematical integers */

static ArithStatus overflow_if(gboolean overflowed) {
  return overflowed ? ARITH_OVERFLOW : ARITH_OK;
}

static Wide negative_power(Wide base, Wide exponent) {
  if (base == -1)
    return (exponent & 1) != 0 ? -1 : 1;
  return base == 1;
}

/* On overflow the result is still right modulo 2^128, and so in every sized type. */
static ArithStatus exact_power(Wide base, Wide exponent, Wide *result) {
  gboolean overflowed = FALSE;
  *result = exponent < 0 ? negative_power(base, exponent) : 1;
  for (; exponent > 0; exponent >>= 1) {
    if ((exponent & 1) != 0)
      overflowed |= __builtin_mul_overflow(*result, base, result);
    if (exponent > 1)
      overflowed |= __builtin_mul_overflow(base, base, &base);
  }
  return overflow_if(overflowed);
}

static ArithStatus exact_division(Op op, Wide a, Wide b, Wide *result) {
  *result = 0;
  if (b == 0)
    return ARITH_DIVISION_BY_ZERO;
  if (b == -1)
    return overflow_if((op == OP_FLOORDIV || op == OP_CDIV) &&
                       __builtin_sub_overflow(0, a, result));
  if (op == OP_FLOORDIV || op == OP_FLOORMOD)
    *result = op == OP_FLOORDIV ? floor_div(a, b) : floor_mod(a, b);
  else
    *result = op == OP_CDIV ? a / b : a % b;
  return ARITH_OK;
}

static ArithStatus exact_shift(Op op, Wide a, Wide amount, Wide *result) {
  gboolean all_out = amount < 0 || amount > 126;
  if (op == OP_SHL && !all_out)
    return overflow_if(__builtin_mul_overflow(a, (Wide)1 << amount, result));
  *result = op == OP_SHL ? 0 : a >> (all_out ? 127 : amount);
  return overflow_if(op == OP_SHL && amount > 0 && a != 0);
}

static Wide total_integer_op(Op op, Wide a, Wide b) {
  switch (op) {
  case OP_MAX:
    return MAX(a, b);
  case OP_MIN:
    return MIN(a, b);
  case OP_AND:
    return a & b;
  case OP_OR:
    return a | b;
  case OP_XOR:
    return a ^ b;
  case OP_CMPLT:
    return a < b;
  case OP_CMPNE:
    return a != b;
  case OP_CMPEQ:
    return a == b;
  default:
    return a;
  }
}

ArithStatus arith_exact(Op op, Wide a, Wide b, Wide *result) {
  if (op == OP_ADD)
    return overflow_if(__builtin_add_overflow(a, b, result));
  if (op == OP_MUL)
    return overflow_if(__builtin_mul_overflow(a, b, result));
  if (op == OP_POW)
    return exact_power(a, b, result);
  if (op == OP_SHL || op == OP_SHR)
    return exact_shift(op, a, b, result);
  if (op_in(op, OPS_DIVISION))
    return exact_division(op, a, b, result);
  *result = total_integer_op(op, a, b);
  return ARITH_OK;
}

/* Integer types */

static guint64 threefry(guint64 counter, guint64 key) {
  static const guint rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  guint32 keys[] = {(guint32)key, (guint32)(key >> 32), (guint32)(key ^ key >> 32) ^ 0x1BD11BDA};
  guint32 low = (guint32)counter + keys[0];
  guint32 high = (guint32)(counter >> 32) + keys[1];
  for (guint round = 0; round < 20; round++) {
    guint rotation = rotations[round % 8];
    low += high;
    high = (high << rotation | high >> (32 - rotation)) ^ low;
    if (round % 4 == 3) {
      guint injection = round / 4 + 1;
      low += keys[injection % 3];
      high += keys[(injection + 1) % 3] + injection;
    }
  }
  return (guint64)high << 32 | low;
}

static ArithStatus apply_to_integers(Op op, ScalarType type, const Value *operands, Value *result) {
  Wide a = value_to_wide(type, operands[0]);
  Wide b = op_in(op, OPS_UNARY) ? 0 : value_to_wide(type, operands[1]);
  Wide exact = 0;
  ArithStatus status = arith_exact(op == OP_MULACC ? OP_MUL : op, a, b, &exact);
  if (op == OP_MULACC && __builtin_add_overflow(exact, value_to_wide(type, operands[2]), &exact))
    status = ARITH_OVERFLOW;
  *result = value_from_wide(op_in(op, OPS_COMPARISON) ? TYPE_BOOL : type, exact);
  if (status == ARITH_DIVISION_BY_ZERO)
    return status;
  return overflow_if(type == TYPE_INDEX && (status != ARITH_OK || !wide_fits_int64(exact)));
}

/* Floats. A double has over twice the precision of each narrower type, so rounding first to it and
 * then to the type is the same as rounding once for +, *, / and sqrt. */

static gdouble maximum(gdouble a, gdouble b) {
  if (isnan(a) || isnan(b))
    return NAN;
  return a > b || (a == b && !signbit(a)) ? a : b;
}

/* The product of two narrow floats is exact. The sum is rounded to odd, for the later rounding to
 * the type to be the only one. */
static gdouble narrow_multiply_add(gdouble a, gdouble b, gdouble c) {
  gdouble product = a * b;
  Value sum = {.f = product + c};
  gdouble from_c = sum.f - product;
  gdouble lost = (product - (sum.f - from_c)) + (c - from_c);
  if (isfinite(sum.f) && lost != 0 && (sum.u & 1) == 0)
    return nextafter(sum.f, lost > 0 ? INFINITY : -INFINITY);
  return sum.f;
}

static gdouble float_op(Op op, ScalarType type, const Value *x) {
  switch (op) {
  case OP_EXP2:
    return exp2(x[0].f);
  case OP_LOG2:
    return log2(x[0].f);
  case OP_SIN:
    return sin(x[0].f);
  case OP_SQRT:
    return sqrt(x[0].f);
  case OP_RECIPROCAL:
    return 1 / x[0].f;
  case OP_TRUNC:
    return trunc(x[0].f);
  case OP_ADD:
    return x[0].f + x[1].f;
  case OP_MUL:
    return x[0].f * x[1].f;
  case OP_FDIV:
    return x[0].f / x[1].f;
  case OP_MAX:
    return maximum(x[0].f, x[1].f);
  case OP_MIN:
    return -maximum(-x[0].f, -x[1].f);
  case OP_POW:
    /* pow() has other special cases for a signalling NaN. */
    return pow(isnan(x[0].f) ? NAN : x[0].f, isnan(x[1].f) ? NAN : x[1].f);
  case OP_MULACC:
    return type == TYPE_FLOAT64 ? fma(x[0].f, x[1].f, x[2].f)
                                : narrow_multiply_add(x[0].f, x[1].f, x[2].f);
  default:
    return NAN;
  }
}

static Value apply_to_floats(Op op, ScalarType type, const Value *x) {
  if (op == OP_CMPLT)
    return (Value){.i = x[0].f < x[1].f};
  if (op == OP_CMPNE || op == OP_CMPEQ)
    return (Value){.i = (x[0].f == x[1].f) == (op == OP_CMPEQ)};
  gdouble number = float_op(op, type, x);
  return value_from_double(type, isnan(number) ? NAN : number);
}

ArithStatus arith_apply(Op op, ScalarType type, const Value *operands, Value *result) {
  if (op == OP_WHERE)
    *result = operands[operands[0].i != 0 ? 1 : 2];
  else if (op == OP_THREEFRY)
    result->u = threefry(operands[0].u, operands[1].u);
  else if (scalar_is_float(type))
    *result = apply_to_floats(op, type, operands);
  else
    return apply_to_integers(op, type, operands, result);
  return ARITH_OK;
}

Value arith_identity(Op op, ScalarType type) {
  if (op == OP_ADD || op == OP_MUL)
    return value_from_wide(type, op == OP_MUL);
  if (!scalar_is_float(type))
    return value_from_wide(type, op == OP_MAX ? scalar_min(type) : scalar_max(type));
  const FloatFormat *format = float_format(type);
  gdouble top = format->has_infinity ? INFINITY : float_largest(format);
  return (Value){.f = op == OP_MAX ? -top : top};
}
