/* Runs statements. */
#include "core/compiler/frontend/interpreter.h"

static Flow flow_if(gboolean has_succeeded) {
  return has_succeeded ? FLOW_NEXT : FLOW_FAILED;
}

/* Ends a statement that gave `value`. */
static Flow gave(Context *context, const Statement *statement, Object *value) {
  if (value != NULL && !in_library(context))
    consider_result(context, value, statement->value->span);
  return flow_if(value != NULL);
}

static Flow execute_expression(Context *context, const Statement *statement) {
  Object *value = evaluate(context, statement->value);
  if (value != NULL && value->kind != OBJECT_NONE && context->scope == context->module)
    context->last_answer = value;
  return gave(context, statement, value);
}

/* Branches and loops */

static Flow execute_if(Context *context, const Statement *statement) {
  gboolean holds = FALSE;
  if (!evaluate_condition(context, statement->value, &holds))
    return FLOW_FAILED;
  return execute_block(context, holds ? statement->body : statement->otherwise);
}

/* `iterator` is NULL for a `while`. */
static gboolean start_round(Context *context, const Statement *loop, Object *iterator,
                            gboolean *goes_on) {
  if (iterator == NULL)
    return evaluate_condition(context, loop->value, goes_on);
  Object *item = NULL;
  set_site(context, loop->value->focus);
  if (!iterator_next(context, iterator, &item))
    return FALSE;
  *goes_on = item != NULL;
  return item == NULL || assign_to(context, loop->items.at[0], item) != NULL;
}

static Flow execute_loop(Context *context, const Statement *loop) {
  Object *iterator = NULL;
  if (loop->kind == STATEMENT_FOR &&
      (iterator = object_iterate(context, evaluate(context, loop->value))) == NULL)
    return FLOW_FAILED;
  Flow flow = FLOW_NEXT;
  gboolean goes_on = TRUE;
  for (guint rounds = 0; goes_on && (flow == FLOW_NEXT || flow == FLOW_CONTINUE);) {
    flow = flow_if(spend_round(context, loop->focus, &rounds) &&
                   start_round(context, loop, iterator, &goes_on));
    if (flow == FLOW_NEXT && goes_on)
      flow = execute_block(context, loop->body);
  }
  end_loop(context, loop->focus);
  if (flow == FLOW_NEXT)
    return execute_block(context, loop->otherwise);
  return flow == FLOW_BREAK ? FLOW_NEXT : flow;
}

/* Functions */

Object *evaluate_definition(Context *context, const Statement *statement) {
  Object *decorators = object_sequence(context, NULL, statement->decorators.count);
  for (guint i = 0; decorators != NULL && i < decorators->count; i++)
    if ((decorators->items[i] = evaluate(context, statement->decorators.at[i])) == NULL)
      return NULL;
  if (decorators == NULL)
    return NULL;
  Object *function =
      make_function(context, statement->name, statement->items, statement->body, NULL);
  for (guint i = decorators->count; function != NULL && i-- > 0;) {
    set_site(context, statement->decorators.at[i]->focus);
    function = call_function(context, decorators->items[i], &function, 1);
  }
  return function;
}

static Flow execute_def(Context *context, const Statement *statement) {
  Object *function = evaluate_definition(context, statement);
  if (function != NULL)
    set_variable(context->scope, statement->name, function);
  return flow_if(function != NULL);
}

static Flow execute_return(Context *context, const Statement *statement) {
  Object *value = statement->value != NULL ? evaluate(context, statement->value) : context->none;
  context->returned = value;
  set_site(context, statement->focus);
  return value != NULL ? FLOW_RETURN : FLOW_FAILED;
}

gboolean check_end(Context *context, Flow flow, gboolean may_return) {
  if (flow == FLOW_BREAK || flow == FLOW_CONTINUE)
    reject(context, "this is outside any loop");
  if (flow == FLOW_RETURN && !may_return)
    reject(context, "this is outside any function");
  return context->error == NULL;
}

/* Others */

/* The library's assertions are tested. One that depends on a Variable is taken to hold. */
static gboolean check_assertion(Context *context, const Statement *statement) {
  Object *condition = evaluate(context, statement->value);
  Bounds truth;
  if (condition == NULL || !object_truth(context, condition, &truth))
    return FALSE;
  if (truth.max != 0)
    return TRUE;
  const Object *message = evaluate(context, statement->detail);
  return message != NULL && reject(context, "%s", clip_message(context, message->text));
}

static Flow execute_magic(Context *context, const Statement *statement) {
  return flow_if(call_library(context, "_magic", object_string(context, statement->name),
                              object_string(context, statement->value->text)) != NULL);
}

static Flow execute_by_kind(Context *context, const Statement *statement) {
  switch (statement->kind) {
  case STATEMENT_EXPRESSION:
    return execute_expression(context, statement);
  case STATEMENT_ASSIGN:
    return gave(context, statement, execute_assignment(context, statement));
  case STATEMENT_UPDATE:
    return gave(context, statement, execute_update(context, statement));
  case STATEMENT_DELETE:
    return flow_if(delete_target(context, statement->value));
  case STATEMENT_ASSERT:
    return in_library(context)
               ? flow_if(check_assertion(context, statement))
               : gave(context, statement, evaluate_assertion(context, statement->value));
  case STATEMENT_RETURN:
    return execute_return(context, statement);
  case STATEMENT_RAISE:
    return execute_raise(context, statement);
  case STATEMENT_BREAK:
    return FLOW_BREAK;
  case STATEMENT_CONTINUE:
    return FLOW_CONTINUE;
  case STATEMENT_IMPORT:
    return flow_if(execute_import(context, statement));
  case STATEMENT_MAGIC:
    return execute_magic(context, statement);
  case STATEMENT_IF:
    return execute_if(context, statement);
  case STATEMENT_WHILE:
  case STATEMENT_FOR:
    return execute_loop(context, statement);
  case STATEMENT_WITH:
    return execute_with(context, statement);
  case STATEMENT_TRY:
    return execute_try(context, statement);
  case STATEMENT_DEF:
    return execute_def(context, statement);
  case STATEMENT_CLASS:
  case STATEMENT_MATCH:
    reject_beyond(context, "the kernel language has no '%s'",
                  statement->kind == STATEMENT_CLASS ? "class" : "match");
    return FLOW_FAILED;
  default:
    return FLOW_NEXT;
  }
}

Flow execute_statement(Context *context, const Statement *statement) {
  set_site(context, statement->focus);
  if (statement->is_async)
    reject_beyond(context, "the kernel language has no 'async'");
  if (statement->is_async || !spend_steps(context, 1) || !descend(context, 1))
    return FLOW_FAILED;
  Flow flow = execute_by_kind(context, statement);
  context->budget.depth--;
  return context->error == NULL ? flow : FLOW_FAILED;
}

Flow execute_block(Context *context, const Statement *first) {
  Flow flow = FLOW_NEXT;
  for (const Statement *at = first; at != NULL && flow == FLOW_NEXT; at = at->next)
    flow = execute_statement(context, at);
  return flow;
}
