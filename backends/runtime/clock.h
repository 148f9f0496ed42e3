/* A monotonic clock that is finer than GLib's, since a small kernel takes under a microsecond. */
#pragma once

#include <glib.h>
#include <time.h>

static inline gdouble clock_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (gdouble)now.tv_sec * 1e3 + (gdouble)now.tv_nsec * 1e-6;
}
