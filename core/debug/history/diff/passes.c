/* The pass at which two courses part.
 *
 * Two versions of a compiler often differ for a few passes and then meet again, so the first
 * difference is seldom the one that matters. The search starts from the end instead, and finds the
 * last graph that both courses have. What each does to that graph is where they part. */
#include "core/base/hash.h"
#include "core/debug/history/diff/align.h"
#include "core/debug/history/diff/sides.h"

static void find_innermost(const Side sides[2], TraceId nodes[2]) {
  for (;;) {
    const TraceNode *a = trace_node(sides[0].trace, nodes[0]),
                    *b = trace_node(sides[1].trace, nodes[1]);
    gboolean alike = a->n_src == b->n_src && fingerprint_label(sides[0].prints, nodes[0]) ==
                                                 fingerprint_label(sides[1].prints, nodes[1]);
    guint32 i = 0, count = alike ? a->n_src : 0;
    while (i < count && side_hash(&sides[0], a->src[i]) == side_hash(&sides[1], b->src[i]))
      i++;
    if (i == count)
      return;
    nodes[0] = a->src[i];
    nodes[1] = b->src[i];
  }
}

Parting part_at_graphs(const Side sides[2], PartingKind kind, const guint32 passes[2],
                       gboolean outputs) {
  Parting parting = {kind};
  TraceId nodes[2] = {TRACE_NONE, TRACE_NONE};
  for (guint side = 0; side < 2; side++) {
    parting.at[side] = (Place){TRACE_NONE, trace_n_steps(sides[side].trace), TRACE_NONE};
    if (passes[side] == TRACE_NONE)
      continue;
    const TracePass *pass = trace_pass(sides[side].trace, passes[side]);
    nodes[side] = outputs ? pass->output : pass->input;
    parting.at[side] = (Place){passes[side], (outputs ? pass->end_step : pass->first_step) - 1};
  }
  if (nodes[0] != TRACE_NONE && nodes[1] != TRACE_NONE)
    find_innermost(sides, nodes);
  parting.at[0].node = nodes[0];
  parting.at[1].node = nodes[1];
  return parting;
}

/* Courses. The *moments* of one are its passes' inputs and outputs, in turn. */

static guint64 graph_at(const Side *side, const Course *course, guint32 moment) {
  const TracePass *pass = trace_pass(side->trace, ids_at(course->passes, moment / 2));
  return fingerprint_graph(side->prints, moment % 2 == 0 ? pass->input : pass->output);
}

static gboolean find_last_common(const Side sides[2], const Course *const courses[2],
                                 guint32 moments[2]) {
  g_autoptr(GHashTable) in_b = fingerprint_map_new();
  for (guint32 moment = 2 * courses[1]->passes->len; moment-- > 0;)
    if (!courses[1]->ends_by_substitution || moment != 2 * courses[1]->passes->len - 2)
      fingerprint_map_add(in_b, graph_at(&sides[1], courses[1], moment), moment);
  for (moments[0] = 2 * courses[0]->passes->len; moments[0]-- > 0;) {
    if (courses[0]->ends_by_substitution && moments[0] == 2 * courses[0]->passes->len - 2)
      continue;
    moments[1] = fingerprint_map_get(in_b, graph_at(&sides[0], courses[0], moments[0]));
    if (moments[1] != TRACE_NONE)
      return TRUE;
  }
  return FALSE;
}

/* A pass of that name which has left the graph of `moment` as it was; or TRACE_NONE. */
static guint32 idle_namesake(const Side *side, const Course *course, guint32 moment,
                             const char *name) {
  guint64 graph = graph_at(side, course, moment);
  for (guint32 i = (moment + 1) / 2; i-- > 0 && graph_at(side, course, 2 * i) == graph;)
    if (g_str_equal(trace_pass(side->trace, ids_at(course->passes, i))->name, name))
      return ids_at(course->passes, i);
  return TRACE_NONE;
}

/* Neither side's next change is made by a pass of the course. */
static Parting part_between(const Side sides[2], const Course *const courses[2],
                            const guint32 moments[2]) {
  guint32 last[2], next[2];
  for (guint side = 0; side < 2; side++) {
    guint32 position = moments[side] / 2;
    last[side] = ids_at(courses[side]->passes, position);
    next[side] = position + 1 < courses[side]->passes->len
                     ? ids_at(courses[side]->passes, position + 1)
                     : TRACE_NONE;
  }
  if (next[0] == TRACE_NONE && next[1] == TRACE_NONE)
    return part_at_graphs(sides, PARTING_NONE, last, TRUE);
  if (next[0] == TRACE_NONE || next[1] == TRACE_NONE)
    return part_passes(sides, next);
  Parting inside = part_nested(sides, last, NULL);
  return inside.kind != PARTING_NONE ? inside : part_at_graphs(sides, PARTING_BETWEEN, next, FALSE);
}

static const char *name_of(const Side *side, guint32 pass) {
  return pass != TRACE_NONE ? trace_pass(side->trace, pass)->name : NULL;
}

static gboolean has_namesake(const Side *side, const Course *course, const char *name) {
  for (guint i = 0; i < course->passes->len; i++)
    if (g_strcmp0(name_of(side, ids_at(course->passes, i)), name) == 0)
      return TRUE;
  return FALSE;
}

/* Each of `passes` is the next to change its side's graph, or TRACE_NONE. If they are not the same
 * pass, one side has come through the other's unchanged, or lacks it, or has renamed it. */
static Parting part_next_passes(const Side sides[2], const Course *const courses[2],
                                const guint32 moments[2], guint32 passes[2]) {
  const char *names[2] = {name_of(&sides[0], passes[0]), name_of(&sides[1], passes[1])};
  if (g_strcmp0(names[0], names[1]) == 0)
    return part_passes(sides, passes);
  for (guint side = 0, other = 1; side < 2; side++, other--) {
    guint32 idle = names[side] != NULL
                       ? idle_namesake(&sides[other], courses[other], moments[other], names[side])
                       : TRACE_NONE;
    if (idle != TRACE_NONE) {
      passes[other] = idle;
      return part_passes(sides, passes);
    }
  }
  gboolean a_is_extra = !has_namesake(&sides[1], courses[1], names[0]);
  if (names[0] == NULL || names[1] == NULL ||
      a_is_extra == !has_namesake(&sides[0], courses[0], names[1]))
    return part_passes(sides, passes);
  guint32 lacking = passes[a_is_extra];
  passes[a_is_extra] = TRACE_NONE;
  Parting parting = part_passes(sides, passes);
  parting.at[a_is_extra] =
      (Place){lacking, trace_pass(sides[a_is_extra].trace, lacking)->first_step - 1, TRACE_NONE};
  return parting;
}

static guint32 first_pass_of(const Course *course) {
  return course->passes->len > 0 ? ids_at(course->passes, 0) : TRACE_NONE;
}

Parting part_courses(const Side sides[2], const Course *a, const Course *b) {
  const Course *const courses[2] = {a, b};
  guint32 moments[2], passes[2];
  if (!find_last_common(sides, courses, moments))
    return part_at_graphs(sides, PARTING_INPUT, (guint32[]){first_pass_of(a), first_pass_of(b)},
                          FALSE);
  if (moments[0] % 2 == 1 && moments[1] % 2 == 1)
    return part_between(sides, courses, moments);
  for (guint side = 0; side < 2; side++)
    passes[side] =
        moments[side] % 2 == 0 ? ids_at(courses[side]->passes, moments[side] / 2) : TRACE_NONE;
  return part_next_passes(sides, courses, moments, passes);
}

/* Nested passes. Some carry the whole graph of the firing that runs them, and the rest work on
 * fragments, in no fixed order. They are paired by their names and inputs. */

/* Those that a pass with no firing of its own runs count as its parent's. */
static GArray *passes_inside(const Trace *trace, guint32 outer) {
  GArray *inside = ids_new();
  guint32 depth = trace_pass(trace, outer)->depth, hidden_below = G_MAXUINT32;
  for (guint32 i = outer + 1; i < trace_n_passes(trace) && trace_pass(trace, i)->depth > depth;
       i++) {
    const TracePass *pass = trace_pass(trace, i);
    if (pass->depth > hidden_below)
      continue;
    hidden_below = pass->n_firings > 0 ? pass->depth : G_MAXUINT32;
    ids_add(inside, i);
  }
  return inside;
}

static GArray *keys_of(const Side *side, const GArray *passes) {
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint i = 0; i < passes->len; i++) {
    const TracePass *pass = trace_pass(side->trace, ids_at(passes, i));
    guint64 key = hash_add(fingerprint_text(pass->name), side_hash(side, pass->input));
    g_array_append_val(keys, key);
  }
  return keys;
}

/* Whether `inner` ran after the previous firing of the place's pass, and before the place's. */
static gboolean leads_up_to(const Trace *trace, const TracePass *inner, const Place *place) {
  if (inner->end_step > place->step)
    return FALSE;
  for (guint32 step = inner->end_step; step < place->step; step++)
    if (trace_firing(trace, step)->pass == place->pass)
      return FALSE;
  return TRUE;
}

Parting part_nested(const Side sides[2], const guint32 passes[2], const Parting *firing) {
  g_autoptr(GArray) a = passes_inside(sides[0].trace, passes[0]);
  g_autoptr(GArray) b = passes_inside(sides[1].trace, passes[1]);
  g_autoptr(GArray) a_keys = keys_of(&sides[0], a);
  g_autoptr(GArray) b_keys = keys_of(&sides[1], b);
  g_autoptr(GArray) rows = align_sequences(a_keys, b_keys);
  guint lead = firing != NULL && !firing->at[0].fires;
  const Side *side = &sides[lead];
  guint32 whole = fingerprint_graph_size(
      side->prints, firing != NULL ? trace_firing(side->trace, firing->at[lead].step)->before
                                   : trace_pass(side->trace, passes[lead])->input);
  guint32 found[2] = {TRACE_NONE, TRACE_NONE};
  for (guint i = 0; i < rows->len; i++) {
    const AlignedRow *row = &g_array_index(rows, AlignedRow, i);
    if (!aligned_row_is_pair(row))
      continue;
    guint32 pair[2] = {ids_at(a, row->at[0]), ids_at(b, row->at[1])};
    const TracePass *inner[2] = {trace_pass(sides[0].trace, pair[0]),
                                 trace_pass(sides[1].trace, pair[1])};
    if (firing != NULL && !leads_up_to(side->trace, inner[lead], &firing->at[lead]))
      continue;
    gboolean end_alike =
        side_hash(&sides[0], inner[0]->output) == side_hash(&sides[1], inner[1]->output);
    if (!end_alike && found[0] == TRACE_NONE)
      memcpy(found, pair, sizeof found);
    /* The whole graph has come through what differed. */
    else if (end_alike && inner[lead]->n_firings > 0 &&
             fingerprint_graph_size(side->prints, inner[lead]->input) >= whole)
      found[0] = TRACE_NONE;
  }
  return found[0] != TRACE_NONE ? part_passes(sides, found) : (Parting){PARTING_NONE};
}
