/* Views as index arithmetic. */
#include "core/compiler/shape/view.h"
#include "core/ir/build.h"

static Node *with_dim(Store *store, Op op, Node *a, Dim b) {
  return build_binary(store, op, a, dim_to_node(store, b));
}

static Node *affine_node(Store *store, const View *view, const Affine *affine,
                         Node *const *indices) {
  Node *sum = NULL;
  Dim offset = affine->offset;
  for (guint axis = 0; axis < view->shape.rank; axis++) {
    Dim stride = affine->strides[axis];
    Node *index = indices[axis];
    if (dim_is(stride, 0) || dim_is(view->shape.dims[axis], 1))
      continue;
    if (index->op == OP_CONST)
      offset = dim_add(store, offset, dim_multiply(store, dim_from_node(store, index), stride));
    else
      sum = build_chain(store, OP_ADD, sum,
                        dim_is(stride, 1) ? index : with_dim(store, OP_MUL, index, stride));
  }
  return sum != NULL && dim_is(offset, 0)
             ? sum
             : build_chain(store, OP_ADD, sum, dim_to_node(store, offset));
}

Node *view_position(Store *store, const View *view, Node *const *indices) {
  return affine_node(store, view, &view->position, indices);
}

Node *view_mask(Store *store, const View *view, Node *const *indices) {
  Node *mask = NULL;
  for (guint axis = 0; axis < view->shape.rank; axis++) {
    Node *index = indices[axis];
    if (!dim_at_most(store, view->from[axis], dim_number(0)))
      mask = build_chain(store, OP_AND, mask,
                         build_less_equal(store, dim_to_node(store, view->from[axis]), index));
    if (!dim_at_most(store, view->shape.dims[axis], view->to[axis]))
      mask = build_chain(store, OP_AND, mask, with_dim(store, OP_CMPLT, index, view->to[axis]));
  }
  return mask;
}

static void unravel(Store *store, Node *position, const Shape *shape, const AxisRun *run,
                    Node **indices) {
  Dim stride = dim_number(1);
  for (guint axis = run->end; axis-- > run->first;) {
    /* A tensor without elements is never read, but its indices must not divide by zero. */
    Dim size = dim_max(store, shape->dims[axis], dim_number(1));
    if (dim_is(size, 1))
      continue;
    Node *index = dim_is(stride, 1) ? position : with_dim(store, OP_FLOORDIV, position, stride);
    indices[axis] = axis == run->first ? index : with_dim(store, OP_FLOORMOD, index, size);
    stride = dim_multiply(store, stride, size);
  }
}

void view_source_indices(Store *store, const View *view, const Shape *source, Node *const *indices,
                         Node **source_indices) {
  for (guint axis = 0; axis < source->rank; axis++)
    source_indices[axis] = build_size(store, 0);
  AxisRun runs[MAX_RANK];
  guint n_runs = view_project(store, view, source, runs);
  for (guint i = 0; i < n_runs; i++)
    unravel(store, affine_node(store, view, &runs[i].position, indices), source, &runs[i],
            source_indices);
}
