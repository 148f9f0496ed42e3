/* Functions, and calls: binding arguments to parameters, as Python does. */
#include "core/base/spelling.h"
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"

/* What a call takes of the stack, in the levels that descend() counts. */
enum { CALL_LEVELS = 3 };

/* These say where or how tinygrad keeps a tensor, and change no value. */
static const char *const IGNORED_KEYWORDS[] = {"device", "requires_grad", "buffer", "contiguous",
                                               NULL};

Object *make_function(Context *context, const char *name, Exprs parameters, const Statement *body,
                      const Expr *result) {
  Closure *closure = arena_array(context->arena, Closure, 1);
  *closure = (Closure){parameters, arena_array(context->arena, Object *, parameters.count + 1),
                       body, result};
  if (!spend_steps(context, 4 + (gint64)parameters.count))
    return NULL;
  for (guint i = 0; i < parameters.count; i++)
    if (parameters.at[i]->n_items > 0 &&
        (closure->defaults[i] = evaluate(context, parameters.at[i]->items[0])) == NULL)
      return NULL;
  closure->declared = declared_names(context, closure);
  closure->scope = context->scope;
  closure->copies = in_tensor_library(context) && context->scope->outer == NULL;
  scope_keep(context, context->scope);
  return object_new(context, (Object){OBJECT_FUNCTION, .text = name, .closure = closure});
}

typedef struct {
  GPtrArray *positional;
  GPtrArray *keywords; /* each name, then its value; NULL if there are none */
} Arguments;

static void arguments_clear(Arguments *arguments) {
  g_ptr_array_unref(arguments->positional);
  g_clear_pointer(&arguments->keywords, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

/* Binding, into the values of a new scope */

static gboolean bind_positional(Context *context, const Closure *closure, const GPtrArray *given,
                                GHashTable *values) {
  guint taken = 0;
  for (guint i = 0; i < closure->parameters.count; i++) {
    const Expr *parameter = closure->parameters.at[i];
    Object *value = NULL;
    if (parameter->integer == PARAMETER_REST) {
      value = object_sequence(context, taken < given->len ? (Object **)given->pdata + taken : NULL,
                              given->len - taken);
      taken = given->len;
    } else if (parameter->integer == PARAMETER_KEYWORDS) {
      value = dictionary_new(context, OBJECT_DICT);
    } else if (parameter->integer != PARAMETER_KEYWORD && taken < given->len) {
      value = given->pdata[taken++];
    }
    if (value != NULL)
      g_hash_table_insert(values, (gpointer)parameter->text, value);
  }
  guint extra = given->len - taken;
  if (extra > 0)
    reject(context, "%u argument%s too many", extra, extra == 1 ? "" : "s");
  return context->error == NULL;
}

static gboolean takes_name(const Expr *parameter) {
  return parameter->integer == PARAMETER_ORDINARY || parameter->integer == PARAMETER_KEYWORD;
}

static gboolean reject_keyword(Context *context, const Closure *closure, const char *name) {
  Spelling spelling = {.typed = name};
  for (guint i = 0; i < closure->parameters.count; i++)
    if (takes_name(closure->parameters.at[i]))
      spelling_offer(&spelling, closure->parameters.at[i]->text);
  g_autofree char *hint = spelling_hint(&spelling);
  /* The library may lack an argument that NumPy or another tinygrad has. */
  gboolean may_exist = closure->scope->code != CODE_SCRIPT && *hint == '\0';
  return (may_exist ? reject_beyond : reject)(context, "there is no argument %s%s",
                                              describe_name(context, name), hint) != NULL;
}

static gboolean bind_keyword(Context *context, const Closure *closure, const char *name,
                             Object *value, GHashTable *values) {
  if (!spend_steps(context, closure->parameters.count / 4))
    return FALSE;
  for (guint i = 0; i < closure->parameters.count; i++) {
    const Expr *parameter = closure->parameters.at[i];
    if (takes_name(parameter) && g_str_equal(parameter->text, name))
      return g_hash_table_insert(values, (gpointer)parameter->text, value) ||
             reject(context, "the argument %s is given twice", describe_name(context, name));
    if (parameter->integer == PARAMETER_KEYWORDS)
      return dictionary_put(context, g_hash_table_lookup(values, parameter->text),
                            object_string(context, name), value);
  }
  return (closure->scope->code == CODE_TENSOR_LIBRARY && g_strv_contains(IGNORED_KEYWORDS, name)) ||
         reject_keyword(context, closure, name);
}

static gboolean bind(Context *context, const Closure *closure, const Arguments *arguments,
                     GHashTable *values) {
  if (!spend_steps(context, 2 + closure->parameters.count / 4) ||
      !bind_positional(context, closure, arguments->positional, values))
    return FALSE;
  const GPtrArray *keywords = arguments->keywords;
  for (guint i = 0; keywords != NULL && i < keywords->len; i += 2)
    if (!bind_keyword(context, closure, keywords->pdata[i], keywords->pdata[i + 1], values))
      return FALSE;
  for (guint i = 0;
       g_hash_table_size(values) < closure->parameters.count && i < closure->parameters.count;
       i++) {
    const char *name = closure->parameters.at[i]->text;
    if (g_hash_table_contains(values, name))
      continue;
    if (closure->defaults[i] == NULL)
      return reject(context, "the argument %s is missing", describe_name(context, name)) != NULL;
    g_hash_table_insert(values, (gpointer)name, closure->defaults[i]);
  }
  return TRUE;
}

/* Calling */

static Object *run_body(Context *context, const Closure *closure) {
  if (!spend_round(context, (Span){0}, NULL))
    return NULL;
  if (closure->result != NULL)
    return evaluate(context, closure->result);
  Flow flow = execute_block(context, closure->body);
  if (!check_end(context, flow, TRUE))
    return NULL;
  return flow == FLOW_RETURN ? context->returned : context->none;
}

static Object *call_closure(Context *context, const Closure *closure, const Arguments *arguments) {
  Scope *scope = scope_new(context, closure->scope, closure->declared);
  Object *result = NULL;
  if (bind(context, closure, arguments, scope->values) && descend(context, CALL_LEVELS)) {
    Frame frame = scope_enter(context, scope);
    result = run_body(context, closure);
    scope_leave(context, frame);
    context->budget.depth -= CALL_LEVELS;
  }
  scope_end(scope);
  return result;
}

/* The tensor library returns its operand, or a view of it, wherever that has the right value. Other
 * code gets a copy, unless the function is one that shares its elements. */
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

static void pass_to_tensor(Context *context, Arguments *arguments) {
  GPtrArray *positional = arguments->positional, *keywords = arguments->keywords;
  for (guint i = 0; i < positional->len; i++)
    positional->pdata[i] = object_for_tensor(context, positional->pdata[i]);
  for (guint i = 1; keywords != NULL && i < keywords->len; i += 2)
    keywords->pdata[i] = object_for_tensor(context, keywords->pdata[i]);
}

static Object *call_named(Context *context, const Object *function, Arguments *arguments) {
  const char *outer = context->callee;
  gboolean is_public = *function->text != '_' && !g_str_has_suffix(function->text, "__");
  guint first_new_slot = context->program->buffers->len;
  const Scope *home = function->closure->scope;
  if (!in_library(context) && is_public && (home->outer == NULL || home->code == CODE_SCRIPT)) {
    gboolean is_of_tensors = g_str_has_prefix(function->text, "Tensor.");
    context->callee = function->text + (is_of_tensors ? strlen("Tensor.") : 0);
    /* An array has some of its methods from Tensor. */
    if (is_of_tensors &&
        (function->receiver == NULL || function->receiver->tensor.form == FORM_TENSOR))
      pass_to_tensor(context, arguments);
  }
  Object *result = call_closure(context, function->closure, arguments);
  context->callee = outer;
  return result != NULL && function->closure->copies && is_public && !in_tensor_library(context)
             ? unshare_result(context, result, first_new_slot)
             : result;
}

static Object *make_exception(Context *context, const Object *class, const GPtrArray *values) {
  Object *message = values->len == 0 ? object_string(context, "")
                    : values->len == 1
                        ? values->pdata[0]
                        : object_sequence(context, (Object **)values->pdata, values->len);
  message = message != NULL ? object_as_string(context, message) : NULL;
  return message != NULL ? object_new(context, (Object){OBJECT_EXCEPTION, .text = class->text,
                                                        .receiver = message})
                         : NULL;
}

static Object *call(Context *context, Object *callee, Arguments *arguments) {
  if (callee->kind == OBJECT_EXCEPTION)
    return make_exception(context, callee, arguments->positional);
  Object *function =
      callee->kind == OBJECT_FUNCTION ? callee : find_member(context, callee, "__call__");
  if (function == NULL || function->kind != OBJECT_FUNCTION)
    return (callee->kind == OBJECT_MODULE ? reject_beyond : reject)(
        context, "%s cannot be called", describe_object(context, callee));
  if (function->receiver != NULL)
    g_ptr_array_insert(arguments->positional, 0, function->receiver);
  if (function->closure != NULL)
    return call_named(context, function, arguments);
  /* Only the library sees a primitive. */
  g_assert(arguments->keywords == NULL &&
           arguments->positional->len == function->primitive->n_arguments);
  return function->primitive->function(context, (Object **)arguments->positional->pdata);
}

Object *call_function(Context *context, Object *function, Object *const *values, guint count) {
  g_auto(Arguments) arguments = {g_ptr_array_new()};
  for (guint i = 0; i < count; i++)
    g_ptr_array_add(arguments.positional, values[i]);
  return function != NULL ? call(context, function, &arguments) : NULL;
}

Object *call_library(Context *context, const char *name, Object *a, Object *b) {
  return call_function(context, find_global(context, name), (Object *[]){a, b}, 2);
}

/* Arguments */

static void add_keyword(Arguments *arguments, const char *name, Object *value) {
  if (arguments->keywords == NULL)
    arguments->keywords = g_ptr_array_new();
  g_ptr_array_add(arguments->keywords, (gpointer)name);
  g_ptr_array_add(arguments->keywords, value);
}

static gboolean evaluate_argument(Context *context, const Expr *argument, Arguments *arguments) {
  if (argument->kind != EXPR_KEYWORD && argument->kind != EXPR_MERGED)
    return evaluate_into(context, argument, arguments->positional);
  Object *value = evaluate(context, argument->items[0]);
  if (value == NULL)
    return FALSE;
  if (argument->kind == EXPR_KEYWORD) {
    add_keyword(arguments, argument->text, value);
    return TRUE;
  }
  if (value->kind != OBJECT_DICT)
    return reject_kind(context, "a dictionary", value) != NULL;
  for (Object **pair = value->pairs->items; *pair != NULL; pair++) {
    if (!spend_steps(context, 1) || expect_text(context, (*pair)->items[0]) == NULL)
      return FALSE;
    add_keyword(arguments, (*pair)->items[0]->text, (*pair)->items[1]);
  }
  return TRUE;
}

Object *evaluate_call(Context *context, const Expr *expr) {
  Object *function = evaluate(context, expr->items[0]);
  if (function == NULL)
    return NULL;
  g_auto(Arguments) arguments = {g_ptr_array_new()};
  for (guint i = 1; i < expr->n_items; i++)
    if (!evaluate_argument(context, expr->items[i], &arguments))
      return NULL;
  set_site(context, expr->focus);
  return call(context, function, &arguments);
}

/* Primitives: the library's decorators */

static Closure *copy_closure(Context *context, Object **function) {
  Closure *closure = arena_copy(context->arena, (*function)->closure, sizeof *closure);
  *function = object_new(context, **function);
  (*function)->closure = closure;
  return closure;
}

static Object *property(Context *context, Object **arguments) {
  copy_closure(context, arguments)->is_property = TRUE;
  return arguments[0];
}

/* For a function whose result is its operand or a view of it, so that a write changes both. */
static Object *shares(Context *context, Object **arguments) {
  copy_closure(context, arguments)->copies = FALSE;
  return arguments[0];
}

const Primitive call_primitives[] = {{"_property", 1, property}, {"_shares", 1, shares}, {NULL}};
