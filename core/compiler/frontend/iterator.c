/* Iteration and comprehensions.
 *
 * An iterator yields its items only when asked, as in Python, so a generator's effects happen in
 * the same order and `any` stops early. A comprehension is a generator that is run to its end at
 * once. */
#include "core/compiler/frontend/interpreter.h"

typedef enum { OVER_ITEMS, OVER_INTEGERS, OVER_ZIPPED, OVER_CLAUSES } IteratorKind;

struct Iterator {
  IteratorKind kind;
  Object *source; /* the items; the iterators that are zipped; by clause, the iterator of a `for` */
  Wide position;  /* the next item, integer or clause */
  const Expr *expr;
  Scope *scope;
  guint rounds;
  bool is_running, has_ended;
};

static Object *iterator_new(Context *context, Iterator iterator) {
  if (iterator.kind != OVER_INTEGERS && iterator.source == NULL)
    return NULL;
  Iterator *kept = arena_copy(context->arena, &iterator, sizeof iterator);
  return object_new(context, (Object){OBJECT_ITERATOR, .iterator = kept});
}

/* What can be iterated */

static Object *rows_of(Context *context, Object *tensor) {
  const Shape *shape = tensor->tensor.node->shape;
  if (shape->rank == 0 || shape->dims[0].node != NULL)
    return reject_kind(context, "a tuple or a list", tensor);
  Object *rows = object_sequence(context, NULL, shape->dims[0].value);
  for (guint i = 0; rows != NULL && i < rows->count; i++) {
    rows->items[i] = apply_subscript(context, tensor, object_int(context, i));
    if (rows->items[i] == NULL || !spend_steps(context, 10) || !place_new_nodes(context))
      return NULL;
  }
  return rows;
}

static Object *characters_of(Context *context, const Object *string) {
  const char *at = expect_text(context, string);
  Object *characters = at != NULL ? object_sequence(context, NULL, g_utf8_strlen(at, -1)) : NULL;
  for (guint i = 0; characters != NULL && i < characters->count; i++, at = g_utf8_next_char(at))
    if (!spend_steps(context, 1) || (characters->items[i] = object_text(
                                         context, at, (gsize)(g_utf8_next_char(at) - at))) == NULL)
      return NULL;
  return characters;
}

static Object *drain(Context *context, Object *iterator) {
  Object *list = object_list(context, NULL, 0);
  for (Object *item = NULL; list != NULL && iterator_next(context, iterator, &item);) {
    if (item == NULL)
      return list;
    if (!list_splice(context, list, list->count, 0, &item, 1))
      break;
  }
  return NULL;
}

Object *expect_items(Context *context, Object *value) {
  switch (value->kind) {
  case OBJECT_TENSOR:
    return rows_of(context, value);
  case OBJECT_STRING:
    return characters_of(context, value);
  case OBJECT_SET:
    if (value->pairs->count > 1)
      return reject_beyond(context, "the order of a set is not known here, unless it is sorted");
    return dictionary_keys(context, value);
  case OBJECT_DICT:
    return dictionary_keys(context, value);
  case OBJECT_ITERATOR:
    return drain(context, value);
  default:
    return expect_sequence(context, value) ? value : NULL;
  }
}

Object *object_iterate(Context *context, Object *value) {
  if (value == NULL || value->kind == OBJECT_ITERATOR)
    return value;
  return iterator_new(context, (Iterator){OVER_ITEMS, expect_items(context, value)});
}

/* Generators. The clauses are items 1 and up of the expression, and nest from left to right. */

/* Tries the clause at `position`. Sets `passes` if what follows it should run. */
static gboolean run_clause(Context *context, Iterator *generator, gboolean *passes) {
  const Expr *clause = generator->expr->items[generator->position];
  if (clause->kind == EXPR_IF)
    return evaluate_condition(context, clause->items[0], passes);
  Object **values = &generator->source->items[generator->position];
  if (*values == NULL &&
      (*values = object_iterate(context, evaluate(context, clause->items[1]))) == NULL)
    return FALSE;
  Object *item = NULL;
  if (!spend_round(context, generator->expr->focus, &generator->rounds) ||
      !iterator_next(context, *values, &item))
    return FALSE;
  *passes = item != NULL;
  if (item == NULL)
    *values = NULL;
  return item == NULL || assign_to(context, clause->items[0], item) != NULL;
}

static void back_to_loop(Iterator *generator) {
  do
    generator->position--;
  while (generator->position > 0 && generator->expr->items[generator->position]->kind != EXPR_FOR);
}

static gboolean run_clauses(Context *context, Iterator *generator, Object **item) {
  while (generator->position > 0 && generator->position < generator->expr->n_items) {
    gboolean passes = FALSE;
    if (!run_clause(context, generator, &passes))
      return FALSE;
    if (passes)
      generator->position++;
    else
      back_to_loop(generator);
  }
  if (generator->position == 0) {
    end_loop(context, generator->expr->focus);
    return TRUE;
  }
  back_to_loop(generator);
  return (*item = evaluate(context, generator->expr->items[0])) != NULL;
}

static gboolean next_generated(Context *context, Iterator *generator, Object **item) {
  Frame frame = scope_enter(context, generator->scope);
  gboolean has_run = run_clauses(context, generator, item);
  scope_leave(context, frame);
  return has_run;
}

static gboolean next_zipped(Context *context, const Iterator *zip, Object **item) {
  Object *row = object_sequence(context, NULL, zip->source->count);
  for (guint i = 0; row != NULL && i < row->count; i++) {
    if (!iterator_next(context, zip->source->items[i], &row->items[i]))
      return FALSE;
    if (row->items[i] == NULL)
      return TRUE;
  }
  *item = row != NULL && row->count > 0 ? row : NULL;
  return row != NULL;
}

gboolean iterator_next(Context *context, Object *iterator, Object **item) {
  enum { LEVELS = 3 };
  Iterator *state = iterator->iterator;
  *item = NULL;
  if (state->has_ended)
    return TRUE;
  if (state->is_running)
    return reject(context, "this generator is running already") != NULL;
  if (!spend_steps(context, 1) || !descend(context, LEVELS))
    return FALSE;
  gboolean has_run = TRUE;
  state->is_running = TRUE;
  if (state->kind == OVER_INTEGERS)
    *item = object_int(context, state->position++);
  else if (state->kind != OVER_ITEMS)
    has_run = state->kind == OVER_ZIPPED ? next_zipped(context, state, item)
                                         : next_generated(context, state, item);
  else if (state->position < state->source->count)
    *item = state->source->items[state->position++];
  state->is_running = FALSE;
  state->has_ended = *item == NULL;
  context->budget.depth -= LEVELS;
  return has_run;
}

/* Comprehensions */

static Object *collect(Context *context, ExprKind kind, Object *generator) {
  Object *items = drain(context, generator);
  if (items == NULL || kind == EXPR_LIST_COMPREHENSION)
    return items;
  gboolean is_set = kind == EXPR_SET_COMPREHENSION;
  Object *result = dictionary_new(context, is_set ? OBJECT_SET : OBJECT_DICT);
  for (Object **item = items->items; result != NULL && *item != NULL; item++)
    if (!dictionary_put(context, result, is_set ? *item : (*item)->items[0],
                        is_set ? context->none : (*item)->items[1]))
      return NULL;
  return result;
}

Object *evaluate_comprehension(Context *context, const Expr *expr) {
  /* Python evaluates the first clause's values at once, and outside. */
  Object *first = object_iterate(context, evaluate(context, expr->items[1]->items[1]));
  Object *levels = first != NULL ? object_sequence(context, NULL, expr->n_items) : NULL;
  if (levels == NULL)
    return NULL;
  levels->items[1] = first;
  Scope *scope = scope_new(context, context->scope, NULL);
  scope->is_comprehension = TRUE;
  Object *result = iterator_new(context, (Iterator){OVER_CLAUSES, levels, 1, expr, scope});
  if (expr->kind == EXPR_GENERATOR)
    scope_keep(context, scope);
  else
    result = collect(context, expr->kind, result);
  scope_end(scope);
  return result;
}

/* Primitives */

static Object *iterate(Context *context, Object **arguments) {
  return object_iterate(context, arguments[0]);
}

/* _next(iterator) gives a tuple of its next item, or an empty one. */
static Object *next(Context *context, Object **arguments) {
  Object *item = NULL;
  if (arguments[0]->kind != OBJECT_ITERATOR)
    return reject_kind(context, "an iterator", arguments[0]);
  return iterator_next(context, arguments[0], &item) ? object_sequence(context, &item, item != NULL)
                                                     : NULL;
}

/* _count(start) never ends. */
static Object *count(Context *context, Object **arguments) {
  gint64 start = 0;
  return expect_integer(context, arguments[0], &start)
             ? iterator_new(context, (Iterator){OVER_INTEGERS, .position = start})
             : NULL;
}

/* _zip(a list of iterators) */
static Object *zip(Context *context, Object **arguments) {
  return iterator_new(context, (Iterator){OVER_ZIPPED, arguments[0]});
}

const Primitive iterator_primitives[] = {
    {"_iterate", 1, iterate}, {"_next", 1, next}, {"_count", 1, count}, {"_zip", 1, zip}, {NULL},
};
