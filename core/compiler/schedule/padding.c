/* The padding of a convolution's image: a mask on every load, or zeros in memory. */
#include "core/compiler/schedule/helpers.h"
#include "core/compiler/shape/view.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

/* The elements of a filter from which its masks cost more than one more pass over the image. They
 * cost most where the pixels of neighbouring outputs lie apart, and few filters share each load. */
enum { LARGE_WINDOW = 49, LARGE_GATHERED_WINDOW = 25, FEW_FILTERS = 128 };

/* The length of the reduction's windows along one axis of the image that they read. */
static Wide window_along(Node *reduction, const View *windows, const View *image, guint axis) {
  Dim step = image->position.strides[axis];
  for (guint i = 1; i < reduction->n_arg; i++) {
    Dim stride = windows->position.strides[reduction->arg[i]];
    if (stride.node == NULL && step.node == NULL && stride.value == step.value)
      return dim_bounds(windows->shape.dims[reduction->arg[i]]).max;
  }
  return 1;
}

/* Whether some axis of the outputs moves the windows by single pixels along a row. */
static gboolean slides_by_one(Node *reduction, const View *windows) {
  guint count = 0;
  for (guint axis = 0; axis < windows->shape.rank; axis++)
    count += dim_is(windows->position.strides[axis], 1);
  for (guint i = 1; i < reduction->n_arg; i++)
    count -= dim_is(windows->position.strides[reduction->arg[i]], 1);
  return count > 0;
}

static Wide count_filters(const View *windows) {
  Wide count = 1;
  for (guint axis = 0; axis < windows->shape.rank; axis++)
    if (dim_is(windows->position.strides[axis], 0))
      count *= dim_bounds(windows->shape.dims[axis]).max;
  return count;
}

/* The padded tensor that `factor` reads in large windows, or NULL. */
static Node *find_padded_image(Store *store, Node *reduction, Node *factor) {
  factor = under_casts(factor);
  if (factor->op != OP_VIEW || factor->src[0]->op != OP_VIEW)
    return NULL;
  Node *padded = factor->src[0];
  View windows = view_of(store, factor), padding = view_of(store, padded);
  View image = view_contiguous(store, padded->shape);
  Wide window = 1;
  for (guint axis = 0; axis < padding.shape.rank && window < LARGE_WINDOW; axis++)
    if (view_axis_is_masked(store, &padding, axis))
      window *= window_along(reduction, &windows, &image, axis);
  if (window < LARGE_GATHERED_WINDOW || node_scalar(padded) == TYPE_INDEX)
    return NULL;
  gboolean has_dense_rows = dim_is(padding.position.strides[padding.shape.rank - 1], 1);
  /* A depthwise convolution takes its lanes along memory, and the copy would turn that round. */
  if (!is_large_product(store, reduction))
    return window >= LARGE_WINDOW && has_dense_rows ? padded : NULL;
  gboolean is_gathered = !has_dense_rows || !slides_by_one(reduction, &windows);
  gboolean has_costly_masks = is_gathered && count_filters(&windows) <= FEW_FILTERS;
  return window >= LARGE_WINDOW || has_costly_masks ? padded : NULL;
}

HELPER(store_padded_image, OPS(REDUCE_AXIS)) {
  Store *store = rewriter_store(rewriter);
  Node *reduction = arguments[0], *terms = under_casts(reduction->src[0]);
  for (guint i = 0; is_large_sum_of_products(reduction) && i < 2; i++) {
    Node *padded = find_padded_image(store, reduction, terms->src[i]);
    if (padded == NULL)
      continue;
    Node *factor = under_casts(terms->src[i]);
    Node *stored =
        build_with_source(store, factor, 0, BUILD(store, OP_CONTIGUOUS, padded->dtype, padded));
    return graph_substitute(store, reduction, &factor, &stored, 1);
  }
  return decline(rewriter, "it is not a large convolution with padding and large filters");
}
