/* The tensors that a script only looks at: in `print`, an f-string or an `assert`.
 *
 * Such a tensor is often the result, but the code around it may be any Python at all. So where that
 * code cannot be run, only its *readings* are: calls such as `x.numpy()`, and the names of what
 * those gave. If one fails too, the error waits in the context, and counts only if no other result
 * turns up. Code that may have an *effect* on what follows is never left out in this way: it runs,
 * or the kernel is refused.
 */
#include "core/compiler/frontend/interpreter.h"

enum { MAX_SHOWN_DEPTH = 8, MAX_SHOWN_ITEMS = 1 << 16 };

static const char *const READINGS[] = {"numpy", "tolist", "item", "data", "realize", NULL};

static const char *const CHANGING_METHODS[] = {
    "assign", "replace", "backward", "step",       "manual_seed", "seed",    "append",
    "extend", "insert",  "pop",      "remove",     "clear",       "reverse", "sort",
    "update", "discard", "fill",     "setdefault", NULL};

static Object *find_shown_within(Object *value, guint depth, guint *budget) {
  if (value->kind == OBJECT_STRING)
    return value->receiver;
  /* Among other things, an index is most likely the size of an axis. */
  if (value->kind == OBJECT_TENSOR)
    return value->tensor.is_literal ||
                   (depth > 0 && object_is_size(value) && object_has_form(value, FORM_TENSOR))
               ? NULL
               : value;
  value = value->kind == OBJECT_DICT ? value->pairs : value;
  if (value->kind != OBJECT_SEQUENCE || depth == MAX_SHOWN_DEPTH)
    return NULL;
  Object *shown = NULL;
  for (guint i = value->count; shown == NULL && i-- > 0 && *budget > 0;) {
    --*budget;
    shown = find_shown_within(value->items[i], depth + 1, budget);
  }
  return shown;
}

Object *find_shown(Context *context, Object *value) {
  guint budget = MAX_SHOWN_ITEMS;
  Object *shown = find_shown_within(value, 0, &budget);
  context->budget.steps -= (MAX_SHOWN_ITEMS - budget) / 64;
  return shown;
}

/* Readings and effects */

typedef gboolean (*Test)(Context *context, const Expr *expr);

static gboolean holds_any(Context *context, const Expr *expr, Test test) {
  context->budget.steps--;
  gboolean is_found = test(context, expr);
  for (guint i = 0; !is_found && i < expr->n_items; i++)
    is_found = holds_any(context, expr->items[i], test);
  return is_found;
}

static gboolean calls_method(const Expr *expr, const char *const *methods) {
  return expr->kind == EXPR_CALL && expr->items[0]->kind == EXPR_ATTRIBUTE &&
         g_strv_contains(methods, expr->items[0]->text);
}

/* NULL unless it is the name of a variable. */
static const Object *named_by(Context *context, const Expr *expr) {
  gboolean is_local = FALSE;
  return expr->kind == EXPR_NAME ? find_variable(context, expr->text, &is_local) : NULL;
}

static gboolean is_reading_call(Context *context, const Expr *expr) {
  return calls_method(expr, READINGS);
}

static gboolean is_reading(Context *context, const Expr *expr) {
  const Object *value = named_by(context, expr);
  return value == NULL ? is_reading_call(context, expr)
                       : value->kind == OBJECT_TENSOR && value->tensor.form != FORM_TENSOR &&
                             !value->tensor.is_literal;
}

/* Whether it names something that runs the script's own code, or may. */
static gboolean names_code(Context *context, const Expr *expr) {
  const Object *value = named_by(context, expr);
  if (value == NULL)
    return FALSE;
  if (value->kind == OBJECT_FUNCTION)
    return value->closure != NULL &&
           (value->closure->scope->outer != NULL || value->closure->scope->code == CODE_SCRIPT);
  return value->kind == OBJECT_ITERATOR || value->kind == OBJECT_RECORD;
}

static gboolean is_effect(Context *context, const Expr *expr) {
  if (expr->kind != EXPR_CALL)
    return expr->kind == EXPR_NAMED;
  const Expr *callee = expr->items[0];
  gboolean may_run_code = callee->kind == EXPR_ATTRIBUTE ? names_code(context, callee->items[0])
                                                         : callee->kind != EXPR_NAME;
  for (guint i = 0; !may_run_code && i < expr->n_items; i++)
    may_run_code = names_code(context, expr->items[i]);
  return may_run_code || calls_method(expr, CHANGING_METHODS);
}

/* Whether its parts run only under some condition, or in a scope of their own. */
static gboolean is_control(const Expr *expr) {
  return (expr->kind >= EXPR_GENERATOR && expr->kind <= EXPR_DICT_COMPREHENSION) ||
         expr->kind == EXPR_CONDITIONAL || (expr->kind == EXPR_BINARY && expr->op == OPERATOR_OR);
}

static gboolean runs_whole(Context *context, const Expr *expr) {
  if (is_reading(context, expr) || is_effect(context, expr))
    return TRUE;
  return is_control(expr) &&
         (holds_any(context, expr, is_effect) ||
          (expr->kind >= EXPR_GENERATOR && holds_any(context, expr->items[0], is_reading_call)));
}

static gboolean run_whole(Context *context, const Expr *expr, Object **shown) {
  Object *value = evaluate(context, expr);
  if (value != NULL && expr->kind == EXPR_GENERATOR)
    value = expect_items(context, value);
  *shown = value != NULL ? find_shown(context, value) : NULL;
  return value != NULL;
}

/* What is tested comes before what it is compared with, but of several tests the last counts. */
static gboolean run_readings(Context *context, const Expr *expr, Object **shown) {
  *shown = NULL;
  if (!spend_steps(context, 1))
    return FALSE;
  if (expr->kind == EXPR_LAMBDA)
    return TRUE;
  if (runs_whole(context, expr))
    return run_whole(context, expr, shown);
  if (!descend(context, 1))
    return FALSE;
  gboolean is_and = expr->kind == EXPR_BINARY && expr->op == OPERATOR_AND;
  gboolean is_chain = is_and && expr->integer != 0;
  Object *found = NULL;
  for (guint i = 0; i < expr->n_items; i++) {
    if (!run_readings(context, is_chain && i == 1 ? expr->items[1]->items[1] : expr->items[i],
                      &found))
      break;
    *shown = found != NULL && (*shown == NULL || is_and) ? found : *shown;
  }
  context->budget.depth--;
  return context->error == NULL;
}

/* Whether the error just set may be passed over. */
static gboolean is_harmless(Context *context, const Expr *expr) {
  return context->raised == NULL && context->budget.steps >= 0 && context->budget.rounds >= 0 &&
         !holds_any(context, expr, is_effect);
}

static Object *read_only(Context *context, const Expr *expr) {
  Object *shown = NULL;
  if (run_readings(context, expr, &shown))
    return shown != NULL ? shown : context->none;
  if (!is_harmless(context, expr))
    return NULL;
  g_clear_error(&context->unread);
  context->unread = g_error_copy(context->error);
  return drop_error(context) ? context->none : NULL;
}

/* Only a handler could tell that an assertion has failed. */
static gboolean may_catch(const Context *context) {
  return context->n_trying > 0;
}

Object *evaluate_assertion(Context *context, const Expr *expr) {
  if (holds_any(context, expr, may_catch(context) ? is_reading_call : is_reading))
    return read_only(context, expr);
  /* Without any, it may still be a test on tensors, such as `(a == b).all()`. */
  Object *value = evaluate(context, expr);
  if (value == NULL && !may_catch(context))
    context->raised = NULL;
  if (value == NULL)
    return is_harmless(context, expr) && drop_error(context) ? context->none : NULL;
  if (value->kind == OBJECT_TENSOR)
    return object_is_symbolic(context, value) ? context->none : value;
  gboolean holds = TRUE;
  if (may_catch(context) && decide(context, value, &holds) && !holds) {
    reject(context, "this assertion fails");
    return as_exception(context, "AssertionError");
  }
  return context->none;
}

Object *evaluate_field(Context *context, const Expr *expr) {
  Object *value = evaluate(context, expr);
  if (value != NULL || in_library(context))
    return value;
  if (!may_catch(context))
    context->raised = NULL;
  if (!is_harmless(context, expr) || !drop_error(context))
    return NULL;
  Object *shown = read_only(context, expr);
  Object *text = shown != NULL ? object_text(context, context->source->text + expr->span.start,
                                             expr->span.end - expr->span.start)
                               : NULL;
  if (text != NULL) {
    text->receiver = find_shown(context, shown);
    text->is_approximate = TRUE;
  }
  return text;
}

/* Primitives */

/* _shown(values) gives what find_shown() does, or else the last Variable or array, or the only
 * value. */
static Object *shown(Context *context, Object **arguments) {
  Object *values = arguments[0];
  Object *found = find_shown(context, values);
  for (guint i = values->count; found == NULL && i-- > 0;)
    if (values->items[i]->kind == OBJECT_TENSOR || values->count == 1)
      found = values->items[i];
  return found != NULL ? found : context->none;
}

/* _show(values) offers that as the kernel's result. */
static Object *show(Context *context, Object **arguments) {
  consider_result(context, shown(context, arguments), context->site);
  return context->none;
}

const Primitive shown_primitives[] = {{"_shown", 1, shown}, {"_show", 1, show}, {NULL}};
