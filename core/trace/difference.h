/* The nodes that are under one of two roots but not under the other. */
#pragma once

#include "core/trace/trace.h"

typedef struct {
  GArray *removed, *added; /* TraceId, sources first */
} Difference;

/* Looks no lower than it must, so a small change to a large graph is usually cheap. */
Difference difference_between(const Trace *trace, TraceId before, TraceId after);
void difference_clear(Difference *difference);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Difference, difference_clear)
