/* 128-bit integers: room for any 64-bit value of either sign, and for sums of them. */
#pragma once

#include <glib.h>

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static inline Wide wide_abs(Wide a) {
  return a < 0 ? -a : a;
}

static inline gboolean wide_fits_int64(Wide a) {
  return a >= G_MININT64 && a <= G_MAXINT64;
}

/* Division that rounds down, and its remainder, which has the sign of `b`. `b` is not zero. */
static inline Wide floor_div(Wide a, Wide b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static inline Wide floor_mod(Wide a, Wide b) {
  return a - floor_div(a, b) * b;
}

static inline Wide ceil_div(Wide a, Wide b) {
  return -floor_div(-a, b);
}

/* Never negative; gcd(0, 0) is 0. */
Wide wide_gcd(Wide a, Wide b);

void wide_append(GString *out, Wide value);
