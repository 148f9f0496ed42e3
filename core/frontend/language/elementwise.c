/* Type promotion, broadcasting and the elementwise primitives. */
#include "core/frontend/language/interpreter.h"
#include "core/frontend/language/tensor.h"
#include "core/ir/build.h"
#include "core/symbolic/linear.h"

ScalarType stored_type(Node *node) {
  if (node_scalar(node) != TYPE_INDEX)
    return node_scalar(node);
  return bounds_fit_type(node->bounds, TYPE_INT32) ? TYPE_INT32 : TYPE_INT64;
}

Node *expect_sized_tensor(Context *context, const Object *object) {
  Node *node = expect_tensor(context, object);
  return node == NULL ? NULL : build_cast(context->store, node, stored_type(node));
}

Node *convert_operand(Context *context, const Object *operand, ScalarType type) {
  DType dtype = dtype_scalar(type);
  if (operand->kind == OBJECT_TENSOR) {
    Node *node = operand->tensor.node;
    return build_cast(context->store, node,
                      type == TYPE_INDEX && node->shape->rank > 0 ? TYPE_INT32 : type);
  }
  if (!object_is_number(operand))
    return reject_kind(context, "a tensor or a number", operand);
  if (operand->kind == OBJECT_FLOAT)
    return build_float(context->store, dtype, operand->number);
  if (type == TYPE_BOOL)
    return build_bool(context->store, operand->integer != 0);
  if (type == TYPE_INDEX && !wide_fits_int64(operand->integer))
    return reject(context, "%s is too large: the limit is 64 bits",
                  describe_object(context, operand));
  return build_int(context->store, dtype, operand->integer);
}

/* Promotion */

/* A plain integer has the weak type `index`, and a plain float the weak type float32. */
typedef struct {
  ScalarType type;
  gboolean is_weak;
} Kind;

static Kind kind_of(const Object *operand) {
  if (operand->kind == OBJECT_TENSOR) {
    ScalarType type = node_scalar(operand->tensor.node);
    return (Kind){type, operand->tensor.is_weak || type == TYPE_INDEX};
  }
  if (operand->kind == OBJECT_BOOL)
    return (Kind){TYPE_BOOL, FALSE};
  return (Kind){operand->kind == OBJECT_FLOAT ? TYPE_FLOAT32 : TYPE_INDEX, TRUE};
}

Node *number_as_node(Context *context, const Object *number) {
  return convert_operand(context, number, kind_of(number).type);
}

/* Bool, then integers, then floats. */
static int family_of(Kind kind) {
  return scalar_is_float(kind.type) ? 2 : kind.type != TYPE_BOOL;
}

static Kind meet(Kind a, Kind b) {
  if (a.is_weak == b.is_weak)
    return (Kind){scalar_promote(a.type, b.type), a.is_weak};
  Kind weak = a.is_weak ? a : b;
  Kind strong = a.is_weak ? b : a;
  return family_of(weak) > family_of(strong) ? weak : strong;
}

static Kind suit_op(Op op, Kind kind) {
  if (op_in(op, OPS_UNARY | OPS(FDIV)) && !scalar_is_float(kind.type))
    return (Kind){TYPE_FLOAT32, kind.is_weak};
  if (op_in(op, OPS_DIVISION | OPS(POW) | OPS(SHL) | OPS(SHR)) && kind.type == TYPE_BOOL)
    return (Kind){TYPE_INDEX, TRUE};
  return kind;
}

static Bounds bounds_of(const Object *operand) {
  return operand->kind == OBJECT_TENSOR ? operand->tensor.node->bounds
                                        : (Bounds){operand->integer, operand->integer};
}

/* A plain integer wraps into its partner's type, but only where that changes nothing but the high
 * bits of the result. A comparison is made in a type that holds both. */
static gboolean make_room(Context *context, Op op, const Object *operand, Kind *kind) {
  if (!scalar_is_integer(kind->type) || !kind_of(operand).is_weak ||
      bounds_fit_type(bounds_of(operand), kind->type))
    return TRUE;
  if (kind->type != TYPE_INDEX && kind->type != TYPE_UINT64 &&
      (kind->is_weak || op_in(op, OPS_COMPARISON)))
    kind->type = TYPE_INT64;
  if (operand->kind != OBJECT_INT || bounds_fit_type(bounds_of(operand), kind->type))
    return TRUE;
  return !op_in(op, OPS_DIVISION | OPS_COMPARISON | OPS(MAX) | OPS(MIN) | OPS(POW) | OPS(SHL) |
                        OPS(SHR)) ||
         reject(context, "%s does not fit %s", describe_object(context, operand),
                scalar_name(kind->type));
}

static gboolean promote(Context *context, Op op, Object *const *objects, guint count, guint rank,
                        Kind *kind) {
  *kind = kind_of(objects[0]);
  for (guint i = 1; i < count; i++)
    *kind = meet(*kind, kind_of(objects[i]));
  *kind = suit_op(op, *kind);
  if (kind->type == TYPE_INDEX && rank > 0)
    kind->type = TYPE_INT32;
  for (guint i = 0; i < count; i++)
    if (!make_room(context, op, objects[i], kind))
      return FALSE;
  return !scalar_is_float(kind->type) || !op_in(op, OPS_BETWEEN(AND, SHR)) ||
         reject(context, "bitwise operators need integers or bools, not %s",
                scalar_name(kind->type));
}

/* Broadcasting */

static gboolean widen_shape(Context *context, Shape *shape, const Shape *other) {
  const Shape *shorter = other->rank > shape->rank ? shape : other;
  Shape widest = other->rank > shape->rank ? *other : *shape;
  for (guint axis = 0; axis < shorter->rank; axis++) {
    Dim *size = &widest.dims[widest.rank - shorter->rank + axis];
    if (dim_is(*size, 1))
      *size = shorter->dims[axis];
    else if (!dim_is(shorter->dims[axis], 1) &&
             !dim_same(context->store, *size, shorter->dims[axis]))
      return reject(context, "the shapes %s and %s cannot be broadcast together",
                    describe_shape(context, shape), describe_shape(context, other)) != NULL;
  }
  *shape = widest;
  return TRUE;
}

static gboolean find_shape(Context *context, Object *const *objects, guint count, Shape *shape) {
  shape->rank = 0;
  for (guint i = 0; i < count; i++) {
    if (objects[i]->kind != OBJECT_TENSOR && !object_is_number(objects[i]))
      return reject_kind(context, "a tensor or a number", objects[i]) != NULL;
    if (objects[i]->kind == OBJECT_TENSOR &&
        !widen_shape(context, shape, objects[i]->tensor.node->shape))
      return FALSE;
  }
  return TRUE;
}

gboolean prepare_operands(Context *context, Op op, Object *const *objects, Operands *operands) {
  guint count = op_info(op)->min_sources;
  guint first = op == OP_WHERE;
  Shape shape;
  Kind kind;
  if (!find_shape(context, objects, count, &shape) ||
      !promote(context, op, objects + first, count - first, shape.rank, &kind))
    return FALSE;
  operands->is_weak = kind.is_weak;
  for (guint i = 0; i < count; i++) {
    Node *node = convert_operand(context, objects[i], i < first ? TYPE_BOOL : kind.type);
    operands->nodes[i] =
        node != NULL && node->shape->rank > 0 ? tensor_broadcast(context, node, &shape) : node;
    if (operands->nodes[i] == NULL)
      return FALSE;
  }
  return TRUE;
}

Object *elementwise_result(Context *context, Node *node, const Operands *operands) {
  Object *result = object_tensor(context, node);
  result->tensor.is_weak = operands->is_weak && node_scalar(node) != TYPE_BOOL;
  return result;
}

/* Primitives */

/* _op(name, operands) */
static Object *named_op(Context *context, Object **arguments) {
  Op op = OP_NOOP;
  op_from_name(arguments[0]->text, &op);
  Object **objects = arguments[1]->items;
  if (op_in(op, OPS_BINARY))
    return apply_op(context, op, objects[0], objects[1]);
  Operands operands;
  if (!prepare_operands(context, op, objects, &operands))
    return NULL;
  return elementwise_result(context, build_alu(context->store, op, operands.nodes), &operands);
}

static Object *cast(Context *context, Object **arguments) {
  ScalarType type = TYPE_VOID;
  Object *operand = arguments[0];
  if (!expect_dtype(context, arguments[1], &type))
    return NULL;
  if (operand->kind == OBJECT_TENSOR && kind_of(operand).type == type && !operand->tensor.is_weak)
    return operand;
  return object_tensor(context, convert_operand(context, operand, type));
}

/* Between types of one size. */
static Object *bitcast(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  ScalarType type = TYPE_VOID;
  if (tensor == NULL || !expect_dtype(context, arguments[1], &type))
    return NULL;
  if (type == TYPE_INDEX || scalar_size(type) != scalar_size(node_scalar(tensor)))
    return reject(context, "%s and %s differ in size", scalar_name(node_scalar(tensor)),
                  scalar_name(type));
  return object_tensor(context, build_bitcast(context->store, tensor, type));
}

/* A plain number as a tensor of rank 0. */
static Object *scalar(Context *context, Object **arguments) {
  Node *node = number_as_node(context, arguments[0]);
  if (node == NULL)
    return NULL;
  Operands operands = {.is_weak = TRUE};
  return elementwise_result(context, convert_operand(context, arguments[0], stored_type(node)),
                            &operands);
}

/* The type in which two numbers or tensors meet. */
static Object *common_type(Context *context, Object **arguments) {
  Shape shape;
  if (!find_shape(context, arguments, 1, &shape) || !find_shape(context, arguments + 1, 1, &shape))
    return NULL;
  return object_dtype(context, meet(kind_of(arguments[0]), kind_of(arguments[1])).type);
}

const Primitive elementwise_primitives[] = {
    {"_op", 2, named_op},
    {"_cast", 2, cast},
    {"_bitcast", 2, bitcast},
    {"_scalar", 1, scalar},
    {"_common_type", 2, common_type},
    {NULL},
};
