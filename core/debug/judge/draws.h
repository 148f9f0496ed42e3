/* The distributions that a sampler draws from. `bits` is a stream of random bits. */
#pragma once

#include "core/eval/cell.h"

typedef enum {
  DRAW_ORDINARY,
  DRAW_EDGE, /* limits of the type, powers of two; zeros of both signs, infinities and NaN */
  DRAW_HINT, /* at or next to a hint, or to a simple term of two */
  DRAW_SMALL,
  DRAW_ANY,
  N_COMMON_DRAWS,
  /* Sums and products of these are exact, so a result has no rounding error to hide behind. They
   * are sixteenths, or integers small enough to index anything. */
  DRAW_COARSE = N_COMMON_DRAWS,
  DRAW_POSITIVE,
} Distribution;

/* A number below `count`; any 64 bits if that is 0. */
guint64 draw_below(guint64 *bits, guint64 count);

/* `hints` are Cells. */
Wide draw_integer(Distribution from, const GArray *hints, guint64 bits, Wide min, Wide max);
/* With `is_tame`, the result is finite and of moderate size. */
Value draw_float(Distribution from, const GArray *hints, guint64 bits, ScalarType type,
                 gboolean is_tame);
