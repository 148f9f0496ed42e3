/* Judges a chain's firings one by one.
 *
 * A rule that promises something of the node alone is wrong on any counterexample, even if a later
 * rewrite hides it. One that relies on its context promises only that the whole graph stays the
 * same. Its counterexample is then a lead: the whole graph is run on those very inputs, which
 * samples of it might never have reached. */
#include "core/base/error.h"
#include "core/debug/bisect/chain.h"
#include "core/ir/graph.h"

enum {
  /* Lanes to compute: the trace's share for each firing, and more for the first of each rule. */
  TRACE_WORK = 12 * 1000 * 1000,
  LEAST_WORK = 1000,
  MOST_WORK = 60 * 1000,
  CLOSE_RANKS = 3,
  /* Of the firings that rely on their context, so that a large trace stays quick. */
  TRACE_LEADS_SOUGHT = 30 * 1000,
  SOUGHT_PER_RULE = 4,
  FOLLOWED_PER_RULE = 3,
};

static gboolean relies_on_context(const ChainCheck *check, guint32 step) {
  return check->job->dialect->rules_rely_on_gates ||
         rule_of_step(check->job->trace, step)->promise == PROMISE_CONTEXTUAL;
}

static Judge judge_of_rule(const ChainCheck *check, const TraceRule *rule) {
  Judge judge = check->judge;
  judge.solver = check->solver;
  judge.work = MOST_WORK;
  judge.tolerance.is_of_program = FALSE;
  if (check->job->dialect->assumes_fast_math)
    return judge;
  Promise promise =
      rule == NULL || rule->promise == PROMISE_CONTEXTUAL ? PROMISE_EXACT : rule->promise;
  judge.tolerance = (Tolerance){promise, rule != NULL ? rule->ulps : 0};
  judge.errors =
      promise == PROMISE_REORDERED || promise == PROMISE_FAST_MATH ? ERRORS_ROUNDED : ERRORS_NONE;
  judge.errors.assumes_no_nan = promise == PROMISE_FAST_MATH;
  return judge;
}

static Judgement judge_claim(ChainCheck *check, const Judge *judge, const Claim *claim,
                             guint32 rule, Counterexample **counterexample) {
  Place pair = {(guint64)claim->before->id << 32 | claim->after->id, rule};
  if (claim->before == claim->after || cell_map_find(&check->cleared, pair) != NULL)
    return JUDGED_RIGHT;
  Judgement judgement = judge_firing(judge, claim->before, claim->after, counterexample);
  if (judgement == JUDGED_RIGHT)
    cell_map_set(&check->cleared, pair, cell_zero(TYPE_BOOL));
  if (judgement == JUDGED_WRONG && counterexample != NULL && claim->subject != NULL)
    counterexample_set_subject(*counterexample, claim->subject);
  return judgement;
}

static Judgement judge_claims(ChainCheck *check, const Judge *judge, const TraceFiring *firing,
                              Counterexample **counterexample, GError **error) {
  g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(Claim));
  if (!check->job->dialect->claims(check->translator, firing->before, firing->after, claims, error))
    return JUDGED_UNDECIDED;
  Judgement verdict = JUDGED_RIGHT;
  for (guint i = 0; i < claims->len && verdict != JUDGED_WRONG; i++) {
    Judgement judgement =
        judge_claim(check, judge, &g_array_index(claims, Claim, i), firing->rule, counterexample);
    verdict = judgement == JUDGED_RIGHT ? verdict : judgement;
  }
  return verdict;
}

Judgement chain_judge_firing(ChainCheck *check, guint32 step, Counterexample **counterexample) {
  const Trace *trace = check->job->trace;
  Judge judge = judge_of_rule(check, rule_of_step(trace, step));
  if (check->job->ranks[step] < CLOSE_RANKS)
    solver_allow(check->solver, 2);
  else
    judge.work = CLAMP(TRACE_WORK / trace_n_steps(trace), LEAST_WORK, MOST_WORK / 5);
  return judge_claims(check, &judge, trace_firing(trace, step), counterexample, NULL);
}

Counterexample *chain_break_firm_claim(ChainCheck *check, guint32 step) {
  const TraceFiring *firing = trace_firing(check->job->trace, step);
  g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(Claim));
  if (!check->job->dialect->claims(check->translator, firing->before, firing->after, claims, NULL))
    return NULL;
  Judge judge = judge_of_rule(check, NULL);
  Counterexample *found = NULL;
  for (guint i = 0; i < claims->len && found == NULL; i++)
    if (g_array_index(claims, Claim, i).is_firm)
      judge_claim(check, &judge, &g_array_index(claims, Claim, i), firing->rule, &found);
  return found;
}

Comparison chain_judge_nodes(ChainCheck *check, TraceId before, TraceId after) {
  Judge judge = judge_of_rule(check, NULL);
  solver_allow(check->solver, 2);
  Comparison comparison = {0};
  g_autoptr(GError) error = NULL;
  comparison.judgement = judge_claims(check, &judge, &(TraceFiring){0, TRACE_NONE, before, after},
                                      &comparison.counterexample, &error);
  if (comparison.judgement == JUDGED_UNDECIDED)
    comparison.reason = g_strdup(error != NULL ? error->message : "it has no value by itself");
  return comparison;
}

typedef struct {
  ChainCheck *check;
  guint8 *sought, *followed; /* by rule */
  gint64 leads_to_seek;
} Survey;

static guint32 depth_of_step(const Trace *trace, guint32 step) {
  return trace_pass(trace, trace_firing(trace, step)->pass)->depth;
}

/* A helper's own firings come just before the one that it makes. Returns the first of them. */
static guint32 first_nested(const ChainCheck *check, guint32 step) {
  guint32 first = step, depth = depth_of_step(check->job->trace, step);
  while (first > check->first_step && depth_of_step(check->job->trace, first - 1) > depth)
    first--;
  return first;
}

static void add_finding(ChainCheck *check, GPtrArray *list, guint32 step, Counterexample *alone) {
  Finding *finding = finding_new(trace_firing(check->job->trace, step)->pass, step);
  finding->alone = alone;
  g_ptr_array_add(list, finding);
}

/* What a helper did on the way to a right result is right too. A wrong result that a firing on the
 * way explains is not blamed again. */
static void judge_outright(ChainCheck *check, guint32 step) {
  g_autoptr(Counterexample) found = NULL;
  Judgement judgement = chain_judge_firing(check, step, &found);
  gboolean is_explained = FALSE;
  for (guint32 nested = first_nested(check, step); nested < step; nested++) {
    is_explained |= *chain_judgement(check, nested) == JUDGED_WRONG;
    if (judgement == JUDGED_RIGHT && *chain_judgement(check, nested) == JUDGED_UNDECIDED)
      *chain_judgement(check, nested) = JUDGED_RIGHT;
  }
  *chain_judgement(check, step) = (guint8)judgement;
  if (judgement == JUDGED_WRONG && !is_explained)
    add_finding(check, check->findings, step, g_steal_pointer(&found));
}

static TraceId last_graph(const ChainCheck *check) {
  const Chain *chain = check->chain;
  return trace_pass(check->job->trace, chain_pass(chain, chain->passes->len - 1))->output;
}

static void follow_lead(ChainCheck *check, guint32 step, Counterexample **lead) {
  g_auto(Comparison) whole = check->comparison.judgement == JUDGED_RIGHT
                                 ? chain_compare(check, last_graph(check), *lead)
                                 : (Comparison){JUDGED_UNDECIDED};
  if (whole.judgement == JUDGED_WRONG) {
    comparison_clear(&check->comparison);
    check->comparison = whole;
    whole = (Comparison){0};
  } else if (check->comparison.judgement == JUDGED_UNDECIDED &&
             check->job->dialect->rules_rely_on_gates) {
    add_finding(check, check->suspects, step, g_steal_pointer(lead));
  }
}

/* Where every turn of every loop has been run, only other inputs could show more. */
static gboolean is_worth_following(const ChainCheck *check, const Counterexample *lead) {
  const Comparison *whole = &check->comparison;
  return lead->has_inputs || whole->judgement != JUDGED_RIGHT || whole->compared < whole->total;
}

static void seek_lead(Survey *survey, guint32 step) {
  ChainCheck *check = survey->check;
  guint32 rule = trace_firing(check->job->trace, step)->rule;
  if (check->comparison.judgement == JUDGED_WRONG || survey->followed[rule] == FOLLOWED_PER_RULE)
    return;
  if (survey->sought[rule] < SOUGHT_PER_RULE)
    survey->sought[rule]++;
  else if (survey->leads_to_seek-- <= 0)
    return;
  g_autoptr(Counterexample) lead = NULL;
  Judgement judgement = chain_judge_firing(check, step, &lead);
  if (judgement == JUDGED_RIGHT)
    *chain_judgement(check, step) = JUDGED_RIGHT;
  if (judgement == JUDGED_WRONG && is_worth_following(check, lead)) {
    survey->followed[rule]++;
    follow_lead(check, step, &lead);
  }
}

/* A pass that was cut short may have left any graph, but its firings still owe well-formed nodes.
 */
static gboolean find_malformed(ChainCheck *check, guint32 step) {
  const TraceFiring *firing = trace_firing(check->job->trace, step);
  g_autoptr(GError) error = NULL;
  if (translate_node(check->translator, firing->before, NULL) == NULL ||
      translate_node(check->translator, firing->after, &error) != NULL ||
      error->code != ERROR_COMPILE)
    return FALSE;
  *chain_judgement(check, step) = JUDGED_WRONG;
  add_finding(check, check->findings, step, counterexample_of_malformed(error->message));
  return TRUE;
}

static void judge_pass(Survey *survey, guint32 index) {
  ChainCheck *check = survey->check;
  const BisectJob *job = check->job;
  const TracePass *pass = trace_pass(job->trace, index);
  gboolean was_cut = job->failure != NULL && pass->end_step > trace_n_steps(job->trace);
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    const TracePass *own = trace_pass(job->trace, trace_firing(job->trace, step)->pass);
    gboolean is_contextual = rule_of_step(job->trace, step)->promise == PROMISE_CONTEXTUAL;
    gboolean is_substitution = job->dialect->rules_rely_on_gates
                                   ? is_contextual
                                   : own != pass && own->order == ORDER_PRE_ONCE;
    if ((was_cut && find_malformed(check, step)) || is_substitution)
      continue;
    if (!relies_on_context(check, step))
      judge_outright(check, step);
    else if (own == pass)
      seek_lead(survey, step);
  }
}

void chain_judge_firings(ChainCheck *check) {
  gsize n_rules = trace_n_rules(check->job->trace);
  g_autofree guint8 *counts = g_new0(guint8, 2 * n_rules + 1);
  Survey survey = {check, counts, counts + n_rules, TRACE_LEADS_SOUGHT / check->job->n_chains};
  for (guint i = 0; i < check->chain->passes->len && check->chain->kind != CHAIN_EXPRESSION; i++)
    judge_pass(&survey, chain_pass(check->chain, i));
}
