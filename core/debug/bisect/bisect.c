#include "core/debug/bisect/docket.h"
#include "core/debug/bisect/region.h"
#include "core/tinygrad/tinygrad.h"

enum {
  /* Lanes to compute: the trace's share for each firing, and more for the first of each rule. */
  TRACE_WORK = 12 * 1000 * 1000,
  FOREIGN_TRACE_WORK = 400 * 1000 * 1000,
  LEAST_WORK = 2000,
  MOST_WORK = 60 * 1000,
  CLOSE_HEARINGS = 3,
};

static Hearing hearing_for(Docket *docket, guint32 step, gint64 trace_work) {
  const TraceFiring *firing = trace_firing(docket->trace, step);
  const TraceRule *rule = trace_rule(docket->trace, firing->rule);
  const TracePass *pass = trace_pass(docket->trace, firing->pass);
  gboolean is_close = docket->heard[firing->rule]++ < CLOSE_HEARINGS;
  gint64 share = trace_work / trace_n_steps(docket->trace);
  return (Hearing){
      .tolerance = {rule->promise == PROMISE_CONTEXTUAL ? PROMISE_EXACT : rule->promise,
                    rule->ulps},
      .in_kernel = trace_group(docket->trace, pass->group)->kernel != TRACE_NONE,
      .work = is_close ? MOST_WORK : CLAMP(share, LEAST_WORK, MOST_WORK / 5),
      .solver = is_close ? docket->solver : NULL,
      .program = docket->program,
  };
}

static Place pair_of(const Docket *docket, guint32 step, Node *before, Node *after) {
  return (Place){(guint64)before->id << 32 | after->id, trace_firing(docket->trace, step)->rule};
}

static Judgement judge_once(Docket *docket, Place pair, Node *before, Node *after,
                            const Hearing *hearing, Counterexample **counterexample) {
  if (before == after || cell_map_find(&docket->cleared, pair) != NULL)
    return JUDGED_RIGHT;
  Judgement judgement = judge_nodes(before, after, hearing, counterexample);
  if (judgement == JUDGED_RIGHT)
    cell_map_set(&docket->cleared, pair, cell_zero(TYPE_BOOL));
  return judgement;
}

Judgement docket_judge(Docket *docket, guint32 step, Counterexample **counterexample) {
  Node *before = NULL, *after = NULL;
  if (!trace_ir_firing(docket->ir, step, &before, &after, NULL))
    return JUDGED_UNDECIDED;
  Hearing hearing = hearing_for(docket, step, TRACE_WORK);
  return judge_once(docket, pair_of(docket, step, before, after), before, after, &hearing,
                    counterexample);
}

static void report_step(const Docket *docket, const Progress *progress, guint32 step) {
  progress_report(progress, (gdouble)step / trace_n_steps(docket->trace), "Judging firings");
}

/* This compiler's traces */

/* A group's passes, and how far their graphs are known to be right. */
typedef struct {
  const TraceGroup *group;
  Reference *reference; /* NULL if the group's input has no meaning here */
  guint32 next_unproven;
} Audit;

static const TracePass *pass_of(const Docket *docket, guint32 step) {
  return trace_pass(docket->trace, trace_firing(docket->trace, step)->pass);
}

static gboolean stands_alone(const Docket *docket, guint32 step) {
  const TracePass *pass = pass_of(docket, step);
  Promise promise = docket_rule(docket, step)->promise;
  return promise != PROMISE_CONTEXTUAL && promise != PROMISE_FAST_MATH &&
         !(pass->depth > 0 && pass->order == ORDER_PRE_ONCE);
}

static void clear_step(Docket *docket, guint32 step) {
  if (docket_rule(docket, step)->promise != PROMISE_FAST_MATH)
    docket->result->judgements[step] = JUDGED_RIGHT;
}

/* What a helper did on the way to a right result is right too. */
static void clear_with_nested(Docket *docket, guint32 step) {
  guint32 depth = pass_of(docket, step)->depth;
  do
    clear_step(docket, step--);
  while (step > 0 && pass_of(docket, step)->depth > depth);
}

/* Returns whether any firing is left for the whole pass to answer for. */
static gboolean judge_firings(Docket *docket, const TracePass *pass, const Progress *progress) {
  Bisection *result = docket->result;
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    report_step(docket, progress, step);
    Judgement judgement = stands_alone(docket, step)
                              ? docket_judge(docket, step, &result->wrong.counterexample)
                              : JUDGED_UNDECIDED;
    if (judgement == JUDGED_WRONG) {
      result->wrong.step = step;
      return FALSE;
    }
    if (judgement == JUDGED_RIGHT)
      clear_with_nested(docket, step);
  }
  for (guint32 step = pass->first_step; step < pass->end_step; step++)
    if (result->judgements[step] == JUDGED_UNDECIDED)
      return TRUE;
  return FALSE;
}

static void take_reference(Docket *docket, Audit *audit, TraceId root) {
  g_clear_pointer(&audit->reference, reference_free);
  Node *graph = trace_ir_node(docket->ir, root, NULL);
  if (graph != NULL)
    audit->reference = reference_new(graph, audit->group->kernel != TRACE_NONE, docket->program);
}

static Judgement judge_output(Docket *docket, const Audit *audit, guint32 pass,
                              Counterexample **counterexample) {
  guint32 last = trace_pass(docket->trace, pass)->end_step - 1;
  return docket_judge_graph(docket, audit->reference, pass, last, counterexample);
}

static gboolean has_fast_math(const Docket *docket, const TracePass *pass) {
  for (guint32 step = pass->first_step; step < pass->end_step; step++)
    if (docket_rule(docket, step)->promise == PROMISE_FAST_MATH)
      return TRUE;
  return FALSE;
}

/* An inexact firing that keeps its own promise may still move the result by any amount. The passes
 * after it are then held against what it left. */
static void blame_pass(Docket *docket, Audit *audit, guint32 index, Counterexample *found) {
  Bisection *result = docket->result;
  const TracePass *pass = trace_pass(docket->trace, index);
  guint32 step = has_fast_math(docket, pass) ? 0 : docket_locate(docket, audit->reference, index);
  Promise promise = step > 0 ? docket_rule(docket, step)->promise : PROMISE_FAST_MATH;
  if (promise == PROMISE_EXACT || promise == PROMISE_CONTEXTUAL ||
      (step > 0 && (found->is_failure || result->judgements[step] != JUDGED_RIGHT))) {
    result->wrong = (Discrepancy){step, found};
    result->by_its_pass = TRUE;
    return;
  }
  counterexample_free(found);
  g_array_set_size(result->other_rules, 0);
  result->changes_math = TRUE;
  take_reference(docket, audit, pass->output);
}

static gboolean is_audited(const TracePass *pass) {
  return pass->depth == 0 && pass->end_step > pass->first_step;
}

static void clear_pass(Docket *docket, const TracePass *pass) {
  for (guint32 step = pass->first_step; step < pass->end_step; step++)
    clear_step(docket, step);
}

/* Holds the output of `last` against the reference, and if it fails, each pass not yet proven. */
static void audit_up_to(Docket *docket, Audit *audit, guint32 last) {
  Judgement judgement = judge_output(docket, audit, last, NULL);
  if (judgement == JUDGED_UNDECIDED)
    return;
  for (guint32 index = audit->next_unproven;
       index <= last && docket->result->wrong.step == 0 && audit->reference != NULL; index++) {
    const TracePass *pass = trace_pass(docket->trace, index);
    if (!is_audited(pass))
      continue;
    Counterexample *found = NULL;
    Judgement own =
        judgement == JUDGED_RIGHT ? judgement : judge_output(docket, audit, index, &found);
    if (own == JUDGED_RIGHT)
      clear_pass(docket, pass);
    else if (own == JUDGED_WRONG)
      blame_pass(docket, audit, index, found);
  }
  audit->next_unproven = last + 1;
}

/* A pass that was cut short may have left any graph, but its firings still owe well-formed nodes.
 */
static void find_malformed(Docket *docket, const TracePass *pass) {
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    const TraceFiring *firing = trace_firing(docket->trace, step);
    g_autoptr(GError) error = NULL;
    if (trace_ir_node(docket->ir, firing->before, NULL) != NULL &&
        trace_ir_node(docket->ir, firing->after, &error) == NULL) {
      docket->result->wrong = (Discrepancy){step, counterexample_of_malformed(error->message)};
      return;
    }
  }
}

static void judge_group(Docket *docket, const TraceGroup *group, const Progress *progress) {
  Trace *trace = docket->trace;
  Audit audit = {group, NULL, group->first_pass};
  take_reference(docket, &audit, trace_pass(trace, group->first_pass)->input);
  guint32 end = group->first_pass + group->n_passes;
  for (guint32 index = group->first_pass; index < end && docket->result->wrong.step == 0; index++) {
    const TracePass *pass = trace_pass(trace, index);
    if (!is_audited(pass))
      continue;
    gboolean has_open = judge_firings(docket, pass, progress);
    gboolean is_last = pass->end_step > trace_n_steps(trace) ||
                       pass_of(docket, pass->end_step)->group != pass->group;
    gboolean was_cut = trace_failure(trace) != NULL && pass->end_step > trace_n_steps(trace);
    if (docket->result->wrong.step == 0 && was_cut)
      find_malformed(docket, pass);
    if (docket->result->wrong.step == 0 && (has_open || is_last) && audit.reference != NULL)
      audit_up_to(docket, &audit, index);
  }
  g_clear_pointer(&audit.reference, reference_free);
}

/* tinygrad's traces */

static void add_suspect(Docket *docket, guint32 step, Counterexample *counterexample) {
  GArray *suspects = docket->result->suspects;
  for (guint i = 0; i < suspects->len; i++) {
    Discrepancy *known = &g_array_index(suspects, Discrepancy, i);
    if (docket_rule(docket, known->step) == docket_rule(docket, step)) {
      known->count++;
      counterexample_free(counterexample);
      return;
    }
  }
  Discrepancy suspect = {step, counterexample, 1};
  g_array_append_val(suspects, suspect);
}

static gboolean involves_floats(Node *before, Node *after) {
  g_autoptr(FiringRegion) region = region_new(before, after);
  return region->has_floats;
}

/* tinygrad assumes fast math, so its floats need only agree as real numbers do. */
static void judge_foreign_step(Docket *docket, guint32 step) {
  Bisection *result = docket->result;
  Node *before = NULL, *after = NULL;
  if (!trace_ir_firing(docket->ir, step, &before, &after, NULL))
    return;
  Hearing hearing = hearing_for(docket, step, FOREIGN_TRACE_WORK);
  hearing.floats = FLOATS_ORDINARY;
  if (involves_floats(before, after)) {
    hearing.tolerance.promise = PROMISE_REORDERED;
    hearing.work = LEAST_WORK;
  }
  Counterexample *found = NULL;
  Judgement judgement =
      judge_once(docket, pair_of(docket, step, before, after), before, after, &hearing, &found);
  result->judgements[step] = (guint8)judgement;
  if (judgement == JUDGED_WRONG && hearing.tolerance.promise == PROMISE_REORDERED)
    add_suspect(docket, step, found);
  else if (judgement == JUDGED_WRONG && result->wrong.step == 0)
    result->wrong = (Discrepancy){step, found};
  else if (judgement == JUDGED_WRONG)
    counterexample_free(found);
}

static void discrepancy_clear(gpointer discrepancy) {
  g_clear_pointer(&((Discrepancy *)discrepancy)->counterexample, counterexample_free);
}

static Bisection *bisection_new(guint32 n_steps) {
  Bisection *bisection = g_new0(Bisection, 1);
  bisection->judgements = g_malloc((gsize)n_steps + 1);
  memset(bisection->judgements, JUDGED_UNDECIDED, (gsize)n_steps + 1);
  bisection->other_rules = g_array_new(FALSE, FALSE, sizeof(guint32));
  bisection->suspects = g_array_new(FALSE, FALSE, sizeof(Discrepancy));
  g_array_set_clear_func(bisection->suspects, discrepancy_clear);
  return bisection;
}

Bisection *bisect_trace(Trace *trace, const Program *program, const Progress *progress) {
  guint32 n_steps = trace_n_steps(trace);
  Bisection *result = bisection_new(n_steps);
  g_autoptr(TraceIr) ir = trace_ir_new(trace);
  g_autoptr(Solver) solver = solver_new();
  g_autofree guint *heard = g_new0(guint, trace_n_rules(trace) + 1);
  Docket docket = {trace, ir, program, result, solver, heard};
  gboolean is_foreign = g_str_equal(trace_producer(trace), TINYGRAD_PRODUCER);
  for (guint32 step = 1; is_foreign && step <= n_steps; step++) {
    report_step(&docket, progress, step);
    judge_foreign_step(&docket, step);
  }
  for (guint32 i = 0; !is_foreign && i < trace_n_groups(trace) && result->wrong.step == 0; i++)
    if (trace_group(trace, i)->n_passes > 0)
      judge_group(&docket, trace_group(trace, i), progress);
  cell_map_clear(&docket.cleared);

  if (result->wrong.step > 0)
    result->judgements[result->wrong.step] = JUDGED_WRONG;
  for (guint32 step = 1; step <= n_steps; step++)
    result->checked += result->judgements[step] != JUDGED_UNDECIDED;
  result->unchecked = n_steps - result->checked;
  return result;
}

void bisection_free(Bisection *bisection) {
  discrepancy_clear(&bisection->wrong);
  g_array_unref(bisection->other_rules);
  g_array_unref(bisection->suspects);
  g_free(bisection->judgements);
  g_free(bisection);
}
