/* tinygrad's patterns and nodes share their operators, many of which stand for several ops. */
#include "core/tinygrad/patterns/symbolic.h"

gboolean op_is_commutative(const char *op) {
  return our_op(op) != N_OPS && op_in(our_op(op), OPS_COMMUTATIVE);
}

Op our_op(const char *op) {
  const char *name = g_str_equal(op, "IDIV")    ? "CDIV"
                     : g_str_equal(op, "MOD")   ? "CMOD"
                     : g_str_equal(op, "RECIP") ? "RECIPROCAL"
                                                : op;
  Op ours = N_OPS;
  return op_from_name(name, &ours) ? ours : N_OPS;
}

static const Object *alu_of(Evaluator *evaluator, const char *op, const Object *const *operands,
                            guint count) {
  gboolean is_pattern = FALSE;
  for (guint i = 0; i < count; i++) {
    if (operands[i] == NULL)
      return NULL;
    is_pattern |= operands[i]->kind == OBJECT_PATTERN;
  }
  if (is_pattern)
    return upat_alu(evaluator, op, operands, count);
  return evaluator->restater != NULL ? symbolic_alu(evaluator, op, operands, count) : NULL;
}

static const Object *alu(Evaluator *evaluator, const char *op, const Object *a, const Object *b) {
  return alu_of(evaluator, op, (const Object *[]){a, b}, 2);
}

static gboolean is_bool(const Object *a) {
  if (a->kind != OBJECT_PATTERN)
    return symbolic_is_bool(a);
  const Object *dtypes = a->pattern->dtypes;
  return dtypes != NULL && dtypes->count > 0 && g_str_equal(dtypes->items[0]->text, "bool");
}

static const Object *logical_not(Evaluator *evaluator, const Object *a) {
  if (a != NULL && package_floors(evaluator->package))
    a = (a->kind == OBJECT_PATTERN ? upat_cast_to_bool : symbolic_cast_to_bool)(evaluator, a);
  return alu(evaluator, "CMPNE", a, new_bool_object(evaluator, TRUE));
}

static const Object *minus_one(Evaluator *evaluator) {
  return new_number_object(evaluator, number_from_integer(-1));
}

static const Object *negate(Evaluator *evaluator, const Object *a) {
  if (a->kind == OBJECT_NUMBER)
    return object_apply(evaluator, OPERATOR_MULTIPLY, a, minus_one(evaluator));
  return is_bool(a) ? logical_not(evaluator, a) : alu(evaluator, "MUL", a, minus_one(evaluator));
}

static const Object *subtract(Evaluator *evaluator, const Object *a, const Object *b) {
  /* The number becomes a pattern first, and that is negated. */
  if (a->kind == OBJECT_PATTERN && b->kind == OBJECT_NUMBER && package_floors(evaluator->package))
    return alu(evaluator, "ADD", a,
               upat_alu(evaluator, "MUL", (const Object *[]){b, minus_one(evaluator)}, 2));
  return alu(evaluator, "ADD", a, negate(evaluator, b));
}

static const Object *divide(Evaluator *evaluator, const Object *a, const Object *b) {
  const Object *reciprocal = a->kind == OBJECT_PATTERN ? upat_alu(evaluator, "RECIPROCAL", &b, 1)
                                                       : alu_of(evaluator, "RECIPROCAL", &b, 1);
  return alu(evaluator, "MUL", a, reciprocal);
}

const Object *arithmetic_operator(Evaluator *evaluator, Operator op, const Object *a,
                                  const Object *b) {
  gboolean floors = package_floors(evaluator->package);
  switch (op) {
  case OPERATOR_NEGATE:
    return negate(evaluator, a);
  case OPERATOR_INVERT:
    return is_bool(a)               ? logical_not(evaluator, a)
           : a->kind == OBJECT_NODE ? alu(evaluator, "XOR", a, minus_one(evaluator))
                                    : NULL;
  case OPERATOR_SUBTRACT:
    return subtract(evaluator, a, b);
  case OPERATOR_DIVIDE:
    return divide(evaluator, a, b);
  case OPERATOR_FLOOR_DIVIDE:
    return alu(evaluator, floors ? "FLOORDIV" : "IDIV", a, b);
  case OPERATOR_MODULO:
    return alu(evaluator, floors ? "FLOORMOD" : "MOD", a, b);
  case OPERATOR_GREATER:
    return alu(evaluator, "CMPLT", b, a);
  case OPERATOR_GREATER_EQUAL:
    return logical_not(evaluator, alu(evaluator, "CMPLT", a, b));
  case OPERATOR_LESS_EQUAL:
    return logical_not(evaluator, alu(evaluator, "CMPLT", b, a));
  case OPERATOR_EQUAL:
    return logical_not(evaluator, alu(evaluator, "CMPNE", a, b));
  default:
    return b != NULL && op_of_operator(op) != N_OPS
               ? alu(evaluator, op_name(op_of_operator(op)), a, b)
               : NULL;
  }
}

static const struct {
  const char *name;
  guint count; /* with `self` */
  const char *op;
  Operator symbol;
} methods[] = {
    {"where", 3, "WHERE"},
    {"maximum", 2, "MAX"},
    {"threefry", 2, "THREEFRY"},
    {"reciprocal", 1, "RECIPROCAL"},
    {"trunc", 1, "TRUNC"},
    {"sqrt", 1, "SQRT"},
    {"sin", 1, "SIN"},
    {"log2", 1, "LOG2"},
    {"exp2", 1, "EXP2"},
    {"neg", 1, .symbol = OPERATOR_NEGATE},
    {"add", 2, .symbol = OPERATOR_ADD},
    {"sub", 2, .symbol = OPERATOR_SUBTRACT},
    {"mul", 2, .symbol = OPERATOR_MULTIPLY},
    {"div", 2, .symbol = OPERATOR_DIVIDE},
    {"mod", 2, .symbol = OPERATOR_MODULO},
    {"pow", 2, .symbol = OPERATOR_POWER},
    {"ne", 2, .symbol = OPERATOR_NOT_EQUAL},
    {"eq", 2, .symbol = OPERATOR_EQUAL},
    {"lshift", 2, .symbol = OPERATOR_SHIFT_LEFT},
    {"rshift", 2, .symbol = OPERATOR_SHIFT_RIGHT},
    {"bitwise_and", 2, .symbol = OPERATOR_BIT_AND},
    {"bitwise_or", 2, .symbol = OPERATOR_BIT_OR},
    {"bitwise_xor", 2, .symbol = OPERATOR_BIT_XOR},
};

const Object *arithmetic_method(Evaluator *evaluator, const char *name,
                                const Arguments *arguments) {
  guint count = arguments->count;
  const Object *const *values = arguments->values;
  if (count == 0 || count != count_positional(arguments))
    return NULL;
  if (g_str_equal(name, "logical_not") && count == 1)
    return logical_not(evaluator, values[0]);
  if (g_str_equal(name, "alu") && count >= 2 && count <= 4 && values[1]->kind == OBJECT_OP)
    return alu_of(evaluator, values[1]->text, (const Object *[]){values[0], values[2], values[3]},
                  count - 1);
  for (guint i = 0; i < G_N_ELEMENTS(methods); i++)
    if (g_str_equal(name, methods[i].name) && count == methods[i].count)
      return methods[i].op != NULL
                 ? alu_of(evaluator, methods[i].op, values, count)
                 : arithmetic_operator(evaluator, methods[i].symbol, values[0], values[1]);
  return NULL;
}
