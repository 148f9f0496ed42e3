/* Names the firings that changed a value.
 *
 * Arguments: kernel (u), to judge that one alone; firings_only (b), to leave out the run on the
 * back end. The report's file TRACE_VERDICT is that attachment of the trace. */
#include "core/debug/bisect/bisect.h"
#include "app/commands/bisect_verdict.h"
#include "app/commands/command.h"
#include "app/commands/results/bisect.h"
#include "backends/registry.h"
#include "backends/runtime/estimate.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/debug/bisect/final.h"
#include "core/debug/dialects.h"

enum { MOST_LISTED = 10 };
/* Arithmetic operations and bytes moved. */
enum { MAX_EMULATED_WORK = 30 * 1000 * 1000 };

static const Evidence *evidence_of(Report *report, const Counterexample *found) {
  NamedText *inputs = arena_array(report->arena, NamedText, found->names->len);
  for (guint i = 0; i < found->names->len; i++)
    inputs[i] = (NamedText){report_keep(report, found->names->pdata[i]),
                            report_keep(report, found->values->pdata[i])};
  return REPORT_NEW(report, Evidence, {inputs, found->names->len}, found->subject, found->before,
                    found->after);
}

static void append_rest(GString *text, guint count) {
  if (count > MOST_LISTED)
    g_string_append_printf(text, "--json lists all %u.\n", count);
}

static void add_finding(Report *report, BisectFindings *list, const Trace *trace,
                        const Finding *finding) {
  const TracePass *pass = trace_pass(trace, finding->pass);
  const char **others = arena_array(report->arena, const char *, finding->other_rules->len);
  for (guint i = 0; i < finding->other_rules->len; i++)
    others[i] = report_keep(
        report, trace_rule(trace, g_array_index(finding->other_rules, guint32, i))->name);
  BisectFinding *added =
      REPORT_ADD(report, *list, BisectFinding, trace_group(trace, pass->group)->name, pass->name,
                 pass->first_step - 1, .before = TRACE_NONE, .after = TRACE_NONE,
                 .by_pass = finding->alone == NULL,
                 .evidence = evidence_of(report, finding_counterexample(finding)),
                 .effect = finding->effect != NULL ? evidence_of(report, finding->effect) : NULL,
                 .other_rules = {others, finding->other_rules->len}, .count = finding->count);
  if (finding->step == 0)
    return;
  const TraceFiring *firing = trace_firing(trace, finding->step);
  g_autofree char *where = trace_rule_where(trace_rule(trace, firing->rule));
  added->step = finding->step;
  added->rule = report_keep(report, trace_rule(trace, firing->rule)->name);
  added->where = report_keep(report, where);
  added->before = firing->before;
  added->after = firing->after;
}

static void report_findings(Report *report, BisectFindings *list, Trace *trace, const char *title,
                            const GPtrArray *findings) {
  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = findings->pdata[i];
    add_finding(report, list, trace, finding);
    if (i >= MOST_LISTED)
      continue;
    g_string_append(report->text, title);
    bisect_append_place(report->text, trace, finding->pass, finding->step);
    bisect_append_sides(report->text, trace, finding->step);
    bisect_append_evidence(report->text, trace, finding);
  }
  append_rest(report->text, findings->len);
}

static void report_gaps(Report *report, const Trace *trace, const GPtrArray *gaps) {
  BisectResult *result = report->result;
  for (guint i = 0; i < gaps->len; i++) {
    const Gap *gap = gaps->pdata[i];
    const TracePass *pass = trace_pass(trace, gap->pass);
    REPORT_ADD(report, result->unjudged, BisectGap, trace_group(trace, pass->group)->name,
               pass->name, gap->reason);
    if (i < MOST_LISTED)
      g_string_append_printf(report->text, "unjudged: %s, at pass %s: %s\n",
                             trace_group(trace, pass->group)->name, pass->name, gap->reason);
  }
  append_rest(report->text, gaps->len);
}

static const BisectCoverage *report_coverage(Report *report, const char *noun,
                                             const Coverage *coverage) {
  const BisectCoverage *result =
      REPORT_NEW(report, BisectCoverage, coverage->compared, coverage->sampled, coverage->layers,
                 coverage->sampled_elements, coverage->their_elements);
  if (coverage->compared == 0)
    return result;
  g_string_append_printf(report->text, "%u %s%s compared from first graph to last",
                         coverage->compared, noun, coverage->compared == 1 ? "" : "s");
  if (coverage->sampled > 0)
    g_string_append_printf(report->text,
                           "; %u sampled, at %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " elements",
                           coverage->sampled, coverage->sampled_elements, coverage->their_elements);
  if (coverage->layers > 0)
    g_string_append_printf(report->text, ", and at a few in each of %u layers before those",
                           coverage->layers);
  g_string_append(report->text, ".\n");
  return result;
}

/* Takes `meaning`, and gives the verdict back. */
static const char *report_verdict(Report *report, const char *verdict, char *meaning) {
  g_string_append_printf(report->text, "%s: %s\n", verdict, meaning);
  ((BisectResult *)report->result)->meaning = report_keep(report, meaning);
  g_free(meaning);
  return verdict;
}

static const char *report_fault(Report *report, const Backend *backend, FinalFault fault,
                                const Counterexample *counterexample) {
  const char *verdict =
      fault == FINAL_BACKEND
          ? report_verdict(
                report, "backend",
                g_strdup_printf(
                    "the firings are right, and the code from the back end %s is not. Compare it with --backend interp.",
                    backend->name))
          : report_verdict(
                report, "inconclusive",
                g_strdup(
                    "the kernels give a wrong result, and no firing could be blamed. Smaller tensors are judged more closely; --reduce finds some."));
  ((BisectResult *)report->result)->evidence = evidence_of(report, counterexample);
  bisect_append_counterexample(report->text, counterexample, "expected", "computed");
  return verdict;
}

static const char *report_nothing_found(Report *report, const Bisection *bisection,
                                        const char *result) {
  if (bisection->gaps->len > 0)
    return report_verdict(
        report, "partial",
        g_strdup("nothing was found to be wrong, but not everything could be judged."));
  return report_verdict(
      report, "clean",
      g_strdup_printf("no firing was found to change a value%s%s.",
                      bisection->allowance.allowed ? " by more than its mark allows" : "", result));
}

static const char *report_unchecked_result(Report *report, const Bisection *bisection,
                                           const char *why) {
  g_string_append_printf(report->warnings, "the back end's result was not checked: %s\n", why);
  return report_nothing_found(report, bisection, "");
}

static gdouble count_work(const Program *program) {
  gdouble work = 0;
  for (guint i = 0; i < program->kernels->len; i++) {
    Estimate estimate = estimate_kernel(program->store, program_kernel(program, i)->graph);
    work += (gdouble)(estimate.costs[COST_FLOPS]->bounds.max +
                      estimate.costs[COST_TRAFFIC]->bounds.max);
  }
  return work;
}

/* The verdict, when no firing is wrong; NULL with `error` if the kernel does not run. */
static const char *judge_result(const Compilation *compilation, const Bisection *bisection,
                                Report *report, GError **error) {
  const Recipe *recipe = compilation->recipe;
  const Backend *backend = backend_for(recipe, compilation->program->target, error);
  if (backend == NULL)
    return NULL;
  if (g_str_equal(backend->name, "interp") && count_work(compilation->program) > MAX_EMULATED_WORK)
    return report_unchecked_result(
        report, bisection,
        "the kernel is too large to emulate in good time; --run --check does it anyway");
  BuildOptions options = {.trusted = !recipe_has_foreign_rules(recipe)};
  FinalFault fault = FINAL_RIGHT;
  g_autoptr(Counterexample) counterexample = NULL;
  g_autoptr(GError) problem = NULL;
  if (!final_check(compilation->program, recipe, backend, &options, bisection->allowance, &fault,
                   &counterexample, &problem)) {
    if (problem->code == ERROR_UNAVAILABLE)
      return report_unchecked_result(report, bisection, problem->message);
    g_propagate_prefixed_error(error, g_steal_pointer(&problem), "no firing is wrong, but ");
    return NULL;
  }
  if (fault == FINAL_UNTOLD)
    return report_unchecked_result(report, bisection,
                                   "on the run's inputs it is empty, undefined or NaN");
  if (fault != FINAL_RIGHT)
    return report_fault(report, backend, fault, counterexample);
  const char *verdict = report_nothing_found(report, bisection, ", and the result is right");
  g_string_append_printf(report->text, "The result was checked on the back end %s.\n",
                         backend->name);
  return verdict;
}

static const char *judge(const Request *request, const Compilation *compilation, gboolean is_whole,
                         const Bisection *bisection, Report *report, GError **error) {
  if (bisection_first(bisection) != NULL)
    return "wrong";
  if (bisection->failure != NULL) {
    fail(error, ERROR_COMPILE, "no firing is wrong, but the compilation failed: %s",
         bisection->failure);
    return NULL;
  }
  gboolean firings_only = FALSE;
  g_variant_dict_lookup(request->arguments, "firings_only", "b", &firings_only);
  if (firings_only || !is_whole || compilation == NULL ||
      !compilation_is_runnable(compilation, NULL))
    return report_nothing_found(report, bisection, "");
  progress_report(request->progress, 1, "Checking the result");
  return judge_result(compilation, bisection, report, error);
}

/* A compilation that failed is not tried again, since it may take this process down. */
static Compilation *compile_again(const Request *request, Report *report) {
  if (request->recipe == NULL || trace_failure(request->trace) != NULL)
    return NULL;
  g_autoptr(GError) error = NULL;
  Compilation *compilation = compile(request->recipe, NULL, &error);
  if (compilation == NULL)
    g_string_append_printf(report->warnings, "the result was not checked: %s\n", error->message);
  return compilation;
}

static gboolean find_chosen_kernel(const Request *request, const TraceGroup **chosen,
                                   GError **error) {
  guint32 number = TRACE_NONE;
  g_variant_dict_lookup(request->arguments, "kernel", "u", &number);
  for (guint32 i = 0; i < trace_n_groups(request->trace) && number != TRACE_NONE; i++)
    if (trace_group(request->trace, i)->kernel == number)
      *chosen = trace_group(request->trace, i);
  return number == TRACE_NONE || *chosen != NULL ||
         fail(error, ERROR_INPUT, "the trace has no kernel %u", number);
}

/* `details` are the lines of the report that are about no one place. */
static void add_verdict_file(Report *report, Trace *trace, const BisectOptions *options,
                             const Bisection *bisection, const char *details) {
  const BisectResult *result = report->result;
  g_autofree char *all = g_strconcat(details, report->warnings->str, NULL);
  guint32 group = TRACE_NONE;
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    group = trace_group(trace, i) == options->only ? i : group;
  g_autoptr(TraceVerdict) verdict = verdict_new(result->verdict, result->meaning, all, group);
  verdict_add_bisection(verdict, trace, bisection, options->program);
  report_add_file(report, TRACE_VERDICT, verdict_encode(verdict, trace));
}

gboolean command_bisect(const Request *request, Report *report, GError **error) {
  BisectOptions options = {.progress = request->progress};
  if (!find_chosen_kernel(request, &options.only, error))
    return FALSE;
  g_autoptr(Compilation) compilation = compile_again(request, report);
  options.program = compilation != NULL ? compilation->program : NULL;
  g_autoptr(Bisection) bisection = bisect_trace(request->trace, &options);
  BisectResult *result = REPORT_SET(report, BisectResult, .checked = bisection->checked,
                                    .unchecked = bisection->unchecked);
  const char *verdict = judge(request, compilation, options.only == NULL, bisection, report, error);
  if (verdict == NULL)
    return FALSE;
  report->unjudged = g_str_equal(verdict, "partial");
  report->found = !report->unjudged && !g_str_equal(verdict, "clean");
  result->verdict = verdict;
  g_autoptr(GString) details = g_string_new(report->text->str);
  report_findings(report, &result->findings, request->trace, "wrong: ", bisection->findings);
  if (result->findings.len > 0) {
    BisectFinding *first = record_copy(report->arena, BisectFinding_type, result->findings.items);
    first->count = TRACE_NONE;
    result->first = first;
  }
  report_gaps(report, request->trace, bisection->gaps);
  report_findings(report, &result->suspects, request->trace,
                  "suspect, unless a gate hides it: ", bisection->suspects);
  gsize end_of_places = report->text->len;
  result->schedules = report_coverage(report, "schedule", &bisection->schedules);
  result->kernels = report_coverage(report, "kernel", &bisection->kernels);
  g_string_append_printf(report->text, "%u of %u firings were judged.\n", bisection->checked,
                         bisection->checked + bisection->unchecked);
  g_string_append(details, report->text->str + end_of_places);
  add_verdict_file(report, request->trace, &options, bisection, details->str);
  return TRUE;
}
