/* A View reads a flattened tensor by an offset and strides, inside a mask, and is zero outside it.
 * Every movement op is one, and a VIEW node holds one. */
#pragma once

#include "core/compiler/shape/dim.h"

#define OPS_VIEWING (OPS_MOVEMENT | OPS(VIEW))

/* `offset + Σ index[axis] * strides[axis]`, over the axes of some view. */
typedef struct {
  Dim offset;
  Dim strides[MAX_RANK];
} Affine;

typedef struct {
  Shape shape;
  Affine position;
  Dim from[MAX_RANK], to[MAX_RANK]; /* the mask: `from <= index < to` on every axis */
} View;

/* Row-major from the start, and unmasked. */
View view_contiguous(Store *store, const Shape *shape);
/* How a node of OPS_VIEWING reads its first source. */
View view_of(Store *store, Node *node);
/* A VIEW node. */
Node *view_apply(Store *store, const View *view, Node *tensor);

/* The sizes of the mask. */
Shape view_window(Store *store, const View *view);
gboolean view_axis_is_masked(Store *store, const View *view, guint axis);
/* Whether it reads the first elements of its source in order, and no zeros. */
gboolean view_is_contiguous(Store *store, const View *view);
/* Whether the mask is known to leave nothing. */
gboolean view_is_blank(Store *store, const View *view);
/* The least and the greatest value of `affine` inside the mask, if that is not empty. Fails if a
 * stride's sign is unknown. */
gboolean view_range(Store *store, const View *view, const Affine *affine, Dim *low, Dim *high);

/* The same elements in the same order, with as few axes as possible. */
View view_minify(Store *store, const View *view);
/* The one view that does what `outer` does on the result of `inner`, if it finds one. */
gboolean view_merge(Store *store, const View *inner, const View *outer, View *merged);

/* Where a view's elements lie along the axes of its source. The source's axes fall into runs, as
 * short as can be, such that the row-major position within each run is affine. */
typedef struct {
  guint first, end; /* axes of the source; the first is never of size 1 */
  Affine position;
} AxisRun;

/* Fills `runs`, innermost first, and returns how many there are: at most the source's rank. */
guint view_project(Store *store, const View *view, const Shape *source, AxisRun *runs);

/* Index arithmetic. `indices` are scalars of type `index`, one for each axis of the view. */

Node *view_position(Store *store, const View *view, Node *const *indices);
/* Whether the element is inside the mask; NULL if every one is. */
Node *view_mask(Store *store, const View *view, Node *const *indices);
/* The same element's index along each axis of `source`. */
void view_source_indices(Store *store, const View *view, const Shape *source, Node *const *indices,
                         Node **source_indices);
