/* Runs the checks of a trace's chains on every core, and joins their answers in the trace's order,
 * so that the result does not depend on which thread was first. */
#include "core/debug/bisect/chain.h"
#include "core/debug/dialects.h"
#include "core/trace/file.h"

typedef struct {
  GPtrArray *checks; /* ChainCheck */
  gint next, done;
} Queue;

static gboolean run_next(Queue *queue) {
  guint position = (guint)g_atomic_int_add(&queue->next, 1);
  if (position >= queue->checks->len)
    return FALSE;
  chain_check_run(queue->checks->pdata[position]);
  g_atomic_int_inc(&queue->done);
  return TRUE;
}

static gpointer run_all(gpointer queue) {
  while (run_next(queue))
    continue;
  return NULL;
}

static void run_checks(GPtrArray *checks, const Progress *progress) {
  Queue queue = {checks};
  g_autoptr(GPtrArray) threads = g_ptr_array_new();
  for (guint i = 1; i < MIN(g_get_num_processors(), checks->len); i++)
    g_ptr_array_add(threads, g_thread_new("bisect", run_all, &queue));
  do
    progress_report(progress, (gdouble)g_atomic_int_get(&queue.done) / MAX(checks->len, 1),
                    "Comparing graphs");
  while (run_next(&queue));
  for (guint i = 0; i < threads->len; i++)
    g_thread_join(threads->pdata[i]);
}

static guint8 *rank_steps(const Trace *trace) {
  guint8 *ranks = g_new0(guint8, (gsize)trace_n_steps(trace) + 1);
  g_autofree guint8 *counts = g_new0(guint8, (gsize)trace_n_rules(trace) + 1);
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    guint8 *count = &counts[trace_firing(trace, step)->rule];
    ranks[step] = *count;
    *count += *count < G_MAXUINT8;
  }
  return ranks;
}

/* Joining */

static gboolean is_inside(const Trace *trace, guint32 pass, guint32 outer) {
  while (pass != TRACE_NONE && pass != outer)
    pass = trace_pass(trace, pass)->parent;
  return pass == outer;
}

/* Whether a chain within the blamed firing has a closer answer. */
static gboolean is_explained(const Trace *trace, const GPtrArray *checks, const ChainCheck *outer,
                             const Finding *finding) {
  for (guint i = 0; i < checks->len; i++) {
    const ChainCheck *check = checks->pdata[i];
    if (check != outer && check->chain->is_part && check->findings->len > 0 &&
        chain_pass(check->chain, 0) != finding->pass &&
        is_inside(trace, chain_pass(check->chain, 0), finding->pass))
      return TRUE;
  }
  return FALSE;
}

static gboolean have_one_cause(const Trace *trace, const Finding *a, const Finding *b) {
  if (a->step == 0 || b->step == 0)
    return a->step == b->step &&
           trace_pass(trace, a->pass)->name == trace_pass(trace, b->pass)->name;
  return rule_of_step(trace, a->step) == rule_of_step(trace, b->step);
}

static void add_once(const Trace *trace, GPtrArray *findings, Finding *finding) {
  for (guint i = 0; i < findings->len; i++) {
    Finding *known = findings->pdata[i];
    if (have_one_cause(trace, known, finding)) {
      known->count++;
      finding_free(finding);
      return;
    }
  }
  g_ptr_array_add(findings, finding);
}

static void add_coverage(Coverage *coverage, const Comparison *comparison) {
  coverage->compared++;
  coverage->layers += comparison->n_layers;
  /* One that is wrong stops at the first difference. */
  if (comparison->judgement == JUDGED_WRONG ||
      (comparison->compared == comparison->total && comparison->n_layers == 0))
    return;
  coverage->sampled++;
  coverage->sampled_elements += comparison->compared;
  coverage->their_elements += comparison->total;
}

static void add_comparison(Bisection *result, ChainCheck *check) {
  const Chain *chain = check->chain;
  if (chain->is_part)
    return;
  if (check->comparison.judgement == JUDGED_UNDECIDED)
    g_ptr_array_add(result->gaps, gap_new(chain_pass(chain, chain->passes->len - 1),
                                          g_steal_pointer(&check->comparison.reason)));
  else if (chain->kind != CHAIN_EXPRESSION)
    add_coverage(chain->kind == CHAIN_KERNEL ? &result->kernels : &result->schedules,
                 &check->comparison);
  if (check->allowance.allowed)
    result->allowance = (Errors){
        TRUE, TRUE, .ulps = MAX(result->allowance.ulps, check->allowance.ulps),
        .least_size = MAX(result->allowance.least_size, check->allowance.least_size),
        .assumes_no_nan = result->allowance.assumes_no_nan || check->allowance.assumes_no_nan};
}

static void add_answer(Bisection *result, const GPtrArray *checks, ChainCheck *check) {
  const Trace *trace = check->job->trace;
  add_comparison(result, check);
  for (guint32 step = check->first_step; step < check->end_step; step++)
    if (result->judgements[step] != JUDGED_WRONG &&
        *chain_judgement(check, step) != JUDGED_UNDECIDED)
      result->judgements[step] = *chain_judgement(check, step);
  while (check->suspects->len > 0)
    add_once(trace, result->suspects, g_ptr_array_steal_index(check->suspects, 0));
  while (check->findings->len > 0) {
    Finding *finding = g_ptr_array_steal_index(check->findings, 0);
    if (finding->step > 0)
      result->judgements[finding->step] = JUDGED_WRONG;
    if (is_explained(trace, checks, check, finding))
      finding_free(finding);
    else
      add_once(trace, result->findings, finding);
  }
}

static Bisection *bisection_new(guint32 n_steps) {
  Bisection *bisection = g_new0(Bisection, 1);
  bisection->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
  bisection->suspects = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
  bisection->gaps = g_ptr_array_new_with_free_func((GDestroyNotify)gap_free);
  bisection->judgements =
      memset(g_malloc((gsize)n_steps + 1), JUDGED_UNDECIDED, (gsize)n_steps + 1);
  return bisection;
}

static gboolean is_chosen(const Trace *trace, const BisectOptions *options, guint32 pass) {
  return options->only == NULL ||
         trace_group(trace, trace_pass(trace, pass)->group) == options->only;
}

static void note_lost_end(ChainList *list, Trace *trace) {
  g_autoptr(GBytes) mark = trace_get_attachment(trace, TRACE_INCOMPLETE);
  if (mark != NULL && trace_n_passes(trace) > 0)
    g_ptr_array_add(list->gaps,
                    gap_new(trace_n_passes(trace) - 1,
                            g_strdup("the trace's file was damaged, and what followed is lost")));
}

Bisection *bisect_trace(Trace *trace, const BisectOptions *options) {
  static const BisectOptions defaults = {0};
  options = options != NULL ? options : &defaults;
  const Dialect *dialect = dialect_of(trace);
  g_autoptr(ChainList) list = dialect->find_chains(trace);
  note_lost_end(list, trace);
  g_autofree guint8 *ranks = rank_steps(trace);
  BisectJob job = {trace, dialect, options->program, list->failure, ranks};
  g_autoptr(GPtrArray) checks = g_ptr_array_new_with_free_func((GDestroyNotify)chain_check_free);
  for (guint i = 0; i < list->chains->len; i++)
    if (is_chosen(trace, options, chain_pass(list->chains->pdata[i], 0)))
      g_ptr_array_add(checks, chain_check_new(&job, list->chains->pdata[i]));
  job.n_chains = checks->len;
  for (guint i = 0; i < checks->len; i++) {
    const ChainCheck *check = checks->pdata[i];
    job.schedule_steps +=
        check->chain->kind == CHAIN_SCHEDULE ? check->end_step - check->first_step : 0;
  }
  run_checks(checks, options->progress);

  Bisection *result = bisection_new(trace_n_steps(trace));
  result->failure = g_strdup(list->failure);
  for (guint i = 0; i < checks->len; i++)
    add_answer(result, checks, checks->pdata[i]);
  for (guint i = 0; i < list->gaps->len; i++) {
    const Gap *gap = list->gaps->pdata[i];
    if (is_chosen(trace, options, gap->pass))
      g_ptr_array_add(result->gaps, gap_new(gap->pass, g_strdup(gap->reason)));
  }
  if (checks->len == 0 && result->gaps->len == 0 && trace_n_passes(trace) > 0)
    g_ptr_array_add(result->gaps, gap_new(0, g_strdup("no pass carries a program or a value")));
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    gboolean is_judged = result->judgements[step] != JUDGED_UNDECIDED;
    result->checked += is_judged;
    result->unchecked += !is_judged && is_chosen(trace, options, trace_firing(trace, step)->pass);
  }
  return result;
}

void bisection_free(Bisection *bisection) {
  g_ptr_array_unref(bisection->findings);
  g_ptr_array_unref(bisection->suspects);
  g_ptr_array_unref(bisection->gaps);
  g_free(bisection->failure);
  g_free(bisection->judgements);
  g_free(bisection);
}
