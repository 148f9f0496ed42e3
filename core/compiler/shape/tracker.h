/* A ShapeTracker: any chain of movement ops, as the fewest views that merging finds. In a graph it
 * is a chain of VIEW nodes. */
#pragma once

#include "core/compiler/shape/view.h"

typedef struct {
  Store *store;
  Shape source;  /* of the tensor that it reads */
  GArray *views; /* View, never none; the first reads the source, each other the one before it */
} ShapeTracker;

/* Reads `source` as it is. */
ShapeTracker *tracker_new(Store *store, const Shape *source);
void tracker_free(ShapeTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShapeTracker, tracker_free)

/* The movement ops and VIEWs from `base` up to `node`. A `base` of NULL takes all that there are.
 */
ShapeTracker *tracker_of(Store *store, Node *node, Node *base);
void tracker_push(ShapeTracker *tracker, const View *view);
/* Goes on to do what `outer` does. */
void tracker_compose(ShapeTracker *tracker, const ShapeTracker *outer);
/* The chain of VIEW nodes on `tensor`. */
Node *tracker_apply(const ShapeTracker *tracker, Node *tensor);

/* Puts each element that `view` reads from `source` back in its place, with zeros at the others.
 * NULL unless the strides show that no element is read twice. */
ShapeTracker *view_invert(Store *store, const View *view, const Shape *source);
/* The same for the movement ops and VIEWs from `base` up to `node`. */
ShapeTracker *tracker_inverse_of(Store *store, Node *node, Node *base);

/* What a move along one axis of the result does. */
typedef struct {
  gboolean is_regular; /* it moves through the source by `stride`, wherever both ends are read */
  Dim stride;
  gboolean is_masked; /* it may cross the edge of a mask */
} AxisStride;

/* Fills `strides`, one for each axis. */
void tracker_real_strides(const ShapeTracker *tracker, AxisStride *strides);
/* How long the source must be: past the last element that the first view can read. */
Wide tracker_real_size(const ShapeTracker *tracker);
