/* Runs statements. */
#include "core/frontend/language/interpreter.h"
#include "core/frontend/language/tensor.h"

static gboolean is_display(const Expr *expr) {
  return expr->kind == EXPR_TUPLE || expr->kind == EXPR_LIST;
}

/* Assignment */

static gboolean store(Context *context, const Expr *target, Object *value);

static gboolean unpack(Context *context, const Expr *target, Object *value) {
  if (!expect_sequence(context, value))
    return FALSE;
  if (value->count != target->n_items)
    return reject(context, "expected %u values, found %s", target->n_items,
                  describe_object(context, value)) != NULL;
  for (guint i = 0; i < value->count; i++)
    if (!store(context, target->items[i], value->items[i]))
      return FALSE;
  return TRUE;
}

static gboolean store_in_part(Context *context, const Expr *target, Object *value) {
  Object *part = evaluate(context, target);
  if (part == NULL)
    return FALSE;
  if (part->kind != OBJECT_TENSOR || part->tensor.owner == NULL)
    return reject(context,
                  "only a part of a tensor, chosen by numbers and slices, can be assigned to") !=
           NULL;
  return tensor_assign(context, part, value) != NULL && place_new_nodes(context);
}

static gboolean store(Context *context, const Expr *target, Object *value) {
  set_site(context, target->span);
  if (is_display(target))
    return unpack(context, target, value);
  if (target->kind == EXPR_SUBSCRIPT)
    return store_in_part(context, target, value);
  if (target->kind != EXPR_NAME)
    return reject(context, "only names, tuples of them and parts of tensors can be assigned to") !=
           NULL;
  g_hash_table_insert(context->variables, (gpointer)target->text, value);
  return TRUE;
}

/* Evaluates `value` such that each input that it makes is named after its part of `target`. */
static Object *evaluate_for(Context *context, const Expr *target, const Expr *value) {
  if (context->call_depth > 0)
    return evaluate(context, value);
  context->target_name = target != NULL && target->kind == EXPR_NAME ? target->text : NULL;
  if (target == NULL || !is_display(target) || !is_display(value) ||
      target->n_items != value->n_items)
    return evaluate(context, value);
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (guint i = 0; i < value->n_items; i++) {
    Object *item = evaluate_for(context, target->items[i], value->items[i]);
    if (item == NULL)
      return NULL;
    g_ptr_array_add(items, item);
  }
  return object_sequence(context, (Object **)items->pdata, items->len);
}

static Object *execute_assignment(Context *context, const Statement *statement) {
  const Expr *first = statement->n_targets > 0 ? statement->targets[0] : NULL;
  Object *value = evaluate_for(context, first, statement->value);
  for (guint i = 0; value != NULL && i < statement->n_targets; i++)
    if (!store(context, statement->targets[i], value))
      return NULL;
  gboolean changed_a_part = value != NULL && first != NULL && first->kind == EXPR_SUBSCRIPT;
  return changed_a_part ? evaluate(context, first->items[0]) : value;
}

static gboolean updates_in_place(const Object *old, const Object *updated) {
  return old->kind == OBJECT_TENSOR && old->tensor.node->shape->rank > 0 &&
         dtype_equal(old->tensor.node->dtype, updated->tensor.node->dtype) &&
         shape_equal(old->tensor.node->shape, updated->tensor.node->shape);
}

static Object *execute_update(Context *context, const Statement *statement) {
  const Expr *target = statement->targets[0];
  Object *old = evaluate(context, target);
  Object *operand = old != NULL ? evaluate_for(context, NULL, statement->value) : NULL;
  if (operand == NULL)
    return NULL;
  set_site(context, (Span){target->span.start, statement->value->span.end});
  Object *updated = apply_binary(context, statement->op, old, operand);
  if (updated != NULL && target->kind == EXPR_NAME && updates_in_place(old, updated))
    updated = tensor_assign(context, old, updated);
  if (updated == NULL || !place_new_nodes(context) || !store(context, target, updated))
    return NULL;
  return target->kind == EXPR_SUBSCRIPT ? evaluate(context, target->items[0]) : updated;
}

Object *execute_statement(Context *context, const Statement *statement) {
  if (statement->kind == STATEMENT_SKIPPED)
    return object_new(context, (Object){OBJECT_NONE});
  return (statement->kind == STATEMENT_UPDATE ? execute_update : execute_assignment)(context,
                                                                                     statement);
}

/* The bodies of library functions. Each sets `returned` once a `return` is reached. */

static gboolean run(Context *context, const Statement *statements, Object **returned);

/* A condition that depends on a Variable gets the benefit of the doubt. */
static gboolean check_assertion(Context *context, const Expr *parts) {
  Object *condition = evaluate(context, parts->items[0]);
  Bounds truth;
  if (condition == NULL || !object_truth(context, condition, &truth))
    return FALSE;
  if (truth.max != 0)
    return TRUE;
  g_autoptr(GString) message = g_string_new(NULL);
  for (guint i = 1; i < parts->n_items; i++) {
    Object *part = evaluate(context, parts->items[i]);
    if (part == NULL)
      return FALSE;
    gboolean is_wording = parts->items[i]->kind == EXPR_STRING;
    g_string_append(message, is_wording ? part->text : describe_object(context, part));
  }
  return reject(context, "%s", message->str) != NULL;
}

static gboolean run_loop(Context *context, const Statement *loop, Object *values,
                         Object **returned) {
  if (!expect_sequence(context, values))
    return FALSE;
  for (guint i = 0; i < values->count && *returned == NULL; i++)
    if (!store(context, loop->targets[0], values->items[i]) || !run(context, loop->body, returned))
      return FALSE;
  return TRUE;
}

static gboolean run_one(Context *context, const Statement *statement, Object **returned) {
  if (statement->kind == STATEMENT_ASSERT)
    return check_assertion(context, statement->value);
  if (statement->kind < STATEMENT_IF)
    return execute_statement(context, statement) != NULL;
  Object *value = evaluate(context, statement->value);
  gboolean holds = FALSE;
  if (value == NULL)
    return FALSE;
  if (statement->kind == STATEMENT_FOR)
    return run_loop(context, statement, value, returned);
  if (statement->kind == STATEMENT_IF)
    return decide(context, value, &holds) && (!holds || run(context, statement->body, returned));
  *returned = value;
  return TRUE;
}

static gboolean run(Context *context, const Statement *statements, Object **returned) {
  for (const Statement *at = statements; at != NULL && *returned == NULL; at = at->next)
    if (!run_one(context, at, returned))
      return FALSE;
  return TRUE;
}

Object *execute_body(Context *context, const Statement *body) {
  Object *returned = NULL;
  if (!run(context, body, &returned))
    return NULL;
  return returned != NULL ? returned : object_new(context, (Object){OBJECT_NONE});
}
