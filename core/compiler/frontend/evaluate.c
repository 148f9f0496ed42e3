/* Evaluates expressions. */
#include "core/compiler/frontend/interpreter.h"

/* Conditions */

gboolean decide(Context *context, const Object *condition, gboolean *holds) {
  Bounds truth;
  if (!object_truth(context, condition, &truth))
    return FALSE;
  *holds = truth.min != 0;
  if (truth.min == truth.max)
    return TRUE;
  return reject(context, in_library(context)
                             ? "this needs a number where it was given a Variable"
                             : "this depends on a Variable; use &, |, ~ or where") != NULL;
}

gboolean evaluate_condition(Context *context, const Expr *expr, gboolean *holds) {
  Object *condition = evaluate(context, expr);
  set_site(context, expr->focus);
  return condition != NULL && decide(context, condition, holds);
}

/* Displays */

gboolean evaluate_into(Context *context, const Expr *expr, GPtrArray *items) {
  Object *value = evaluate(context, expr->kind == EXPR_STARRED ? expr->items[0] : expr);
  if (value == NULL)
    return FALSE;
  if (expr->kind != EXPR_STARRED) {
    g_ptr_array_add(items, value);
    return TRUE;
  }
  value = expect_items(context, value);
  if (value == NULL || !spend_items(context, value->count))
    return FALSE;
  for (guint i = 0; i < value->count; i++)
    g_ptr_array_add(items, value->items[i]);
  return TRUE;
}

static Object *evaluate_items(Context *context, const Expr *expr) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (guint i = 0; i < expr->n_items; i++)
    if (!evaluate_into(context, expr->items[i], items))
      return NULL;
  Object *sequence = object_sequence(context, (Object **)items->pdata, items->len);
  if (sequence != NULL) {
    sequence->kind = expr->kind == EXPR_SLICE ? OBJECT_SLICE : OBJECT_SEQUENCE;
    sequence->is_list = expr->kind == EXPR_LIST;
  }
  return sequence;
}

static Object *evaluate_set(Context *context, const Expr *expr) {
  Object *items = evaluate_items(context, expr);
  Object *set = items != NULL ? dictionary_new(context, OBJECT_SET) : NULL;
  for (guint i = 0; set != NULL && i < items->count; i++)
    if (!dictionary_put(context, set, items->items[i], context->none))
      return NULL;
  return set;
}

static gboolean evaluate_entry(Context *context, const Expr *entry, Object *dictionary) {
  Object *value = evaluate(context, entry->kind == EXPR_PAIR ? entry : entry->items[0]);
  if (value == NULL)
    return FALSE;
  if (entry->kind == EXPR_PAIR)
    return dictionary_put(context, dictionary, value->items[0], value->items[1]);
  if (value->kind != OBJECT_DICT)
    return reject_kind(context, "a dictionary", value) != NULL;
  for (Object **pair = value->pairs->items; *pair != NULL; pair++)
    if (!dictionary_put(context, dictionary, (*pair)->items[0], (*pair)->items[1]))
      return FALSE;
  return TRUE;
}

static Object *evaluate_dictionary(Context *context, const Expr *expr) {
  Object *dictionary = dictionary_new(context, OBJECT_DICT);
  for (guint i = 0; dictionary != NULL && i < expr->n_items; i++)
    if (!evaluate_entry(context, expr->items[i], dictionary))
      return NULL;
  return dictionary;
}

/* Operators */

/* `expr` has two operands, of which the first has been evaluated. Sets `second` to the other. */
static Object *finish_binary(Context *context, const Expr *expr, Object *first, Object **second) {
  if (first == NULL || (*second = evaluate(context, expr->items[1])) == NULL)
    return NULL;
  set_site(context, expr->focus);
  if (expr->kind == EXPR_SUBSCRIPT)
    return apply_subscript(context, first, *second);
  if (expr->kind == EXPR_BINARY)
    return apply_binary(context, expr->op, first, *second);
  Object *result = expr->kind == EXPR_IN ? apply_in(context, first, *second)
                                         : object_bool(context, object_identical(first, *second));
  return result != NULL && expr->op == OPERATOR_NOT ? apply_unary(context, OPERATOR_NOT, result)
                                                    : result;
}

static gboolean is_chain(const Expr *expr) {
  return expr->kind == EXPR_BINARY && expr->op == OPERATOR_AND && expr->integer != 0;
}

/* `a < b < c`, which evaluates `b` once. Sets `last` to the rightmost operand. */
static Object *evaluate_chain(Context *context, const Expr *expr, Object **last) {
  if (!is_chain(expr))
    return finish_binary(context, expr, evaluate(context, expr->items[0]), last);
  if (!descend(context, 1))
    return NULL;
  Object *so_far = evaluate_chain(context, expr->items[0], last);
  context->budget.depth--;
  gboolean holds = FALSE;
  set_site(context, expr->focus);
  if (so_far == NULL || !decide(context, so_far, &holds))
    return NULL;
  return holds ? finish_binary(context, expr->items[1], *last, last) : so_far;
}

static Object *evaluate_operation(Context *context, const Expr *expr) {
  Object *second = NULL;
  if (is_chain(expr))
    return evaluate_chain(context, expr, &second);
  Object *first = evaluate(context, expr->items[0]);
  if (first == NULL)
    return NULL;
  set_site(context, expr->focus);
  if (expr->kind == EXPR_UNARY)
    return apply_unary(context, expr->op, first);
  if (expr->kind == EXPR_ATTRIBUTE)
    return find_attribute(context, first, expr->text);
  if (expr->op != OPERATOR_AND && expr->op != OPERATOR_OR)
    return finish_binary(context, expr, first, &second);
  gboolean holds = FALSE;
  if (!decide(context, first, &holds))
    return NULL;
  return holds == (expr->op == OPERATOR_OR) ? first : evaluate(context, expr->items[1]);
}

static Object *evaluate_conditional(Context *context, const Expr *expr) {
  gboolean holds = FALSE;
  return evaluate_condition(context, expr->items[1], &holds)
             ? evaluate(context, expr->items[holds ? 0 : 2])
             : NULL;
}

/* `name := value` binds outside any comprehension. */
static Object *evaluate_named(Context *context, const Expr *expr) {
  Object *value = evaluate(context, expr->items[0]);
  Scope *scope = context->scope;
  while (scope->is_comprehension)
    scope = scope->outer;
  if (value != NULL)
    set_variable(scope, expr->text, value);
  return value;
}

/* Those without operands, and those that are refused. */
static Object *evaluate_other(Context *context, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_INTEGER:
    return object_int(context, expr->integer);
  case EXPR_FLOAT:
    return object_float(context, expr->number);
  case EXPR_BOOL:
    return object_bool(context, expr->integer != 0);
  case EXPR_STRING:
    return object_string(context, expr->text);
  case EXPR_NONE:
    return context->none;
  case EXPR_ELLIPSIS:
    return object_new(context, (Object){OBJECT_ELLIPSIS});
  case EXPR_LAMBDA:
    return make_function(context, "lambda", (Exprs){expr->n_items - 1, expr->items}, NULL,
                         expr->items[expr->n_items - 1]);
  case EXPR_OPAQUE:
    return reject_beyond(context, "the kernel language cannot hold %s", expr->text);
  case EXPR_YIELD:
  case EXPR_AWAIT:
    return reject_beyond(context, "the kernel language has no '%s'",
                         expr->kind == EXPR_YIELD ? "yield" : "await");
  default:
    return reject(context, "this cannot stand here");
  }
}

static Object *evaluate_name(Context *context, const Expr *expr) {
  return find_name(context, expr->text);
}

Object *evaluate(Context *context, const Expr *expr) {
  /* A table, and not a switch, keeps this function's frame small. It is on the stack many times. */
  static Object *(*const EVALUATORS[EXPR_NAMED + 1])(Context *, const Expr *) = {
      [EXPR_FORMAT] = evaluate_format,
      [EXPR_NAME] = evaluate_name,
      [EXPR_UNARY] = evaluate_operation,
      [EXPR_BINARY] = evaluate_operation,
      [EXPR_IN] = evaluate_operation,
      [EXPR_IS] = evaluate_operation,
      [EXPR_ATTRIBUTE] = evaluate_operation,
      [EXPR_SUBSCRIPT] = evaluate_operation,
      [EXPR_CONDITIONAL] = evaluate_conditional,
      [EXPR_CALL] = evaluate_call,
      [EXPR_SLICE] = evaluate_items,
      [EXPR_TUPLE] = evaluate_items,
      [EXPR_LIST] = evaluate_items,
      [EXPR_PAIR] = evaluate_items,
      [EXPR_SET] = evaluate_set,
      [EXPR_DICT] = evaluate_dictionary,
      [EXPR_GENERATOR] = evaluate_comprehension,
      [EXPR_LIST_COMPREHENSION] = evaluate_comprehension,
      [EXPR_SET_COMPREHENSION] = evaluate_comprehension,
      [EXPR_DICT_COMPREHENSION] = evaluate_comprehension,
      [EXPR_NAMED] = evaluate_named,
  };
  set_site(context, expr->focus);
  if (!spend_steps(context, 1) || !descend(context, 1))
    return NULL;
  Object *value =
      (EVALUATORS[expr->kind] != NULL ? EVALUATORS[expr->kind] : evaluate_other)(context, expr);
  context->budget.depth--;
  return value != NULL && place_new_nodes(context) ? value : NULL;
}
