#include "core/eval/mapping.h"

static gboolean is_unmasked(const Digit *digit) {
  return digit->from <= 0 && digit->to >= digit->size;
}

/* Every digit costs a division, so neighbours that step as one are joined. */
void mapping_append(Mapping *mapping, Digit digit) {
  Digit *last = mapping->rank > 0 ? &mapping->digits[mapping->rank - 1] : NULL;
  if (digit.size == 1 && is_unmasked(&digit))
    return;
  if (last != NULL && is_unmasked(last) && is_unmasked(&digit) &&
      last->stride == offset_after(0, digit.size, digit.stride)) {
    gint64 size = offset_after(0, last->size, digit.size);
    *last = (Digit){size, digit.stride, 0, size};
  } else {
    mapping->digits[mapping->rank++] = digit;
  }
}

gboolean mapping_apply(const Mapping *mapping, gint64 position, gint64 *mapped) {
  gint64 offset = mapping->offset;
  for (guint axis = mapping->rank; axis-- > 0;) {
    const Digit *digit = &mapping->digits[axis];
    gint64 higher = position < digit->size ? 0 : position / digit->size;
    gint64 at = position - higher * digit->size;
    if (at < digit->from || at >= digit->to)
      return FALSE;
    offset = offset_after(offset, at, digit->stride);
    position = higher;
  }
  *mapped = offset;
  return TRUE;
}

/* How many values, from `at` on by `step`, a digit takes before it meets its mask or its end. */
static gint64 steps_within(const Digit *digit, gint64 at, gint64 step) {
  gint64 from = CLAMP(digit->from, 0, digit->size), to = CLAMP(digit->to, from, digit->size);
  if (step > 0)
    return ((at < from ? from : at < to ? to : digit->size) - 1 - at) / step + 1;
  return (at - (at >= to ? to : at >= from ? from : 0)) / -step + 1;
}

gboolean mapping_follow(const Mapping *mapping, Run *run) {
  gint64 position = run->position, steps = run->stride;
  run->stride = 0;
  for (guint axis = mapping->rank; axis-- > 0;) {
    const Digit *digit = &mapping->digits[axis];
    gint64 step = steps % digit->size;
    if (step != 0)
      run->length = MIN(run->length, steps_within(digit, position % digit->size, step));
    run->stride = offset_after(run->stride, step, digit->stride);
    position /= digit->size;
    steps /= digit->size;
  }
  if (steps != 0 || position != 0)
    run->length = 1;
  return mapping_apply(mapping, run->position, &run->position);
}
