/* Where each element of a moved tensor comes from, at known sizes. */
#pragma once

#include "core/ir/node.h"

/* A digit of a row-major position. It adds `stride` times itself to the source's position, and
 * masks the element unless it is in [from, to). */
typedef struct {
  gint64 size, stride, from, to;
} Digit;

typedef struct {
  guint rank;
  Digit digits[MAX_RANK];
  gint64 offset;
} Mapping;

/* Strides wrap rather than trap; the position that they lead to is checked against its tensor. */
static inline gint64 offset_after(gint64 offset, gint64 steps, gint64 stride) {
  return (gint64)((guint64)offset + (guint64)steps * (guint64)stride);
}

/* Adds the next faster digit. */
void mapping_append(Mapping *mapping, Digit digit);
/* FALSE if the element is masked. */
gboolean mapping_apply(const Mapping *mapping, gint64 position, gint64 *mapped);

/* Evenly spaced positions. */
typedef struct {
  gint64 position, stride, length;
} Run;

/* Maps as much of the start of `run` as stays evenly spaced. FALSE if that much is masked. */
gboolean mapping_follow(const Mapping *mapping, Run *run);
