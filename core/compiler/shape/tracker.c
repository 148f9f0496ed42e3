#include "core/compiler/shape/tracker.h"

#include "core/ir/graph.h"

static View *view_at(const ShapeTracker *tracker, guint position) {
  return &g_array_index(tracker->views, View, position);
}

static View *last_view(const ShapeTracker *tracker) {
  return view_at(tracker, tracker->views->len - 1);
}

static ShapeTracker *tracker_new(Store *store, const Shape *source) {
  ShapeTracker *tracker = g_new(ShapeTracker, 1);
  *tracker = (ShapeTracker){store, *source, g_array_new(FALSE, FALSE, sizeof(View))};
  View whole = view_contiguous(store, source);
  g_array_append_val(tracker->views, whole);
  return tracker;
}

void tracker_free(ShapeTracker *tracker) {
  if (tracker == NULL)
    return;
  g_array_unref(tracker->views);
  g_free(tracker);
}

static void tracker_push(ShapeTracker *tracker, const View *view) {
  View top = *view;
  while (tracker->views->len > 0 && view_merge(tracker->store, last_view(tracker), &top, &top))
    g_array_set_size(tracker->views, tracker->views->len - 1);
  g_array_append_val(tracker->views, top);
}

ShapeTracker *tracker_of(Store *store, Node *node, Node *base) {
  g_autoptr(GPtrArray) chain = g_ptr_array_new();
  for (; node != base && node_is(node, OPS_VIEWING); node = node->src[0])
    g_ptr_array_add(chain, node_key(node));
  ShapeTracker *tracker = tracker_new(store, node->shape);
  for (guint i = chain->len; i-- > 0;) {
    View view = view_of(store, nodes_at(chain, i));
    tracker_push(tracker, &view);
  }
  return tracker;
}

Node *tracker_apply(const ShapeTracker *tracker, Node *tensor) {
  for (guint i = 0; i < tracker->views->len; i++)
    tensor = view_apply(tracker->store, view_at(tracker, i), tensor);
  return tensor;
}

/* Inversion */

/* The axes with more than one index, longest stride first. FALSE if a stride is symbolic or 0. */
static gboolean sort_by_stride(const View *view, const Shape *window, guint *order, guint *count) {
  const Dim *strides = view->position.strides;
  *count = 0;
  for (guint axis = 0; axis < window->rank; axis++) {
    if (dim_is(window->dims[axis], 1))
      continue;
    if (strides[axis].node != NULL || strides[axis].value == 0)
      return FALSE;
    guint at = (*count)++;
    for (; at > 0 && ABS(strides[order[at - 1]].value) < ABS(strides[axis].value); at--)
      order[at] = order[at - 1];
    order[at] = axis;
  }
  return *count < MAX_RANK;
}

static void append_axis(View *view, Dim size, Dim stride, Dim to) {
  guint axis = view->shape.rank++;
  view->shape.dims[axis] = size;
  view->position.strides[axis] = stride;
  view->to[axis] = to;
}

/* The view that lays the elements of `view` out as they are in its source, gaps and all, from the
 * lowest one on. Fails unless each axis fits evenly inside one step of the next longer stride. */
static gboolean spread_out(Store *store, const View *view, View *spread) {
  Shape window = view_window(store, view);
  View whole = view_contiguous(store, &view->shape);
  guint order[MAX_RANK];
  guint count = 0;
  if (!sort_by_stride(view, &window, order, &count))
    return FALSE;
  *spread = (View){0};
  for (guint axis = 0; axis < window.rank; axis++) {
    gboolean falls = dim_bounds(view->position.strides[axis]).min < 0;
    Dim first = falls ? dim_add(store, view->to[axis], dim_number(-1)) : view->from[axis];
    spread->position.offset = dim_add(store, spread->position.offset,
                                      dim_multiply(store, first, whole.position.strides[axis]));
  }
  gint64 step = 1;
  for (guint i = 0; i < count; i++) {
    gint64 stride = view->position.strides[order[i]].value;
    Dim length = window.dims[order[i]];
    Dim size = i == 0 ? length : dim_number(step / ABS(stride));
    if (i > 0 && (step % stride != 0 || !dim_at_most(store, length, size)))
      return FALSE;
    append_axis(
        spread, size,
        dim_multiply(store, whole.position.strides[order[i]], dim_number(stride < 0 ? -1 : 1)),
        length);
    step = ABS(stride);
  }
  append_axis(spread, dim_number(step), dim_number(0), dim_number(1));
  return TRUE;
}

static ShapeTracker *view_invert(Store *store, const View *view, const Shape *source) {
  Dim count = shape_count(store, source);
  View spread = *view;
  View placed = {0};
  append_axis(&placed, count, dim_number(1), dim_number(0));
  if (!view_is_blank(store, view)) {
    Dim high;
    if (!spread_out(store, view, &spread) ||
        !view_range(store, view, &view->position, &placed.from[0], &high))
      return NULL;
    placed.position.offset = dim_subtract(store, dim_number(0), placed.from[0]);
    placed.to[0] =
        dim_min(store, count, dim_add(store, placed.from[0], shape_count(store, &spread.shape)));
  }
  View reshaped = view_contiguous(store, source);
  ShapeTracker *inverse = tracker_new(store, &view->shape);
  tracker_push(inverse, &spread);
  tracker_push(inverse, &placed);
  tracker_push(inverse, &reshaped);
  return inverse;
}

ShapeTracker *tracker_inverse_of(Store *store, Node *node, Node *base) {
  g_autoptr(ShapeTracker) inverse = tracker_new(store, node->shape);
  for (; node != base && node_is(node, OPS_VIEWING); node = node->src[0]) {
    const Shape *source = node->src[0]->shape;
    View view = node->op == OP_RESHAPE ? view_contiguous(store, source) : view_of(store, node);
    if (node->op == OP_RESHAPE) {
      tracker_push(inverse, &view);
      continue;
    }
    g_autoptr(ShapeTracker) undone = view_invert(store, &view, source);
    if (undone == NULL)
      return NULL;
    for (guint i = 0; i < undone->views->len; i++)
      tracker_push(inverse, view_at(undone, i));
  }
  return g_steal_pointer(&inverse);
}

/* Strides and size */

/* Adds to `along` a move of `distance` positions within a run of axes, whose own strides are
 * `below`. */
static void move_within(Store *store, AxisStride *along, Dim distance, const AxisRun *run,
                        const AxisStride *below) {
  if (dim_is(distance, 0))
    return;
  along->is_regular &= run->end == run->first + 1 && below[run->first].is_regular;
  along->stride =
      dim_add(store, along->stride, dim_multiply(store, distance, below[run->first].stride));
  for (guint axis = run->first; axis < run->end; axis++)
    along->is_masked |= below[axis].is_masked;
}

void tracker_real_strides(const ShapeTracker *tracker, AxisStride *strides) {
  Store *store = tracker->store;
  Shape source = {1, {shape_count(store, &tracker->source)}};
  AxisStride below[MAX_RANK] = {{TRUE, dim_number(1), FALSE}};
  for (guint i = 0; i < tracker->views->len; i++) {
    gboolean is_last = i + 1 == tracker->views->len;
    View view = is_last ? *view_at(tracker, i) : view_minify(store, view_at(tracker, i));
    AxisRun runs[MAX_RANK];
    guint n_runs = view_project(store, &view, &source, runs);
    AxisStride here[MAX_RANK];
    for (guint axis = 0; axis < view.shape.rank; axis++) {
      here[axis] = (AxisStride){TRUE, dim_number(0), view_axis_is_masked(store, &view, axis)};
      for (guint run = 0; run < n_runs; run++)
        move_within(store, &here[axis], runs[run].position.strides[axis], &runs[run], below);
    }
    memcpy(is_last ? strides : below, here, view.shape.rank * sizeof *here);
    source = view.shape;
  }
}

Wide tracker_real_size(const ShapeTracker *tracker) {
  const View *first = view_at(tracker, 0);
  Wide whole = shape_largest_count(&tracker->source);
  Dim low;
  Dim high;
  if (view_is_blank(tracker->store, first) || view_is_blank(tracker->store, last_view(tracker)))
    return 0;
  if (!view_range(tracker->store, first, &first->position, &low, &high))
    return whole;
  return MIN(dim_bounds(high).max + 1, whole);
}
