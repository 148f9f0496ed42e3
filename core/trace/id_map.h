/* A small, fast map from trace ids to 32-bit values, for walks that touch a few of a trace's
 * millions of nodes. TRACE_NONE is not a key. */
#pragma once

#include "core/trace/trace.h"

typedef struct IdMap IdMap;

IdMap *id_map_new(void);
void id_map_free(IdMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IdMap, id_map_free)

/* TRACE_NONE if the key is absent. */
guint32 id_map_get(const IdMap *map, TraceId key);
void id_map_set(IdMap *map, TraceId key, guint32 value);

static inline gboolean id_map_has(const IdMap *map, TraceId key) {
  return id_map_get(map, key) != TRACE_NONE;
}

/* As trace_toposort(), without the keys of `known` or anything reached only through them. */
GArray *trace_toposort_beyond(const Trace *trace, TraceId root, const IdMap *known);

/* Each node under `root`, to its position in trace_toposort(). */
IdMap *id_map_of_graph(const Trace *trace, TraceId root);

static inline TraceId ids_at(const GArray *ids, guint position) {
  return g_array_index(ids, TraceId, position);
}

static inline GArray *ids_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(TraceId));
}

static inline void ids_add(GArray *ids, TraceId id) {
  g_array_append_val(ids, id);
}

static inline TraceId ids_pop(GArray *ids) {
  TraceId last = ids_at(ids, ids->len - 1);
  g_array_set_size(ids, ids->len - 1);
  return last;
}
