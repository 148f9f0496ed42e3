/* Python's arithmetic on plain numbers. */
#include <math.h>

#include "core/compiler/frontend/interpreter.h"
#include "core/ir/arith.h"

static Object *compute_on_integers(Context *context, Op op, const Object *a, const Object *b) {
  Wide result = 0;
  if (op_in(op, OPS(SHL) | OPS(SHR)) && b->integer < 0)
    return reject(context, "cannot shift by a negative amount");
  if (arith_exact(op, a->integer, b->integer, &result) != ARITH_OK)
    return reject_beyond(context, "this integer is too large: the limit is 128 bits");
  gboolean keeps_bool = a->kind == OBJECT_BOOL && b->kind == OBJECT_BOOL &&
                        op_in(op, OPS_BETWEEN(AND, XOR) | OPS(MAX) | OPS(MIN));
  return keeps_bool || op_in(op, OPS_COMPARISON) ? object_bool(context, result != 0)
                                                 : object_int(context, result);
}

static gdouble divide_with_remainder(Op op, gdouble a, gdouble b) {
  gdouble rest = fmod(a, b);
  if (op == OP_CDIV || op == OP_CMOD)
    return op == OP_CDIV ? trunc(a / b) : rest;
  gboolean overshot = rest != 0 && (rest < 0) != (b < 0);
  if (op == OP_FLOORDIV)
    return copysign(round((a - rest) / b) - overshot, a / b);
  return overshot ? rest + b : copysign(rest, b);
}

/* Python raises an exception where C's function of a finite `operand` gives no finite number. */
static Object *float_result(Context *context, gdouble operand, gdouble result) {
  if (isfinite(result) || !isfinite(operand))
    return object_float(context, result);
  gboolean overflows = isinf(result) && operand != 0;
  reject(context, overflows ? "the result is too large for a float"
                            : "this number is outside the function's domain");
  return as_exception(context, overflows ? "OverflowError" : "ValueError");
}

static Object *raise_float(Context *context, gdouble base, gdouble exponent) {
  gdouble power = pow(base, exponent);
  if (!isfinite(exponent))
    return object_float(context, power);
  return isnan(power) && isfinite(base)
             ? reject_beyond(context, "the kernel language cannot hold a complex number")
             : float_result(context, base, power);
}

static Object *compute_on_floats(Context *context, Op op, gdouble a, gdouble b) {
  if (op_in(op, OPS_BETWEEN(AND, SHR)))
    return reject(context, "bitwise operators need integers or bools, not floats");
  if (op_in(op, OPS_DIVISION))
    return object_float(context, divide_with_remainder(op, a, b));
  if (op == OP_POW && !in_library(context))
    return raise_float(context, a, b);
  Value result;
  arith_apply(op, TYPE_FLOAT64, (Value[]){{.f = a}, {.f = b}}, &result);
  return op_in(op, OPS_COMPARISON) ? object_bool(context, result.i != 0)
                                   : object_float(context, result.f);
}

static gboolean divides_by_zero(const Context *context, Op op, gdouble a, gdouble b) {
  return op == OP_POW ? a == 0 && b < 0 && isfinite(b) && !in_library(context)
                      : op_in(op, OPS_DIVISION | OPS(FDIV)) && b == 0;
}

/* Whether an integer has rounded to the float beside it, which is then a whole number too. */
static gboolean may_hide_order(const Object *a, const Object *b) {
  return (a->kind == OBJECT_FLOAT) != (b->kind == OBJECT_FLOAT) &&
         object_as_double(a) == object_as_double(b) && fabs(object_as_double(a)) < 0x1p127;
}

static Object whole_number(const Object *number) {
  return (Object){OBJECT_INT,
                  .integer = number->kind == OBJECT_FLOAT ? (Wide)number->number : number->integer};
}

Object *compute_on_numbers(Context *context, Op op, const Object *a, const Object *b) {
  if (op_in(op, OPS_COMPARISON) && may_hide_order(a, b)) {
    const Object exact[] = {whole_number(a), whole_number(b)};
    return compute_on_integers(context, op, &exact[0], &exact[1]);
  }
  if (divides_by_zero(context, op, object_as_double(a), object_as_double(b))) {
    reject(context, "division by zero");
    return as_exception(context, "ZeroDivisionError");
  }
  if (a->kind == OBJECT_FLOAT || b->kind == OBJECT_FLOAT || op == OP_FDIV ||
      (op == OP_POW && b->integer < 0))
    return compute_on_floats(context, op, object_as_double(a), object_as_double(b));
  return compute_on_integers(context, op, a, b);
}

/* Primitives */

static Object *to_float(Context *context, Object **arguments) {
  const Object *value = arguments[0];
  if (object_is_number(value))
    return object_float(context, object_as_double(value));
  char *end = NULL;
  gdouble number = value->kind == OBJECT_STRING && !value->is_approximate
                       ? g_ascii_strtod(value->text, &end)
                       : 0;
  if (end != NULL && end != value->text && end[strspn(end, " \t\n")] == '\0')
    return object_float(context, number);
  reject_kind(context, "a number", value);
  /* Python also takes digits that underscores part. */
  return end != NULL && *end != '_' ? as_exception(context, "ValueError") : NULL;
}

static Object *to_int(Context *context, Object **arguments) {
  const Object *value = arguments[0];
  if (value->kind == OBJECT_INT || value->kind == OBJECT_BOOL)
    return object_int(context, value->integer);
  if (value->kind != OBJECT_FLOAT || !(fabs(value->number) < 0x1p127))
    return reject_kind(context, "a number that fits an integer", value);
  return object_int(context, (Wide)value->number);
}

/* _libm(name, number) */
static Object *apply_libm(Context *context, Object **arguments) {
  static const struct {
    const char *name;
    double (*function)(double);
  } FUNCTIONS[] = {{"sqrt", sqrt}, {"exp", exp},   {"log", log},   {"log2", log2}, {"log10", log10},
                   {"sin", sin},   {"cos", cos},   {"tan", tan},   {"tanh", tanh}, {"floor", floor},
                   {"asin", asin}, {"acos", acos}, {"atan", atan}, {"sinh", sinh}, {"cosh", cosh},
                   {"erf", erf},   {"rint", rint}};
  gsize i = 0;
  while (!g_str_equal(FUNCTIONS[i].name, arguments[0]->text))
    i++;
  if (!object_is_number(arguments[1]))
    return reject_kind(context, "a plain number", arguments[1]);
  gdouble operand = object_as_double(arguments[1]);
  return float_result(context, operand, FUNCTIONS[i].function(operand));
}

/* _combine(op, values) folds at least one number or tensor from the left. */
static Object *combine(Context *context, Object **arguments) {
  Op op = OP_NOOP;
  op_from_name(arguments[0]->text, &op);
  const Object *values = arguments[1];
  Object *result =
      values->count > 0 ? values->items[0] : reject(context, "it needs at least one value");
  for (guint i = 1; result != NULL && i < values->count; i++) {
    result = op == OP_ADD ? apply_binary(context, OPERATOR_ADD, result, values->items[i])
                          : apply_op(context, op, result, values->items[i]);
    result = result != NULL && place_new_nodes(context) ? result : NULL;
  }
  return result;
}

const Primitive number_primitives[] = {
    {"_combine", 2, combine},
    {"_to_float", 1, to_float},
    {"_to_int", 1, to_int},
    {"_libm", 2, apply_libm},
    {NULL},
};
