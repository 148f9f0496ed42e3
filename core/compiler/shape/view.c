#include "core/compiler/shape/view.h"

#include "core/ir/arg.h"
#include "core/ir/build.h"

View view_contiguous(Store *store, const Shape *shape) {
  View view = {.shape = *shape};
  Dim stride = dim_number(1);
  for (guint axis = shape->rank; axis-- > 0;) {
    view.position.strides[axis] = stride;
    view.to[axis] = shape->dims[axis];
    stride = dim_multiply(store, stride, shape->dims[axis]);
  }
  return view;
}

/* Movement ops as views */

static Dim listed_dim(Store *store, Node *node, guint list, guint axis) {
  Dim dim = arg_dim(node->src, arg_list(node, list)[axis]);
  return dim.node != NULL ? dim_from_node(store, dim.node) : dim;
}

static void advance(Store *store, View *view, guint axis, Dim steps) {
  Dim distance = dim_multiply(store, steps, view->position.strides[axis]);
  view->position.offset = dim_add(store, view->position.offset, distance);
}

static void flip_axis(Store *store, View *view, guint axis) {
  advance(store, view, axis, dim_add(store, view->shape.dims[axis], dim_number(-1)));
  view->position.strides[axis] = dim_multiply(store, view->position.strides[axis], dim_number(-1));
}

static void pad_axis(Store *store, View *view, guint axis, Dim before, Dim source_size) {
  advance(store, view, axis, dim_multiply(store, before, dim_number(-1)));
  view->from[axis] = before;
  view->to[axis] = dim_add(store, before, source_size);
}

static void read_axis(Store *store, View *view, guint axis, Node *node) {
  view->position.strides[axis] = listed_dim(store, node, LIST_STRIDES, axis);
  view->from[axis] = dim_max(store, listed_dim(store, node, LIST_FROM, axis), dim_number(0));
  view->to[axis] = dim_min(store, view->shape.dims[axis], listed_dim(store, node, LIST_TO, axis));
}

/* `whole` is the contiguous view of the node's source. */
static void move_axis(Store *store, View *view, guint axis, Node *node, const View *whole) {
  gboolean repeats = node->op == OP_EXPAND &&
                     (whole->shape.rank == 0 || dim_same(store, whole->to[axis], dim_number(1)));
  guint source_axis = node->op == OP_PERMUTE ? (guint)arg_list(node, LIST_AXES)[axis] : axis;
  view->position.strides[axis] = repeats ? dim_number(0) : whole->position.strides[source_axis];
  if (node->op == OP_SHRINK)
    advance(store, view, axis, listed_dim(store, node, LIST_OFFSET, axis));
  else if (node->op == OP_PAD)
    pad_axis(store, view, axis, listed_dim(store, node, LIST_OFFSET, axis), whole->to[axis]);
}

View view_of(Store *store, Node *node) {
  View view = view_contiguous(store, node->shape);
  if (node->op == OP_VIEW) {
    view.position.offset = arg_dim(node->src, node->arg[ARG_VIEW_OFFSET]);
    for (guint axis = 0; axis < view.shape.rank; axis++)
      read_axis(store, &view, axis, node);
  } else if (node->op == OP_FLIP) {
    for (guint i = 0; i < node->n_arg; i++)
      flip_axis(store, &view, (guint)node->arg[i]);
  } else if (node->op != OP_RESHAPE) {
    View whole = view_contiguous(store, node->src[0]->shape);
    for (guint axis = 0; axis < view.shape.rank; axis++)
      move_axis(store, &view, axis, node, &whole);
  }
  return view;
}

Node *view_apply(Store *store, const View *view, Node *tensor) {
  guint rank = view->shape.rank;
  Dim words[1 + 4 * MAX_RANK] = {view->position.offset};
  Dim *lists = words + 1;
  for (guint axis = 0; axis < rank; axis++) {
    gboolean is_single = dim_is(view->shape.dims[axis], 1);
    lists[LIST_SHAPE * rank + axis] = view->shape.dims[axis];
    lists[LIST_STRIDES * rank + axis] = is_single ? dim_number(0) : view->position.strides[axis];
    lists[LIST_FROM * rank + axis] = view->from[axis];
    lists[LIST_TO * rank + axis] = view->to[axis];
  }
  return build_with_dims(store, OP_VIEW, tensor, words, 1 + 4 * rank);
}

/* Questions */

Shape view_window(Store *store, const View *view) {
  Shape window = {view->shape.rank};
  for (guint axis = 0; axis < window.rank; axis++)
    window.dims[axis] = dim_subtract(store, view->to[axis], view->from[axis]);
  return window;
}

gboolean view_axis_is_masked(Store *store, const View *view, guint axis) {
  return !dim_at_most(store, view->from[axis], dim_number(0)) ||
         !dim_at_most(store, view->shape.dims[axis], view->to[axis]);
}

gboolean view_is_contiguous(Store *store, const View *view) {
  View plain = view_contiguous(store, &view->shape);
  for (guint axis = 0; axis < view->shape.rank; axis++)
    if (view_axis_is_masked(store, view, axis) ||
        (!dim_is(view->shape.dims[axis], 1) &&
         !dim_same(store, view->position.strides[axis], plain.position.strides[axis])))
      return FALSE;
  return dim_is(view->position.offset, 0);
}

gboolean view_is_blank(Store *store, const View *view) {
  for (guint axis = 0; axis < view->shape.rank; axis++)
    if (dim_at_most(store, view->to[axis], view->from[axis]))
      return TRUE;
  return FALSE;
}

gboolean view_range(Store *store, const View *view, const Affine *affine, Dim *low, Dim *high) {
  *low = *high = affine->offset;
  for (guint axis = 0; axis < view->shape.rank; axis++) {
    Dim stride = affine->strides[axis];
    gboolean rises = dim_bounds(stride).min >= 0;
    if (!rises && dim_bounds(stride).max > 0)
      return FALSE;
    Dim first = dim_multiply(store, view->from[axis], stride);
    Dim last = dim_multiply(store, dim_add(store, view->to[axis], dim_number(-1)), stride);
    *low = dim_add(store, *low, rises ? first : last);
    *high = dim_add(store, *high, rises ? last : first);
  }
  return TRUE;
}

/* Fewer axes */

static gboolean holds_one_index(Store *store, const View *view, guint axis) {
  return dim_is(dim_subtract(store, view->to[axis], view->from[axis]), 1);
}

/* Makes the last axis of `joined` run over `axis` of `view` as well, if one stride and one interval
 * can say that. */
static gboolean join_axis(Store *store, View *joined, const View *view, guint axis) {
  guint last = joined->shape.rank - 1;
  Dim size = view->shape.dims[axis];
  Dim stride = view->position.strides[axis];
  Dim start = dim_multiply(store, joined->from[last], size);
  if (holds_one_index(store, joined, last)) {
    advance(store, joined, last, joined->from[last]);
    joined->position.offset =
        dim_subtract(store, joined->position.offset, dim_multiply(store, start, stride));
    joined->to[last] = dim_add(store, start, view->to[axis]);
  } else if (!view_axis_is_masked(store, view, axis) &&
             dim_same(store, joined->position.strides[last], dim_multiply(store, stride, size))) {
    joined->to[last] = dim_multiply(store, joined->to[last], size);
  } else {
    return FALSE;
  }
  joined->from[last] = dim_add(store, start, view->from[axis]);
  joined->shape.dims[last] = dim_multiply(store, joined->shape.dims[last], size);
  joined->position.strides[last] = stride;
  return TRUE;
}

View view_minify(Store *store, const View *view) {
  View joined = {.position.offset = view->position.offset};
  for (guint axis = 0; axis < view->shape.rank; axis++) {
    if (dim_is(view->shape.dims[axis], 1) && !view_axis_is_masked(store, view, axis))
      continue;
    if (joined.shape.rank > 0 && join_axis(store, &joined, view, axis))
      continue;
    guint added = joined.shape.rank++;
    joined.shape.dims[added] = view->shape.dims[axis];
    joined.position.strides[added] = view->position.strides[axis];
    joined.from[added] = view->from[axis];
    joined.to[added] = view->to[axis];
  }
  return joined;
}
