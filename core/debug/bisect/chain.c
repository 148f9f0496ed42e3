/* Compares a chain's last graph with its first.
 *
 * A rule's mark never excuses a wrong result. If the difference is traced to an inexact rule that
 * keeps its own promise, the comparison is made again, with the room that such promises need and
 * no more. Whatever differs then is a finding. */
#include "core/debug/bisect/chain.h"

#include "core/base/error.h"

enum {
  /* Lanes to compute in comparing graphs, shared among the chains. */
  TRACE_WORK = 240 * 1000 * 1000,
  LEAST_WORK = 600 * 1000,
  MOST_WORK = 3 * 1000 * 1000,
  /* The schedules share SCHEDULES_WORK by their firings. */
  LEAST_SCHEDULE_WORK = 30 * 1000 * 1000,
  /* Queries of the solver, beyond those about the first firings of each rule. */
  TRACE_QUERIES = 200,
  MOST_QUERIES = 48,
};

#define FAST_MATH_ULPS 4.0

Finding *finding_new(guint32 pass, guint32 step) {
  Finding *finding = g_new(Finding, 1);
  *finding = (Finding){pass, step, .other_rules = g_array_new(FALSE, FALSE, sizeof(guint32)), 1};
  return finding;
}

void finding_free(Finding *finding) {
  g_clear_pointer(&finding->alone, counterexample_free);
  g_clear_pointer(&finding->effect, counterexample_free);
  g_array_unref(finding->other_rules);
  g_free(finding);
}

static const TracePass *last_pass(const ChainCheck *check) {
  return trace_pass(check->job->trace, chain_pass(check->chain, check->chain->passes->len - 1));
}

ChainCheck *chain_check_new(const BisectJob *job, const Chain *chain) {
  ChainCheck *check = g_new0(ChainCheck, 1);
  *check = (ChainCheck){job, chain, trace_pass(job->trace, chain_pass(chain, 0))->first_step};
  for (guint i = 0; i < chain->passes->len; i++)
    check->end_step = MAX(check->end_step, trace_pass(job->trace, chain_pass(chain, i))->end_step);
  gsize n_steps = check->end_step - check->first_step;
  check->judgements = memset(g_malloc(n_steps + 1), JUDGED_UNDECIDED, n_steps + 1);
  check->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
  check->suspects = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
  return check;
}

void chain_check_free(ChainCheck *check) {
  g_free(check->judgements);
  g_ptr_array_unref(check->findings);
  g_ptr_array_unref(check->suspects);
  comparison_clear(&check->comparison);
  g_free(check);
}

static Comparison untranslated(const GError *error, gboolean is_reference) {
  if (error->code == ERROR_COMPILE && !is_reference)
    return (Comparison){JUDGED_WRONG, counterexample_of_malformed(error->message)};
  return (Comparison){JUDGED_UNDECIDED, .reason = g_strdup(error->message)};
}

Comparison chain_compare(ChainCheck *check, TraceId root, const Counterexample *lead) {
  Translator *translator = check->translator;
  if (check->chain->kind == CHAIN_EXPRESSION)
    return chain_judge_nodes(check, translator->reference, root);
  g_autoptr(GError) error = NULL;
  if (check->reference == NULL)
    check->reference = translator->dialect->graph(translator, translator->reference, &error);
  if (check->reference == NULL)
    return untranslated(error, TRUE);
  g_autoptr(Meaning) graph = translator->dialect->graph(translator, root, &error);
  return graph == NULL ? untranslated(error, FALSE)
                       : compare_graphs(&check->judge, check->reference, graph, lead);
}

static void compare_ends(ChainCheck *check) {
  comparison_clear(&check->comparison);
  check->comparison = chain_compare(check, last_pass(check)->output, NULL);
}

static gboolean keeps_inexact_promise(const ChainCheck *check, const Finding *finding) {
  if (finding->step == 0 || finding->effect == NULL || finding->effect->is_failure)
    return FALSE;
  Promise promise = rule_of_step(check->job->trace, finding->step)->promise;
  return promise != PROMISE_EXACT && promise != PROMISE_CONTEXTUAL &&
         *chain_judgement(check, finding->step) == JUDGED_RIGHT;
}

static void allow_for_inexact_rules(ChainCheck *check) {
  Errors *errors = &check->allowance;
  *errors = ERRORS_ROUNDED;
  for (guint32 step = check->first_step; step < check->end_step; step++) {
    const TraceRule *rule = rule_of_step(check->job->trace, step);
    if (*chain_judgement(check, step) != JUDGED_RIGHT)
      continue;
    errors->ulps = MAX(errors->ulps, rule->promise == PROMISE_APPROXIMATE ? rule->ulps : 1);
    if (rule->promise == PROMISE_FAST_MATH)
      *errors = (Errors){TRUE, TRUE, .ulps = MAX(errors->ulps, FAST_MATH_ULPS), .least_size = 1,
                         .assumes_no_nan = TRUE};
  }
  check->judge.errors = *errors;
}

static Finding *find_difference(ChainCheck *check) {
  if (check->comparison.judgement != JUDGED_WRONG)
    return NULL;
  Finding *finding = chain_locate(check);
  if (!keeps_inexact_promise(check, finding))
    return finding;
  finding_free(finding);
  allow_for_inexact_rules(check);
  compare_ends(check);
  return check->comparison.judgement == JUDGED_WRONG ? chain_locate(check) : NULL;
}

/* A firing that is wrong alone explains whatever differs from it on. */
static void add_difference(ChainCheck *check, Finding *finding) {
  Finding *first = check->findings->len > 0 ? check->findings->pdata[0] : NULL;
  guint32 step =
      finding->step > 0 ? finding->step : trace_pass(check->job->trace, finding->pass)->first_step;
  if (first == NULL || (step < first->step && finding->pass != first->pass)) {
    g_ptr_array_insert(check->findings, 0, finding);
    return;
  }
  if (finding->step == first->step)
    first->effect = g_steal_pointer(&finding->effect);
  finding_free(finding);
}

static Judge judge_for(const ChainCheck *check) {
  const BisectJob *job = check->job;
  Judge judge = {
      .store = check->translator->store,
      .tolerance = {PROMISE_REORDERED, .is_of_program = TRUE},
      .errors = ERRORS_ALLOWED,
      .in_kernel = check->chain->kind == CHAIN_KERNEL,
      .work = CLAMP(TRACE_WORK / job->n_chains, LEAST_WORK, MOST_WORK),
      .most_work = MAX((gint64)SCHEDULES_WORK * (check->end_step - check->first_step + 1) /
                           (job->schedule_steps + 1),
                       LEAST_SCHEDULE_WORK),
      .program = check->translator->names != NULL ? check->translator->names : job->program};
  if (job->dialect->assumes_fast_math) {
    judge.tolerance.promise = PROMISE_FAST_MATH;
    judge.errors = (Errors){TRUE, TRUE, .assumes_no_nan = TRUE, .assumes_no_overflow = TRUE};
  }
  return judge;
}

void chain_check_run(ChainCheck *check) {
  const BisectJob *job = check->job;
  check->translator = translator_new(job->dialect, job->trace, check->chain);
  check->solver = solver_new(MIN(TRACE_QUERIES / job->n_chains, MOST_QUERIES));
  check->judge = judge_for(check);

  compare_ends(check);
  chain_judge_firings(check);
  Finding *finding = find_difference(check);
  if (finding != NULL)
    add_difference(check, finding);
  for (guint32 step = check->first_step; step < check->end_step; step++)
    if (check->comparison.judgement == JUDGED_RIGHT &&
        *chain_judgement(check, step) != JUDGED_WRONG)
      *chain_judgement(check, step) = JUDGED_RIGHT;

  cell_map_clear(&check->cleared);
  g_clear_pointer(&check->reference, meaning_free);
  g_clear_pointer(&check->solver, solver_free);
  g_clear_pointer(&check->translator, translator_free);
}
