/* The graph on one side of a change is replayed and compared with the other side. A node that the
 * other lacks is *changed*, but most of those were only rebuilt over a new source. Just the
 * firing's own work is *marked*. A node's *twin* is what it is on the other side, which lets a box
 * glide from one picture to the next. */
#include "viz/scene/subject.h"

#include "core/debug/dialects.h"
#include "core/trace/replay.h"
#include "core/trace/resolver.h"

guint subject_find(const Subject *subject, TraceId id) {
  return id_map_get(subject->positions, id);
}

static void add_vertex(Subject *subject, TraceId id) {
  Vertex *vertex = &subject->vertices[subject->n_vertices++];
  *vertex = (Vertex){.node = trace_node(subject->trace, id), .id = id, .twin = id};
  vertex->traits = op_traits(subject->ops, vertex->node->op);
  vertex->src = arena_array(subject->arena, guint, vertex->node->n_src);
  for (guint i = 0; i < vertex->node->n_src; i++) {
    vertex->src[i] = subject_find(subject, vertex->node->src[i]);
    subject->vertices[vertex->src[i]].n_users++;
  }
  id_map_set(subject->positions, id, subject->n_vertices - 1);
}

static void add_user(Subject *subject, guint user) {
  const Vertex *vertex = &subject->vertices[user];
  gboolean is_listing = vertex_is(vertex, ROLE_LISTING);
  for (guint i = 0; i < vertex->node->n_src; i++) {
    Vertex *source = &subject->vertices[vertex->src[i]];
    if (source->n_users == 0 || (!is_listing && source->users[source->n_users - 1] != user))
      source->users[source->n_users++] = user;
  }
}

static void read_graph(Subject *subject, TraceId root) {
  g_autoptr(GArray) order = trace_toposort(subject->trace, root);
  subject->vertices = arena_array(subject->arena, Vertex, order->len);
  for (guint i = 0; i < order->len; i++)
    add_vertex(subject, ids_at(order, i));
  for (guint i = 0; i < subject->n_vertices; i++) {
    Vertex *vertex = &subject->vertices[i];
    vertex->users = arena_array(subject->arena, guint, vertex->n_users);
    vertex->n_users = 0;
    add_user(subject, i);
  }
  subject->focus = subject->n_vertices - 1;
}

/* A node that is on both sides is its own twin. `others` is the graph on the other side. */
static void find_changed(Subject *subject, const GArray *others) {
  for (guint i = 0; i < subject->n_vertices; i++) {
    subject->vertices[i].changed = TRUE;
    subject->vertices[i].twin = TRACE_NONE;
  }
  for (guint i = 0; i < others->len; i++) {
    guint at = subject_find(subject, ids_at(others, i));
    if (at != NO_INDEX) {
      subject->vertices[at].changed = FALSE;
      subject->vertices[at].twin = subject->vertices[at].id;
    }
  }
}

static Mark mark_of_difference(const Subject *subject) {
  return moment_is_before(subject->moment) ? MARK_REMOVED : MARK_ADDED;
}

/* One firing */

/* Of several nodes that became one, the oldest is its twin. */
static void pair_renamed(Subject *subject, const IdMap *renamed, const GArray *others) {
  gboolean is_before = moment_is_before(subject->moment);
  for (guint i = 0; i < (is_before ? subject->n_vertices : others->len); i++) {
    TraceId old = is_before ? subject->vertices[i].id : ids_at(others, i);
    TraceId new = id_map_get(renamed, old);
    guint at = is_before ? i : subject_find(subject, new);
    if (at != NO_INDEX && subject->vertices[at].changed)
      subject->vertices[at].twin = MIN(subject->vertices[at].twin, is_before ? new : old);
  }
}

/* The changed nodes under the focus are the firing's own work. Those above were only rebuilt. */
static void mark_under_focus(Subject *subject) {
  for (guint at = subject->focus + 1; at-- > 0;) {
    const Vertex *vertex = &subject->vertices[at];
    for (guint i = 0; vertex->mark != MARK_NONE && i < vertex->node->n_src; i++)
      if (subject->vertices[vertex->src[i]].changed)
        subject->vertices[vertex->src[i]].mark = mark_of_difference(subject);
  }
}

static void read_step(Subject *subject, guint32 step) {
  g_autoptr(Change) change = replay_change(subject->trace, step);
  gboolean is_before = moment_is_before(subject->moment);
  read_graph(subject, is_before ? change->old_root : change->new_root);
  g_autoptr(GArray) others =
      trace_toposort(subject->trace, is_before ? change->new_root : change->old_root);
  find_changed(subject, others);
  pair_renamed(subject, change->renamed, others);
  guint focus = subject_find(subject, is_before ? change->old_node : change->new_node);
  if (focus == NO_INDEX)
    return;
  subject->focus = focus;
  subject->vertices[focus].mark = is_before ? MARK_MATCHED : MARK_RESULT;
  subject->vertices[focus].twin = is_before ? change->new_node : change->old_node;
  mark_under_focus(subject);
}

/* A whole pass */

static gboolean differ_only_in_sources(const TraceNode *a, const TraceNode *b) {
  return a->n_src == b->n_src && a->arg == b->arg && g_str_equal(a->op, b->op) &&
         g_str_equal(a->dtype, b->dtype);
}

/* Walks both graphs from their roots. Where they agree, a changed node was only rebuilt. */
static void mark_by_comparison(Subject *subject, TraceId other_root) {
  subject->vertices[subject->focus].twin = other_root;
  gboolean found = FALSE;
  for (guint at = subject->n_vertices; at-- > 0;) {
    Vertex *vertex = &subject->vertices[at];
    if (!vertex->changed)
      continue;
    const TraceNode *twin =
        vertex->twin == TRACE_NONE ? NULL : trace_node(subject->trace, vertex->twin);
    if (twin == NULL || !differ_only_in_sources(vertex->node, twin)) {
      vertex->mark = mark_of_difference(subject);
      subject->focus = found ? subject->focus : at;
      found = TRUE;
      continue;
    }
    for (guint i = 0; i < twin->n_src; i++)
      if (subject->vertices[vertex->src[i]].twin == TRACE_NONE)
        subject->vertices[vertex->src[i]].twin = twin->src[i];
  }
}

/* Replay knows which nodes the pass only rebuilt, wherever they are. */
static void pair_rebuilt(Subject *subject, guint32 pass) {
  gboolean is_before = moment_is_before(subject->moment);
  g_autoptr(Resolver) resolver = resolver_new(subject->trace, pass, G_MAXUINT32);
  guint count;
  const Resolution *met = resolver_resolutions(resolver, &count);
  g_autoptr(IdMap) input = id_map_of_graph(subject->trace, trace_pass(subject->trace, pass)->input);
  for (guint i = 0; i < count; i++) {
    guint at = subject_find(subject, is_before ? met[i].node : met[i].result);
    if (met[i].step == TRACE_NONE && at != NO_INDEX && subject->vertices[at].changed &&
        id_map_has(input, met[i].node))
      subject->vertices[at].twin = is_before ? met[i].result : met[i].node;
  }
}

static void read_pass(Subject *subject, guint32 index) {
  const TracePass *pass = trace_pass(subject->trace, index);
  gboolean is_before = moment_is_before(subject->moment);
  TraceId other_root = is_before ? pass->output : pass->input;
  read_graph(subject, is_before ? pass->input : pass->output);
  g_autoptr(GArray) others = trace_toposort(subject->trace, other_root);
  find_changed(subject, others);
  pair_rebuilt(subject, index);
  mark_by_comparison(subject, other_root);
}

guint32 moment_step(const Trace *trace, guint32 number, Moment moment) {
  if (!moment_is_pass(moment))
    return number - (moment == MOMENT_BEFORE_STEP && number > 0);
  const TracePass *pass = trace_pass(trace, number);
  return (moment == MOMENT_BEFORE_PASS ? pass->first_step : pass->end_step) - 1;
}

Subject *subject_new(Trace *trace, guint32 number, Moment moment) {
  Subject *subject = g_new(Subject, 1);
  *subject = (Subject){.trace = trace_ref(trace),
                       .ops = dialect_of(trace)->ops,
                       .moment = moment,
                       .focus = NO_INDEX,
                       .positions = id_map_new(),
                       .arena = arena_new()};
  if (trace_n_passes(trace) == 0)
    return subject;
  if (moment_is_pass(moment))
    read_pass(subject, number);
  else if (number == 0)
    read_graph(subject, replay_step(trace, 0));
  else
    read_step(subject, number);
  return subject;
}

void subject_free(Subject *subject) {
  id_map_free(subject->positions);
  arena_free(subject->arena);
  trace_unref(subject->trace);
  g_free(subject);
}
