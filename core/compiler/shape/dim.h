/* Arithmetic on sizes, strides and offsets that may be symbolic.
 *
 * Results are polynomials in a normal form, so `(n + 1) * 2 - n` and `n + 2` are the same Dim. A
 * number beyond MAX_DIM stays an unevaluated node, so nothing here overflows. */
#pragma once

#include "core/ir/node.h"

static inline Dim dim_number(gint64 value) {
  return (Dim){value, NULL};
}

static inline gboolean dim_is(Dim dim, gint64 value) {
  return dim.node == NULL && dim.value == value;
}

static inline Bounds dim_bounds(Dim dim) {
  return dim.node != NULL ? dim.node->bounds : (Bounds){dim.value, dim.value};
}

/* To and from a scalar of type `index`. */
Dim dim_from_node(Store *store, Node *node);
Node *dim_to_node(Store *store, Dim dim);

Dim dim_add(Store *store, Dim a, Dim b);
Dim dim_subtract(Store *store, Dim a, Dim b);
Dim dim_multiply(Store *store, Dim a, Dim b);
Dim dim_min(Store *store, Dim a, Dim b);
Dim dim_max(Store *store, Dim a, Dim b);
/* Rounds down. `b` is not the number 0. */
Dim dim_floor_divide(Store *store, Dim a, Dim b);
/* A `q` without a division in it that leaves `a - q * b` small; for numbers, the floor of a / b. */
Dim dim_quotient(Store *store, Dim a, Dim b);

/* Whether it holds for every value of the variables, as far as can be shown. */
gboolean dim_same(Store *store, Dim a, Dim b);
gboolean dim_at_most(Store *store, Dim a, Dim b);
gboolean dim_below(Store *store, Dim a, Dim b);

Dim shape_count(Store *store, const Shape *shape);
/* The most elements that it can have; UNBOUNDED if that is past MAX_DIM. */
Wide shape_largest_count(const Shape *shape);
/* Writes each size at its largest. */
void shape_largest(const Shape *shape, gint64 *sizes);

void dim_append(GString *out, Dim dim);
/* "(2, n + 1)". */
void shape_append(GString *out, const Shape *shape);
