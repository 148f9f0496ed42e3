/* Primitives that ask about objects, or make simple ones. */
#include <math.h>

#include "core/compiler/frontend/interpreter.h"
#include "core/ir/float_format.h"
#include "core/ir/graph.h"

static Object *kind(Context *context, Object **arguments) {
  static const char *const NAMES[] = {
      [OBJECT_NONE] = "None",         [OBJECT_ELLIPSIS] = "...",
      [OBJECT_BOOL] = "bool",         [OBJECT_INT] = "int",
      [OBJECT_FLOAT] = "float",       [OBJECT_STRING] = "str",
      [OBJECT_SLICE] = "slice",       [OBJECT_SEQUENCE] = "tuple",
      [OBJECT_DTYPE] = "dtype",       [OBJECT_TENSOR] = "tensor",
      [OBJECT_DICT] = "dict",         [OBJECT_SET] = "set",
      [OBJECT_ITERATOR] = "iterator", [OBJECT_EXCEPTION] = "exception",
      [OBJECT_UNKNOWN] = "unknown",   [OBJECT_FOREIGN] = "foreign",
      [OBJECT_RECORD] = "record",     [OBJECT_MODULE] = "module",
      [OBJECT_FUNCTION] = "function",
  };
  const Object *value = arguments[0];
  return object_string(
      context, value->kind == OBJECT_SEQUENCE && value->is_list ? "list" : NAMES[value->kind]);
}

static Object *length(Context *context, Object **arguments) {
  const Object *value = arguments[0];
  if (value->kind == OBJECT_STRING) {
    const char *text = expect_text(context, value);
    return text != NULL ? object_int(context, g_utf8_strlen(text, -1)) : NULL;
  }
  value = value->kind == OBJECT_DICT || value->kind == OBJECT_SET ? value->pairs : value;
  return expect_sequence(context, value) ? object_int(context, value->count) : NULL;
}

/* _range(start, count, step) */
static Object *range(Context *context, Object **arguments) {
  gint64 start = 0;
  gint64 count = 0;
  gint64 step = 0;
  if (!expect_integer(context, arguments[0], &start) ||
      !expect_integer(context, arguments[1], &count) ||
      !expect_integer(context, arguments[2], &step))
    return NULL;
  Object *values = object_sequence(context, NULL, count);
  for (guint i = 0; values != NULL && i < values->count; i++)
    values->items[i] = object_int(context, start + (Wide)i * step);
  if (values != NULL)
    values->is_range = TRUE;
  return values;
}

/* _axis(axis, rank) */
static Object *normal_axis(Context *context, Object **arguments) {
  guint axis = 0;
  return expect_axis(context, arguments[0], (guint)arguments[1]->integer, &axis)
             ? object_int(context, axis)
             : NULL;
}

static Object *shape(Context *context, Object **arguments) {
  Node *tensor = expect_tensor(context, arguments[0]);
  Object *sizes = tensor != NULL ? object_sequence(context, NULL, tensor->shape->rank) : NULL;
  for (guint axis = 0; sizes != NULL && axis < sizes->count; axis++) {
    Dim size = tensor->shape->dims[axis];
    sizes->items[axis] = object_dim(context, size);
    if (size.node != NULL)
      g_hash_table_add(context->sizes, node_key(size.node));
  }
  return sizes;
}

/* Of a tensor, or the type that an object names. */
static Object *dtype(Context *context, Object **arguments) {
  ScalarType type = TYPE_VOID;
  if (arguments[0]->kind == OBJECT_TENSOR)
    return object_dtype(context, node_scalar(arguments[0]->tensor.node));
  return expect_dtype(context, arguments[0], &type) ? object_dtype(context, type) : NULL;
}

static Object *extreme(Context *context, ScalarType type, gboolean greatest) {
  if (scalar_is_float(type)) {
    const FloatFormat *format = float_format(type);
    return object_float(context, (greatest ? 1 : -1) *
                                     (format->has_infinity ? INFINITY : float_largest(format)));
  }
  return type == TYPE_BOOL ? object_bool(context, greatest)
                           : object_int(context, greatest ? scalar_max(type) : scalar_min(type));
}

/* A type's bytes, least and greatest values, and bits of precision (0 unless it is a float). */
static Object *type_facts(Context *context, Object **arguments) {
  ScalarType type = TYPE_VOID;
  if (!expect_dtype(context, arguments[0], &type))
    return NULL;
  guint precision = scalar_is_float(type) ? float_format(type)->mantissa_bits + 1 : 0;
  Object *facts[] = {object_int(context, scalar_size(type)), extreme(context, type, FALSE),
                     extreme(context, type, TRUE), object_int(context, precision)};
  return object_sequence(context, facts, G_N_ELEMENTS(facts));
}

/* The least and greatest value of an integer or a Variable. */
static Object *bounds(Context *context, Object **arguments) {
  const Object *value = arguments[0];
  gboolean is_plain = value->kind == OBJECT_INT || value->kind == OBJECT_BOOL;
  if (!is_plain &&
      (value->kind != OBJECT_TENSOR || scalar_is_float(node_scalar(value->tensor.node))))
    return reject_kind(context, "an integer", value);
  Bounds range =
      is_plain ? (Bounds){value->integer, value->integer} : tensor_value(context, value)->bounds;
  return object_sequence(
      context, (Object *[]){object_int(context, range.min), object_int(context, range.max)}, 2);
}

/* Whether a tensor only repeats one constant. */
static Object *is_uniform(Context *context, Object **arguments) {
  Node *node = expect_tensor(context, arguments[0]);
  if (node == NULL)
    return NULL;
  while (node_is(node, (OPS_MOVEMENT & ~OPS(PAD)) | OPS(CAST)))
    node = node->src[0];
  return object_bool(context, node->op == OP_CONST);
}

static Object *is_symbolic(Context *context, Object **arguments) {
  return object_bool(context,
                     object_is_symbolic(context, arguments[0]) &&
                         depends_on_variable(context, tensor_value(context, arguments[0])));
}

static Object *slice(Context *context, Object **arguments) {
  Object *parts = object_sequence(context, arguments, 3);
  if (parts != NULL)
    parts->kind = OBJECT_SLICE;
  return parts;
}

/* _unknown(what it is) */
static Object *unknown(Context *context, Object **arguments) {
  return object_new(context, (Object){OBJECT_UNKNOWN, .text = arguments[0]->text});
}

/* _beyond(why) refuses what needs Python itself. */
static Object *beyond(Context *context, Object **arguments) {
  return reject_beyond(context, "%s", clip_message(context, arguments[0]->text));
}

const Primitive plain_primitives[] = {
    {"_is_symbolic", 1, is_symbolic},
    {"_slice", 3, slice},
    {"_unknown", 1, unknown},
    {"_beyond", 1, beyond},
    {"_kind", 1, kind},
    {"_length", 1, length},
    {"_range", 3, range},
    {"_axis", 2, normal_axis},
    {"_shape", 1, shape},
    {"_dtype", 1, dtype},
    {"_type_facts", 1, type_facts},
    {"_bounds", 1, bounds},
    {"_is_uniform", 1, is_uniform},
    {NULL},
};
