#include "core/base/error.h"
#include "core/debug/history/walks.h"
#include "core/trace/replay.h"

void add_arrival(const Trace *trace, GArray *events, How how, const Course *course, guint32 pass,
                 TraceId node) {
  guint32 end = trace_pass(trace, ids_at(course->passes, course->passes->len - 1))->end_step;
  HistoryEvent event = {how, MIN(trace_pass(trace, pass)->first_step, end - 1), node, pass};
  g_array_append_val(events, event);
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

static guint32 rank_of(const Trace *trace, const Courses *courses, guint32 index) {
  const TracePass *pass = trace_pass(trace, index);
  if (pass->depth > 0)
    return 3;
  return courses_find(courses, index) == NULL
             ? 2
             : trace_group(trace, pass->group)->kernel != TRACE_NONE;
}

/* Where the last pass to have the node ended or began: a pass of a schedule, or else of a kernel,
 * or else any outermost one, or else a nested one. Failing those, the last firing to have it. */
static gboolean find_sighting(Trace *trace, const Courses *courses, TraceId node,
                              Sighting *sighting) {
  g_autoptr(IdMap) seen = id_map_new();
  for (guint32 rank = 0; rank < 4; rank++) {
    for (guint32 i = trace_n_passes(trace); i-- > 0;) {
      const TracePass *pass = trace_pass(trace, i);
      if (rank_of(trace, courses, i) != rank)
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

/* A pass that puts a schedule's results back into the tensors starts from those again, and leads
 * nowhere. So a tensor is taken up where its group first had it, unless that is the same line. */
static Sighting on_main_line(const Trace *trace, Sighting start) {
  const TracePass *own = trace_pass(trace, start.pass);
  const TraceGroup *group = trace_group(trace, own->group);
  Sighting first = start;
  gboolean is_broken = FALSE;
  TraceId next_input = own->input;
  for (guint32 i = start.pass;
       own->depth == 0 && group->kernel == TRACE_NONE && i-- > group->first_pass;) {
    const TracePass *pass = trace_pass(trace, i);
    if (pass->depth > 0)
      continue;
    is_broken |= pass->output != next_input;
    next_input = pass->input;
    if (is_broken && graph_has(trace, pass->input, start.node))
      first = (Sighting){start.node, i, pass->first_step - 1};
  }
  return first;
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
  g_autoptr(Courses) courses = courses_new(trace);
  Sighting start;
  if (!trace_has_node(trace, node) || !(find_sighting_at(trace, node, step, &start) ||
                                        find_sighting(trace, courses, node, &start))) {
    fail(error, ERROR_INPUT,
         "no graph of the trace has a node %u; --trace shows the nodes' numbers", node);
    return NULL;
  }
  start = on_main_line(trace, start);
  History *history = g_new(History, 1);
  g_autoptr(GArray) newest_first = g_array_new(FALSE, FALSE, sizeof(HistoryEvent));
  Sighting origin = history_walk_back(trace, courses, start, newest_first);
  history->ancestor = origin.node;
  history->first_group = trace_pass(trace, origin.pass)->group;
  history->made = reversed(newest_first);
  history->written = written_under(trace, history->ancestor);
  if (history->written == TRACE_NONE)
    history->written = written_over(trace, history->ancestor);
  history->becomes = g_array_new(FALSE, FALSE, sizeof(HistoryEvent));
  history_walk_forward(trace, courses, start, TRACE_NONE, history->becomes);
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
  g_autoptr(Courses) courses = courses_new(trace);
  if (step > start.step) {
    history_walk_forward(trace, courses, on_main_line(trace, start), step, events);
    return latest_by(events, step, start.node);
  }
  TraceId ancestor = history_walk_back(trace, courses, start, events).node;
  g_autoptr(GArray) oldest_first = reversed(events);
  TraceId found = latest_by(oldest_first, step, ancestor);
  /* A history goes on into whatever a new node took the place of. */
  return found != TRACE_NONE && trace_node(trace, found)->op == trace_node(trace, start.node)->op
             ? found
             : TRACE_NONE;
}

/* Only a schedule carries its whole graph through nested passes. */
static gboolean works_on_fragment(const Trace *trace, guint32 index) {
  const TracePass *pass = trace_pass(trace, index);
  return pass->depth > 0 && trace_group(trace, pass->group)->kernel != TRACE_NONE;
}

TraceId history_follow(Trace *trace, TraceId node, guint32 from, guint32 to) {
  TraceId found = replay_follow(trace, node, from, to);
  Sighting start;
  if (found != TRACE_NONE || node == TRACE_NONE || !find_sighting_at(trace, node, from, &start) ||
      works_on_fragment(trace, replay_pass_of_step(trace, to)))
    return found;
  found = walk_to(trace, start, to);
  return found != TRACE_NONE && graph_has(trace, replay_step(trace, to), found) ? found
                                                                                : TRACE_NONE;
}

const char *how_name(How how) {
  static const char *const NAMES[] = {"result",  "inner",   "rebuilt", "replaced",
                                      "removed", "carried", "enters"};
  return NAMES[how];
}

gboolean history_may_return(const Trace *trace, guint32 from, guint32 to) {
  guint32 was = trace_pass(trace, replay_pass_of_step(trace, from))->group;
  const TracePass *pass = trace_pass(trace, replay_pass_of_step(trace, to));
  return pass->depth > 0 || (trace_group(trace, was)->kernel == TRACE_NONE && pass->group != was);
}
