#include "core/debug/judge/tolerance.h"

#include <math.h>

/* A compiler that assumes fast math may spread an error further than the graph as written does. */
#define FAST_MATH_SPREAD 4.0
/* A value whose error is above this part of its size says next to nothing. */
#define VAGUE 0.25

/* Some ten times the worst that tinygrad's correct kernels reach, decompositions included. */
static gdouble fast_math_fraction(ScalarType type) {
  switch (type) {
  case TYPE_FLOAT64:
    return 1e-11;
  case TYPE_FLOAT32:
    return 4e-5;
  case TYPE_FLOAT16:
    return 1e-2;
  case TYPE_BFLOAT16:
    return 4e-2;
  default:
    return scalar_is_float(type) ? 0.2 : 0;
  }
}

static gboolean is_near_in_fast_math(const Cell *before, const Cell *after, gdouble typical_size) {
  gdouble size = scalar_is_float(before->type) ? fabs(before->value.f) + typical_size : 0;
  Cell widened = *before, tamed = *after;
  widened.error = FAST_MATH_SPREAD * before->error + fast_math_fraction(before->type) * size;
  /* A decomposition works on the bits of inexact values, which leaves its error unbounded. */
  tamed.error = isfinite(after->error) ? after->error : 0;
  return !isfinite(size) || cell_is_near(&widened, &tamed);
}

static gboolean values_agree(const Cell *before, const Cell *after, Tolerance tolerance) {
  if (value_same(before->type, before->value, after->value))
    return TRUE;
  switch (tolerance.promise) {
  case PROMISE_APPROXIMATE:
    return scalar_is_float(before->type) &&
           value_ulps_apart(before->type, before->value, after->value) <= tolerance.ulps;
  case PROMISE_REORDERED:
    return cell_is_near(before, after);
  case PROMISE_FAST_MATH:
    return is_near_in_fast_math(before, after, tolerance.typical_size);
  default:
    return FALSE;
  }
}

/* Of two values that agree: whether that is only because so many would. */
static gboolean says_nothing(const Cell *before, const Cell *after, gdouble typical_size) {
  gdouble distance = cell_distance(before, after);
  if (!scalar_is_float(before->type))
    return distance > 0;
  gdouble size = isfinite(before->value.f) ? fabs(before->value.f) : 0;
  return isnan(before->value.f) || distance > VAGUE * (size + typical_size);
}

gboolean cells_agree(const Cell *before, const Cell *after, Tolerance tolerance, Tally *tally) {
  if ((before->flags & CELL_UNDEFINED) || (after->flags & CELL_UNKNOWN)) {
    tally->untold++;
    return TRUE;
  }
  if ((after->flags & CELL_DIVIDED) && tolerance.promise != PROMISE_FAST_MATH)
    return FALSE;
  Cell wanted = *before, got = *after;
  if (!scalar_is_float(wanted.type) && !scalar_is_float(got.type) && wanted.type != got.type) {
    /* An index is given a size. */
    if (value_to_wide(wanted.type, wanted.value) != value_to_wide(got.type, got.value) &&
        wanted.error == 0)
      return FALSE;
    got.type = wanted.type;
  } else if (wanted.type != got.type) {
    /* A float may be kept as its bits. */
    if (scalar_size(wanted.type) != scalar_size(got.type))
      return FALSE;
    ScalarType type = scalar_is_float(wanted.type) ? wanted.type : got.type;
    wanted = cell_reinterpret(wanted, type);
    got = cell_reinterpret(got, type);
  }
  if (tolerance.is_of_program)
    got.error = tolerance.promise == PROMISE_FAST_MATH && isfinite(got.error)
                    ? MIN(got.error, fast_math_fraction(got.type))
                    : 0;
  if (!values_agree(&wanted, &got, tolerance))
    return FALSE;
  *(says_nothing(&wanted, &got, tolerance.typical_size) ? &tally->untold : &tally->agreed) += 1;
  return TRUE;
}

void sizing_add(Sizing *sizing, const Cell *cell) {
  if (scalar_is_float(cell->type) && isnormal(cell->value.f) && !(cell->flags & CELL_UNDEFINED)) {
    sizing->exponents += ilogb(cell->value.f);
    sizing->count++;
  }
}

gdouble sizing_typical(const Sizing *sizing) {
  return sizing->count == 0 ? 0 : exp2((gdouble)sizing->exponents / (gdouble)sizing->count + 0.5);
}
