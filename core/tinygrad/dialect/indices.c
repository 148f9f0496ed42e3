/* Where each element of a view comes from: an index, followed one node down. */
#include <string.h>

#include "core/tinygrad/dialect/converter.h"

enum { PIXEL = 4, MAX_VIEW_DEPTH = 1000 };

Node *index_flatten(Store *store, Dims dims, Node *const *index) {
  Node *flat = build_size(store, 0);
  gint64 stride = 1;
  for (guint axis = dims.rank; axis-- > 0; stride *= dims.sizes[axis])
    flat = fold_index(store, OP_ADD, fold_index_by(store, OP_MUL, index[axis], stride), flat);
  return flat;
}

/* The first axis is not wrapped, so that a position out of bounds stays so. */
void index_unflatten(Store *store, Dims dims, Node *flat, Node **index) {
  guint first = 0;
  while (first + 1 < dims.rank && dims.sizes[first] == 1)
    index[first++] = build_size(store, 0);
  for (guint axis = dims.rank; axis-- > first;) {
    gint64 size = MAX(dims.sizes[axis], 1);
    index[axis] = axis == first ? flat : fold_index_by(store, OP_FLOORMOD, flat, size);
    flat = axis == first ? flat : fold_index_by(store, OP_FLOORDIV, flat, size);
  }
}

static gboolean broadcasts_to(Dims operand, Dims dims) {
  for (guint back = 1; back <= operand.rank; back++)
    if (operand.sizes[operand.rank - back] != 1 &&
        (back > dims.rank || operand.sizes[operand.rank - back] != dims.sizes[dims.rank - back]))
      return FALSE;
  return TRUE;
}

void index_of_operand(Store *store, Dims dims, Node *const *index, Dims operand, Node **result) {
  if (!broadcasts_to(operand, dims)) {
    index_unflatten(store, operand, index_flatten(store, dims, index), result);
    return;
  }
  for (guint back = 1; back <= operand.rank; back++) {
    gboolean is_repeated =
        back > dims.rank || operand.sizes[operand.rank - back] != dims.sizes[dims.rank - back];
    result[operand.rank - back] = is_repeated ? build_size(store, 0) : index[dims.rank - back];
  }
}

static Node *lies_within(Store *store, Node *at, gint64 from, gint64 to) {
  Node *above =
      at->bounds.min >= from ? NULL : fold_index(store, OP_CMPLT, build_size(store, from - 1), at);
  return both_hold(store, above,
                   at->bounds.max < to ? NULL : fold_index_by(store, OP_CMPLT, at, to));
}

/* An integer, whose being Invalid masks the element. */
static Node *take_index(Gated given, Store *store, Index *result) {
  result->gate = both_hold(store, result->gate, given.valid);
  return fold_cast(store, given.value, TYPE_INDEX);
}

/* Movement ops */

static void follow_window(Ref ref, const Facts *facts, Dims source, Node *const *index,
                          Index *result) {
  Store *store = ref_store(ref);
  for (guint axis = 0; axis < source.rank; axis++) {
    Node *offset = facts->is_moving
                       ? take_index(element_at(ref_source(ref, 1), axis), store, result)
                       : build_size(store, facts->numbers[axis]);
    Node *at = result->at[axis] =
        fold_index(store, OP_ADD, index[axis],
                   fold_index_by(store, OP_MUL, offset, facts->form == FORM_PAD ? -1 : 1));
    if (facts->form == FORM_PAD)
      result->gate = both_hold(store, result->gate, lies_within(store, at, 0, source.sizes[axis]));
  }
}

static void follow_order(Store *store, const Facts *facts, Node *const *index, Index *result) {
  for (guint axis = 0; axis < facts->dims.rank; axis++) {
    if (facts->form == FORM_PERMUTE)
      result->at[facts->numbers[axis]] = index[axis];
    else if (!facts->numbers[axis])
      result->at[axis] = index[axis];
    else
      result->at[axis] = fold_index_by(store, OP_ADD, fold_index_by(store, OP_MUL, index[axis], -1),
                                       facts->dims.sizes[axis] - 1);
  }
}

/* Gives the position in what lies under the view, or NULL if a part of it is symbolic. */
static Node *apply_view(Store *store, const char *text, Node *flat, Node *const *index,
                        Index *result) {
  TraceNode view = {.arg = text};
  g_autoptr(GArray) shape = form_numbers(&view, "shape");
  g_autoptr(GArray) strides = form_numbers(&view, "strides");
  g_autoptr(GArray) from = form_numbers(&view, "from");
  g_autoptr(GArray) to = form_numbers(&view, "to");
  gint64 offset;
  gboolean is_masked = strstr(text, " from=") != NULL;
  if (!form_number(&view, "offset", &offset) || shape->len > MAX_RANK ||
      strides->len != shape->len ||
      (is_masked && (from->len != shape->len || to->len != shape->len)))
    return NULL;
  Node *own[MAX_RANK];
  if (flat != NULL)
    index_unflatten(store, (Dims){shape->len, (const gint64 *)shape->data}, flat, own);
  Node *position = build_size(store, offset);
  for (guint axis = 0; axis < shape->len; axis++) {
    Node *at = flat != NULL ? own[axis] : index[axis];
    position = fold_index(store, OP_ADD, position,
                          fold_index_by(store, OP_MUL, at, numbers_at(strides, axis)));
    if (is_masked)
      result->gate =
          both_hold(store, result->gate,
                    lies_within(store, at, MAX(numbers_at(from, axis), 0), numbers_at(to, axis)));
  }
  return position;
}

gboolean index_through_views(Ref view, Node *const *index, Dims source, Index *result) {
  g_auto(GStrv) texts = g_strsplit(ref_node(view)->arg, " then ", -1);
  Node *flat = NULL;
  for (guint i = g_strv_length(texts); i-- > 0;)
    if ((flat = apply_view(ref_store(view), texts[i], flat, index, result)) == NULL)
      return FALSE;
  index_unflatten(ref_store(view), source, flat, result->at);
  return flat != NULL;
}

static gboolean follow_unshard(Ref *ref, const Facts *facts, Dims source, Node *const *index,
                               Index *result) {
  Store *store = ref_store(*ref);
  const TraceNode *node = ref_node(*ref);
  g_autoptr(GArray) axes = form_numbers(node, NULL);
  memcpy(result->at, index, source.rank * sizeof(Node *));
  Ref inner = ref_source(*ref, 0);
  for (guint i = 0; i < axes->len; i++) {
    gint64 axis = numbers_at(axes, i), size = MAX(source.sizes[axis], 1);
    const Facts *owner = 1 + i < node->n_src ? facts_of(ref_source(*ref, 1 + i)) : NULL;
    if (owner != NULL && owner->form != FORM_RANGE)
      return FALSE;
    result->at[axis] = fold_index_by(store, OP_FLOORMOD, index[axis], size);
    inner = ref_bind(inner, owner != NULL ? owner->axis : AXIS_OF_DEVICE,
                     fold_index_by(store, OP_FLOORDIV, index[axis], size));
  }
  *ref = inner;
  return TRUE;
}

/* INDEX */

guint index_count(Ref ref) {
  const TraceNode *node = ref_node(ref);
  const Facts *last = facts_of(ref_source(ref, node->n_src - 1));
  gboolean ends_in_gate =
      node->n_src > 2 &&
      (last->form == FORM_IF ||
       (last->type == TYPE_BOOL && !(ref.scope->converter->version & VERSION_DERIVED_TYPES)));
  return node->n_src - 1 - (guint)ends_in_gate;
}

static Ref buffer_under(Ref ref) {
  for (guint i = 0; i < MAX_VIEW_DEPTH && facts_of(ref)->form == FORM_AFTER; i++)
    ref = ref_source(ref, 0);
  return ref;
}

/* A pixel was once picked by a vector of x and y, and then by y and x as two sources. */
gboolean index_is_of_image(Ref ref) {
  Ref buffer = buffer_under(ref_source(ref, 0));
  const Facts *facts = facts_of(buffer);
  if (facts->form != FORM_PARAM || !facts->is_memory)
    return FALSE;
  if (!g_str_has_prefix(ref_node(buffer)->dtype, "image"))
    return index_count(ref) == 2 && facts->dims.rank == 3 && facts->dims.sizes[2] == PIXEL;
  return index_count(ref) == 2 ||
         (index_count(ref) == 1 && facts_of(ref_source(ref, 1))->dims.rank == 1 &&
          dims_count(facts_of(ref_source(ref, 1))->dims) == 2 &&
          type_form(ref_node(ref)->dtype).n_pointers == 1);
}

/* Outside an image a read gives 0, as it does under a gate. */
static gboolean follow_pixel(Ref ref, Dims source, Node *lane, Index *result) {
  Store *store = ref_store(ref);
  g_autoptr(GArray) declared = form_numbers(ref_node(buffer_under(ref_source(ref, 0))), "shape");
  Dims image = declared->len == 3 ? (Dims){3, (const gint64 *)declared->data} : source;
  if (image.rank != 3)
    return FALSE;
  gboolean is_pair = index_count(ref) == 1;
  Node *y = take_index(element_at(ref_source(ref, 1), is_pair), store, result);
  Node *x = take_index(element_at(ref_source(ref, is_pair ? 1 : 2), 0), store, result);
  result->gate = both_hold(store, result->gate,
                           both_hold(store, lies_within(store, y, 0, image.sizes[0]),
                                     lies_within(store, x, 0, image.sizes[1])));
  index_unflatten(store, source, index_flatten(store, image, (Node *const[]){y, x, lane}),
                  result->at);
  return TRUE;
}

static void take_gate(Ref ref, Dims dims, Node *const *index, Index *result) {
  guint position = index_count(ref) + 1;
  if (position == ref_node(ref)->n_src)
    return;
  Ref gate = ref_source(ref, position);
  gate = facts_of(gate)->form == FORM_IF ? ref_source(gate, 0) : gate;
  dims.rank = MIN(dims.rank, facts_of(gate)->dims.rank);
  Gated open = gated_cast(ref_store(ref), operand_of(gate, dims, index), TYPE_BOOL);
  result->gate =
      both_hold(ref_store(ref), result->gate, both_hold(ref_store(ref), open.valid, open.value));
}

/* The expander once gave each lane of the index a copy of the buffer. */
static gboolean follow_index(Ref ref, const Facts *facts, Dims source, Node *const *given,
                             Index *result) {
  Store *store = ref_store(ref);
  take_gate(ref, facts->dims, given, result);
  if (index_is_of_image(ref))
    return follow_pixel(ref, source, given[0], result);
  guint used = 0, filled = 0;
  if (type_form(ref_node(ref_source(ref, 0))->dtype).n_pointers > 1)
    result->at[filled++] = build_size(store, 0);
  for (guint i = 1; i <= index_count(ref); i++) {
    guint rank = facts_of(ref_source(ref, i))->dims.rank;
    if (used + rank > facts->dims.rank)
      return FALSE;
    Node *at = take_index(element_of(ref_source(ref, i), given + used), store, result);
    *(filled < source.rank ? &result->at[filled++] : &result->beyond) = at;
    used += rank;
  }
  if (facts->dims.rank - used != source.rank - filled)
    return FALSE;
  memcpy(result->at + filled, given + used, (source.rank - filled) * sizeof(Node *));
  return TRUE;
}

/* Lanes */

static gboolean follow_join(Ref *ref, const Facts *facts, Node *const *index, Index *result) {
  Store *store = ref_store(*ref);
  const TraceNode *node = ref_node(*ref);
  gboolean is_flat =
      facts->form == FORM_CAT || (facts->dims.rank == 1 && facts->dims.sizes[0] != node->n_src);
  Node *which = is_flat ? index_flatten(store, facts->dims, index) : index[0];
  gint64 position = which->op == OP_CONST ? node_value(which).i : -1;
  for (guint32 i = is_flat || position < 0 ? 0 : (guint32)MIN(position, node->n_src);
       i < node->n_src && position >= 0; i++) {
    Dims part = facts_of(ref_source(*ref, i))->dims;
    if (is_flat && position >= dims_count(part)) {
      position -= dims_count(part);
      continue;
    }
    if (is_flat)
      index_unflatten(store, part, build_size(store, position), result->at);
    else
      index_of_operand(store, (Dims){facts->dims.rank - 1, facts->dims.sizes + 1}, index + 1, part,
                       result->at);
    *ref = ref_source(*ref, i);
    return TRUE;
  }
  return FALSE;
}

static Node *follow_gep(Ref ref, Dims dims, Node *lane) {
  g_autoptr(GArray) lanes = form_numbers(ref_node(ref), NULL);
  gint64 width = lanes->len == 0 ? 0 : dims_count(dims) / lanes->len;
  if (lane->op != OP_CONST || width == 0 || node_value(lane).u / width >= lanes->len)
    return NULL;
  gint64 picked = numbers_at(lanes, (guint)(node_value(lane).i / width));
  return (guint64)picked < MAX_LANES
             ? build_size(ref_store(ref), picked * width + node_value(lane).i % width)
             : NULL;
}

/* The lanes hold every position of the axes, the first axis slowest and the value's own fastest. */
static Node *follow_unrolled(Ref *ref, const Facts *facts, Dims source, Node *lane) {
  Store *store = ref_store(*ref);
  g_autoptr(GArray) axes = form_numbers(ref_node(*ref), "axes");
  g_autoptr(GArray) sizes = form_numbers(ref_node(*ref), "sizes");
  gint64 stride = MAX(dims_count(facts->form == FORM_UNROLL ? facts->dims : source), 1);
  Node *flat = facts->form == FORM_UNROLL ? lane : fold_index_by(store, OP_FLOORMOD, lane, stride);
  for (guint i = MIN(axes->len, sizes->len); i-- > 0; stride *= numbers_at(sizes, i)) {
    Axis axis = AXIS_IS_UNROLLED | (Axis)numbers_at(axes, i);
    if (numbers_at(sizes, i) < 1 || numbers_at(sizes, i) > MAX_LANES || stride > MAX_LANES)
      return NULL;
    if (facts->form == FORM_CONTRACT)
      *ref = ref_bind(*ref, axis,
                      fold_index_by(store, OP_FLOORMOD,
                                    fold_index_by(store, OP_FLOORDIV, lane, stride),
                                    numbers_at(sizes, i)));
    else if (ref_bound(*ref, axis) != NULL)
      flat = fold_index(store, OP_ADD, flat,
                        fold_index_by(store, OP_MUL, ref_bound(*ref, axis), stride));
    else
      return NULL;
  }
  return flat;
}

static gboolean follow_lanes(Ref *ref, const Facts *facts, Dims source, Node *const *index,
                             Index *result) {
  Node *lane = index_flatten(ref_store(*ref), facts->dims, index);
  Node *flat = facts->form == FORM_GEP ? follow_gep(*ref, facts->dims, lane)
                                       : follow_unrolled(ref, facts, source, lane);
  if (flat != NULL)
    index_unflatten(ref_store(*ref), source, flat, result->at);
  return flat != NULL;
}

static gboolean follow_first_source(Ref *ref, const Facts *facts, Node *const *index,
                                    Index *result) {
  Store *store = ref_store(*ref);
  Dims source = facts_of(ref_source(*ref, 0))->dims;
  switch (facts->form) {
  case FORM_EXPAND:
    index_of_operand(store, facts->dims, index, source, result->at);
    return TRUE;
  case FORM_PERMUTE:
  case FORM_FLIP:
    follow_order(store, facts, index, result);
    return TRUE;
  case FORM_PAD:
  case FORM_SHRINK:
    follow_window(*ref, facts, source, index, result);
    return facts->dims.rank == source.rank;
  case FORM_VIEW:
    return index_through_views(*ref, index, source, result);
  case FORM_INDEX:
    return follow_index(*ref, facts, source, index, result);
  case FORM_GEP:
  case FORM_UNROLL:
  case FORM_CONTRACT:
    return follow_lanes(ref, facts, source, index, result);
  default:
    return FALSE;
  }
}

gboolean index_follow(Ref *ref, Node *const *index, Index *result) {
  const Facts *facts = facts_of(*ref);
  Ref next = *ref;
  result->gate = result->beyond = NULL;
  if (facts->problem != NULL || ref_node(*ref)->n_src == 0)
    return FALSE;
  if (facts->form == FORM_STACK || facts->form == FORM_CAT)
    return follow_join(ref, facts, index, result);
  if (facts->form == FORM_UNSHARD)
    return follow_unshard(ref, facts, facts_of(ref_source(*ref, 0))->dims, index, result);
  if (facts->form == FORM_RESHAPE) {
    while (facts_of(next)->form == FORM_RESHAPE)
      next = ref_source(next, 0);
    index_unflatten(ref_store(next), facts_of(next)->dims,
                    index_flatten(ref_store(next), facts->dims, index), result->at);
    *ref = next;
    return TRUE;
  }
  gboolean has_vector_type = facts->dims.rank == 1 && type_form(ref_node(*ref)->dtype).lanes > 1;
  if ((has_vector_type && facts->form >= FORM_EXPAND && facts->form <= FORM_VIEW &&
       facts->form != FORM_SHRINK) ||
      !follow_first_source(&next, facts, index, result))
    return FALSE;
  *ref = ref_source(next, 0);
  return TRUE;
}
