/* Measures what this processor can do at best, with loops that do nothing else. Each figure is the
 * best of several short trials, since other work can only lower one. */
#pragma once

#include <glib.h>

typedef struct Probe Probe;

Probe *probe_new(GError **error);
void probe_free(Probe *probe);

/* In GFLOP/s: independent float32 multiply-adds on the widest vectors. */
gdouble probe_arithmetic(const Probe *probe, guint threads);
/* In GB/s: the better of reading and copying, again and again, in about that many bytes, which the
 * threads share out. 0 if there is not enough memory. */
gdouble probe_bandwidth(const Probe *probe, guint threads, gsize bytes);
