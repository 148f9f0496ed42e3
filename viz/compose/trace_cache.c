#include "viz/compose/trace_cache.h"

TraceCache *trace_cache_new(Trace *trace) {
  TraceCache *cache = g_atomic_rc_box_new0(TraceCache);
  cache->trace = trace_ref(trace);
  cache->numbering = numbering_new(trace);
  return cache;
}

TraceCache *trace_cache_ref(TraceCache *cache) {
  return g_atomic_rc_box_acquire(cache);
}

static void clear_cache(gpointer data) {
  TraceCache *cache = data;
  g_clear_pointer(&cache->map, kernel_map_free);
  numbering_free(cache->numbering);
  trace_unref(cache->trace);
}

void trace_cache_unref(TraceCache *cache) {
  g_atomic_rc_box_release_full(cache, clear_cache);
}

const KernelMap *trace_cache_map(TraceCache *cache) {
  if (g_once_init_enter(&cache->map))
    g_once_init_leave(&cache->map, kernel_map_new(cache->trace));
  return cache->map;
}
