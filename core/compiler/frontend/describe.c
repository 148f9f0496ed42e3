/* Objects in the words of a message. */
#include "core/compiler/frontend/object.h"
#include "core/ir/arg.h"

enum { MAX_DESCRIBED_BYTES = 160, MAX_MESSAGE_BYTES = 480 };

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
      [OBJECT_NONE] = "None",         [OBJECT_ELLIPSIS] = "...", [OBJECT_SLICE] = "a slice",
      [OBJECT_DICT] = "a dictionary", [OBJECT_SET] = "a set",    [OBJECT_ITERATOR] = "an iterator"};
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
    g_string_append_c(out, '"');
    g_string_append_len(out, object->text, (gssize)strnlen(object->text, MAX_DESCRIBED_BYTES));
    g_string_append_c(out, '"');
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
  case OBJECT_EXCEPTION:
  case OBJECT_UNKNOWN:
  case OBJECT_FOREIGN:
  case OBJECT_RECORD:
    g_string_append(out, object->text);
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

static const char *keep_within(Context *context, GString *text, gsize most) {
  if (text->len > most) {
    const char *end = g_utf8_find_prev_char(text->str, text->str + most);
    g_string_append(g_string_truncate(text, (gsize)(end - text->str)), "...");
  }
  return arena_strndup(context->arena, text->str, text->len);
}

static const char *keep_clipped(Context *context, GString *text) {
  return keep_within(context, text, MAX_DESCRIBED_BYTES);
}

const char *clip_message(Context *context, const char *message) {
  g_autoptr(GString) text = g_string_new(message);
  return keep_within(context, text, MAX_MESSAGE_BYTES);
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
