/* Movement ops as views, and the rewrites of whole tensors that follow from shapes alone. */
#include "core/compiler/schedule/helpers.h"
#include "core/compiler/shape/view.h"
#include "core/ir/arg.h"
#include "core/ir/arith.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

/* A reduction this long, with fewer results than this, leaves most of a machine idle. */
enum { LONG_REDUCTION = 65536, FEW_RESULTS = 64 };
enum { FEWEST_PARTS = 8, MOST_PARTS = 256 };
/* A tile's panel of this many terms has left the second-level cache, and one of a block has not. */
enum { LONG_PRODUCT = 8192, PRODUCT_BLOCK = 2048, MAX_BLOCK_RESULTS = 1 << 24 };

HELPER(as_view, OPS_MOVEMENT) {
  Store *store = rewriter_store(rewriter);
  View view = view_of(store, arguments[0]);
  return view_apply(store, &view, arguments[0]->src[0]);
}

HELPER(merge_views, OPS(VIEW)) {
  Store *store = rewriter_store(rewriter);
  Node *below = arguments[0]->src[0];
  if (below->op != OP_VIEW)
    return decline(rewriter, "its source is not a VIEW");
  View inner = view_of(store, below);
  View outer = view_of(store, arguments[0]);
  if (!view_merge(store, &inner, &outer, &outer))
    return decline(rewriter, "no one set of strides and one mask do what both views do");
  return view_apply(store, &outer, below->src[0]);
}

HELPER(without_identity_view, OPS(VIEW)) {
  Store *store = rewriter_store(rewriter);
  Node *source = arguments[0]->src[0];
  if (!shape_equal(arguments[0]->shape, source->shape))
    return decline(rewriter, "it changes the shape");
  View view = view_of(store, arguments[0]);
  return view_is_contiguous(store, &view) ? source
                                          : decline(rewriter, "it moves or masks elements");
}

static Node *filled_like(Store *store, Node *tensor, Value value) {
  View view = view_contiguous(store, tensor->shape);
  view.position = (Affine){0};
  return view_apply(store, &view, build_const(store, tensor->dtype, value));
}

HELPER(blank_as_zeros, OPS(VIEW)) {
  Store *store = rewriter_store(rewriter);
  View view = view_of(store, arguments[0]);
  if (!view_is_blank(store, &view))
    return decline(rewriter, "its mask can hold an element");
  return filled_like(store, arguments[0], (Value){0});
}

/* Writes to a part of a tensor */

static gboolean is_computed(Node *node, gpointer data) {
  return !node_is(node, OPS(ASSIGN) | OPS(CONTIGUOUS));
}

static gboolean reads_directly(Node *value, Node *stored) {
  g_autoptr(GPtrArray) nodes = graph_toposort_where(value, is_computed, NULL);
  for (guint i = 0; i < nodes->len; i++)
    if (nodes_at(nodes, i)->op == OP_VIEW && nodes_at(nodes, i)->src[0] == stored)
      return TRUE;
  return FALSE;
}

/* A VIEW as what is inside its mask, stored and then padded. NULL unless that has a constant shape
 * of at most `limit` elements. */
static Node *with_window_stored(Store *store, Node *node, Wide limit) {
  View view = view_of(store, node);
  Shape window = view_window(store, &view);
  View inside = view_contiguous(store, &window);
  View padding = view;
  padding.position = inside.position;
  inside.position = view.position;
  for (guint axis = 0; axis < window.rank; axis++) {
    Dim from = view.from[axis];
    if (window.dims[axis].node != NULL || !dim_at_most(store, dim_number(0), from) ||
        !dim_at_most(store, view.to[axis], view.shape.dims[axis]))
      return NULL;
    inside.position.offset = dim_add(store, inside.position.offset,
                                     dim_multiply(store, from, inside.position.strides[axis]));
    padding.position.offset = dim_subtract(
        store, padding.position.offset, dim_multiply(store, from, padding.position.strides[axis]));
  }
  if (shape_largest_count(&window) > limit || shape_largest_count(&window) == 0)
    return NULL;
  Node *part = view_apply(store, &inside, node->src[0]);
  return view_apply(store, &padding, BUILD(store, OP_CONTIGUOUS, part->dtype, part));
}

HELPER(store_written_part, OPS(ASSIGN)) {
  Store *store = rewriter_store(rewriter);
  Node *assign = arguments[0], *choice = assign->src[1];
  Node *old = choice->op == OP_WHERE ? choice->src[2] : NULL;
  if (old == NULL || (old->op == OP_ASSIGN ? old->src[0] : old) != assign->src[0] ||
      choice->src[1]->op != OP_VIEW)
    return decline(rewriter, "it does not write a view over a part of the old contents");
  Node *lowest = choice->src[1];
  while (lowest->src[0]->op == OP_VIEW)
    lowest = lowest->src[0];
  Node *stored = reads_directly(lowest, old)
                     ? with_window_stored(store, lowest, shape_largest_count(old->shape) / 2)
                     : NULL;
  if (stored == NULL)
    return decline(rewriter, "the part is large, or is not computed from the old contents");
  Node *part = graph_substitute(store, choice->src[1], &lowest, &stored, 1);
  return build_with_source(store, assign, 1, build_with_source(store, choice, 1, part));
}

/* Reductions */

/* The most elements that go into one result. */
static Wide reduced_count(Node *reduction) {
  Shape reduced = {reduction->n_arg - 1};
  for (guint i = 0; i < reduced.rank; i++)
    reduced.dims[i] = reduction->src[0]->shape->dims[arg_list(reduction, LIST_AXES)[i]];
  return shape_largest_count(&reduced);
}

HELPER(empty_reduction_as_identity, OPS(REDUCE_AXIS)) {
  Node *reduction = arguments[0];
  if (reduced_count(reduction) > 0)
    return decline(rewriter, "none of its axes is empty");
  return filled_like(rewriter_store(rewriter), reduction,
                     arith_identity((Op)reduction->arg[ARG_OP], node_scalar(reduction)));
}

gboolean reduction_collapses(Node *reduction) {
  Node *source = reduction->src[0];
  while (node_is(source, OPS_VIEWING | OPS(CAST)))
    source = source->src[0];
  return reduction->arg[ARG_OP] == OP_ADD && node_is(source, OPS_BETWEEN(CONST, BIND));
}

static gint64 count_parts(Dim size) {
  gint64 parts = size.node == NULL ? MOST_PARTS : 1;
  while (parts > 1 && size.value % parts != 0)
    parts--;
  return parts;
}

static Node *reduce_along(Store *store, Node *tensor, const gint64 *words, guint count) {
  return store_intern(store, &(NodeSpec){OP_REDUCE_AXIS, tensor->dtype, 1, count, &tensor, words});
}

/* Cuts `axis` into parts, reduces each part, and then the parts. They are counted by a new axis at
 * `place`, which is `axis` or before it. */
static Node *reduce_by_parts(Store *store, Node *reduction, guint axis, gint64 parts, guint place) {
  View cut = view_contiguous(store, reduction->src[0]->shape);
  Dim length = dim_number(cut.shape.dims[axis].value / parts);
  Dim stride = dim_multiply(store, cut.position.strides[axis], length);
  cut.shape.dims[axis] = cut.to[axis] = length;
  for (guint i = cut.shape.rank++; i > place; i--) {
    cut.shape.dims[i] = cut.to[i] = cut.shape.dims[i - 1];
    cut.position.strides[i] = cut.position.strides[i - 1];
  }
  cut.shape.dims[place] = cut.to[place] = dim_number(parts);
  cut.position.strides[place] = stride;
  gint64 words[1 + MAX_RANK] = {reduction->arg[ARG_OP]};
  for (guint i = 1; i < reduction->n_arg; i++)
    words[i] = reduction->arg[i] + (reduction->arg[i] >= place);
  Node *partial =
      reduce_along(store, view_apply(store, &cut, reduction->src[0]), words, reduction->n_arg);
  Node *total = reduce_along(store, partial, (gint64[]){words[ARG_OP], place}, 2);
  return build_with_dims(store, OP_RESHAPE, total, reduction->shape->dims, reduction->shape->rank);
}

HELPER(reduce_in_two_stages, OPS(REDUCE_AXIS)) {
  Node *reduction = arguments[0];
  if (reduced_count(reduction) < LONG_REDUCTION ||
      shape_largest_count(reduction->shape) >= FEW_RESULTS)
    return decline(rewriter, "it is short, or has results enough to share out");
  if (reduction_collapses(reduction))
    return decline(rewriter, "its loop will be folded away");
  for (guint i = 1; i < reduction->n_arg && reduction->shape->rank < MAX_RANK; i++) {
    gint64 parts = count_parts(reduction->src[0]->shape->dims[reduction->arg[i]]);
    if (parts >= FEWEST_PARTS)
      return reduce_by_parts(rewriter_store(rewriter), reduction, (guint)reduction->arg[i], parts,
                             (guint)reduction->arg[i]);
  }
  return decline(rewriter, "none of its axes falls into enough equal parts");
}

HELPER(multiply_in_blocks, OPS(REDUCE_AXIS)) {
  Store *store = rewriter_store(rewriter);
  Node *reduction = arguments[0];
  if (reduced_count(reduction) < LONG_PRODUCT || reduction->shape->rank == MAX_RANK ||
      !is_large_product(store, reduction))
    return decline(rewriter, "it is not a matmul or a convolution with long sums");
  Wide fewest = ceil_div(reduced_count(reduction), PRODUCT_BLOCK);
  Wide most = MIN(4 * fewest, MAX_BLOCK_RESULTS / shape_largest_count(reduction->shape));
  guint axis = (guint)reduction->arg[1];
  Dim size = reduction->src[0]->shape->dims[axis];
  /* The blocks go first, so that each is a product like the whole. */
  for (Wide parts = fewest; size.node == NULL && parts <= MIN(most, size.value); parts++)
    if (size.value % parts == 0)
      return reduce_by_parts(store, reduction, axis, (gint64)parts, 0);
  return decline(rewriter, "its first axis has no equal blocks, or their results are too large");
}
