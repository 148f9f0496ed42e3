/* Walks over the graph under a trace node, and the lists of ids that they give. None recurses. */
#pragma once

#include "core/base/id_map.h"
#include "core/trace/trace.h"

G_STATIC_ASSERT(ID_NONE == TRACE_NONE);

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

static inline gboolean ids_contain(const GArray *ids, TraceId id) {
  for (guint i = 0; i < ids->len; i++)
    if (ids_at(ids, i) == id)
      return TRUE;
  return FALSE;
}

static inline TraceId ids_pop(GArray *ids) {
  TraceId last = ids_at(ids, ids->len - 1);
  g_array_set_size(ids, ids->len - 1);
  return last;
}
