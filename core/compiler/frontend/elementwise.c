/* Type promotion, broadcasting and the elementwise primitives. */
#include <math.h>

#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/build.h"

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
    Node *node = tensor_value(context, operand);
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

/* An index that can pass 64 bits is refused where it is computed, and not where it is used. */
static Bounds operand_bounds(Context *context, const Object *operand) {
  if (operand->kind != OBJECT_TENSOR)
    return (Bounds){operand->integer, operand->integer};
  Node *node = tensor_value(context, operand);
  return node_scalar(node) != TYPE_INDEX
             ? node->bounds
             : (Bounds){CLAMP(node->bounds.min, G_MININT64, G_MAXINT64),
                        CLAMP(node->bounds.max, G_MININT64, G_MAXINT64)};
}

static gpointer reject_range(Context *context, const Object *value, ScalarType type) {
  if (value->kind != OBJECT_TENSOR)
    return reject(context, "%s does not fit %s", describe_object(context, value),
                  scalar_name(type));
  Bounds range = operand_bounds(context, value);
  return reject(context, "values from %s to %s do not fit %s; cast one side first",
                describe_object(context, object_int(context, range.min)),
                describe_object(context, object_int(context, range.max)), scalar_name(type));
}

gboolean check_fits(Context *context, const Object *value, ScalarType type) {
  gboolean fits = TRUE;
  if (!scalar_is_integer(type) || type == TYPE_INDEX)
    return TRUE;
  if (value->kind == OBJECT_FLOAT)
    fits = fabs(value->number) < 0x1p64 &&
           bounds_fit_type((Bounds){(Wide)value->number, (Wide)value->number}, type);
  else if (value->kind == OBJECT_INT ||
           (value->kind == OBJECT_TENSOR && scalar_is_integer(node_scalar(value->tensor.node))))
    fits = bounds_fit_type(operand_bounds(context, value), type);
  return fits || reject_range(context, value, type);
}

/* Promotion */

/* A plain integer has the weak type `index`, and a plain float the weak type float32. */
typedef struct {
  ScalarType type;
  gboolean is_weak;
} Kind;

static Kind kind_of(const Object *operand) {
  ScalarType type = operand->kind == OBJECT_TENSOR  ? node_scalar(operand->tensor.node)
                    : operand->kind == OBJECT_FLOAT ? TYPE_FLOAT32
                    : operand->kind == OBJECT_BOOL  ? TYPE_BOOL
                                                    : TYPE_INDEX;
  if (operand->kind == OBJECT_TENSOR && operand->tensor.form != FORM_NUMBER)
    return (Kind){type, operand->tensor.is_weak || type == TYPE_INDEX};
  if (type == TYPE_BOOL)
    return (Kind){TYPE_BOOL, FALSE};
  /* A uint64 may not fit an index. */
  return (Kind){scalar_is_float(type) ? TYPE_FLOAT32
                : type == TYPE_UINT64 ? type
                                      : TYPE_INDEX,
                type != TYPE_UINT64};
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

/* Unlike tinygrad, NumPy gives an array of integers a float type that is wider than they are. */
static Kind widen_as_numpy(Kind kind, Kind operand) {
  if (!scalar_is_float(kind.type) || family_of(operand) != 1 || operand.is_weak)
    return kind;
  guint size = scalar_size(operand.type);
  ScalarType least = size == 1 ? TYPE_FLOAT16 : size == 2 ? TYPE_FLOAT32 : TYPE_FLOAT64;
  return (Kind){scalar_promote(kind.type, least), kind.is_weak};
}

static Kind suit_op(Op op, Form form, Kind kind) {
  if (op_in(op, OPS_UNARY | OPS(FDIV)) && !scalar_is_float(kind.type))
    return (Kind){form == FORM_TENSOR ? TYPE_FLOAT32 : TYPE_FLOAT64, kind.is_weak};
  OpSet counting = OPS_DIVISION | OPS(POW) | OPS(SHL) | OPS(SHR) |
                   (form == FORM_NUMBER ? OPS(ADD) | OPS(MUL) : 0);
  return op_in(op, counting) && kind.type == TYPE_BOOL ? (Kind){TYPE_INDEX, TRUE} : kind;
}

/* The type that the weak one ends as, once nothing is left for it to yield to. */
static Kind settle(Kind kind, Form form, guint rank) {
  if (form != FORM_TENSOR && kind.is_weak && scalar_is_float(kind.type))
    return (Kind){TYPE_FLOAT64, FALSE};
  if (form == FORM_ARRAY && kind.type == TYPE_INDEX)
    return (Kind){TYPE_INT64, FALSE};
  return kind.type == TYPE_INDEX && rank > 0 ? (Kind){TYPE_INT32, kind.is_weak} : kind;
}

/* Whether int64 will not do for a comparison with `range`, but uint64 and a test of the sign will.
 */
static gboolean is_compared_as_unsigned(Bounds range, ScalarType partner) {
  return (partner == TYPE_UINT64 || range.max > G_MAXINT64) && range.min >= G_MININT64 &&
         range.max <= G_MAXUINT64;
}

/* An integer that has no type of its own wraps into its partner's, but only where that changes
 * nothing but the high bits of the result. Otherwise the op is done in 64 bits. */
static gboolean make_room(Context *context, Op op, const Object *operand, Kind *kind,
                          Operands *operands) {
  if (!scalar_is_integer(kind->type) || kind->type == TYPE_INDEX || !kind_of(operand).is_weak)
    return TRUE;
  Bounds range = operand_bounds(context, operand);
  gboolean is_compared = op_in(op, OPS_COMPARISON);
  gboolean may_wrap = !kind->is_weak && op_in(op, OPS(ADD) | OPS(MUL) | OPS(MULACC) |
                                                      OPS_BETWEEN(AND, XOR) | OPS(THREEFRY));
  if (may_wrap || bounds_fit_type(range, kind->type))
    return TRUE;
  if (is_compared && is_compared_as_unsigned(range, kind->type)) {
    kind->type = TYPE_UINT64;
    return TRUE;
  }
  gboolean keeps_type = !is_compared && !kind->is_weak;
  if (kind->type == TYPE_UINT64 || !bounds_fit_type(range, TYPE_INT64) ||
      (keeps_type && operand->kind != OBJECT_TENSOR))
    return reject_range(context, operand, kind->type) != NULL;
  if (keeps_type) {
    operands->narrow_type = kind->type;
    operands->too_wide = operand;
  }
  kind->type = TYPE_INT64;
  return TRUE;
}

/* uint64 and a signed type meet in a float, which holds neither exactly. */
static gboolean keep_integers(Context *context, Op op, Kind a, Kind b, Kind *kind) {
  if (family_of(a) == 2 || family_of(b) == 2 || family_of(*kind) != 2 || op == OP_FDIV)
    return TRUE;
  kind->type = TYPE_UINT64;
  return op_in(op, OPS_COMPARISON) ||
         reject(context, "no integer type holds both %s and %s; cast one of them",
                scalar_name(a.type), scalar_name(b.type));
}

static gboolean promote(Context *context, Op op, Object *const *objects, guint count, guint rank,
                        Kind *kind, Operands *operands) {
  Form form = operands->result.form;
  *kind = kind_of(objects[0]);
  for (guint i = 1; i < count; i++) {
    Kind so_far = *kind;
    *kind = meet(so_far, kind_of(objects[i]));
    if (!keep_integers(context, op, so_far, kind_of(objects[i]), kind))
      return FALSE;
  }
  for (guint i = 0; form != FORM_TENSOR && i < count; i++)
    *kind = widen_as_numpy(*kind, kind_of(objects[i]));
  *kind = settle(suit_op(op, form, *kind), form, rank);
  for (guint i = 0; i < count; i++)
    if (!make_room(context, op, objects[i], kind, operands))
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

/* A tensor among the operands makes a tensor, and else an array an array. */
static Tensor describe_result(Object *const *objects, guint count) {
  Tensor result = {.form = FORM_NUMBER, .is_literal = TRUE};
  gboolean has_tensor = FALSE;
  for (guint i = 0; i < count; i++) {
    if (objects[i]->kind != OBJECT_TENSOR)
      continue;
    has_tensor = TRUE;
    result.form = MIN(result.form, objects[i]->tensor.form);
    result.is_literal &= objects[i]->tensor.is_literal;
  }
  return has_tensor ? result : (Tensor){0};
}

static Node *spread_operand(Context *context, const Object *operand, ScalarType type,
                            const Shape *shape) {
  Node *node = convert_operand(context, operand, type);
  return node != NULL && node->shape->rank > 0 ? tensor_broadcast(context, node, shape) : node;
}

/* A negative number is below every uint64, though its bits do not say so. */
static void note_negatives(Context *context, Op op, Object *const *objects, const Shape *shape,
                           Operands *operands) {
  for (guint i = 0; i < 2; i++) {
    if (operand_bounds(context, objects[i]).min >= 0)
      continue;
    Node *value = spread_operand(context, objects[i], TYPE_INT64, shape);
    operands->is_negative = build_binary_int(context->store, OP_CMPLT, value, 0);
    operands->if_negative = op == OP_CMPNE || (op == OP_CMPLT && i == 0);
  }
}

gboolean prepare_operands(Context *context, Op op, Object *const *objects, Operands *operands) {
  guint count = op_info(op)->min_sources;
  guint first = op == OP_WHERE;
  Shape shape;
  Kind kind;
  *operands = (Operands){.result = describe_result(objects, count)};
  if (!find_shape(context, objects, count, &shape) ||
      !promote(context, op, objects + first, count - first, shape.rank, &kind, operands))
    return FALSE;
  operands->result.is_weak = kind.is_weak;
  for (guint i = 0; i < count; i++) {
    operands->nodes[i] =
        spread_operand(context, objects[i], i < first ? TYPE_BOOL : kind.type, &shape);
    if (operands->nodes[i] == NULL)
      return FALSE;
  }
  if (kind.type == TYPE_UINT64 && op_in(op, OPS_COMPARISON))
    note_negatives(context, op, objects, &shape, operands);
  return TRUE;
}

/* Whether `node`, of int64, has the value that it would have in `type`, or else wraps as it would.
 */
static gboolean can_narrow(Node *node, ScalarType type) {
  gboolean only_wraps = node_is(node, OPS(FLOORDIV) | OPS(CDIV) | OPS(POW) | OPS(SHL) | OPS(SHR)) &&
                        (scalar_is_signed(type) || node->src[1]->bounds.min >= 0) &&
                        bounds_fit_type(node->src[0]->bounds, type);
  return only_wraps || bounds_fit_type(node->bounds, type);
}

Object *elementwise_result(Context *context, Node *node, const Operands *operands) {
  Store *store = context->store;
  if (operands->is_negative != NULL)
    node =
        build_where(store, operands->is_negative, build_bool(store, operands->if_negative), node);
  if (operands->too_wide != NULL) {
    if (!can_narrow(node, operands->narrow_type))
      return reject_range(context, operands->too_wide, operands->narrow_type);
    node = build_cast(store, node, operands->narrow_type);
  }
  Object *result = object_new(context, (Object){OBJECT_TENSOR, .tensor = operands->result});
  result->tensor.node = node;
  result->tensor.is_weak &= node_scalar(node) != TYPE_BOOL && result->tensor.form == FORM_TENSOR;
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
  if (object_has_form(operand, FORM_TENSOR) && kind_of(operand).type == type &&
      !operand->tensor.is_weak)
    return operand;
  return object_tensor(context, convert_operand(context, operand, type));
}

/* As `_cast`, for a value that is stored or filled in: only a tensor or an array may wrap. */
static Object *fitted(Context *context, Object **arguments) {
  ScalarType type = TYPE_VOID;
  const Object *value = arguments[0];
  gboolean is_sized =
      value->kind == OBJECT_TENSOR && value->tensor.form <= FORM_ARRAY && !kind_of(value).is_weak;
  return expect_dtype(context, arguments[1], &type) &&
                 (is_sized || check_fits(context, value, type))
             ? cast(context, arguments)
             : NULL;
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
  Operands operands = {.result.is_weak = TRUE};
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
    {"_fitted", 2, fitted},
    {"_bitcast", 2, bitcast},
    {"_scalar", 1, scalar},
    {"_common_type", 2, common_type},
    {NULL},
};
