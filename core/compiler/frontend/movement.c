/* Movement ops and reductions, with the checks that keep them inside their operands. */
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/compiler/shape/view.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"

static gboolean check_count(Context *context, const Shape *shape) {
  Shape nonempty = *shape;
  for (guint axis = 0; axis < shape->rank; axis++)
    nonempty.dims[axis] =
        dim_bounds(shape->dims[axis]).max == 0 ? dim_number(1) : shape->dims[axis];
  return shape_largest_count(&nonempty) <= MAX_DIM ||
         reject(context, "the shape %s is too large: the limit is 2**62 elements",
                describe_shape(context, shape));
}

/* The normal form of a product can hide that its factors are sizes, and so not negative. */
static gboolean is_product_of_axes(Store *store, Dim size, const Shape *shape) {
  for (guint first = 0; first < shape->rank; first++) {
    Dim product = dim_number(1);
    for (guint last = first; last < shape->rank; last++) {
      product = dim_multiply(store, product, shape->dims[last]);
      if (dim_same(store, product, size))
        return TRUE;
    }
  }
  return FALSE;
}

gboolean check_sizes(Context *context, const Shape *shape, const Shape *source) {
  for (guint axis = 0; axis < shape->rank; axis++) {
    Dim size = shape->dims[axis];
    if (!dim_at_most(context->store, dim_number(0), size) &&
        !g_hash_table_contains(context->sizes, size.node) &&
        (source == NULL || !is_product_of_axes(context->store, size, source)))
      return reject(context, "the shape %s has a size that %s negative",
                    describe_shape(context, shape), size.node != NULL ? "can be" : "is") != NULL;
  }
  return check_count(context, shape);
}

static Node *with_axes(Context *context, Op op, Node *tensor, const gint64 *words, guint count) {
  return store_intern(context->store, &(NodeSpec){op, tensor->dtype, 1, count, &tensor, words});
}

Node *tensor_reshape(Context *context, Node *tensor, const Shape *shape) {
  Store *store = context->store;
  if (tensor == NULL || shape_equal(tensor->shape, shape))
    return tensor;
  if (!check_count(context, shape))
    return NULL;
  if (!dim_same(store, shape_count(store, tensor->shape), shape_count(store, shape)))
    return reject(context, "the shapes %s and %s hold different numbers of elements",
                  describe_shape(context, tensor->shape), describe_shape(context, shape));
  return build_with_dims(store, OP_RESHAPE, tensor, shape->dims, shape->rank);
}

/* `from` with as many axes as `to`, each of size 1 or of the size in `to`. */
static gboolean align_shape(Context *context, const Shape *from, const Shape *to, Shape *aligned) {
  *aligned = *to;
  for (guint axis = 0; axis < to->rank && from->rank <= to->rank; axis++) {
    guint missing = to->rank - from->rank;
    if (axis < missing || dim_is(from->dims[axis - missing], 1))
      aligned->dims[axis] = dim_number(1);
    else if (!dim_same(context->store, from->dims[axis - missing], to->dims[axis]))
      return FALSE;
  }
  return from->rank <= to->rank;
}

Node *tensor_broadcast(Context *context, Node *tensor, const Shape *shape) {
  Shape aligned;
  if (tensor == NULL || shape_equal(tensor->shape, shape))
    return tensor;
  if (!check_count(context, shape))
    return NULL;
  if (!align_shape(context, tensor->shape, shape, &aligned))
    return reject(context, "the shape %s cannot be broadcast to %s",
                  describe_shape(context, tensor->shape), describe_shape(context, shape));
  tensor = tensor->shape->rank > 0 ? tensor_reshape(context, tensor, &aligned) : tensor;
  if (tensor == NULL || shape_equal(tensor->shape, shape))
    return tensor;
  return build_with_dims(context->store, OP_EXPAND, tensor, shape->dims, shape->rank);
}

Node *tensor_window(Context *context, Op op, Node *tensor, const Shape *shape, const Dim *offsets) {
  if (tensor == NULL || shape_equal(tensor->shape, shape))
    return tensor;
  if (!check_count(context, shape))
    return NULL;
  Dim words[2 * MAX_RANK];
  memcpy(words, shape->dims, shape->rank * sizeof *words);
  memcpy(words + shape->rank, offsets, shape->rank * sizeof *words);
  return build_with_dims(context->store, op, tensor, words, 2 * shape->rank);
}

Node *tensor_flip(Context *context, Node *tensor, const gint64 *axes, guint count) {
  return tensor == NULL || count == 0 ? tensor : with_axes(context, OP_FLIP, tensor, axes, count);
}

/* Primitives. Each takes a tensor first. */

/* A size of -1 stands for whatever is left. */
static gboolean infer_size(Context *context, const Shape *old, Shape *shape) {
  Dim *unknown = NULL;
  for (guint axis = 0; axis < shape->rank; axis++) {
    if (dim_is(shape->dims[axis], -1) && unknown != NULL)
      return reject(context, "only one size can be -1") != NULL;
    unknown = dim_is(shape->dims[axis], -1) ? &shape->dims[axis] : unknown;
  }
  if (unknown == NULL)
    return TRUE;
  Store *store = context->store;
  Dim count = shape_count(store, old);
  Dim known = dim_subtract(store, dim_number(0), shape_count(store, shape));
  Dim size = dim_quotient(store, count, known);
  if (dim_is(known, 0) || !dim_same(store, dim_multiply(store, size, known), count))
    return reject(context, "no size in place of -1 makes %s hold the elements of %s",
                  describe_shape(context, shape), describe_shape(context, old)) != NULL;
  *unknown = size;
  return TRUE;
}

static Object *reshape(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  Shape shape;
  if (tensor == NULL || !expect_shape(context, arguments[1], &shape) ||
      !infer_size(context, tensor->shape, &shape) || !check_sizes(context, &shape, tensor->shape))
    return NULL;
  return object_view(context, arguments[0], tensor_reshape(context, tensor, &shape));
}

static Object *expand(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  Shape shape;
  if (tensor == NULL || !expect_shape(context, arguments[1], &shape) ||
      !check_sizes(context, &shape, NULL))
    return NULL;
  return object_view(context, arguments[0], tensor_broadcast(context, tensor, &shape));
}

/* Distinct axes of `tensor`, in the order given. */
static gboolean expect_axes(Context *context, const Object *object, Node *tensor, gint64 *axes) {
  guint64 seen = 0;
  if (tensor == NULL || !expect_sequence(context, object))
    return FALSE;
  for (guint i = 0; i < object->count; i++) {
    guint axis = 0;
    if (!expect_axis(context, object->items[i], tensor->shape->rank, &axis))
      return FALSE;
    if (seen >> axis & 1)
      return reject(context, "an axis repeats in %s", describe_object(context, object)) != NULL;
    seen |= G_GUINT64_CONSTANT(1) << axis;
    axes[i] = axis;
  }
  return TRUE;
}

static Object *permute(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  gint64 axes[MAX_RANK];
  if (!expect_axes(context, arguments[1], tensor, axes))
    return NULL;
  guint rank = tensor->shape->rank;
  if (arguments[1]->count != rank)
    return reject(context, "%s does not list all %u axes", describe_object(context, arguments[1]),
                  rank);
  guint unmoved = 0;
  while (unmoved < rank && axes[unmoved] == unmoved)
    unmoved++;
  return object_view(context, arguments[0],
                     unmoved == rank ? tensor : with_axes(context, OP_PERMUTE, tensor, axes, rank));
}

static Object *flip(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  gint64 axes[MAX_RANK];
  if (!expect_axes(context, arguments[1], tensor, axes))
    return NULL;
  return object_view(context, arguments[0],
                     tensor_flip(context, tensor, axes, arguments[1]->count));
}

static int compare_axes(const void *a, const void *b) {
  return (int)(*(const gint64 *)a - *(const gint64 *)b);
}

/* _reduce(tensor, op, axes) leaves the axes at size 1. */
static Object *reduce(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  gint64 words[1 + MAX_RANK];
  Op op = OP_ADD;
  if (!expect_axes(context, arguments[2], tensor, words + 1))
    return NULL;
  guint count = arguments[2]->count;
  op_from_name(arguments[1]->text, &op);
  words[ARG_OP] = op;
  qsort(words + 1, count, sizeof *words, compare_axes);
  return object_tensor(
      context, count == 0 ? tensor : with_axes(context, OP_REDUCE_AXIS, tensor, words, 1 + count));
}

/* A pair for each axis of `tensor`. Where it is None, `first` and `second` stay as they are. */
static gboolean expect_pairs(Context *context, const Object *object, Node *tensor, Dim *first,
                             Dim *second) {
  if (!expect_sequence(context, object))
    return FALSE;
  if (object->count != tensor->shape->rank)
    return reject(context, "the shape %s needs a pair for each axis, not %s",
                  describe_shape(context, tensor->shape), describe_object(context, object)) != NULL;
  for (guint axis = 0; axis < object->count; axis++) {
    const Object *pair = object->items[axis];
    if (pair->kind == OBJECT_NONE)
      continue;
    if (pair->kind != OBJECT_SEQUENCE || pair->count != 2)
      return reject_kind(context, "a pair or None", pair) != NULL;
    if (!expect_dim(context, pair->items[0], &first[axis]) ||
        !expect_dim(context, pair->items[1], &second[axis]))
      return FALSE;
  }
  return TRUE;
}

/* Fails if an axis is certain to be left, and holds a Variable's other values to it. */
static Node *shrink_between(Context *context, Node *tensor, Dim *starts, const Dim *ends) {
  Store *store = context->store;
  Shape shape = *tensor->shape;
  for (guint axis = 0; axis < shape.rank; axis++) {
    Dim size = shape.dims[axis];
    if (dim_below(store, starts[axis], dim_number(0)) ||
        dim_below(store, ends[axis], starts[axis]) || dim_below(store, size, ends[axis]))
      return reject(context, "%s to %s is not within axis %u of the shape %s",
                    describe_dim(context, starts[axis]), describe_dim(context, ends[axis]), axis,
                    describe_shape(context, tensor->shape));
    starts[axis] = dim_min(store, dim_max(store, starts[axis], dim_number(0)), size);
    Dim length = dim_subtract(store, dim_min(store, ends[axis], size), starts[axis]);
    shape.dims[axis] = dim_max(store, length, dim_number(0));
  }
  return tensor_window(context, OP_SHRINK, tensor, &shape, starts);
}

static Object *shrink(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  if (tensor == NULL)
    return NULL;
  Dim starts[MAX_RANK] = {0};
  Shape ends = *tensor->shape;
  if (!expect_pairs(context, arguments[1], tensor, starts, ends.dims))
    return NULL;
  return object_view(context, arguments[0], shrink_between(context, tensor, starts, ends.dims));
}

/* With zeros. A negative amount cuts, once the other side has been padded. */
static Object *pad(Context *context, Object **arguments) {
  Store *store = context->store;
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  Dim before[MAX_RANK] = {0};
  Dim after[MAX_RANK] = {0};
  if (tensor == NULL || !expect_pairs(context, arguments[1], tensor, before, after))
    return NULL;
  Shape padded = *tensor->shape;
  Dim starts[MAX_RANK];
  Dim ends[MAX_RANK];
  for (guint axis = 0; axis < padded.rank; axis++) {
    Dim added = dim_max(store, before[axis], dim_number(0));
    Dim data_end = dim_add(store, added, padded.dims[axis]);
    starts[axis] = dim_subtract(store, added, before[axis]);
    ends[axis] = dim_add(store, data_end, after[axis]);
    padded.dims[axis] = dim_add(store, data_end, dim_max(store, after[axis], dim_number(0)));
    before[axis] = added;
  }
  tensor = tensor_window(context, OP_PAD, tensor, &padded, before);
  return tensor == NULL ? NULL
                        : object_tensor(context, shrink_between(context, tensor, starts, ends));
}

/* Makes `axis` of `view` count the windows, and adds an axis that runs within one. */
static gboolean slide_window(Context *context, View *view, guint axis, Dim size, Dim stride,
                             Dim dilation) {
  Store *store = context->store;
  Dim length = view->shape.dims[axis];
  if (dim_bounds(stride).min < 1 || dim_bounds(dilation).min < 1)
    return reject(context, "strides and dilations must be positive") != NULL;
  Dim reach = dim_add(store, dim_multiply(store, dim_add(store, size, dim_number(-1)), dilation),
                      dim_number(1));
  if (dim_below(store, length, reach))
    return reject(context, "a window that spans %s does not fit an axis of size %s",
                  describe_dim(context, reach), describe_dim(context, length)) != NULL;
  Dim moves = dim_floor_divide(store, dim_subtract(store, length, reach), stride);
  guint added = view->shape.rank++;
  view->shape.dims[added] = view->to[added] = size;
  view->position.strides[added] = dim_multiply(store, view->position.strides[axis], dilation);
  view->shape.dims[axis] = view->to[axis] =
      dim_max(store, dim_add(store, moves, dim_number(1)), dim_number(0));
  view->position.strides[axis] = dim_multiply(store, view->position.strides[axis], stride);
  return TRUE;
}

/* _windows(tensor, sizes, strides, dilations) slides a window over the last axes. The result's axes
 * are the others, then the window's places, then the places within it. */
static Object *windows(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  Shape sizes;
  Shape strides;
  Shape dilations;
  if (tensor == NULL || !expect_shape(context, arguments[1], &sizes) ||
      !check_sizes(context, &sizes, NULL) || !expect_shape(context, arguments[2], &strides) ||
      !expect_shape(context, arguments[3], &dilations))
    return NULL;
  guint rank = tensor->shape->rank;
  if (sizes.rank > rank || rank + sizes.rank > MAX_RANK)
    return reject(context, "a window of %s does not suit the shape %s",
                  describe_shape(context, &sizes), describe_shape(context, tensor->shape));
  View view = view_contiguous(context->store, tensor->shape);
  for (guint i = 0; i < sizes.rank; i++)
    if (!slide_window(context, &view, rank - sizes.rank + i, sizes.dims[i], strides.dims[i],
                      dilations.dims[i]))
      return NULL;
  return check_count(context, &view.shape)
             ? object_tensor(context, view_apply(context->store, &view, tensor))
             : NULL;
}

const Primitive movement_primitives[] = {
    {"_reshape", 2, reshape}, {"_expand", 2, expand}, {"_permute", 2, permute},
    {"_flip", 2, flip},       {"_shrink", 2, shrink}, {"_pad", 2, pad},
    {"_windows", 4, windows}, {"_reduce", 3, reduce}, {NULL},
};
