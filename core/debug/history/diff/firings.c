/* The firing at which two passes part.
 *
 * Firings are matched by the nodes that they rewrite, so their order does not matter, nor whose
 * rule it is. A firing without a match is a *cause* if the other pass met the same node, and did
 * something else to it or nothing; otherwise it only follows from an earlier one. A cause after
 * which the node ends up the same on both sides does not count. The first that is left is the
 * answer, unless the passes that ran inside it part already. */
#include "core/base/hash.h"
#include "core/debug/dialects.h"
#include "core/debug/history/diff/sides.h"
#include "core/trace/resolver.h"

/* Telling buffers apart costs a walk for each firing. This many nodes are visited at most. */
enum { MAX_NODES_WALKED = 4 << 20 };

typedef struct {
  const Side *side;
  guint32 pass;
  GArray *steps;         /* its own firings, but for those that change nothing that counts */
  GHashTable *rewrites;  /* the hash of a firing's two nodes, to its step */
  GHashTable *firing_on; /* a node's hash, to the step */
  GHashTable *met;       /* a node's hash, to its id */
  Resolver *resolver;
} Run;

static guint64 rewrite_hash(const Side *side, guint32 step) {
  const TraceFiring *firing = trace_firing(side->trace, step);
  return hash_scramble(side_hash(side, firing->before), side_hash(side, firing->after));
}

static Run run_of(const Side *side, guint32 index) {
  Run run = {
      side, index, ids_new(), fingerprint_map_new(), fingerprint_map_new(), fingerprint_map_new()};
  const TracePass *pass = trace_pass(side->trace, index);
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    const TraceFiring *firing = trace_firing(side->trace, step);
    if (firing->pass != index || side_hash(side, firing->before) == side_hash(side, firing->after))
      continue;
    ids_add(run.steps, step);
    fingerprint_map_add(run.rewrites, rewrite_hash(side, step), step);
    fingerprint_map_add(run.firing_on, side_hash(side, firing->before), step);
    fingerprint_map_add(run.met, side_hash(side, firing->before), firing->before);
  }
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    const TraceFiring *firing = trace_firing(side->trace, step);
    if (firing->pass == index && firing->before != firing->after)
      fingerprint_map_add(run.firing_on, side_hash(side, firing->before), step);
  }
  run.resolver = resolver_new(side->trace, index, pass->end_step - 1);
  guint count;
  const Resolution *met = resolver_resolutions(run.resolver, &count);
  for (guint i = 0; i < count; i++) {
    fingerprint_map_add(run.met, side_hash(side, met[i].rebuilt), met[i].rebuilt);
    if (pass->order == ORDER_PRE || pass->order == ORDER_PRE_ONCE)
      fingerprint_map_add(run.met, side_hash(side, met[i].node), met[i].node);
  }
  return run;
}

static void run_clear(Run *run) {
  g_array_unref(run->steps);
  g_hash_table_unref(run->rewrites);
  g_hash_table_unref(run->firing_on);
  g_hash_table_unref(run->met);
  resolver_free(run->resolver);
}

static guint64 hash_in_the_end(const Run *run, TraceId node) {
  guint32 step = fingerprint_map_get(run->firing_on, side_hash(run->side, node));
  PassOrder order = trace_pass(run->side->trace, run->pass)->order;
  gboolean is_final = step != TRACE_NONE && (order == ORDER_POST_ONCE || order == ORDER_PRE_ONCE);
  return side_hash(run->side, is_final ? trace_firing(run->side->trace, step)->after
                                       : resolver_resolve(run->resolver, node));
}

static PartingKind kind_of_two_results(const Side sides[2], const Place at[2]) {
  if (dialect_of(sides[0].trace)->rule_language != NULL)
    return PARTING_REWRITE;
  const char *names[2];
  for (guint side = 0; side < 2; side++)
    names[side] =
        trace_rule(sides[side].trace, trace_firing(sides[side].trace, at[side].step)->rule)->name;
  return g_str_equal(names[0], names[1]) ? PARTING_RESULT : PARTING_RULE;
}

/* Among the firings of side `which`. `*position` is how many came before it. */
static Parting first_cause(const Side sides[2], const Run runs[2], guint which, gboolean lasting,
                           guint *position) {
  const Run *run = &runs[which], *other = &runs[1 - which];
  guint32 other_step = trace_pass(other->side->trace, other->pass)->first_step - 1;
  for (*position = 0; *position < run->steps->len; ++*position) {
    guint32 step = ids_at(run->steps, *position);
    guint32 match = fingerprint_map_get(other->rewrites, rewrite_hash(run->side, step));
    other_step = match != TRACE_NONE ? MAX(other_step, match) : other_step;
    TraceId before = trace_firing(run->side->trace, step)->before;
    TraceId like = fingerprint_map_get(other->met, side_hash(run->side, before));
    if (match != TRACE_NONE || like == TRACE_NONE ||
        (lasting && hash_in_the_end(run, before) == hash_in_the_end(other, like)))
      continue;
    guint32 rival = fingerprint_map_get(other->firing_on, side_hash(run->side, before));
    Parting parting = {PARTING_ONE_SIDE};
    parting.at[which] = (Place){run->pass, step, TRACE_NONE, TRUE};
    parting.at[1 - which] = rival != TRACE_NONE ? (Place){other->pass, rival, TRACE_NONE, TRUE}
                                                : (Place){other->pass, other_step, like};
    if (rival != TRACE_NONE)
      parting.kind = kind_of_two_results(sides, parting.at);
    return parting;
  }
  *position = G_MAXUINT;
  return (Parting){PARTING_NONE};
}

static Parting earlier_cause(const Side sides[2], const Run runs[2], gboolean lasting) {
  guint a_position, b_position;
  Parting a = first_cause(sides, runs, 0, lasting, &a_position);
  Parting b = first_cause(sides, runs, 1, lasting, &b_position);
  return a_position <= b_position ? a : b;
}

/* Firings that are alike but for which of several buffers they put where. */
static Parting cause_among_buffers(const Side sides[2], const guint32 passes[2]) {
  guint32 steps[2], ends[2];
  for (guint side = 0; side < 2; side++) {
    steps[side] = trace_pass(sides[side].trace, passes[side])->first_step;
    ends[side] = trace_pass(sides[side].trace, passes[side])->end_step;
  }
  for (guint64 walked = 0; walked < MAX_NODES_WALKED; steps[0]++, steps[1]++) {
    guint64 befores[2], afters[2];
    for (guint side = 0; side < 2; side++) {
      const Side *own = &sides[side];
      while (steps[side] < ends[side] &&
             trace_firing(own->trace, steps[side])->pass != passes[side])
        steps[side]++;
      if (steps[side] == ends[side])
        return (Parting){PARTING_NONE};
      const TraceFiring *firing = trace_firing(own->trace, steps[side]);
      befores[side] = fingerprint_graph(own->prints, firing->before);
      afters[side] = fingerprint_derived(own->prints, firing->before, firing->after);
      walked += fingerprint_graph_size(own->prints, firing->before);
    }
    if (befores[0] == befores[1] && afters[0] != afters[1]) {
      Parting parting = {
          .at = {{passes[0], steps[0], TRACE_NONE, TRUE}, {passes[1], steps[1], TRACE_NONE, TRUE}}};
      parting.kind = kind_of_two_results(sides, parting.at);
      return parting;
    }
  }
  return (Parting){PARTING_NONE};
}

/* The other side has no such pass. */
static Parting part_alone(const Side sides[2], const guint32 passes[2]) {
  guint which = passes[0] == TRACE_NONE;
  Parting parting = part_at_graphs(sides, PARTING_END, passes, FALSE);
  Run run = run_of(&sides[which], passes[which]);
  if (run.steps->len > 0)
    parting.at[which] = (Place){passes[which], ids_at(run.steps, 0), TRACE_NONE, TRUE};
  run_clear(&run);
  return parting;
}

Parting part_passes(const Side sides[2], const guint32 passes[2]) {
  if (passes[0] == TRACE_NONE || passes[1] == TRACE_NONE)
    return part_alone(sides, passes);
  Run runs[2] = {run_of(&sides[0], passes[0]), run_of(&sides[1], passes[1])};
  Parting parting = earlier_cause(sides, runs, TRUE);
  if (parting.kind == PARTING_NONE)
    parting = cause_among_buffers(sides, passes);
  if (parting.kind == PARTING_NONE)
    parting = earlier_cause(sides, runs, FALSE);
  run_clear(&runs[0]);
  run_clear(&runs[1]);
  if (parting.kind == PARTING_NONE)
    return part_at_graphs(sides, PARTING_OUTPUT, passes, TRUE);
  Parting inside = part_nested(sides, passes, &parting);
  return inside.kind != PARTING_NONE ? inside : parting;
}

Parting part_routes(const Side sides[2]) {
  guint32 counts[2] = {trace_n_steps(sides[0].trace), trace_n_steps(sides[1].trace)};
  for (guint32 step = 1; step <= MAX(counts[0], counts[1]); step++) {
    Parting parting = {PARTING_END};
    for (guint side = 0; side < 2; side++)
      parting.at[side] = step <= counts[side] ? (Place){trace_firing(sides[side].trace, step)->pass,
                                                        step, TRACE_NONE, TRUE}
                                              : (Place){TRACE_NONE, counts[side], TRACE_NONE};
    if (step > MIN(counts[0], counts[1]))
      return parting;
    parting.kind = side_hash(&sides[0], trace_firing(sides[0].trace, step)->before) !=
                           side_hash(&sides[1], trace_firing(sides[1].trace, step)->before)
                       ? PARTING_NODE
                       : kind_of_two_results(sides, parting.at);
    if (parting.kind == PARTING_NODE || parting.kind == PARTING_RULE ||
        rewrite_hash(&sides[0], step) != rewrite_hash(&sides[1], step))
      return parting;
  }
  return (Parting){PARTING_NONE};
}
