/* `raise`, `try` and `with`.
 *
 * An exception is the context's error, with `raised` set beside it. Only what is sure to be one in
 * Python is raised: a script's own `raise`, a missing key and the like. Any other error, such as a
 * refusal of the library, ends the kernel, since tinygrad might not have failed there at all. */
#include "core/compiler/frontend/interpreter.h"

static const struct {
  const char *name, *base;
} CLASSES[] = {
    {"BaseException", NULL},
    {"SystemExit", "BaseException"},
    {"KeyboardInterrupt", "BaseException"},
    {"Exception", "BaseException"},
    {"ArithmeticError", "Exception"},
    {"OverflowError", "ArithmeticError"},
    {"ZeroDivisionError", "ArithmeticError"},
    {"AssertionError", "Exception"},
    {"AttributeError", "Exception"},
    {"ImportError", "Exception"},
    {"ModuleNotFoundError", "ImportError"},
    {"LookupError", "Exception"},
    {"IndexError", "LookupError"},
    {"KeyError", "LookupError"},
    {"MemoryError", "Exception"},
    {"NameError", "Exception"},
    {"OSError", "Exception"},
    {"RuntimeError", "Exception"},
    {"NotImplementedError", "RuntimeError"},
    {"RecursionError", "RuntimeError"},
    {"StopIteration", "Exception"},
    {"TypeError", "Exception"},
    {"ValueError", "Exception"},
};

static gint find_class(const char *name) {
  for (gint i = 0; name != NULL && i < (gint)G_N_ELEMENTS(CLASSES); i++)
    if (g_str_equal(CLASSES[i].name, name))
      return i;
  return -1;
}

Object *exception_class(Context *context, const char *name) {
  gint class = find_class(name);
  return class < 0 ? NULL
                   : object_new(context, (Object){OBJECT_EXCEPTION, .text = CLASSES[class].name});
}

gpointer as_exception(Context *context, const char *name) {
  Object *message =
      object_new(context, (Object){OBJECT_STRING, .text = name, .is_approximate = TRUE});
  context->raised =
      object_new(context, (Object){OBJECT_EXCEPTION, .text = name, .receiver = message});
  return NULL;
}

Flow execute_raise(Context *context, const Statement *statement) {
  Object *value =
      statement->value != NULL ? evaluate(context, statement->value) : context->handling;
  set_site(context, statement->focus);
  if (value == NULL)
    reject(context, "there is no exception to raise again");
  else if (value->kind != OBJECT_EXCEPTION)
    reject_kind(context, "an exception", value);
  else if (value->receiver == NULL)
    value = call_function(context, value, NULL, 0);
  if (context->error != NULL)
    return FLOW_FAILED;
  const char *message = clip_message(context, value->receiver->text);
  reject(context, "%s%s%s", value->text, *message != '\0' ? ": " : "", message);
  context->raised = value;
  return FLOW_FAILED;
}

/* How a block ended, set aside while a handler is chosen or something is cleaned up. */
typedef struct {
  Flow flow;
  GError *error;
  Object *raised, *returned;
} Outcome;

static gboolean is_fatal(const Context *context, Flow flow) {
  return flow == FLOW_FAILED && context->raised == NULL;
}

static Outcome set_aside(Context *context, Flow flow) {
  return (Outcome){flow, g_steal_pointer(&context->error), g_steal_pointer(&context->raised),
                   context->returned};
}

/* Takes the outcome up again, unless what ran since has ended in its own way. */
static Flow resume(Context *context, Outcome outcome, Flow since) {
  if (since != FLOW_NEXT) {
    g_clear_error(&outcome.error);
    return since;
  }
  context->error = outcome.error;
  context->raised = outcome.raised;
  context->returned = outcome.returned;
  return outcome.flow;
}

/* try */

static gboolean is_instance(const Object *exception, const Object *class) {
  for (gint at = find_class(exception->text); at >= 0; at = find_class(CLASSES[at].base))
    if (g_str_equal(CLASSES[at].name, class->text))
      return TRUE;
  return FALSE;
}

static gboolean catches(Context *context, const Statement *handler, const Object *exception) {
  const Expr *wanted = handler->value;
  if (wanted == NULL)
    return TRUE;
  Object *classes = evaluate(context, wanted->kind == EXPR_AS ? wanted->items[0] : wanted);
  if (classes == NULL)
    return FALSE;
  gboolean is_several = classes->kind == OBJECT_SEQUENCE;
  for (guint i = 0; i < (is_several ? classes->count : 1); i++) {
    const Object *class = is_several ? classes->items[i] : classes;
    if (class->kind != OBJECT_EXCEPTION)
      return reject_kind(context, "a class of exceptions", class) != NULL;
    if (is_instance(exception, class))
      return TRUE;
  }
  return FALSE;
}

static Flow run_handler(Context *context, const Statement *handler, Object *exception) {
  if (handler->value != NULL && handler->value->kind == EXPR_AS &&
      assign_to(context, handler->value->items[1], exception) == NULL)
    return FLOW_FAILED;
  Object *outer = context->handling;
  context->handling = exception;
  Flow flow = execute_block(context, handler->body);
  context->handling = outer;
  return flow;
}

static Flow handle(Context *context, const Statement *handlers) {
  Outcome outcome = set_aside(context, FLOW_FAILED);
  const Statement *handler = handlers;
  while (handler != NULL && !catches(context, handler, outcome.raised) && context->error == NULL)
    handler = handler->next;
  if (context->error != NULL || handler == NULL)
    return resume(context, outcome, context->error != NULL ? FLOW_FAILED : FLOW_NEXT);
  context->error = outcome.error;
  return drop_error(context) ? run_handler(context, handler, outcome.raised) : FLOW_FAILED;
}

Flow execute_try(Context *context, const Statement *statement) {
  guint has_handlers = statement->handlers != NULL;
  context->n_trying += has_handlers;
  Flow flow = execute_block(context, statement->body);
  context->n_trying -= has_handlers;
  if (flow == FLOW_NEXT)
    flow = execute_block(context, statement->otherwise);
  else if (flow == FLOW_FAILED && !is_fatal(context, flow))
    flow = handle(context, statement->handlers);
  if (is_fatal(context, flow))
    return flow;
  Outcome outcome = set_aside(context, flow);
  return resume(context, outcome, execute_block(context, statement->cleanup));
}

/* with. Every context manager is the library's, and none of those swallows an exception. */

static gboolean call_manager(Context *context, Object *manager, const char *method,
                             Object **result) {
  Object *function = find_member(context, manager, method);
  *result = function != NULL ? call_function(context, function, NULL, 0)
                             : reject_kind(context, "a context manager", manager);
  return *result != NULL;
}

static Flow run_within(Context *context, const Statement *statement, guint position) {
  if (position == statement->items.count)
    return execute_block(context, statement->body);
  const Expr *item = statement->items.at[position];
  Object *manager = evaluate(context, item->kind == EXPR_AS ? item->items[0] : item);
  Object *value = NULL;
  if (manager == NULL || !call_manager(context, manager, "__enter__", &value) ||
      (item->kind == EXPR_AS && assign_to(context, item->items[1], value) == NULL) ||
      !descend(context, 2))
    return FLOW_FAILED;
  Flow flow = run_within(context, statement, position + 1);
  context->budget.depth -= 2;
  if (is_fatal(context, flow))
    return flow;
  Outcome outcome = set_aside(context, flow);
  return resume(context, outcome,
                call_manager(context, manager, "__exit__", &value) ? FLOW_NEXT : FLOW_FAILED);
}

Flow execute_with(Context *context, const Statement *statement) {
  return run_within(context, statement, 0);
}
