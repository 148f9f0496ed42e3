/* What Python's operators mean on each kind of object. */
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/ir/build.h"

/* The IR divides only integers with a remainder, so the library does it for floats. */
static const char *const FLOAT_DIVISIONS[N_OPS] = {
    [OP_FLOORDIV] = "_float_floor_divide",
    [OP_FLOORMOD] = "_float_floor_modulo",
    [OP_CDIV] = "_float_truncating_divide",
    [OP_CMOD] = "_float_truncating_modulo",
};

static gboolean is_arithmetic(const Object *object) {
  return object->kind == OBJECT_TENSOR || object_is_number(object);
}

Object *apply_unary(Context *context, Operator op, Object *operand) {
  gboolean holds = FALSE;
  if (op == OPERATOR_NOT)
    return decide(context, operand, &holds) ? object_bool(context, !holds) : NULL;
  if (operand->kind == OBJECT_UNKNOWN)
    return operand;
  if (!is_arithmetic(operand) || object_has_form(operand, FORM_LIST))
    return reject_kind(context, "a tensor or a number", operand);
  if (op == OPERATOR_PLUS)
    return operand->kind == OBJECT_TENSOR
               ? object_copy(context, operand)
               : apply_op(context, OP_MUL, operand, object_int(context, 1));
  if (object_is_number(operand) || object_has_form(operand, FORM_NUMBER))
    return apply_op(context, op == OPERATOR_NEGATE ? OP_MUL : OP_XOR, operand,
                    object_int(context, -1));
  Node *node = tensor_value(context, operand);
  if (op == OPERATOR_INVERT && scalar_is_float(node_scalar(node)))
    return reject_kind(context, "integers or bools", operand);
  Operands operands = {.result = {.form = operand->tensor.form,
                                  .is_weak = operand->tensor.is_weak,
                                  .is_literal = operand->tensor.is_literal}};
  return elementwise_result(
      context, (op == OPERATOR_NEGATE ? build_negate : build_invert)(context->store, node),
      &operands);
}

static Object *divide_floats(Context *context, Op op, Operands *operands) {
  Object *result =
      call_library(context, FLOAT_DIVISIONS[op], object_tensor(context, operands->nodes[0]),
                   object_tensor(context, operands->nodes[1]));
  operands->result.is_weak = FALSE;
  return result != NULL ? elementwise_result(context, tensor_value(context, result), operands)
                        : NULL;
}

Object *apply_op(Context *context, Op op, Object *a, Object *b) {
  if (object_is_number(a) && object_is_number(b))
    return compute_on_numbers(context, op, a, b);
  Operands operands;
  if (!prepare_operands(context, op, (Object *[]){a, b}, &operands))
    return NULL;
  gboolean is_float = scalar_is_float(node_scalar(operands.nodes[0]));
  if (is_float && op_in(op, OPS_DIVISION))
    return divide_floats(context, op, &operands);
  if (!is_float && op == OP_POW && b->kind == OBJECT_INT && b->integer < 0)
    return reject(context, "an integer cannot be raised to a negative power; cast it to a float");
  return elementwise_result(context, build_alu(context->store, op, operands.nodes), &operands);
}

/* `a - b` and `a <= b`, which are several nodes each. */
static Object *apply_compound(Context *context, Operator op, Object *a, Object *b) {
  if (object_is_number(a) && object_is_number(b)) {
    if (op == OPERATOR_LESS_EQUAL)
      return compute_on_numbers(context, object_equal(context, a, b) ? OP_CMPEQ : OP_CMPLT, a, b);
    Object *negated = apply_unary(context, OPERATOR_NEGATE, b);
    return negated == NULL ? NULL : compute_on_numbers(context, OP_ADD, a, negated);
  }
  Operands operands;
  if (!prepare_operands(context, op == OPERATOR_SUBTRACT ? OP_ADD : OP_CMPLT, (Object *[]){a, b},
                        &operands))
    return NULL;
  Node *result = (op == OPERATOR_SUBTRACT ? build_subtract : build_less_equal)(
      context->store, operands.nodes[0], operands.nodes[1]);
  return elementwise_result(context, result, &operands);
}

/* `times` copies of `a`, then `b`, which may be NULL. */
static Object *join_sequences(Context *context, const Object *a, Wide times, const Object *b) {
  Wide repeated = CLAMP(times, 0, MAX_LIST_ITEMS + 1) * a->count;
  Object *joined = object_sequence(context, NULL, repeated + (b != NULL ? b->count : 0));
  if (joined == NULL)
    return NULL;
  joined->is_list = a->is_list;
  for (guint i = 0; i < joined->count; i++)
    joined->items[i] = i < repeated ? a->items[i % a->count] : b->items[i - repeated];
  return joined;
}

static Object *reject_operands(Context *context, Operator op, Object *a, Object *b) {
  gboolean may_be_python =
      object_is_unknown(a) || object_is_unknown(b) || a->kind == OBJECT_RECORD ||
      (a->kind == b->kind && (a->kind == OBJECT_DICT || a->kind == OBJECT_SET));
  return (may_be_python ? reject_beyond : reject)(context, "'%s' cannot combine %s and %s",
                                                  operator_text(op), describe_object(context, a),
                                                  describe_object(context, b));
}

static gboolean is_equality(Operator op) {
  return op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL;
}

static gboolean is_list(const Object *object) {
  return object->kind == OBJECT_SEQUENCE || object_has_form(object, FORM_LIST);
}

/* A list, and an operand whose elements are in the graph. An array makes an array of the list. */
static Object *apply_to_list(Context *context, Operator op, Object *a, Object *b) {
  if (is_list(a) && is_list(b) && is_equality(op)) {
    Object *equal = call_library(context, "_lists_equal", a, b);
    return equal != NULL ? apply_op(context, op_of_operator(op), equal, object_bool(context, TRUE))
                         : NULL;
  }
  if (!object_has_form(a, FORM_ARRAY) && !object_has_form(b, FORM_ARRAY))
    return reject_operands(context, op, a, b);
  Object **list = is_list(a) ? &a : &b;
  *list = call_library(context, "numpy.array", *list, context->none);
  return *list != NULL ? apply_binary(context, op, a, b) : NULL;
}

static Object *repeat(Context *context, const Object *value, Wide times) {
  if (value->kind == OBJECT_SEQUENCE)
    return join_sequences(context, value, times, NULL);
  Object *one = object_sequence(context, (Object *[]){(Object *)value}, 1);
  Object *copies = one != NULL ? join_sequences(context, one, times, NULL) : NULL;
  return copies != NULL ? join_strings(context, "", copies->items, copies->count) : NULL;
}

static gboolean is_repeatable(const Object *value, const Object *times) {
  return (value->kind == OBJECT_SEQUENCE || value->kind == OBJECT_STRING) &&
         (times->kind == OBJECT_INT || times->kind == OBJECT_BOOL);
}

static gboolean keeps_unknown(const Object *a, const Object *b) {
  return a->kind == OBJECT_UNKNOWN && (b->kind == OBJECT_UNKNOWN || object_is_number(b));
}

/* NumPy's type equals its name and Python's type, and tinygrad's does not. Here the two are one. */
static gboolean may_name_type(const Object *type, const Object *name) {
  return type->kind == OBJECT_DTYPE &&
         (name->kind == OBJECT_STRING || name->kind == OBJECT_FUNCTION);
}

static Object *apply_to_others(Context *context, Operator op, Object *a, Object *b) {
  if (!in_library(context) && is_equality(op) && (may_name_type(a, b) || may_name_type(b, a)))
    return reject_beyond(context, "a type can be compared only with another here");
  if (keeps_unknown(a, b) || keeps_unknown(b, a))
    return a->kind == OBJECT_UNKNOWN ? a : b;
  if (is_equality(op))
    return object_bool(context, object_equal(context, a, b) == (op == OPERATOR_EQUAL));
  gboolean are_alike =
      a->kind == b->kind && (a->kind == OBJECT_SEQUENCE || a->kind == OBJECT_STRING);
  if (are_alike && OPERATORS[op].level == LEVEL_COMPARISON)
    return apply_order(context, op, a, b);
  if (are_alike && op == OPERATOR_ADD)
    return a->kind == OBJECT_SEQUENCE ? join_sequences(context, a, 1, b)
                                      : join_strings(context, "", (Object *[]){a, b}, 2);
  if (op == OPERATOR_MULTIPLY && is_repeatable(a, b))
    return repeat(context, a, b->integer);
  if (op == OPERATOR_MULTIPLY && is_repeatable(b, a))
    return repeat(context, b, a->integer);
  return reject_operands(context, op, a, b);
}

Object *apply_binary(Context *context, Operator op, Object *a, Object *b) {
  if (op == OPERATOR_MODULO && a->kind == OBJECT_STRING)
    return call_library(context, "_percent_format", a, b);
  if (!in_tensor_library(context) && (is_list(a) || is_list(b)) &&
      (a->kind == OBJECT_TENSOR || b->kind == OBJECT_TENSOR))
    return apply_to_list(context, op, a, b);
  if (!is_arithmetic(a) || !is_arithmetic(b))
    return apply_to_others(context, op, a, b);
  if (!in_tensor_library(context) &&
      (object_has_form(a, FORM_TENSOR) || object_has_form(b, FORM_TENSOR))) {
    a = object_for_tensor(context, a);
    b = object_for_tensor(context, b);
  }
  switch (op) {
  case OPERATOR_MATMUL:
    return call_library(context,
                        object_has_form(a, FORM_ARRAY) ? "_array_product" : "Tensor.matmul", a, b);
  case OPERATOR_GREATER:
    return apply_op(context, OP_CMPLT, b, a);
  case OPERATOR_GREATER_EQUAL:
    return apply_compound(context, OPERATOR_LESS_EQUAL, b, a);
  case OPERATOR_LESS_EQUAL:
  case OPERATOR_SUBTRACT:
    return apply_compound(context, op, a, b);
  default:
    return apply_op(context, op_of_operator(op), a, b);
  }
}
