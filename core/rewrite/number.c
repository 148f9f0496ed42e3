#include "core/rewrite/number.h"

#include <math.h>

#include "core/ir/arith.h"
#include "core/ir/float_format.h"

Number number_of_constant(Node *constant) {
  return scalar_is_float(node_scalar(constant)) ? number_from_real(node_value(constant).f)
                                                : number_from_integer(node_integer(constant));
}

static long double widest(Number number) {
  return number.is_float ? number.real : (long double)number.integer;
}

static gboolean compare(Op op, long double a, long double b) {
  return op == OP_CMPLT ? a < b : (a == b) == (op == OP_CMPEQ);
}

static gdouble real_division(Op op, gdouble a, gdouble b) {
  gdouble quotient = op == OP_FLOORDIV || op == OP_FLOORMOD ? floor(a / b) : trunc(a / b);
  return op == OP_FLOORDIV || op == OP_CDIV ? quotient : a - quotient * b;
}

static gboolean apply_to_reals(Op op, gdouble a, gdouble b, Number *result) {
  if (op_in(op, OPS_BETWEEN(AND, THREEFRY)) || (op_in(op, OPS_DIVISION | OPS(FDIV)) && b == 0))
    return FALSE;
  Value value = {0};
  if (op_in(op, OPS_DIVISION))
    value.f = real_division(op, a, b);
  else
    arith_apply(op, TYPE_FLOAT64, (const Value[]){{.f = a}, {.f = b}}, &value);
  *result = number_from_real(value.f);
  return TRUE;
}

guint bit_length(Wide integer) {
  guint length = 0;
  for (UnsignedWide size = integer < 0 ? -(UnsignedWide)integer : (UnsignedWide)integer; size != 0;
       size >>= 1)
    length++;
  return length;
}

gboolean number_apply(Op op, Number a, Number b, Number *result) {
  if (op == OP_LOG2 && !a.is_float && a.integer > 0 && (a.integer & (a.integer - 1)) == 0) {
    *result = number_from_integer(bit_length(a.integer) - 1);
    return TRUE;
  }
  gboolean real = a.is_float || b.is_float || op_in(op, OPS_UNARY | OPS(FDIV)) ||
                  (op == OP_POW && b.integer < 0);
  *result = number_from_integer(0);
  if (!real)
    return arith_exact(op, a.integer, b.integer, &result->integer) == ARITH_OK;
  if (!op_in(op, OPS_COMPARISON))
    return apply_to_reals(op, (gdouble)widest(a), (gdouble)widest(b), result);
  result->integer = compare(op, widest(a), widest(b));
  return TRUE;
}

gboolean number_to_value(Number number, ScalarType type, Value *value) {
  if (number.is_float && scalar_is_float(type)) {
    *value = value_from_double(type, number.real);
    return TRUE;
  }
  if (number.is_float && (number.real != trunc(number.real) || fabs(number.real) > 0x1p64))
    return FALSE;
  Wide integer = number.is_float ? (Wide)number.real : number.integer;
  *value = value_from_wide(type, integer);
  return type != TYPE_INDEX || wide_fits_int64(integer);
}

Bounds type_room(ScalarType type, Fit fit) {
  if (scalar_is_float(type)) {
    Wide exact = (Wide)2 << float_format(type)->mantissa_bits;
    return (Bounds){-exact, exact};
  }
  Bounds values = {scalar_min(type), scalar_max(type)};
  if (fit == FIT_VALUE || type == TYPE_INDEX)
    return values;
  return (Bounds){values.min - values.max, values.max - values.min};
}

gboolean number_fits(Number number, ScalarType type) {
  Value value;
  if (type == TYPE_VOID || !number_to_value(number, type, &value))
    return FALSE;
  if (scalar_is_float(type))
    return value.f == widest(number) || (isnan(value.f) && number.is_float && isnan(number.real));
  return value_to_wide(type, value) == (number.is_float ? (Wide)number.real : number.integer);
}

gboolean float_holds_float(ScalarType wide, ScalarType narrow) {
  const FloatFormat *to = float_format(wide), *from = float_format(narrow);
  return to->has_infinity && to->exponent_bits >= from->exponent_bits &&
         to->mantissa_bits >= from->mantissa_bits;
}

void number_append(GString *out, Number number) {
  if (number.is_float)
    value_append(out, TYPE_FLOAT64, (Value){.f = number.real});
  else
    wide_append(out, number.integer);
}
