/* Why a rule of tinygrad's did not fire.
 *
 * A pass tried its rules on each node that it replaced, and on each that it left in its result. The
 * pattern is matched against those afresh. Where it matches and the pass is known to have had the
 * rule, either another rule took the node first, or the function declined. Each node keeps the one
 * meeting with a pass that tells most, and the answer lists the closest of those. */
#include "core/base/error.h"
#include "core/tinygrad/patterns/match.h"
#include "core/tinygrad/patterns/usage.h"
#include "core/trace/walk.h"

enum { MOST_OUTCOMES = 5 };

typedef enum {
  HAD_UNKNOWN,
  HAD_BY_NAME, /* another pass of its name had the rule */
  HAD_SURELY,
} Had;

/* The least telling first. */
typedef enum { MET_MISSED, MET_UNTRIED, MET_ELSEWHERE, MET_REPLACED, MET_KEPT, MET_FIRED } Meeting;

typedef struct {
  TraceId node;
  MatchOutcome match;
  Meeting meeting;
  Had had;
  guint32 pass, step;
  const GPtrArray *winners; /* the rules that the firing on it may be of */
  guint repeats;            /* how many that tell more ended in the same way */
} Encounter;

typedef struct {
  const Library *library;
  const SourceRule *rule;
  Trace *trace;
  TraceId subject; /* or TRACE_NONE */
  GPtrArray *identities;
  Had *had;         /* by pass */
  IdMap *positions; /* a node, to its place in `encounters` */
  GArray *encounters;
} Inquiry;

static gboolean is_own_firing(const Inquiry *inquiry, const GPtrArray *fitting) {
  return fitting != NULL && g_ptr_array_find((GPtrArray *)fitting, inquiry->rule, NULL);
}

static Had *find_passes(const Inquiry *inquiry) {
  const Trace *trace = inquiry->trace;
  Had *had = g_new0(Had, trace_n_passes(trace) + 1);
  g_autofree gboolean *vouches = g_new(gboolean, trace_n_rules(trace) + 1);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint32 i = 0; i < trace_n_rules(trace); i++)
    vouches[i] = firing_vouches_for(inquiry->identities->pdata[i], inquiry->rule);
  for (guint32 step = 1; step <= trace_n_steps(trace); step++)
    if (vouches[trace_firing(trace, step)->rule])
      had[trace_firing(trace, step)->pass] = HAD_SURELY;
  for (guint32 i = 0; i < trace_n_passes(trace); i++)
    if (had[i] == HAD_SURELY)
      g_hash_table_add(names, (gpointer)trace_pass(trace, i)->name);
  for (guint32 i = 0; i < trace_n_passes(trace); i++)
    if (had[i] == HAD_UNKNOWN && g_hash_table_contains(names, trace_pass(trace, i)->name))
      had[i] = HAD_BY_NAME;
  return had;
}

/* Meeting nodes */

static void meet(Inquiry *inquiry, Encounter new) {
  if (inquiry->subject != TRACE_NONE
          ? new.node != inquiry->subject
          : !rule_takes_op(inquiry->rule, trace_node(inquiry->trace, new.node)->op))
    return;
  gboolean is_first = id_map_add(inquiry->positions, new.node, inquiry->encounters->len);
  if (is_first)
    g_array_append_vals(
        inquiry->encounters,
        &(Encounter){.match = rule_explain_match(inquiry->rule, inquiry->trace, new.node)}, 1);
  Encounter *old =
      &g_array_index(inquiry->encounters, Encounter, id_map_get(inquiry->positions, new.node));
  new.match = old->match;
  new.had = new.pass != TRACE_NONE ? inquiry->had[new.pass] : HAD_UNKNOWN;
  if (new.meeting != MET_FIRED &&new.meeting != MET_UNTRIED &&new.had == HAD_UNKNOWN)
    new.meeting = MET_ELSEWHERE;
  if (!new.match.matches)
    new.meeting = MET_MISSED;
  if (is_first || new.meeting > old->meeting || (new.meeting == old->meeting &&new.had > old->had))
    *old = new;
}

/* It does not go below a node that it fired on and kept, which is how a rule stops the walk. */
static void meet_result(Inquiry *inquiry, guint32 index, const IdMap *replaced) {
  const TracePass *pass = trace_pass(inquiry->trace, index);
  gboolean is_once = pass->order == ORDER_POST_ONCE || pass->order == ORDER_PRE_ONCE;
  g_autoptr(IdMap) input = is_once ? id_map_of_graph(inquiry->trace, pass->input) : NULL;
  g_autoptr(IdMap) seen = id_map_new();
  g_autoptr(GArray) pending = ids_new();
  for (ids_add(pending, pass->output); pending->len > 0;) {
    TraceId id = ids_pop(pending);
    if (id_map_has(replaced, id) || !id_map_add(seen, id, 0))
      continue;
    const TraceNode *node = trace_node(inquiry->trace, id);
    meet(inquiry,
         (Encounter){id, .meeting = is_once && !id_map_has(input, id) ? MET_UNTRIED : MET_KEPT,
                     .pass = index, .step = pass->end_step - 1});
    gboolean is_call = g_str_equal(node->op, "CALL") || g_str_equal(node->op, "FUNCTION");
    for (guint32 i = is_call && (pass->flags & PASS_SKIPS_CALLS) != 0; i < node->n_src; i++)
      ids_add(pending, node->src[i]);
  }
}

static void meet_pass(Inquiry *inquiry, guint32 index, IdMap *inputs) {
  const TracePass *pass = trace_pass(inquiry->trace, index);
  g_autoptr(IdMap) replaced = id_map_new();
  gboolean has_raised = FALSE;
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    const TraceFiring *firing = trace_firing(inquiry->trace, step);
    const GPtrArray *fitting = inquiry->identities->pdata[firing->rule];
    has_raised |= g_str_equal(trace_node(inquiry->trace, firing->after)->op, "REWRITE_ERROR");
    if (firing->pass != index)
      continue;
    id_map_add(replaced, firing->before, 0);
    meet(inquiry, (Encounter){firing->before,
                              .meeting = is_own_firing(inquiry, fitting) ? MET_FIRED : MET_REPLACED,
                              .pass = index, .step = step - 1, .winners = fitting});
  }
  /* A pass that raised an error did not get to all of its graph. */
  if (!has_raised)
    meet_result(inquiry, index, replaced);
  g_autoptr(GArray) fresh = trace_toposort_beyond(inquiry->trace, pass->input, inputs);
  for (guint i = 0; i < fresh->len; i++) {
    id_map_add(inputs, ids_at(fresh, i), 0);
    meet(inquiry, (Encounter){ids_at(fresh, i), .meeting = MET_UNTRIED, .pass = index,
                              .step = pass->first_step - 1});
  }
}

/* The answer */

typedef enum { PRIORITY_UNKNOWN, PRIORITY_WINNER, PRIORITY_OURS } Priority;

/* Which comes first, if all the matchers that have both agree. */
static Priority priority_against(const Inquiry *inquiry, const GPtrArray *winners) {
  Priority priority = PRIORITY_UNKNOWN;
  for (guint i = 0; winners->len == 1 && i < inquiry->library->matchers->len; i++) {
    GPtrArray *rules = ((const Matcher *)inquiry->library->matchers->pdata[i])->rules;
    guint ours = 0, theirs = 0;
    if (!g_ptr_array_find(rules, inquiry->rule, &ours) ||
        !g_ptr_array_find(rules, winners->pdata[0], &theirs))
      continue;
    Priority here = theirs < ours ? PRIORITY_WINNER : PRIORITY_OURS;
    if (priority != PRIORITY_UNKNOWN && priority != here)
      return PRIORITY_UNKNOWN;
    priority = here;
  }
  return priority;
}

/* The condition on which it answers at all, if it has one. */
static Span span_of_refusal(const SourceRule *rule) {
  const Expr *function = rule->pair->items[1];
  const Expr *body =
      function->kind == EXPR_LAMBDA ? function->items[function->n_items - 1] : function;
  gboolean is_guarded = body->kind == EXPR_CONDITIONAL &&
                        (body->items[0]->kind == EXPR_NONE || body->items[2]->kind == EXPR_NONE);
  return is_guarded ? body->items[1]->span : body->span;
}

static void explain_replacement(const Inquiry *inquiry, const Encounter *encounter, GString *reason,
                                NodeOutcome *outcome) {
  const TraceRule *winner =
      trace_rule(inquiry->trace, trace_firing(inquiry->trace, encounter->step + 1)->rule);
  g_autofree char *base = g_path_get_basename(winner->file);
  Priority priority = priority_against(inquiry, encounter->winners);
  g_string_append(
      reason, priority == PRIORITY_OURS ? ", but its function declined, and then the later rule "
              : priority == PRIORITY_WINNER
                  ? ", but the earlier rule "
                  : ", but either its function declined or it came too late: the rule ");
  g_string_append_printf(reason, "`%s` (%s:%u) won, at step %u", winner->name, base, winner->line,
                         encounter->step + 1);
  outcome->outcome = priority == PRIORITY_OURS ? "missed" : "outranked";
  outcome->span = priority == PRIORITY_OURS ? span_of_refusal(inquiry->rule) : outcome->span;
}

static char *explain_match(const Inquiry *inquiry, const Encounter *encounter,
                           NodeOutcome *outcome) {
  const Matcher *matcher = inquiry->rule->matcher;
  GString *reason =
      g_string_new(encounter->match.is_unsure ? "the pattern matches, as far as the trace shows"
                                              : "the pattern matches");
  if (encounter->meeting == MET_UNTRIED) {
    outcome->outcome = "never_tried";
    g_string_append(reason, ", but no pass is known to have tried its rules on this very node");
  } else if (encounter->meeting == MET_ELSEWHERE) {
    outcome->outcome = "not_in_pass";
    g_string_append_printf(reason,
                           ", but no firing shows that a pass which met this node had the rule%s%s",
                           matcher != NULL && matcher->name != NULL ? ", which is in " : "",
                           matcher != NULL && matcher->name != NULL ? matcher->name : "");
  } else if (encounter->meeting == MET_REPLACED) {
    explain_replacement(inquiry, encounter, reason, outcome);
  } else {
    outcome->span = span_of_refusal(inquiry->rule);
    g_string_append(reason, encounter->match.is_unsure
                                ? "; if it does, its function declined"
                                : ", but its function declined: it gave None, or the same node");
  }
  if (encounter->meeting >= MET_REPLACED && encounter->had == HAD_BY_NAME)
    g_string_append(reason, " (if this pass had the rule, as another of its name did)");
  return g_string_free(reason, FALSE);
}

static NodeOutcome outcome_of(const Inquiry *inquiry, const Encounter *encounter) {
  NodeOutcome outcome = {"missed", encounter->node, encounter->pass, encounter->step,
                         .span = encounter->match.span};
  if (encounter->meeting == MET_FIRED) {
    outcome.outcome = "fired";
    outcome.reason = g_strdup_printf(
        encounter->winners->len == 1
            ? "it did fire on this node, at step %u"
            : "it, or another rule with the same pattern, fired on this node at step %u",
        encounter->step + 1);
  } else {
    outcome.reason = encounter->match.matches ? explain_match(inquiry, encounter, &outcome)
                                              : g_strdup(encounter->match.reason);
  }
  guint32 start = inquiry->rule->pair->span.start;
  outcome.span = (Span){outcome.span.start - start, outcome.span.end - start};
  return outcome;
}

static gint compare_encounters(gconstpointer left, gconstpointer right) {
  const Encounter *a = left, *b = right;
  const gint64 keys[][2] = {{a->repeats, b->repeats},
                            {b->meeting, a->meeting},
                            {b->match.closeness, a->match.closeness},
                            {b->had, a->had},
                            {a->node, b->node}};
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

/* Each reason is given once before any is given again. */
static void sort_encounters(GArray *encounters) {
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_array_sort(encounters, compare_encounters);
  for (guint i = 0; i < encounters->len; i++) {
    Encounter *encounter = &g_array_index(encounters, Encounter, i);
    char *way = g_strdup_printf("%d %u %u", encounter->meeting, encounter->match.span.start,
                                encounter->match.span.end);
    encounter->repeats = GPOINTER_TO_UINT(g_hash_table_lookup(counts, way));
    g_hash_table_insert(counts, way, GUINT_TO_POINTER(encounter->repeats + 1));
  }
  g_array_sort(encounters, compare_encounters);
}

static void clear_encounter(gpointer data) {
  g_free(((Encounter *)data)->match.reason);
}

static void clear_outcome(gpointer data) {
  g_free(((NodeOutcome *)data)->reason);
}

static GArray *conclude(Inquiry *inquiry) {
  if (inquiry->subject != TRACE_NONE && inquiry->encounters->len == 0)
    meet(inquiry, (Encounter){inquiry->subject, .meeting = MET_UNTRIED, .pass = TRACE_NONE});
  sort_encounters(inquiry->encounters);
  GArray *outcomes = g_array_new(FALSE, FALSE, sizeof(NodeOutcome));
  g_array_set_clear_func(outcomes, clear_outcome);
  for (guint i = 0; i < inquiry->encounters->len && outcomes->len < MOST_OUTCOMES; i++) {
    const Encounter *encounter = &g_array_index(inquiry->encounters, Encounter, i);
    if (encounter->meeting == MET_FIRED && inquiry->subject == TRACE_NONE)
      continue;
    NodeOutcome outcome = outcome_of(inquiry, encounter);
    g_array_append_val(outcomes, outcome);
  }
  return outcomes;
}

GArray *library_why_not(Library *library, const WrittenRule *written, Trace *trace,
                        const TracePart *part, TraceId node, guint *firings, GError **error) {
  const SourceRule *rule = (const SourceRule *)written;
  if (rule->unread != NULL || rule->forms->len == 0) {
    fail(error, ERROR_INPUT, "%s:%u: the pattern could not be read, since %s", written->file,
         written->line, rule->unread);
    return NULL;
  }
  g_autoptr(GPtrArray) identities = identify_rules(library, trace);
  g_autoptr(IdMap) positions = id_map_new();
  g_autoptr(IdMap) inputs = id_map_new();
  g_autoptr(GArray) encounters = g_array_new(FALSE, FALSE, sizeof(Encounter));
  g_array_set_clear_func(encounters, clear_encounter);
  Inquiry inquiry = {library, rule, trace, node, identities, NULL, positions, encounters};
  g_autofree Had *had = inquiry.had = find_passes(&inquiry);
  *firings = 0;
  for (guint32 step = part->first_step; step < part->end_step; step++)
    *firings += is_own_firing(&inquiry, identities->pdata[trace_firing(trace, step)->rule]);
  for (guint32 i = part->first_pass; i < part->end_pass; i++)
    meet_pass(&inquiry, i, inputs);
  return conclude(&inquiry);
}
