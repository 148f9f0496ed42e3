#include "core/base/error.h"
#include "core/debug/history/walks.h"
#include "core/trace/replay.h"

gboolean graph_has(const Trace *trace, TraceId root, TraceId node) {
  if (root == TRACE_NONE || root <= node)
    return root == node;
  g_autoptr(IdMap) graph = id_map_of_graph(trace, root);
  return id_map_has(graph, node);
}

/* The same op and argument and, to that depth, the same type and sources that are alike. */
static gboolean are_alike(const Trace *trace, TraceId one, TraceId other, guint depth) {
  enum { SOURCES_COMPARED = 3 };
  const TraceNode *a = trace_node(trace, one), *b = trace_node(trace, other);
  gboolean alike = a->op == b->op && a->arg == b->arg &&
                   (depth == 0 || (a->dtype == b->dtype && a->n_src == b->n_src));
  for (guint32 i = 0; alike && depth > 0 && i < MIN(a->n_src, SOURCES_COMPARED); i++)
    alike = are_alike(trace, a->src[i], b->src[i], depth - 1);
  return alike;
}

TraceId counterpart_among(const Trace *trace, TraceId node, const GArray *others) {
  enum { DEEPEST_LIKENESS = 3 };
  for (guint depth = 0; depth <= DEEPEST_LIKENESS; depth++) {
    TraceId found = TRACE_NONE;
    guint count = 0;
    for (guint i = 0; i < others->len && count < 2; i++) {
      if (are_alike(trace, node, ids_at(others, i), depth)) {
        found = ids_at(others, i);
        count++;
      }
    }
    if (count < 2)
      return found;
  }
  return TRACE_NONE;
}

/* Adds the graph to `seen`, and says whether `node` was a new part of it. */
static gboolean turns_up(const Trace *trace, TraceId root, TraceId node, IdMap *seen) {
  if (root < node)
    return FALSE;
  g_autoptr(GArray) nodes = trace_toposort_beyond(trace, root, seen);
  for (guint i = 0; i < nodes->len; i++)
    id_map_set(seen, ids_at(nodes, i), TRUE);
  return id_map_has(seen, node);
}

/* Where the last outermost pass to have the node ended or began; else the last firing to have it.
 */
static gboolean find_sighting(Trace *trace, TraceId node, Sighting *sighting) {
  g_autoptr(IdMap) seen = id_map_new();
  for (guint32 depth = 0; depth < 2; depth++) {
    for (guint32 i = trace_n_passes(trace); i-- > 0;) {
      const TracePass *pass = trace_pass(trace, i);
      if (MIN(pass->depth, 1) != depth)
        continue;
      gboolean at_end = turns_up(trace, pass->output, node, seen);
      *sighting = (Sighting){node, i, (at_end ? pass->end_step : pass->first_step) - 1};
      if (at_end || turns_up(trace, pass->input, node, seen))
        return TRUE;
    }
  }
  for (guint32 step = trace_n_steps(trace); step > 0; step--) {
    const TraceFiring *firing = trace_firing(trace, step);
    gboolean is_after = turns_up(trace, firing->after, node, seen);
    *sighting = (Sighting){node, firing->pass, is_after ? step : step - 1};
    if (is_after || turns_up(trace, firing->before, node, seen))
      return TRUE;
  }
  return FALSE;
}

static gboolean find_sighting_at(Trace *trace, TraceId node, guint32 step, Sighting *sighting) {
  if (step > trace_n_steps(trace) || trace_n_passes(trace) == 0)
    return FALSE;
  *sighting = (Sighting){node, replay_pass_of_step(trace, step), step};
  if (graph_has(trace, replay_step(trace, step), node))
    return TRUE;
  /* A view of a step shows what it removed too. */
  sighting->step = step - 1;
  return step > 0 && graph_has(trace, replay_pass(trace, sighting->pass, step - 1), node);
}

/* Of the nodes under `root` that were written, the last, which is an outermost one. */
static TraceId written_under(const Trace *trace, TraceId root) {
  g_autoptr(GArray) nodes = trace_toposort(trace, root);
  for (guint i = nodes->len; i-- > 0;)
    if (trace_origin(trace, ids_at(nodes, i)) != NULL)
      return ids_at(nodes, i);
  return TRACE_NONE;
}

/* The front end makes some leaves of its own accord; the first written node to use one answers for
 * it. */
static TraceId written_over(const Trace *trace, TraceId leaf) {
  g_autoptr(GArray) nodes = trace_toposort(trace, trace_pass(trace, 0)->input);
  g_autoptr(IdMap) users = id_map_new();
  for (guint i = 0; i < nodes->len; i++) {
    TraceId id = ids_at(nodes, i);
    const TraceNode *node = trace_node(trace, id);
    gboolean uses = id == leaf;
    for (guint32 s = 0; s < node->n_src; s++)
      uses |= id_map_has(users, node->src[s]);
    if (uses && trace_origin(trace, id) != NULL)
      return id;
    if (uses)
      id_map_set(users, id, TRUE);
  }
  return TRACE_NONE;
}

static GArray *reversed(const GArray *events) {
  GArray *result = g_array_sized_new(FALSE, FALSE, sizeof(HistoryEvent), events->len);
  for (guint i = events->len; i-- > 0;)
    g_array_append_val(result, g_array_index(events, HistoryEvent, i));
  return result;
}

History *history_of(Trace *trace, TraceId node, guint32 step, GError **error) {
  Sighting start;
  if (!trace_has_node(trace, node) ||
      !(find_sighting_at(trace, node, step, &start) || find_sighting(trace, node, &start))) {
    fail(error, ERROR_INPUT,
         "no graph of the trace has a node %u; --trace shows the nodes' numbers", node);
    return NULL;
  }
  History *history = g_new(History, 1);
  g_autoptr(GArray) newest_first = g_array_new(FALSE, FALSE, sizeof(HistoryEvent));
  history->ancestor = history_walk_back(trace, start, newest_first);
  history->made = reversed(newest_first);
  history->written = written_under(trace, history->ancestor);
  if (history->written == TRACE_NONE)
    history->written = written_over(trace, history->ancestor);
  history->becomes = g_array_new(FALSE, FALSE, sizeof(HistoryEvent));
  history_walk_forward(trace, start, history->becomes);
  return history;
}

void history_free(History *history) {
  g_array_unref(history->made);
  g_array_unref(history->becomes);
  g_free(history);
}

static TraceId latest_by(const GArray *events, guint32 step, TraceId node) {
  for (guint i = 0; i < events->len && g_array_index(events, HistoryEvent, i).step <= step; i++)
    node = g_array_index(events, HistoryEvent, i).node;
  return node;
}

static TraceId walk_to(Trace *trace, Sighting start, guint32 step) {
  g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(HistoryEvent));
  if (step > start.step) {
    history_walk_forward(trace, start, events);
    return latest_by(events, step, start.node);
  }
  TraceId ancestor = history_walk_back(trace, start, events);
  g_autoptr(GArray) oldest_first = reversed(events);
  TraceId found = latest_by(oldest_first, step, ancestor);
  /* A history goes on into whatever a new node took the place of. */
  return found != TRACE_NONE && trace_node(trace, found)->op == trace_node(trace, start.node)->op
             ? found
             : TRACE_NONE;
}

TraceId history_follow(Trace *trace, TraceId node, guint32 from, guint32 to) {
  TraceId found = replay_follow(trace, node, from, to);
  Sighting start;
  if (found != TRACE_NONE || node == TRACE_NONE || !find_sighting_at(trace, node, from, &start) ||
      trace_pass(trace, replay_pass_of_step(trace, to))->depth > 0)
    return found;
  found = walk_to(trace, start, to);
  return found != TRACE_NONE && graph_has(trace, replay_step(trace, to), found) ? found
                                                                                : TRACE_NONE;
}

const char *how_name(How how) {
  static const char *const NAMES[] = {"result", "inner", "rebuilt", "replaced", "removed"};
  return NAMES[how];
}
