/* A ShapeTracker: any chain of movement ops, as the fewest views that merging finds. In a graph it
 * is a chain of VIEW nodes. */
#pragma once

#include "core/compiler/shape/view.h"

typedef struct {
  Store *store;
  Shape source;  /* of the tensor that it reads */
  GArray *views; /* View, never none; the first reads the source, each other the one before it */
} ShapeTracker;

void tracker_free(ShapeTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShapeTracker, tracker_free)

/* The movement ops and VIEWs from `base` up to `node`; all of them if `base` is NULL. */
ShapeTracker *tracker_of(Store *store, Node *node, Node *base);
/* The chain of VIEW nodes on `tensor`. */
Node *tracker_apply(const ShapeTracker *tracker, Node *tensor);

/* Puts each element that those ops read back in its place, with zeros at the others. NULL unless
 * the strides show that no element is read twice. */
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
