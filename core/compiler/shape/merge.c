/* Merging two views: the outer one's position is split into an affine index along each axis of the
 * inner one, through which the inner strides and mask are then carried out. */
#include "core/compiler/shape/view.h"

/* `a += b * factor` */
static void affine_add(Store *store, guint rank, Affine *a, const Affine *b, Dim factor) {
  a->offset = dim_add(store, a->offset, dim_multiply(store, b->offset, factor));
  for (guint axis = 0; axis < rank; axis++)
    a->strides[axis] =
        dim_add(store, a->strides[axis], dim_multiply(store, b->strides[axis], factor));
}

static gboolean stays_within(Store *store, const View *view, const Affine *affine, Dim from,
                             Dim to) {
  Dim low;
  Dim high;
  return view_range(store, view, affine, &low, &high) && dim_at_most(store, from, low) &&
         dim_below(store, high, to);
}

/* The affine function that agrees with `value // divisor` at the mask's first element and one step
 * from there along each axis. */
static Affine guess_quotient(Store *store, const View *view, const Affine *value, Dim divisor) {
  Shape window = view_window(store, view);
  Dim corner = value->offset;
  for (guint axis = 0; axis < window.rank; axis++)
    corner = dim_add(store, corner, dim_multiply(store, view->from[axis], value->strides[axis]));
  Dim at_corner = dim_quotient(store, corner, divisor);
  Affine quotient = {at_corner};
  for (guint axis = 0; axis < window.rank; axis++) {
    if (dim_is(window.dims[axis], 1))
      continue;
    Dim beside = dim_quotient(store, dim_add(store, corner, value->strides[axis]), divisor);
    quotient.strides[axis] = dim_subtract(store, beside, at_corner);
    quotient.offset = dim_subtract(store, quotient.offset,
                                   dim_multiply(store, view->from[axis], quotient.strides[axis]));
  }
  return quotient;
}

/* If `value // divisor` is affine inside the mask, leaves it in `value` and gives the remainder. */
static gboolean split_off(Store *store, const View *view, Affine *value, Dim divisor,
                          Affine *remainder) {
  Affine quotient = guess_quotient(store, view, value, divisor);
  *remainder = *value;
  affine_add(store, view->shape.rank, remainder, &quotient,
             dim_multiply(store, divisor, dim_number(-1)));
  if (!stays_within(store, view, remainder, dim_number(0), divisor))
    return FALSE;
  *value = quotient;
  return TRUE;
}

/* An axis that the mask cuts down to one index only adds to the offset. */
static Affine without_single_axes(Store *store, const View *view) {
  Shape window = view_window(store, view);
  Affine position = view->position;
  for (guint axis = 0; axis < window.rank; axis++)
    if (dim_is(window.dims[axis], 1)) {
      Dim distance = dim_multiply(store, view->from[axis], position.strides[axis]);
      position.offset = dim_add(store, position.offset, distance);
      position.strides[axis] = dim_number(0);
    }
  return position;
}

guint view_project(Store *store, const View *view, const Shape *source, AxisRun *runs) {
  guint outermost = 0;
  while (outermost < source->rank && dim_is(source->dims[outermost], 1))
    outermost++;
  Affine rest = without_single_axes(store, view);
  Dim run_size = dim_number(1);
  guint count = 0;
  for (guint axis = source->rank, end = axis; axis-- > outermost;) {
    if (dim_is(source->dims[axis], 1)) {
      end -= end == axis + 1;
      continue;
    }
    run_size = dim_multiply(store, run_size, source->dims[axis]);
    runs[count] = (AxisRun){axis, end, rest};
    if (axis == outermost || split_off(store, view, &rest, run_size, &runs[count].position)) {
      count++;
      end = axis;
      run_size = dim_number(1);
    }
  }
  return count;
}

/* Masks */

/* Drops the indices along `axis` at which `value >= least` fails whatever the other axes are. */
static void narrow_axis(Store *store, View *view, guint axis, const Affine *value, Dim least) {
  Affine others = *value;
  others.strides[axis] = dim_number(0);
  Dim low;
  Dim high;
  view_range(store, view, &others, &low, &high);
  gint64 stride = value->strides[axis].value;
  Dim room = dim_floor_divide(store, dim_subtract(store, high, least), dim_number(ABS(stride)));
  if (stride > 0)
    view->from[axis] = dim_max(store, view->from[axis], dim_subtract(store, dim_number(0), room));
  else
    view->to[axis] = dim_min(store, view->to[axis], dim_add(store, room, dim_number(1)));
}

static gboolean make_blank(View *view) {
  view->from[0] = view->to[0] = dim_number(0);
  return view->shape.rank > 0;
}

/* Narrows the mask to exactly where `value >= least`. Fails if that is not a box. */
static gboolean require_at_least(Store *store, View *view, const Affine *value, Dim least) {
  Dim low;
  Dim high;
  if (!view_range(store, view, value, &low, &high))
    return FALSE;
  if (dim_at_most(store, least, low))
    return TRUE;
  if (dim_below(store, high, least))
    return make_blank(view);
  guint n_varying = 0;
  for (guint axis = 0; axis < view->shape.rank; axis++) {
    if (value->strides[axis].node != NULL)
      return FALSE;
    if (value->strides[axis].value != 0) {
      narrow_axis(store, view, axis, value, least);
      n_varying++;
    }
  }
  view_range(store, view, value, &low, &high);
  return n_varying == 1 || view_is_blank(store, view) || dim_at_most(store, least, low);
}

/* Each bound may become a box only once the other has narrowed the mask. */
static gboolean require_within(Store *store, View *view, const Affine *value, Dim from, Dim to) {
  Affine negated = {0};
  affine_add(store, view->shape.rank, &negated, value, dim_number(-1));
  Dim least_negated = dim_subtract(store, dim_number(1), to);
  gboolean above = require_at_least(store, view, value, from);
  gboolean below = require_at_least(store, view, &negated, least_negated);
  above = above || require_at_least(store, view, value, from);
  return above && (below || require_at_least(store, view, &negated, least_negated));
}

/* One spelling for a view that reads nothing. */
static gboolean merge_to_blank(Store *store, const Shape *shape, View *merged) {
  *merged = view_contiguous(store, shape);
  merged->position = (Affine){0};
  return make_blank(merged);
}

gboolean view_merge(Store *store, const View *inner, const View *outer, View *merged) {
  if (view_is_blank(store, inner) || view_is_blank(store, outer))
    return merge_to_blank(store, &outer->shape, merged);
  View source = view_minify(store, inner);
  AxisRun runs[MAX_RANK];
  guint n_runs = view_project(store, outer, &source.shape, runs);
  /* An axis that is left over has size 1 and a symbolic mask, or shares its run with another. */
  if (n_runs != source.shape.rank)
    return FALSE;
  View result = *outer;
  result.position = (Affine){source.position.offset};
  for (guint i = 0; i < n_runs; i++) {
    guint axis = runs[i].first;
    affine_add(store, outer->shape.rank, &result.position, &runs[i].position,
               source.position.strides[axis]);
    if (view_axis_is_masked(store, &source, axis) &&
        !require_within(store, &result, &runs[i].position, source.from[axis], source.to[axis]))
      return FALSE;
    if (view_is_blank(store, &result))
      return merge_to_blank(store, &outer->shape, merged);
  }
  result.position = without_single_axes(store, &result);
  *merged = result;
  return TRUE;
}
