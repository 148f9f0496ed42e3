/* Assignments, updates such as `+=`, and `del`. */
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"

static gboolean is_display(const Expr *expr) {
  return expr->kind == EXPR_TUPLE || expr->kind == EXPR_LIST;
}

/* A target whose owner and index, if it has them, have been evaluated. */
typedef struct {
  const Expr *expr;
  Object *owner, *index;
} Place;

static gboolean find_place(Context *context, const Expr *target, Place *place) {
  *place = (Place){target};
  if (target->kind != EXPR_SUBSCRIPT && target->kind != EXPR_ATTRIBUTE)
    return TRUE;
  return (place->owner = evaluate(context, target->items[0])) != NULL &&
         (target->kind == EXPR_ATTRIBUTE ||
          (place->index = evaluate(context, target->items[1])) != NULL);
}

/* Assignment */

static gboolean unpack(Context *context, const Expr *target, Object *value) {
  Object *items = expect_items(context, value);
  /* A target may change the list that is being unpacked. */
  if (items == NULL || (items = object_sequence(context, items->items, items->count)) == NULL)
    return FALSE;
  guint star = 0;
  while (star < target->n_items && target->items[star]->kind != EXPR_STARRED)
    star++;
  guint wanted = target->n_items - (star < target->n_items);
  if (star < target->n_items ? items->count < wanted : items->count != wanted) {
    reject(context, "expected %u values, found %s", wanted, describe_object(context, items));
    return !in_library(context) && as_exception(context, "ValueError") != NULL;
  }
  guint spare = items->count - wanted;
  for (guint i = 0; i < target->n_items; i++) {
    Object *item = i == star ? object_list(context, items->items + i, spare)
                             : items->items[i < star ? i : i + spare - 1];
    if (item == NULL ||
        assign_to(context, i == star ? target->items[i]->items[0] : target->items[i], item) == NULL)
      return FALSE;
  }
  return TRUE;
}

static Object *store_at(Context *context, const Place *place, Object *value) {
  const Expr *target = place->expr;
  set_site(context, target->span);
  if (target->kind == EXPR_NAME) {
    set_variable(context->scope, target->text, value);
    return value;
  }
  if (is_display(target))
    return unpack(context, target, value) ? value : NULL;
  if (target->kind == EXPR_ATTRIBUTE)
    return store_attribute(context, place->owner, target->text, value) ? value : NULL;
  if (target->kind != EXPR_SUBSCRIPT)
    return reject(context, "this cannot be assigned to");
  if (!store_subscript(context, place->owner, place->index, value) || !place_new_nodes(context))
    return NULL;
  return place->owner->kind == OBJECT_TENSOR ? place->owner : value;
}

Object *assign_to(Context *context, const Expr *target, Object *value) {
  Place place;
  return find_place(context, target, &place) ? store_at(context, &place, value) : NULL;
}

static gboolean pairs_up(const Expr *target, const Expr *value) {
  gboolean is_paired = is_display(target) && is_display(value) && target->n_items == value->n_items;
  for (guint i = 0; is_paired && i < value->n_items; i++)
    is_paired = target->items[i]->kind != EXPR_STARRED && value->items[i]->kind != EXPR_STARRED;
  return is_paired;
}

/* Evaluates `value` such that each input that it makes is named after its part of `target`. */
static Object *evaluate_for(Context *context, const Expr *target, const Expr *value) {
  if (in_library(context))
    return evaluate(context, value);
  if (!pairs_up(target, value)) {
    const char *outer = context->target_name;
    context->target_name = target->kind == EXPR_NAME ? target->text : NULL;
    Object *result = evaluate(context, value);
    context->target_name = outer;
    return result;
  }
  Object *items = object_sequence(context, NULL, value->n_items);
  if (items == NULL || !descend(context, 1))
    return NULL;
  items->is_list = value->kind == EXPR_LIST;
  for (guint i = 0; context->error == NULL && i < value->n_items; i++)
    items->items[i] = evaluate_for(context, target->items[i], value->items[i]);
  context->budget.depth--;
  return context->error == NULL ? items : NULL;
}

Object *execute_assignment(Context *context, const Statement *statement) {
  Object *value = evaluate_for(context, statement->items.at[0], statement->value);
  Object *changed = value;
  for (guint i = 0; changed != NULL && i < statement->items.count; i++)
    changed = assign_to(context, statement->items.at[i], value);
  return changed;
}

/* Updates */

/* Variables and an array's elements are as immutable as plain numbers, and tinygrad has no `%=`. */
static gboolean is_changed_by(Context *context, Operator op, const Object *old) {
  if (object_has_form(old, FORM_ARRAY))
    return old->tensor.node->shape->rank > 0;
  if (!object_has_form(old, FORM_TENSOR) || op == OPERATOR_MODULO)
    return FALSE;
  return !object_is_symbolic(context, old) || !depends_on_variable(context, old->tensor.node);
}

static Object *update_tensor(Context *context, Object *old, Object *updated) {
  gboolean keeps_shape = shape_equal(old->tensor.node->shape, updated->tensor.node->shape);
  ScalarType type = node_scalar(old->tensor.node);
  ScalarType new_type = node_scalar(updated->tensor.node);
  /* NumPy narrows what it writes to an array, but never from floats to integers. */
  gboolean narrows = old->tensor.form == FORM_ARRAY &&
                     (scalar_is_float(type) || (type != TYPE_BOOL && !scalar_is_float(new_type)));
  if (keeps_shape && (type == new_type || narrows)) {
    old->tensor.is_weak &= updated->tensor.is_weak;
    return tensor_assign(context, old,
                         object_tensor(context, convert_operand(context, updated, type)));
  }
  if (old->tensor.alias == NULL)
    return updated;
  return reject(context, "cannot write %s to a view that is %s", describe_object(context, updated),
                describe_object(context, old));
}

static Object *update_list(Context *context, Operator op, Object *list, Object *operand) {
  Object *items = op == OPERATOR_ADD ? expect_items(context, operand)
                                     : apply_binary(context, op, list, operand);
  if (items == NULL || items->kind != OBJECT_SEQUENCE)
    return items;
  guint kept = op == OPERATOR_ADD ? list->count : 0;
  return list_splice(context, list, kept, list->count - kept, items->items, items->count) ? list
                                                                                          : NULL;
}

/* What the target of `old op= operand` gets. */
static Object *update(Context *context, const Place *place, Operator op, Object *old,
                      Object *operand) {
  if (old->kind == OBJECT_SEQUENCE && old->is_list)
    return update_list(context, op, old, operand);
  Object *updated = apply_binary(context, op, old, operand);
  /* Storing a part of a tensor is a write already. */
  gboolean is_part = place->index != NULL && place->owner->kind == OBJECT_TENSOR;
  return updated == NULL || is_part || !is_changed_by(context, op, old)
             ? updated
             : update_tensor(context, old, updated);
}

static Object *read_place(Context *context, const Place *place) {
  set_site(context, place->expr->focus);
  if (place->owner == NULL)
    return evaluate(context, place->expr);
  Object *value = place->index != NULL ? apply_subscript(context, place->owner, place->index)
                                       : find_attribute(context, place->owner, place->expr->text);
  return value != NULL && place_new_nodes(context) ? value : NULL;
}

Object *execute_update(Context *context, const Statement *statement) {
  Place place;
  Object *old =
      find_place(context, statement->items.at[0], &place) ? read_place(context, &place) : NULL;
  Object *operand = old != NULL ? evaluate(context, statement->value) : NULL;
  if (operand == NULL)
    return NULL;
  set_site(context, statement->span);
  Object *updated = update(context, &place, statement->op, old, operand);
  return updated != NULL && place_new_nodes(context) ? store_at(context, &place, updated) : NULL;
}

/* del */

gboolean delete_target(Context *context, const Expr *target) {
  if (is_display(target)) {
    for (guint i = 0; i < target->n_items; i++)
      if (!delete_target(context, target->items[i]))
        return FALSE;
    return TRUE;
  }
  if (target->kind == EXPR_NAME) {
    set_variable(context->scope, target->text, NULL);
    return TRUE;
  }
  Place place;
  if (!find_place(context, target, &place))
    return FALSE;
  set_site(context, target->span);
  return place.index != NULL ? store_subscript(context, place.owner, place.index, NULL)
                             : reject(context, "this cannot be deleted") != NULL;
}
