/* What the views of one trace work out once and share: its kernel map, which also has the shapes
 * and titles of nodes, and the numbers that nodes go by. Reference counted, and safe from any
 * thread. Each part is made when it is first asked for. */
#pragma once

#include "core/debug/map/map.h"
#include "viz/scene/numbers.h"

typedef struct TraceCache {
  Trace *trace;
  Numbering *numbering;
  KernelMap *map; /* read it through trace_cache_map() */
} TraceCache;

TraceCache *trace_cache_new(Trace *trace);
TraceCache *trace_cache_ref(TraceCache *cache);
void trace_cache_unref(TraceCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceCache, trace_cache_unref)

/* The first call may take a fraction of a second, so it is not for the main thread. */
const KernelMap *trace_cache_map(TraceCache *cache);
