#include "core/trace/walk.h"

static gboolean is_known(const IdMap *known, TraceId id) {
  return known != NULL && id_map_has(known, id);
}

GArray *trace_toposort_beyond(const Trace *trace, TraceId root, const IdMap *known) {
  GArray *order = ids_new();
  if (root == TRACE_NONE || is_known(known, root))
    return order;
  g_autoptr(IdMap) sources_seen = id_map_new();
  g_autoptr(GArray) path = ids_new();
  ids_add(path, root);
  id_map_set(sources_seen, root, 0);
  while (path->len > 0) {
    TraceId id = ids_at(path, path->len - 1);
    const TraceNode *node = trace_node(trace, id);
    guint32 next = id_map_get(sources_seen, id);
    while (next < node->n_src &&
           (id_map_has(sources_seen, node->src[next]) || is_known(known, node->src[next])))
      next++;
    if (next == node->n_src) {
      ids_add(order, ids_pop(path));
      continue;
    }
    id_map_set(sources_seen, id, next + 1);
    id_map_set(sources_seen, node->src[next], 0);
    ids_add(path, node->src[next]);
  }
  return order;
}

GArray *trace_toposort(const Trace *trace, TraceId root) {
  return trace_toposort_beyond(trace, root, NULL);
}

IdMap *id_map_of_graph(const Trace *trace, TraceId root) {
  g_autoptr(GArray) order = trace_toposort(trace, root);
  IdMap *positions = id_map_new();
  for (guint i = 0; i < order->len; i++)
    id_map_set(positions, ids_at(order, i), i);
  return positions;
}
