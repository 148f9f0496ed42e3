#include "core/compiler/frontend/object.h"

#include "core/ir/arg.h"
#include "core/ir/graph.h"

enum { MAX_DESCRIBED_BYTES = 160, MAX_COMPARED_DEPTH = 64 };

gpointer reject(Context *context, const char *format, ...) {
  if (context->error != NULL)
    return NULL;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (context->callee != NULL)
    source_fail(context->source, context->site, &context->error, "%s: %s", context->callee,
                message);
  else
    source_fail(context->source, context->site, &context->error, "%s", message);
  return NULL;
}

gpointer reject_kind(Context *context, const char *wanted, const Object *found) {
  return reject(context, "expected %s, found %s", wanted, describe_object(context, found));
}

gboolean spend_items(Context *context, Wide count) {
  if (count > MAX_LIST_ITEMS - (Wide)context->items_spent)
    return reject(context, "the lists of this kernel are too large: the limit is %d items",
                  MAX_LIST_ITEMS) != NULL;
  context->items_spent += (gsize)count;
  return TRUE;
}

/* Constructors */

Object *object_new(Context *context, Object contents) {
  return arena_copy(context->arena, &contents, sizeof contents);
}

Object *object_bool(Context *context, gboolean truth) {
  return object_new(context, (Object){OBJECT_BOOL, .integer = truth != FALSE});
}

Object *object_int(Context *context, Wide integer) {
  return object_new(context, (Object){OBJECT_INT, .integer = integer});
}

Object *object_float(Context *context, gdouble number) {
  return object_new(context, (Object){OBJECT_FLOAT, .number = number});
}

Object *object_string(Context *context, const char *text) {
  return object_new(context, (Object){OBJECT_STRING, .text = text});
}

Object *object_dtype(Context *context, ScalarType type) {
  return object_new(context, (Object){OBJECT_DTYPE, .type = type});
}

Object *object_tensor(Context *context, Node *node) {
  return node == NULL ? NULL : object_new(context, (Object){OBJECT_TENSOR, .tensor = {node}});
}

Object *object_dim(Context *context, Dim dim) {
  return dim.node != NULL ? object_tensor(context, dim.node) : object_int(context, dim.value);
}

Object *object_sequence(Context *context, Object *const *items, Wide count) {
  if (!spend_items(context, count))
    return NULL;
  Object *sequence = object_new(context, (Object){OBJECT_SEQUENCE, .count = (guint)count});
  sequence->items = arena_array(context->arena, Object *, sequence->count + 1);
  if (items != NULL)
    memcpy(sequence->items, items, sequence->count * sizeof *items);
  return sequence;
}

/* Questions */

static gboolean enter_scalar(Node *node, gpointer all_scalar) {
  *(gboolean *)all_scalar &= node_is(node, OPS_ELEMENTWISE | OPS_BETWEEN(CONST, BIND));
  return *(gboolean *)all_scalar;
}

gboolean object_is_symbolic(const Object *object) {
  gboolean all_scalar = object->kind == OBJECT_TENSOR && object->tensor.node->shape->rank == 0;
  if (all_scalar)
    g_ptr_array_unref(graph_toposort_where(object->tensor.node, enter_scalar, &all_scalar));
  return all_scalar;
}

static gboolean is_size(const Object *object) {
  return object->kind == OBJECT_TENSOR
             ? node_scalar(object->tensor.node) == TYPE_INDEX
             : object->kind == OBJECT_INT && wide_abs(object->integer) <= MAX_DIM;
}

static Dim size_of(Context *context, const Object *size) {
  return size->kind == OBJECT_INT ? dim_number((gint64)size->integer)
                                  : dim_from_node(context->store, size->tensor.node);
}

static gboolean equal_within(Context *context, const Object *a, const Object *b, guint depth) {
  if (is_size(a) && is_size(b))
    return dim_same(context->store, size_of(context, a), size_of(context, b));
  if (object_is_number(a) && object_is_number(b))
    return a->kind == OBJECT_FLOAT || b->kind == OBJECT_FLOAT
               ? object_as_double(a) == object_as_double(b)
               : a->integer == b->integer;
  if (a == b || a->kind != b->kind)
    return a == b;
  if (a->kind == OBJECT_SEQUENCE) {
    gboolean equal = a->count == b->count && depth > 0 && spend_items(context, a->count);
    for (guint i = 0; equal && i < a->count; i++)
      equal = equal_within(context, a->items[i], b->items[i], depth - 1);
    return equal;
  }
  if (a->kind == OBJECT_STRING)
    return g_str_equal(a->text, b->text);
  return a->kind == OBJECT_DTYPE ? a->type == b->type : a->kind <= OBJECT_ELLIPSIS;
}

gboolean object_equal(Context *context, const Object *a, const Object *b) {
  return equal_within(context, a, b, MAX_COMPARED_DEPTH);
}

gboolean object_truth(Context *context, const Object *object, Bounds *truth) {
  if (object->kind == OBJECT_TENSOR) {
    const Object now = {OBJECT_TENSOR, .tensor = {tensor_value(context, object)}};
    if (node_scalar(now.tensor.node) != TYPE_BOOL || !object_is_symbolic(&now))
      return reject(context, "a tensor is neither true nor false; use &, |, ~ or where") != NULL;
    *truth = now.tensor.node->bounds;
    return TRUE;
  }
  gboolean is_true = object->kind != OBJECT_NONE;
  if (object_is_number(object))
    is_true = object_as_double(object) != 0;
  else if (object->kind == OBJECT_SEQUENCE)
    is_true = object->count > 0;
  else if (object->kind == OBJECT_STRING)
    is_true = *object->text != '\0';
  *truth = (Bounds){is_true, is_true};
  return TRUE;
}

/* Conversions */

Node *expect_tensor(Context *context, const Object *object) {
  return object->kind == OBJECT_TENSOR ? tensor_value(context, object)
                                       : reject_kind(context, "a tensor", object);
}

gboolean expect_sequence(Context *context, const Object *object) {
  return object->kind == OBJECT_SEQUENCE || reject_kind(context, "a tuple or a list", object);
}

gboolean expect_integer(Context *context, const Object *object, gint64 *integer) {
  if (object->kind != OBJECT_INT && object->kind != OBJECT_BOOL)
    return reject_kind(context, "an integer", object) != NULL;
  *integer = (gint64)object->integer;
  return wide_fits_int64(object->integer) ||
         reject(context, "%s is too large: the limit is 64 bits", describe_object(context, object));
}

gboolean expect_dim(Context *context, const Object *object, Dim *dim) {
  if (object->kind == OBJECT_INT && !is_size(object))
    return reject(context, "%s is too large for a size", describe_object(context, object)) != NULL;
  if (!is_size(object) || (object->kind == OBJECT_TENSOR && !object_is_symbolic(object)))
    return reject_kind(context, "an integer or a Variable", object) != NULL;
  *dim = size_of(context, object);
  return TRUE;
}

gboolean expect_shape(Context *context, const Object *object, Shape *shape) {
  if (!expect_sequence(context, object))
    return FALSE;
  if (object->count > MAX_RANK)
    return reject(context, "too many axes: the limit is %d", MAX_RANK) != NULL;
  shape->rank = object->count;
  for (guint axis = 0; axis < shape->rank; axis++)
    if (!expect_dim(context, object->items[axis], &shape->dims[axis]))
      return FALSE;
  return TRUE;
}

gboolean expect_axis(Context *context, const Object *object, guint rank, guint *axis) {
  gint64 given = 0;
  if (!expect_integer(context, object, &given))
    return FALSE;
  *axis = (guint)(given < 0 ? given + rank : given);
  return (given >= -(gint64)rank && given < rank) ||
         reject(context, "axis %" G_GINT64_FORMAT " is out of range for %u dimension%s", given,
                rank, rank == 1 ? "" : "s");
}

gboolean expect_dtype(Context *context, const Object *object, ScalarType *type) {
  if (object->kind == OBJECT_DTYPE) {
    *type = object->type;
    return TRUE;
  }
  return (object->kind == OBJECT_STRING && scalar_from_name(object->text, type) &&
          *type != TYPE_VOID) ||
         reject_kind(context, "a type such as dtypes.float32", object);
}

/* Descriptions */

static void append_object(GString *out, const Object *object);

static void append_items(GString *out, const Object *sequence) {
  g_string_append_c(out, sequence->is_list ? '[' : '(');
  for (guint i = 0; i < sequence->count && out->len <= MAX_DESCRIBED_BYTES; i++)
    append_object(g_string_append(out, i > 0 ? ", " : ""), sequence->items[i]);
  g_string_append(out, sequence->is_list ? "]" : sequence->count == 1 ? ",)" : ")");
}

static void append_tensor(GString *out, const Tensor *tensor) {
  static const char *const FORMS[] = {
      [FORM_TENSOR] = "a tensor", [FORM_ARRAY] = "an array", [FORM_LIST] = "a tensor's list"};
  Node *node = tensor->node;
  if (tensor->form == FORM_NUMBER) {
    g_string_append(out, "a number that is known only when the kernel runs");
    return;
  }
  if (node_scalar(node) == TYPE_INDEX) {
    dim_append(out, (Dim){0, node});
    return;
  }
  g_string_append_printf(out, "%s of %s with shape ", FORMS[tensor->form],
                         scalar_name(node_scalar(node)));
  shape_append(out, node->shape);
}

static void append_object(GString *out, const Object *object) {
  static const char *const WORDS[] = {
      [OBJECT_NONE] = "None", [OBJECT_ELLIPSIS] = "...", [OBJECT_SLICE] = "a slice"};
  switch (object->kind) {
  case OBJECT_BOOL:
    g_string_append(out, object->integer ? "True" : "False");
    break;
  case OBJECT_INT:
    wide_append(out, object->integer);
    break;
  case OBJECT_FLOAT:
    value_append(out, TYPE_FLOAT64, (Value){.f = object->number});
    break;
  case OBJECT_STRING:
    g_string_append_printf(out, "\"%s\"", object->text);
    break;
  case OBJECT_SEQUENCE:
    append_items(out, object);
    break;
  case OBJECT_DTYPE:
    g_string_append(out, scalar_name(object->type));
    break;
  case OBJECT_TENSOR:
    append_tensor(out, &object->tensor);
    break;
  case OBJECT_MODULE:
  case OBJECT_FUNCTION:
    g_string_append_printf(out, "the %s %s", object->kind == OBJECT_MODULE ? "module" : "function",
                           object->text);
    break;
  default:
    g_string_append(out, WORDS[object->kind]);
  }
}

static const char *keep_clipped(Context *context, GString *text) {
  if (text->len > MAX_DESCRIBED_BYTES) {
    const char *end = g_utf8_find_prev_char(text->str, text->str + MAX_DESCRIBED_BYTES);
    g_string_append(g_string_truncate(text, (gsize)(end - text->str)), "...");
  }
  return arena_strndup(context->arena, text->str, text->len);
}

const char *describe_object(Context *context, const Object *object) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_object(text, object);
  return keep_clipped(context, text);
}

const char *describe_shape(Context *context, const Shape *shape) {
  g_autoptr(GString) text = g_string_new(NULL);
  shape_append(text, shape);
  return keep_clipped(context, text);
}

const char *describe_dim(Context *context, Dim dim) {
  return describe_object(context, object_dim(context, dim));
}

const char *describe_name(Context *context, const char *name) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "'%s'", name);
  return keep_clipped(context, text);
}
