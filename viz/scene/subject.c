#include "viz/scene/subject.h"

#include "core/trace/replay.h"

guint subject_find(const Subject *subject, TraceId id) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(subject->positions, GUINT_TO_POINTER(id))) - 1;
}

static void add_vertex(Subject *subject, TraceId id) {
  Vertex *vertex = &subject->vertices[subject->n_vertices++];
  *vertex = (Vertex){.node = trace_node(subject->trace, id), .id = id, .twin = id};
  vertex->src = arena_array(subject->arena, guint, vertex->node->n_src);
  for (guint i = 0; i < vertex->node->n_src; i++) {
    vertex->src[i] = subject_find(subject, vertex->node->src[i]);
    subject->vertices[vertex->src[i]].n_users++;
  }
  g_hash_table_insert(subject->positions, GUINT_TO_POINTER(id),
                      GUINT_TO_POINTER(subject->n_vertices));
}

static void add_user(Subject *subject, guint user) {
  const Vertex *vertex = &subject->vertices[user];
  gboolean is_listing = vertex_is(vertex, "LINEAR");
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
    add_vertex(subject, g_array_index(order, TraceId, i));
  for (guint i = 0; i < subject->n_vertices; i++) {
    Vertex *vertex = &subject->vertices[i];
    vertex->users = arena_array(subject->arena, guint, vertex->n_users);
    vertex->n_users = 0;
    add_user(subject, i);
  }
  subject->focus = subject->n_vertices - 1;
}

static void find_changed(Subject *subject, TraceId other_root) {
  for (guint i = 0; i < subject->n_vertices; i++) {
    subject->vertices[i].changed = TRUE;
    subject->vertices[i].twin = TRACE_NONE;
  }
  g_autoptr(GArray) others = trace_toposort(subject->trace, other_root);
  for (guint i = 0; i < others->len; i++) {
    guint at = subject_find(subject, g_array_index(others, TraceId, i));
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

static void pair_renamed(Subject *subject, GHashTable *renamed) {
  gboolean is_before = moment_is_before(subject->moment);
  GHashTableIter pairs;
  gpointer old_id, new_id;
  g_hash_table_iter_init(&pairs, renamed);
  while (g_hash_table_iter_next(&pairs, &old_id, &new_id)) {
    guint at = subject_find(subject, GPOINTER_TO_UINT(is_before ? old_id : new_id));
    /* Of several nodes that became one, the choice must not depend on the table's order. */
    if (at != NO_INDEX && subject->vertices[at].changed)
      subject->vertices[at].twin =
          MIN(subject->vertices[at].twin, GPOINTER_TO_UINT(is_before ? new_id : old_id));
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
  find_changed(subject, is_before ? change->new_root : change->old_root);
  pair_renamed(subject, change->renamed);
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

static void read_pass(Subject *subject, const TracePass *pass) {
  gboolean is_before = moment_is_before(subject->moment);
  TraceId other_root = is_before ? pass->output : pass->input;
  read_graph(subject, is_before ? pass->input : pass->output);
  find_changed(subject, other_root);
  mark_by_comparison(subject, other_root);
}

static const TracePass *pass_of_step(const Trace *trace, guint32 step) {
  return trace_pass(trace, trace_firing(trace, step)->pass);
}

guint32 moment_step(const Trace *trace, guint32 step, Moment moment) {
  if (step == 0 || moment == MOMENT_AFTER_STEP)
    return step;
  if (moment == MOMENT_BEFORE_STEP)
    return step - 1;
  const TracePass *pass = pass_of_step(trace, step);
  return (moment == MOMENT_BEFORE_PASS ? pass->first_step : pass->end_step) - 1;
}

Subject *subject_new(Trace *trace, guint32 step, Moment moment) {
  Subject *subject = g_new(Subject, 1);
  *subject = (Subject){.trace = trace_ref(trace),
                       .moment = moment,
                       .focus = NO_INDEX,
                       .positions = g_hash_table_new(NULL, NULL),
                       .arena = arena_new()};
  if (trace_n_passes(trace) == 0)
    return subject;
  if (step == 0)
    read_graph(subject, replay_step(trace, 0));
  else if (moment_is_pass(moment))
    read_pass(subject, pass_of_step(trace, step));
  else
    read_step(subject, step);
  return subject;
}

void subject_free(Subject *subject) {
  g_hash_table_unref(subject->positions);
  arena_free(subject->arena);
  trace_unref(subject->trace);
  g_free(subject);
}
