/* `owner[index]`: reading it, writing it and deleting it. */
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"

/* `count` of the `span` positions from `first` on, `step` apart. A negative step starts at the end.
 */
typedef struct {
  Dim first, count;
  gint64 step;
  Dim span;
  gboolean may_be_outside; /* a single position, which a Variable can take past either end */
} Selection;

/* Counts a negative position from the end. */
static Dim from_the_start(Store *store, Dim position, Dim size) {
  Dim wrapped = dim_add(store, position, size);
  if (dim_bounds(position).min >= 0 || dim_bounds(position).max < 0)
    return dim_bounds(position).max < 0 ? wrapped : position;
  Node *is_negative = build_binary_int(store, OP_CMPLT, position.node, 0);
  return (Dim){0, build_where(store, is_negative, dim_to_node(store, wrapped), position.node)};
}

/* The edge between elements that a slice's start or stop stands for; `edge` stays for None. */
static gboolean find_edge(Context *context, const Object *bound, Dim size, gint64 step, Dim *edge) {
  Store *store = context->store;
  Dim position;
  if (bound->kind == OBJECT_NONE)
    return TRUE;
  if (bound->kind == OBJECT_INT || bound->kind == OBJECT_BOOL)
    position = dim_number((gint64)CLAMP(bound->integer, -MAX_DIM, MAX_DIM - 1));
  else if (!expect_dim(context, bound, &position))
    return FALSE;
  position = dim_add(store, from_the_start(store, position, size), dim_number(step < 0));
  *edge = dim_min(store, dim_max(store, position, dim_number(0)), size);
  return TRUE;
}

static gboolean select_slice(Context *context, const Object *slice, Dim size,
                             Selection *selection) {
  Store *store = context->store;
  gint64 step = 1;
  if (slice->items[2]->kind != OBJECT_NONE && !expect_integer(context, slice->items[2], &step))
    return FALSE;
  if (step == 0)
    return reject(context, "a slice's step cannot be 0") != NULL;
  Dim low = dim_number(0);
  Dim high = size;
  if (!find_edge(context, slice->items[step < 0], size, step, &low) ||
      !find_edge(context, slice->items[step > 0], size, step, &high))
    return FALSE;
  Dim span = dim_max(store, dim_subtract(store, high, low), dim_number(0));
  gint64 distance = (gint64)MIN(wide_abs(step), MAX(dim_bounds(span).max, 1));
  Dim count =
      dim_floor_divide(store, dim_add(store, span, dim_number(distance - 1)), dim_number(distance));
  *selection = (Selection){low, count, step < 0 ? -distance : distance, span};
  return TRUE;
}

/* Fails if the position is certain to be outside. */
static gboolean select_position(Context *context, const Object *index, Dim size,
                                Selection *selection) {
  Store *store = context->store;
  Dim given;
  if (!expect_dim(context, index, &given))
    return FALSE;
  Dim position = from_the_start(store, given, size);
  *selection = (Selection){position, dim_number(1), 1, dim_number(1)};
  selection->may_be_outside =
      !dim_at_most(store, dim_number(0), position) || !dim_below(store, position, size);
  return (!dim_below(store, position, dim_number(0)) && !dim_at_most(store, size, position)) ||
         reject(context, "the index %s is out of range for a size of %s",
                describe_dim(context, given), describe_dim(context, size));
}

/* Sequences */

static gboolean select_items(Context *context, const Object *sequence, const Object *index,
                             Selection *chosen) {
  Dim size = dim_number(sequence->count);
  if (index->kind == OBJECT_BOOL)
    index = object_int(context, index->integer);
  if (index->kind == OBJECT_SLICE ? !select_slice(context, index, size, chosen)
                                  : !select_position(context, index, size, chosen)) {
    if (index->kind == OBJECT_INT && !in_tensor_library(context))
      as_exception(context, "IndexError");
    return FALSE;
  }
  return (chosen->first.node == NULL && chosen->span.node == NULL) ||
         reject(context, "a Variable cannot index a tuple or a list");
}

static Object *subscript_sequence(Context *context, const Object *sequence, const Object *index) {
  Selection chosen;
  if (!select_items(context, sequence, index, &chosen))
    return NULL;
  if (index->kind != OBJECT_SLICE)
    return sequence->items[chosen.first.value];
  gint64 start = chosen.first.value + (chosen.step < 0 ? chosen.span.value - 1 : 0);
  Object *part = object_sequence(context, NULL, chosen.count.value);
  for (guint i = 0; part != NULL && i < part->count; i++)
    part->items[i] = sequence->items[start + i * chosen.step];
  if (part != NULL)
    part->is_list = sequence->is_list;
  return part;
}

static Object *subscript_string(Context *context, Object *string, const Object *index) {
  Object *characters = expect_items(context, string);
  Object *part = characters != NULL ? subscript_sequence(context, characters, index) : NULL;
  return part == NULL || index->kind != OBJECT_SLICE
             ? part
             : join_strings(context, "", part->items, part->count);
}

/* A `value` of NULL deletes. */
static gboolean store_in_list(Context *context, Object *list, const Object *index, Object *value) {
  Selection chosen;
  if (!select_items(context, list, index, &chosen))
    return FALSE;
  if (chosen.step != 1)
    return reject_beyond(context, "a list cannot be changed through a slice with a step") != NULL;
  guint first = (guint)chosen.first.value;
  if (value == NULL || index->kind != OBJECT_SLICE)
    return list_splice(context, list, first, (guint)chosen.count.value, &value, value != NULL);
  Object *items = expect_items(context, value);
  /* A generator may have changed the list. */
  return items != NULL && select_items(context, list, index, &chosen) &&
         list_splice(context, list, (guint)chosen.first.value, (guint)chosen.count.value,
                     items->items, items->count);
}

/* Tensors */

typedef struct {
  const Shape *source;
  guint n_selected;
  Selection selections[MAX_RANK]; /* by axis of the source */
  Shape shape;        /* once positions have dropped their axes and Nones added theirs */
  GPtrArray *lookups; /* Object: a pair of an axis of `shape` and the tensor that indexes it */
} Subscript;

static gboolean add_axis(Context *context, Subscript *subscript, Dim size) {
  if (subscript->shape.rank == MAX_RANK)
    return reject(context, "too many axes: the limit is %d", MAX_RANK) != NULL;
  subscript->shape.dims[subscript->shape.rank++] = size;
  return TRUE;
}

static gboolean keep_axis(Context *context, Subscript *subscript) {
  Dim size = subscript->source->dims[subscript->n_selected];
  subscript->selections[subscript->n_selected++] = (Selection){dim_number(0), size, 1, size};
  return add_axis(context, subscript, size);
}

static gboolean look_up_axis(Context *context, Subscript *subscript, Object *index) {
  Object *pair =
      object_sequence(context, (Object *[]){object_int(context, subscript->shape.rank), index}, 2);
  g_ptr_array_add(subscript->lookups, pair);
  return pair != NULL && keep_axis(context, subscript);
}

static gboolean read_index(Context *context, Subscript *subscript, Object *index) {
  if (index->kind == OBJECT_NONE)
    return add_axis(context, subscript, dim_number(1));
  Dim size = subscript->source->dims[subscript->n_selected];
  Selection *selection = &subscript->selections[subscript->n_selected];
  if (index->kind == OBJECT_SLICE) {
    subscript->n_selected++;
    return select_slice(context, index, size, selection) &&
           add_axis(context, subscript, selection->count);
  }
  gboolean is_data =
      index->kind == OBJECT_SEQUENCE ||
      (index->kind == OBJECT_TENSOR &&
       (node_scalar(index->tensor.node) != TYPE_INDEX || !object_is_symbolic(context, index)));
  if (is_data)
    return look_up_axis(context, subscript, index);
  subscript->n_selected++;
  return select_position(context, index, size, selection);
}

static gboolean keep_axes_until(Context *context, Subscript *subscript, guint end) {
  while (subscript->n_selected < end)
    if (!keep_axis(context, subscript))
      return FALSE;
  return TRUE;
}

static gboolean read_indices(Context *context, Subscript *subscript, Object *const *indices,
                             guint count) {
  guint n_taking = 0;
  guint n_ellipses = 0;
  for (guint i = 0; i < count; i++) {
    n_taking += indices[i]->kind > OBJECT_ELLIPSIS;
    n_ellipses += indices[i]->kind == OBJECT_ELLIPSIS;
  }
  guint rank = subscript->source->rank;
  if (n_ellipses > 1)
    return reject(context, "an index can hold only one '...'") != NULL;
  if (n_taking > rank)
    return reject(context, "too many indices for the shape %s",
                  describe_shape(context, subscript->source)) != NULL;
  for (guint i = 0; i < count; i++)
    if (!(indices[i]->kind == OBJECT_ELLIPSIS
              ? keep_axes_until(context, subscript, subscript->n_selected + rank - n_taking)
              : read_index(context, subscript, indices[i])))
      return FALSE;
  return keep_axes_until(context, subscript, rank);
}

/* Cuts `axis` into rows of `step` elements, and keeps the first of each. */
static Node *take_every(Context *context, Node *tensor, guint axis, gint64 step, Dim count) {
  const Dim origin[MAX_RANK] = {0};
  Shape shape = *tensor->shape;
  if (shape.rank == MAX_RANK)
    return reject(context, "too many axes: the limit is %d", MAX_RANK);
  shape.dims[axis] = dim_multiply(context->store, count, dim_number(step));
  tensor = tensor_window(context, OP_PAD, tensor, &shape, origin);
  Shape rows = shape;
  memmove(&rows.dims[axis + 1], &rows.dims[axis], (rows.rank++ - axis) * sizeof(Dim));
  rows.dims[axis] = shape.dims[axis] = count;
  rows.dims[axis + 1] = dim_number(step);
  tensor = tensor_reshape(context, tensor, &rows);
  rows.dims[axis + 1] = dim_number(1);
  return tensor_reshape(context, tensor_window(context, OP_SHRINK, tensor, &rows, origin), &shape);
}

/* Puts a zero at either end of `axis`, and holds `position` to those. */
static Node *guard_axis(Context *context, Node *tensor, guint axis, Dim *position) {
  Store *store = context->store;
  Dim offsets[MAX_RANK] = {0};
  Shape padded = *tensor->shape;
  offsets[axis] = dim_number(1);
  Dim held = dim_min(store, dim_max(store, *position, dim_number(-1)), padded.dims[axis]);
  *position = dim_add(store, held, dim_number(1));
  padded.dims[axis] = dim_add(store, padded.dims[axis], dim_number(2));
  return tensor_window(context, OP_PAD, tensor, &padded, offsets);
}

static Node *apply_selections(Context *context, Node *tensor, const Subscript *subscript) {
  Shape spans = {subscript->n_selected};
  Dim starts[MAX_RANK];
  gint64 reversed[MAX_RANK];
  guint n_reversed = 0;
  for (guint axis = 0; axis < spans.rank; axis++) {
    starts[axis] = subscript->selections[axis].first;
    spans.dims[axis] = subscript->selections[axis].span;
    if (tensor != NULL && subscript->selections[axis].may_be_outside)
      tensor = guard_axis(context, tensor, axis, &starts[axis]);
    if (subscript->selections[axis].step < 0)
      reversed[n_reversed++] = axis;
  }
  tensor = tensor_flip(context, tensor_window(context, OP_SHRINK, tensor, &spans, starts), reversed,
                       n_reversed);
  for (guint axis = 0; tensor != NULL && axis < spans.rank; axis++) {
    const Selection *selection = &subscript->selections[axis];
    if (ABS(selection->step) > 1)
      tensor = take_every(context, tensor, axis, ABS(selection->step), selection->count);
  }
  return tensor_reshape(context, tensor, &subscript->shape);
}

/* A range or a list of integers is one index, and any other list is a tuple of them. */
static gboolean holds_several_indices(const Object *index) {
  gboolean is_data = index->kind == OBJECT_SEQUENCE && (index->is_list || index->is_range);
  for (guint i = 0; is_data && i < index->count; i++)
    is_data = index->items[i]->kind == OBJECT_INT || index->items[i]->kind == OBJECT_BOOL;
  return index->kind == OBJECT_SEQUENCE && !is_data;
}

/* The view that the numbers and slices choose. `lookups` gets what is left to do, or NULL. */
static Object *select_view(Context *context, Object *owner, Object *index, Object **lookups) {
  Node *tensor = expect_sized_tensor(context, owner);
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  Subscript subscript = {tensor->shape, .lookups = pairs};
  gboolean several = holds_several_indices(index);
  *lookups = NULL;
  if (!read_indices(context, &subscript, several ? index->items : &index,
                    several ? index->count : 1) ||
      (pairs->len > 0 &&
       (*lookups = object_sequence(context, (Object **)pairs->pdata, pairs->len)) == NULL))
    return NULL;
  return object_view(context, owner, apply_selections(context, tensor, &subscript));
}

static Object *subscript_tensor(Context *context, Object *owner, Object *index) {
  Object *lookups = NULL;
  Object *part = select_view(context, owner, index, &lookups);
  if (part == NULL || lookups == NULL)
    return part;
  Object *found = call_library(context, "_look_up", part, lookups);
  return found != NULL ? object_tensor(context, tensor_value(context, found)) : NULL;
}

static gboolean store_in_tensor(Context *context, Object *owner, Object *index, Object *value) {
  Object *lookups = NULL;
  Object *part = select_view(context, owner, index, &lookups);
  if (part == NULL)
    return FALSE;
  if (part->tensor.alias == NULL)
    return reject(context, "a Variable cannot be assigned to; use bind") != NULL;
  return call_function(context, find_global(context, "_write"),
                       (Object *[]){part, lookups != NULL ? lookups : context->none, value},
                       3) != NULL;
}

/* A part of an array or a list has its form, and one element is a number of its own. */
static Object *subscript_snapshot(Context *context, Object *owner, Object *index) {
  Form form = owner->tensor.form;
  if (form == FORM_LIST && index->kind == OBJECT_SEQUENCE)
    return reject_kind(context, "an integer or a slice", index);
  Object *part = subscript_tensor(context, owner, index);
  if (part == NULL)
    return NULL;
  gboolean is_element = part->tensor.node->shape->rank == 0;
  part->tensor.form = form == FORM_LIST && is_element ? FORM_NUMBER : form;
  part->tensor.is_literal = owner->tensor.is_literal;
  return is_element ? object_copy(context, part) : part;
}

Object *apply_subscript(Context *context, Object *owner, Object *index) {
  if (owner->kind == OBJECT_SEQUENCE)
    return subscript_sequence(context, owner, index);
  if (object_has_form(owner, FORM_TENSOR))
    return subscript_tensor(context, owner, index);
  if (object_has_form(owner, FORM_ARRAY) || object_has_form(owner, FORM_LIST))
    return subscript_snapshot(context, owner, index);
  if (owner->kind == OBJECT_STRING)
    return subscript_string(context, owner, index);
  if (owner->kind == OBJECT_DICT)
    return dictionary_read(context, owner, index);
  Object *reader = find_member(context, owner, "__getitem__");
  return reader != NULL ? call_function(context, reader, &index, 1)
                        : reject(context, "%s cannot be indexed", describe_object(context, owner));
}

gboolean store_subscript(Context *context, Object *owner, Object *index, Object *value) {
  if (owner->kind == OBJECT_SEQUENCE && owner->is_list)
    return store_in_list(context, owner, index, value);
  if (owner->kind == OBJECT_DICT)
    return value != NULL ? dictionary_put(context, owner, index, value)
                         : dictionary_remove(context, owner, index);
  if (value != NULL && (object_has_form(owner, FORM_TENSOR) || object_has_form(owner, FORM_ARRAY)))
    return store_in_tensor(context, owner, index, value);
  Object *writer = find_member(context, owner, value != NULL ? "__setitem__" : "__delitem__");
  if (writer != NULL)
    return call_function(context, writer, (Object *[]){index, value}, value != NULL ? 2 : 1) !=
           NULL;
  return reject(context, "no part of %s can be %s", describe_object(context, owner),
                value != NULL ? "assigned to" : "deleted") != NULL;
}
