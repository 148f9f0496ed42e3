#include "core/compiler/frontend/object.h"

#include "core/base/error.h"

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

static char *record_command(const Source *source) {
  gboolean is_plain = g_regex_match_simple("^[\\w./+,:@][\\w./+,:@-]*$", source->name, 0, 0);
  g_autofree char *file = is_plain ? g_strdup(source->name) : g_shell_quote(source->name);
  return g_strdup_printf("uopviz --record -- %s %s",
                         g_str_has_suffix(source->name, ".ipynb") ? "ipython" : "python3", file);
}

gpointer reject_beyond(Context *context, const char *format, ...) {
  if (context->error != NULL)
    return NULL;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *command = record_command(context->source);
  reject(context, "%s; record it instead: %s", message, command);
  context->error->code = ERROR_NEEDS_PYTHON;
  return NULL;
}

gpointer reject_kind(Context *context, const char *wanted, const Object *found) {
  return (object_is_unknown(found) ? reject_beyond : reject)(
      context, "expected %s, found %s", wanted, describe_object(context, found));
}

/* Constructors */

Object *object_new(Context *context, Object contents) {
  return arena_copy(context->arena, &contents, sizeof contents);
}

Object *object_bool(Context *context, gboolean truth) {
  return context->bools[truth != FALSE];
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
  sequence->capacity = sequence->count;
  sequence->items = arena_array(context->arena, Object *, sequence->count + 1);
  if (items != NULL)
    memcpy(sequence->items, items, sequence->count * sizeof *items);
  return sequence;
}

Object *object_list(Context *context, Object *const *items, Wide count) {
  Object *list = object_sequence(context, items, count);
  if (list != NULL)
    list->is_list = TRUE;
  return list;
}

Object *object_text(Context *context, const char *text, gsize length) {
  return spend_items(context, length)
             ? object_string(context, arena_strndup(context->arena, text, length))
             : NULL;
}

gboolean object_is_unknown(const Object *object) {
  return object->kind == OBJECT_UNKNOWN ||
         (object->kind == OBJECT_STRING && object->is_approximate) ||
         (object->kind == OBJECT_TENSOR && object->tensor.form != FORM_TENSOR);
}

/* Conversions */

Node *expect_tensor(Context *context, const Object *object) {
  return object->kind == OBJECT_TENSOR ? tensor_value(context, object)
                                       : reject_kind(context, "a tensor", object);
}

const char *expect_text(Context *context, const Object *object) {
  if (object->kind != OBJECT_STRING)
    return reject_kind(context, "a string", object);
  if (object->is_approximate)
    return reject_beyond(context, "the exact text of %s is not known here",
                         describe_object(context, object));
  return spend_steps(context, (gint64)strlen(object->text) / 16) ? object->text : NULL;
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
