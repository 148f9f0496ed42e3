/* Calls: binding arguments to parameters, as Python does. */
#include "core/base/spelling.h"
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"

/* These say where or how tinygrad keeps a tensor, and change no value. */
static const char *const IGNORED_KEYWORDS[] = {"device", "requires_grad", "buffer", "contiguous",
                                               NULL};

typedef struct {
  GPtrArray *positional;
  GPtrArray *names, *values; /* of the keyword arguments */
} Arguments;

static Arguments arguments_new(const Object *function) {
  Arguments arguments = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  if (function->receiver != NULL)
    g_ptr_array_add(arguments.positional, function->receiver);
  return arguments;
}

static void arguments_clear(Arguments *arguments) {
  g_ptr_array_unref(arguments->positional);
  g_ptr_array_unref(arguments->names);
  g_ptr_array_unref(arguments->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

/* Binding, into the context's variables. The parameters are the header's items after the first. */

static gboolean bind_positional(Context *context, const Expr *header, const GPtrArray *values) {
  guint taken = 0;
  for (guint i = 1; i < header->n_items; i++) {
    const Expr *parameter = header->items[i];
    if (parameter->kind == EXPR_STARRED) {
      Object **first = taken < values->len ? (Object **)values->pdata + taken : NULL;
      Object *rest = object_sequence(context, first, values->len - taken);
      g_hash_table_insert(context->variables, (gpointer)parameter->items[0]->text, rest);
      return rest != NULL;
    }
    if (taken < values->len)
      g_hash_table_insert(context->variables, (gpointer)parameter->text, values->pdata[taken++]);
  }
  guint extra = values->len - taken;
  return extra == 0 || reject(context, "%u argument%s too many", extra, extra == 1 ? "" : "s");
}

static gboolean bind_keyword(Context *context, const Expr *header, const char *name,
                             Object *value) {
  Spelling spelling = {.typed = name};
  for (guint i = 1; i < header->n_items; i++) {
    const char *parameter = header->items[i]->text;
    if (g_strcmp0(parameter, name) == 0)
      return g_hash_table_insert(context->variables, (gpointer)name, value) ||
             reject(context, "the argument '%s' is given twice", name);
    if (parameter != NULL)
      spelling_offer(&spelling, parameter);
  }
  g_autofree char *hint = spelling_hint(&spelling);
  return g_strv_contains(IGNORED_KEYWORDS, name) ||
         reject(context, "there is no argument %s%s", describe_name(context, name), hint);
}

static gboolean bind_defaults(Context *context, const Expr *header) {
  for (guint i = 1; i < header->n_items; i++) {
    const Expr *parameter = header->items[i];
    if (parameter->kind == EXPR_STARRED ||
        g_hash_table_contains(context->variables, parameter->text))
      continue;
    Object *value = parameter->kind == EXPR_KEYWORD
                        ? evaluate(context, parameter->items[0])
                        : reject(context, "the argument '%s' is missing", parameter->text);
    if (value == NULL)
      return FALSE;
    g_hash_table_insert(context->variables, (gpointer)parameter->text, value);
  }
  return TRUE;
}

static gboolean bind(Context *context, const Expr *header, const Arguments *arguments) {
  if (!bind_positional(context, header, arguments->positional))
    return FALSE;
  for (guint i = 0; i < arguments->names->len; i++)
    if (!bind_keyword(context, header, arguments->names->pdata[i], arguments->values->pdata[i]))
      return FALSE;
  return bind_defaults(context, header);
}

/* Calling */

static Object *call_definition(Context *context, const Definition *definition,
                               const Arguments *arguments) {
  g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
  GHashTable *outer = context->variables;
  context->variables = locals;
  context->call_depth++;
  Object *result =
      bind(context, definition->header, arguments) ? execute_body(context, definition->body) : NULL;
  context->call_depth--;
  context->variables = outer;
  return result;
}

static Object *call_primitive(Context *context, const Primitive *primitive,
                              const Arguments *arguments) {
  if (arguments->names->len > 0 || arguments->positional->len != primitive->n_arguments)
    return reject(context, "expected %u argument%s, without keywords", primitive->n_arguments,
                  primitive->n_arguments == 1 ? "" : "s");
  return primitive->function(context, (Object **)arguments->positional->pdata);
}

static Object *invoke(Context *context, const Object *function, const Arguments *arguments) {
  return function->primitive != NULL ? call_primitive(context, function->primitive, arguments)
                                     : call_definition(context, function->definition, arguments);
}

/* Calls from the kernel. The library returns its operand, or a view of it, wherever that has the
 * right value. The kernel gets a copy, unless the function is one that shares its elements. */

static gboolean shares_elements(const Context *context, const Object *function) {
  const Object *sharing = g_hash_table_lookup(context->globals, "_SHARING");
  for (guint i = 0; i < sharing->count; i++)
    if (sharing->items[i]->definition == function->definition)
      return TRUE;
  return FALSE;
}

static Object *unshare_result(Context *context, Object *result, guint first_new_slot) {
  if (result->kind != OBJECT_SEQUENCE)
    return object_unshared(context, result, first_new_slot);
  Object *copy = result;
  for (guint i = 0; copy != NULL && i < result->count; i++) {
    if (result->items[i]->kind == OBJECT_TENSOR && copy == result)
      copy = object_sequence(context, result->items, result->count);
    if (copy != NULL && copy != result) {
      copy->is_list = result->is_list;
      copy->items[i] = object_unshared(context, result->items[i], first_new_slot);
    }
  }
  return copy;
}

static Object *call(Context *context, const Object *function, const Arguments *arguments) {
  if (context->call_depth > 0 || *function->text == '_')
    return invoke(context, function, arguments);
  guint first_new_slot = context->program->buffers->len;
  context->callee =
      function->text + (g_str_has_prefix(function->text, "Tensor.") ? strlen("Tensor.") : 0);
  Object *result = invoke(context, function, arguments);
  context->callee = NULL;
  return result == NULL || shares_elements(context, function)
             ? result
             : unshare_result(context, result, first_new_slot);
}

Object *call_function(Context *context, const Object *function, Object *const *values,
                      guint count) {
  g_auto(Arguments) arguments = arguments_new(function);
  for (guint i = 0; i < count; i++)
    g_ptr_array_add(arguments.positional, values[i]);
  return call(context, function, &arguments);
}

Object *call_library(Context *context, const char *name, Object *a, Object *b) {
  return call_function(context, g_hash_table_lookup(context->globals, name), (Object *[]){a, b}, 2);
}

static gboolean evaluate_argument(Context *context, const Expr *argument, Arguments *arguments) {
  if (argument->kind != EXPR_KEYWORD)
    return evaluate_into(context, argument, arguments->positional);
  g_ptr_array_add(arguments->names, (gpointer)argument->text);
  return evaluate_into(context, argument->items[0], arguments->values);
}

Object *evaluate_call(Context *context, const Expr *expr) {
  Object *function = evaluate(context, expr->items[0]);
  if (function == NULL)
    return NULL;
  if (function->kind != OBJECT_FUNCTION)
    return reject(context, "%s cannot be called", describe_object(context, function));
  g_auto(Arguments) arguments = arguments_new(function);
  for (guint i = 1; i < expr->n_items; i++)
    if (!evaluate_argument(context, expr->items[i], &arguments))
      return NULL;
  set_site(context, expr->focus);
  return call(context, function, &arguments);
}
