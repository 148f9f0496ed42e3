/* Truth, equality, order and membership. */
#include "core/compiler/frontend/interpreter.h"

enum { MAX_COMPARED_DEPTH = 64 };

static gboolean reject_unknown(Context *context, const Object *value) {
  return reject_beyond(context, "this depends on the value of %s",
                       describe_object(context, value)) != NULL;
}

gboolean object_truth(Context *context, const Object *object, Bounds *truth) {
  if (object->kind == OBJECT_TENSOR) {
    const Object now = {OBJECT_TENSOR, .tensor = {tensor_value(context, object)}};
    *truth = now.tensor.node->bounds;
    gboolean is_plain =
        node_scalar(now.tensor.node) == TYPE_BOOL && object_is_symbolic(context, &now);
    if (object_is_unknown(object))
      return (is_plain && truth->min == truth->max) || reject_unknown(context, object);
    return is_plain || reject(context, "a tensor is neither true nor false; use &, |, ~ or where");
  }
  /* A record may stand for a setting, such as DEBUG. */
  if (object->kind == OBJECT_UNKNOWN || object->kind == OBJECT_RECORD)
    return reject_unknown(context, object);
  gboolean is_true = object->kind != OBJECT_NONE;
  if (object_is_number(object))
    is_true = object_as_double(object) != 0;
  else if (object->kind == OBJECT_SEQUENCE)
    is_true = object->count > 0;
  else if (object->kind == OBJECT_DICT || object->kind == OBJECT_SET)
    is_true = object->pairs->count > 0;
  else if (object->kind == OBJECT_STRING)
    is_true = *object->text != '\0';
  *truth = (Bounds){is_true, is_true};
  return TRUE;
}

gboolean object_identical(const Object *a, const Object *b) {
  if (a == b || a->kind != b->kind)
    return a == b;
  switch (a->kind) {
  case OBJECT_NONE:
  case OBJECT_ELLIPSIS:
    return TRUE;
  case OBJECT_BOOL:
  case OBJECT_INT:
    return a->integer == b->integer;
  case OBJECT_STRING:
    return g_str_equal(a->text, b->text);
  case OBJECT_DTYPE:
    return a->type == b->type;
  case OBJECT_FUNCTION:
    return a->closure == b->closure && a->primitive == b->primitive && a->receiver == b->receiver;
  default:
    return FALSE;
  }
}

/* Equality */

static gboolean equal_within(Context *context, const Object *a, const Object *b, guint depth);

static gboolean equal_items(Context *context, const Object *a, const Object *b, guint depth) {
  gboolean equal =
      a->count == b->count && a->is_list == b->is_list && spend_items(context, a->count);
  for (guint i = 0; equal && i < a->count; i++)
    equal = a->items[i] == b->items[i] || equal_within(context, a->items[i], b->items[i], depth);
  return equal;
}

static gboolean equal_entries(Context *context, const Object *a, const Object *b, guint depth) {
  gboolean equal = a->pairs->count == b->pairs->count;
  for (guint i = 0; equal && i < a->pairs->count; i++) {
    Object **pair = a->pairs->items[i]->items;
    const Object *other = dictionary_find(context, b, pair[0]);
    equal = other != NULL && equal_within(context, pair[1], other, depth);
  }
  return equal;
}

/* Whether `a` is not known, and is of a kind that could equal `b`. */
static gboolean may_equal(const Object *a, const Object *b) {
  if (a->kind == OBJECT_STRING)
    return a->is_approximate && b->kind == OBJECT_STRING;
  return object_is_unknown(a) && (object_is_number(b) || b->kind == OBJECT_SEQUENCE ||
                                  b->kind == OBJECT_TENSOR || b->kind == OBJECT_UNKNOWN);
}

static gboolean equal_within(Context *context, const Object *a, const Object *b, guint depth) {
  if (object_is_number(a) && object_is_number(b))
    return compute_on_numbers(context, OP_CMPEQ, a, b)->integer != 0;
  if (may_equal(a, b) || may_equal(b, a))
    return reject_unknown(context, may_equal(a, b) ? a : b);
  if (object_is_size(a) && object_is_size(b))
    return dim_same(context->store, size_of(context, a), size_of(context, b));
  if (a->kind != b->kind)
    return FALSE;
  if (depth == 0)
    return reject(context, "these values are nested too deeply to compare") != NULL;
  if (a->kind == OBJECT_SEQUENCE || a->kind == OBJECT_SLICE)
    return equal_items(context, a, b, depth - 1);
  if (a->kind == OBJECT_DICT || a->kind == OBJECT_SET)
    return equal_entries(context, a, b, depth - 1);
  return (a->kind != OBJECT_STRING || expect_text(context, a) != NULL) && object_identical(a, b);
}

gboolean object_equal(Context *context, const Object *a, const Object *b) {
  return equal_within(context, a, b, MAX_COMPARED_DEPTH);
}

/* Order */

Object *apply_order(Context *context, Operator op, Object *a, Object *b) {
  if (a->kind == OBJECT_STRING) {
    if (expect_text(context, a) == NULL || expect_text(context, b) == NULL)
      return NULL;
    return apply_binary(context, op, object_int(context, strcmp(a->text, b->text)),
                        object_int(context, 0));
  }
  guint same = 0;
  while (same < MIN(a->count, b->count) && object_equal(context, a->items[same], b->items[same]))
    same++;
  if (context->error != NULL || !spend_items(context, same) || !descend(context, 4))
    return NULL;
  Object *result =
      same < MIN(a->count, b->count)
          ? apply_binary(context, op, a->items[same], b->items[same])
          : apply_binary(context, op, object_int(context, a->count), object_int(context, b->count));
  context->budget.depth -= 4;
  return result;
}

/* Membership */

static Object *search(Context *context, Object *item, Object *container) {
  Object *iterator = object_iterate(context, container);
  for (Object *other = NULL; iterator != NULL && iterator_next(context, iterator, &other);) {
    gboolean is_found = other != NULL && (other == item || object_equal(context, other, item));
    if (context->error == NULL && (is_found || other == NULL))
      return object_bool(context, is_found);
    if (context->error != NULL)
      break;
  }
  return NULL;
}

Object *apply_in(Context *context, Object *item, Object *container) {
  if (container->kind == OBJECT_STRING)
    return expect_text(context, container) != NULL && expect_text(context, item) != NULL
               ? object_bool(context, strstr(container->text, item->text) != NULL)
               : NULL;
  if (container->kind == OBJECT_DICT || container->kind == OBJECT_SET) {
    gboolean is_found = dictionary_find(context, container, item) != NULL;
    return context->error == NULL ? object_bool(context, is_found) : NULL;
  }
  if (container->kind == OBJECT_TENSOR)
    return reject_beyond(context, "this depends on the value of %s",
                         describe_object(context, container));
  Object *test =
      container->kind == OBJECT_MODULE ? find_member(context, container, "__contains__") : NULL;
  return test != NULL ? call_function(context, test, &item, 1) : search(context, item, container);
}
