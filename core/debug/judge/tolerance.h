/* When one value may stand for another. */
#pragma once

#include "core/eval/cell.h"
#include "core/trace/trace.h"

/* How close floats must be, by what a rule or a compiler promises:
 *
 *   exact        the same bits
 *   approximate  within `ulps`
 *   reordered    within the errors that the two cells carry
 *   fast math    the same, or within a small fraction of the values' size. Nothing is owed to an
 *                infinity or a NaN */
typedef struct {
  Promise promise;
  gdouble ulps;
  gdouble typical_size; /* of the values around this one, for fast math; 0 if it is alone */
  /* The second value is a whole compiled program's, whose own errors excuse no more than the
   * cancellation in `1 - x` does. A wrong program could claim any error. */
  gboolean is_of_program;
} Tolerance;

/* Of the pairs that were not found to differ. */
typedef struct {
  gint64 agreed;
  gint64 untold; /* almost any value would have done: the first was undefined, NaN or too vague */
} Tally;

/* Whether `after` may stand for `before`. Nothing is owed where `before` is undefined. */
gboolean cells_agree(const Cell *before, const Cell *after, Tolerance tolerance, Tally *tally);

/* Finds the typical size of some floats: their geometric mean, which a few huge ones hardly move.
 * All zeros is one that has seen none. */
typedef struct {
  gint64 exponents, count;
} Sizing;

void sizing_add(Sizing *sizing, const Cell *cell);
gdouble sizing_typical(const Sizing *sizing);
