/* Names the firings that changed a value.
 *
 * Arguments: kernel (u), to judge that one alone; firings_only (b), to leave out the run on the
 * back end. JSON: verdict, checked, unchecked; schedules and kernels, each {compared, sampled,
 * sampled_elements, their_elements, layers}; unjudged, each {group, pass, reason}; findings and
 * suspects, each with a count and the keys of a finding. Those are: group, pass, step, by_pass,
 * other_rules; rule, where and the nodes before and after, which are null if no firing made the
 * change; counterexample (a name to its value), subject, before_value and after_value; and effect,
 * which has the last four for the whole graph. The first finding's keys are also at the top, as are
 * the last four when the verdict is "backend" or "inconclusive". */
#include "core/debug/bisect/bisect.h"
#include "app/commands/command.h"
#include "backends/registry.h"
#include "backends/runtime/estimate.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/debug/bisect/final.h"
#include "core/debug/dialects.h"

enum { LONGEST_NODE = 160, MOST_LISTED = 10 };
/* Arithmetic operations and bytes moved. */
enum { MAX_EMULATED_WORK = 30 * 1000 * 1000 };

static void add_counterexample(JsonObject *json, const Counterexample *counterexample) {
  JsonObject *values = json_object_new();
  for (guint i = 0; i < counterexample->names->len; i++)
    json_object_set_string_member(values, counterexample->names->pdata[i],
                                  counterexample->values->pdata[i]);
  json_object_set_object_member(json, "counterexample", values);
  json_object_set_string_member(json, "subject", counterexample->subject);
  json_object_set_string_member(json, "before_value", counterexample->before);
  json_object_set_string_member(json, "after_value", counterexample->after);
}

static void append_counterexample(GString *text, const Counterexample *counterexample,
                                  const char *first, const char *second) {
  g_autofree char *inputs = counterexample_inputs(counterexample);
  if (*inputs != '\0')
    g_string_append_printf(text, "  with    %s\n", inputs);
  g_string_append_printf(text, "  %s: %s %s, %s %s\n", counterexample->subject,
                         counterexample->before, first, counterexample->after, second);
}

static void add_firing(JsonObject *json, const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  g_autofree char *where = trace_rule_where(rule);
  json_object_set_string_member(json, "rule", rule->name);
  json_object_set_string_member(json, "where", where);
  json_object_set_int_member(json, "before", firing->before);
  json_object_set_int_member(json, "after", firing->after);
}

static void add_finding(JsonObject *json, const Trace *trace, const Finding *finding) {
  static const char *const firing_keys[] = {"rule", "where", "before", "after"};
  const TracePass *pass = trace_pass(trace, finding->pass);
  json_object_set_string_member(json, "group", trace_group(trace, pass->group)->name);
  json_object_set_string_member(json, "pass", pass->name);
  json_object_set_int_member(json, "step",
                             finding->step > 0 ? finding->step : pass->first_step - 1);
  json_object_set_boolean_member(json, "by_pass", finding->alone == NULL);
  for (guint i = 0; i < G_N_ELEMENTS(firing_keys); i++)
    json_object_set_null_member(json, firing_keys[i]);
  if (finding->step > 0)
    add_firing(json, trace, finding->step);
  add_counterexample(json, finding_counterexample(finding));
  JsonArray *others = json_object_add_new_array(json, "other_rules");
  for (guint i = 0; i < finding->other_rules->len; i++)
    json_array_add_string_element(
        others, trace_rule(trace, g_array_index(finding->other_rules, guint32, i))->name);
  if (finding->effect != NULL) {
    json_object_set_object_member(json, "effect", json_object_new());
    add_counterexample(json_object_get_object_member(json, "effect"), finding->effect);
  }
}

static void append_firing(GString *text, const Trace *trace, const Finding *finding) {
  const TraceFiring *firing = trace_firing(trace, finding->step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  const TracePass *pass = trace_pass(trace, firing->pass);
  g_autofree char *before = trace_infix(trace, firing->before, LONGEST_NODE);
  g_autofree char *after = trace_infix(trace, firing->after, LONGEST_NODE);
  g_string_append_printf(text, "step %u, rule %s (%s:%u), in pass %s of %s\n", finding->step,
                         rule->name, rule->file, rule->line, pass->name,
                         trace_group(trace, pass->group)->name);
  if (*rule->text != '\0')
    g_string_append_printf(text, "  rule    %.*s\n", (int)strcspn(rule->text, "\n"), rule->text);
  g_string_append_printf(text, "  before  %s\n  after   %s\n", before, after);
}

static void append_finding(GString *text, const Trace *trace, const Finding *finding) {
  const TracePass *pass = trace_pass(trace, finding->pass);
  const TraceGroup *group = trace_group(trace, pass->group);
  if (finding->step > 0)
    append_firing(text, trace, finding);
  else
    g_string_append_printf(text, "after step %u, with no firing, on the way into pass %s of %s\n",
                           pass->first_step - 1, pass->name, group->name);
  g_autofree char *origin = trace_group_origin((Trace *)trace, pass->group);
  if (origin != NULL)
    g_string_append_printf(text, "  made by %s\n", origin);
  if (finding->alone != NULL)
    append_counterexample(text, finding->alone, "before", "after");
  if (finding->effect != NULL) {
    g_string_append_printf(text, "The whole graph is right up to here, and wrong %s:\n",
                           finding->step > 0 ? "at the end of this pass" : "from here on");
    append_counterexample(text, finding->effect, "expected", "computed");
  }
  for (guint i = 0; i < MIN(finding->other_rules->len, MOST_LISTED); i++)
    g_string_append_printf(text, "%s%s%s", i == 0 ? "The fault could also lie with: " : ", ",
                           trace_rule(trace, g_array_index(finding->other_rules, guint32, i))->name,
                           i + 1 == MIN(finding->other_rules->len, MOST_LISTED) ? ".\n" : "");
  if (finding->count > 1)
    g_string_append_printf(text, "It is to blame in %u more place%s.\n", finding->count - 1,
                           finding->count > 2 ? "s" : "");
}

static void append_rest(GString *text, guint count) {
  if (count > MOST_LISTED)
    g_string_append_printf(text, "--json lists all %u.\n", count);
}

static void report_findings(Report *report, const Trace *trace, const char *key, const char *title,
                            const GPtrArray *findings) {
  JsonArray *list = json_object_add_new_array(report->json, key);
  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = findings->pdata[i];
    JsonObject *json = json_array_add_new_object(list);
    add_finding(json, trace, finding);
    json_object_set_int_member(json, "count", finding->count);
    if (i < MOST_LISTED)
      append_finding(g_string_append(report->text, title), trace, finding);
  }
  append_rest(report->text, findings->len);
}

static void report_gaps(Report *report, const Trace *trace, const GPtrArray *gaps) {
  JsonArray *list = json_object_add_new_array(report->json, "unjudged");
  for (guint i = 0; i < gaps->len; i++) {
    const Gap *gap = gaps->pdata[i];
    const TracePass *pass = trace_pass(trace, gap->pass);
    JsonObject *json = json_array_add_new_object(list);
    json_object_set_string_member(json, "group", trace_group(trace, pass->group)->name);
    json_object_set_string_member(json, "pass", pass->name);
    json_object_set_string_member(json, "reason", gap->reason);
    if (i < MOST_LISTED)
      g_string_append_printf(report->text, "unjudged: %s, at pass %s: %s\n",
                             trace_group(trace, pass->group)->name, pass->name, gap->reason);
  }
  append_rest(report->text, gaps->len);
}

static void report_coverage(Report *report, const char *noun, const char *key,
                            const Coverage *coverage) {
  JsonObject *json = json_object_new();
  json_object_set_int_member(json, "compared", coverage->compared);
  json_object_set_int_member(json, "sampled", coverage->sampled);
  json_object_set_int_member(json, "sampled_elements", coverage->sampled_elements);
  json_object_set_int_member(json, "their_elements", coverage->their_elements);
  json_object_set_int_member(json, "layers", coverage->layers);
  json_object_set_object_member(report->json, key, json);
  if (coverage->compared == 0)
    return;
  g_string_append_printf(report->text, "%u %s compared from first graph to last",
                         coverage->compared, coverage->compared == 1 ? noun : key);
  if (coverage->sampled > 0)
    g_string_append_printf(report->text,
                           "; %u sampled, at %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " elements",
                           coverage->sampled, coverage->sampled_elements, coverage->their_elements);
  if (coverage->layers > 0)
    g_string_append_printf(report->text, ", and at a few in each of %u layers before those",
                           coverage->layers);
  g_string_append(report->text, ".\n");
}

static const char *report_fault(Report *report, const Backend *backend, FinalFault fault,
                                const Counterexample *counterexample) {
  if (fault == FINAL_BACKEND)
    g_string_append_printf(report->text,
                           "backend: the firings are right, and the code from the back end %s is "
                           "not. Compare it with --backend interp.\n",
                           backend->name);
  else
    g_string_append(report->text, "inconclusive: the kernels give a wrong result, and no "
                                  "firing could be blamed. Smaller tensors are judged more "
                                  "closely; --reduce finds some.\n");
  add_counterexample(report->json, counterexample);
  append_counterexample(report->text, counterexample, "expected", "computed");
  return fault == FINAL_BACKEND ? "backend" : "inconclusive";
}

static const char *report_nothing_found(Report *report, const Bisection *bisection,
                                        const char *result) {
  if (bisection->gaps->len > 0) {
    g_string_append(
        report->text,
        "partial: nothing was found to be wrong, but not everything could be judged.\n");
    return "partial";
  }
  g_string_append_printf(report->text, "clean: no firing was found to change a value%s%s.\n",
                         bisection->allowance.allowed ? " by more than its mark allows" : "",
                         result);
  return "clean";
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
  return fault == FINAL_RIGHT ? report_nothing_found(report, bisection, ", and the result is right")
                              : report_fault(report, backend, fault, counterexample);
}

static const char *judge(const Request *request, const Compilation *compilation, gboolean is_whole,
                         const Bisection *bisection, Report *report, GError **error) {
  if (bisection_first(bisection) != NULL) {
    add_finding(report->json, request->trace, bisection_first(bisection));
    return "wrong";
  }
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

gboolean command_bisect(const Request *request, Report *report, GError **error) {
  BisectOptions options = {.progress = request->progress};
  if (!find_chosen_kernel(request, &options.only, error))
    return FALSE;
  g_autoptr(Compilation) compilation = compile_again(request, report);
  options.program = compilation != NULL ? compilation->program : NULL;
  g_autoptr(Bisection) bisection = bisect_trace(request->trace, &options);
  const char *verdict = judge(request, compilation, options.only == NULL, bisection, report, error);
  if (verdict == NULL)
    return FALSE;
  report->unjudged = g_str_equal(verdict, "partial");
  report->found = !report->unjudged && !g_str_equal(verdict, "clean");
  json_object_set_string_member(report->json, "verdict", verdict);
  json_object_set_int_member(report->json, "checked", bisection->checked);
  json_object_set_int_member(report->json, "unchecked", bisection->unchecked);
  report_findings(report, request->trace, "findings", "wrong: ", bisection->findings);
  report_gaps(report, request->trace, bisection->gaps);
  report_findings(report, request->trace, "suspects",
                  "suspect, unless a gate hides it: ", bisection->suspects);
  report_coverage(report, "schedule", "schedules", &bisection->schedules);
  report_coverage(report, "kernel", "kernels", &bisection->kernels);
  g_string_append_printf(report->text, "%u of %u firings were judged.\n", bisection->checked,
                         bisection->checked + bisection->unchecked);
  return TRUE;
}
