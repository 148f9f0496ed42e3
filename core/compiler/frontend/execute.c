/* Runs statements. */
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/ir/graph.h"

static gboolean is_display(const Expr *expr) {
  return expr->kind == EXPR_TUPLE || expr->kind == EXPR_LIST;
}

/* Assignment */

/* A target whose subscript, if it has one, has been evaluated. */
typedef struct {
  const Expr *expr;
  Object *owner, *index;
} Place;

static gboolean find_place(Context *context, const Expr *target, Place *place) {
  *place = (Place){target};
  return target->kind != EXPR_SUBSCRIPT ||
         ((place->owner = evaluate(context, target->items[0])) != NULL &&
          (place->index = evaluate(context, target->items[1])) != NULL);
}

static Object *store(Context *context, const Expr *target, Object *value);

static gboolean unpack(Context *context, const Expr *target, Object *value) {
  value = expect_items(context, value);
  if (value == NULL)
    return FALSE;
  if (value->count != target->n_items)
    return reject(context, "expected %u values, found %s", target->n_items,
                  describe_object(context, value)) != NULL;
  for (guint i = 0; i < value->count; i++)
    if (store(context, target->items[i], value->items[i]) == NULL)
      return FALSE;
  return TRUE;
}

/* Gives what has changed: the tensor of which it is a part, or else `value`. */
static Object *store_at(Context *context, const Place *place, Object *value) {
  const Expr *target = place->expr;
  set_site(context, target->span);
  if (is_display(target))
    return unpack(context, target, value) ? value : NULL;
  if (place->owner != NULL) {
    if (!store_subscript(context, place->owner, place->index, value) || !place_new_nodes(context))
      return NULL;
    return place->owner->kind == OBJECT_TENSOR ? place->owner : value;
  }
  if (target->kind != EXPR_NAME)
    return reject(context, "only names, tuples of them and parts of tensors can be assigned to");
  g_hash_table_insert(context->variables, (gpointer)target->text, value);
  return value;
}

static Object *store(Context *context, const Expr *target, Object *value) {
  Place place;
  return find_place(context, target, &place) ? store_at(context, &place, value) : NULL;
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
  Object *changed = value;
  for (guint i = 0; changed != NULL && i < statement->n_targets; i++)
    changed = store(context, statement->targets[i], value);
  return changed;
}

static gboolean depends_on_variable(Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++)
    if (node_scalar(nodes_at(nodes, i)) == TYPE_INDEX)
      return TRUE;
  return FALSE;
}

/* Variables and an array's elements are as immutable as plain numbers, and tinygrad has no `%=`. */
static gboolean is_changed_by(Operator op, const Object *old) {
  if (object_has_form(old, FORM_ARRAY))
    return old->tensor.node->shape->rank > 0;
  if (!object_has_form(old, FORM_TENSOR) || op == OPERATOR_MODULO)
    return FALSE;
  return !object_is_symbolic(old) || !depends_on_variable(old->tensor.node);
}

/* What the target of `old op= …` gets, where `updated` is `old op …`. */
static Object *update(Context *context, Operator op, Object *old, Object *updated) {
  if (old->kind == OBJECT_SEQUENCE && old->is_list && updated->kind == OBJECT_SEQUENCE) {
    *old = *updated;
    return old;
  }
  if (context->call_depth > 0 || !is_changed_by(op, old))
    return updated;
  gboolean keeps_shape = shape_equal(old->tensor.node->shape, updated->tensor.node->shape);
  ScalarType type = node_scalar(old->tensor.node);
  ScalarType new_type = node_scalar(updated->tensor.node);
  gboolean rounds = old->tensor.form == FORM_ARRAY && scalar_is_float(type);
  if (keeps_shape && (type == new_type || rounds)) {
    old->tensor.is_weak &= updated->tensor.is_weak;
    return tensor_assign(context, old, updated);
  }
  if (old->tensor.alias == NULL)
    return updated;
  return reject(context, "cannot write %s to a view that is %s", describe_object(context, updated),
                describe_object(context, old));
}

static Object *execute_update(Context *context, const Statement *statement) {
  Place place;
  if (!find_place(context, statement->targets[0], &place))
    return NULL;
  set_site(context, place.expr->focus);
  Object *old = place.owner != NULL ? apply_subscript(context, place.owner, place.index)
                                    : evaluate(context, place.expr);
  Object *operand = old != NULL && place_new_nodes(context)
                        ? evaluate_for(context, NULL, statement->value)
                        : NULL;
  if (operand == NULL)
    return NULL;
  set_site(context, (Span){place.expr->span.start, statement->value->span.end});
  Object *updated = apply_binary(context, statement->op, old, operand);
  /* Storing a part of a tensor is a write already. */
  if (updated != NULL && (place.owner == NULL || place.owner->kind != OBJECT_TENSOR))
    updated = update(context, statement->op, old, updated);
  return updated != NULL && place_new_nodes(context) ? store_at(context, &place, updated) : NULL;
}

Object *execute_statement(Context *context, const Statement *statement) {
  switch (statement->kind) {
  case STATEMENT_SKIPPED:
    return object_new(context, (Object){OBJECT_NONE});
  case STATEMENT_CHECK:
    return evaluate_readings(context, statement->span);
  case STATEMENT_UPDATE:
    return execute_update(context, statement);
  default:
    return execute_assignment(context, statement);
  }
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
    if (store(context, loop->targets[0], values->items[i]) == NULL ||
        !run(context, loop->body, returned))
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
