/* Names the first firing that changed a value.
 *
 * Arguments: firings_only (b), to leave out the run on the back end.
 * JSON: verdict, checked, unchecked. When the verdict is "wrong": step, pass, rule, where, the
 * nodes before and after, by_pass and other_rules. Unless it is "clean": counterexample (a name to
 * its value), subject, before_value and after_value. For tinygrad's traces: suspects, each with the
 * keys of a wrong firing and a count. */
#include "core/debug/bisect/bisect.h"
#include "app/commands/command.h"
#include "backends/estimate.h"
#include "backends/registry.h"
#include "core/base/error.h"
#include "core/compile/compile.h"
#include "core/debug/bisect/final.h"
#include "core/trace/infix.h"

enum { LONGEST_NODE = 160, MOST_SUSPECTS_SHOWN = 10 };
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

static void add_discrepancy(JsonObject *json, const Trace *trace, const Discrepancy *discrepancy) {
  const TraceFiring *firing = trace_firing(trace, discrepancy->step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  g_autofree char *where = trace_rule_where(rule);
  json_object_set_int_member(json, "step", discrepancy->step);
  json_object_set_string_member(json, "pass", trace_pass(trace, firing->pass)->name);
  json_object_set_string_member(json, "rule", rule->name);
  json_object_set_string_member(json, "where", where);
  json_object_set_int_member(json, "before", firing->before);
  json_object_set_int_member(json, "after", firing->after);
  add_counterexample(json, discrepancy->counterexample);
}

static void append_discrepancy(GString *text, const Trace *trace, const Discrepancy *discrepancy) {
  const TraceFiring *firing = trace_firing(trace, discrepancy->step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  const TracePass *pass = trace_pass(trace, firing->pass);
  g_autofree char *before = trace_infix(trace, firing->before, LONGEST_NODE);
  g_autofree char *after = trace_infix(trace, firing->after, LONGEST_NODE);
  g_string_append_printf(text, "step %u, rule %s (%s:%u), in pass %s of %s\n", discrepancy->step,
                         rule->name, rule->file, rule->line, pass->name,
                         trace_group(trace, pass->group)->name);
  if (*rule->text != '\0')
    g_string_append_printf(text, "  rule    %.*s\n", (int)strcspn(rule->text, "\n"), rule->text);
  g_string_append_printf(text, "  before  %s\n  after   %s\n", before, after);
  append_counterexample(text, discrepancy->counterexample, "before", "after");
}

static void report_other_rules(Report *report, const Trace *trace, const GArray *rules) {
  JsonArray *names = json_array_new();
  for (guint i = 0; i < rules->len; i++) {
    const char *name = trace_rule(trace, g_array_index(rules, guint32, i))->name;
    json_array_add_string_element(names, name);
    g_string_append_printf(report->text, "%s%s%s",
                           i == 0 ? "The fault could also lie with: " : ", ", name,
                           i + 1 == rules->len ? ".\n" : "");
  }
  json_object_set_array_member(report->json, "other_rules", names);
}

static void report_wrong(Report *report, const Trace *trace, const Bisection *bisection) {
  add_discrepancy(report->json, trace, &bisection->wrong);
  json_object_set_boolean_member(report->json, "by_pass", bisection->by_its_pass);
  g_string_append(report->text, "wrong: ");
  append_discrepancy(report->text, trace, &bisection->wrong);
  if (bisection->by_its_pass)
    g_string_append(report->text, "The values are those of the whole graph, which is right up to "
                                  "this step and wrong at the end of its pass.\n");
  report_other_rules(report, trace, bisection->other_rules);
}

static void report_suspects(Report *report, const Trace *trace, const GArray *suspects) {
  JsonArray *list = json_array_new();
  for (guint i = 0; i < suspects->len; i++) {
    const Discrepancy *suspect = &g_array_index(suspects, Discrepancy, i);
    JsonObject *json = json_object_new();
    add_discrepancy(json, trace, suspect);
    json_object_set_int_member(json, "count", suspect->count);
    json_array_add_object_element(list, json);
    if (i >= MOST_SUSPECTS_SHOWN)
      continue;
    g_string_append_printf(report->text, "suspect (floats differ in %u firing%s): ", suspect->count,
                           suspect->count == 1 ? "" : "s");
    append_discrepancy(report->text, trace, suspect);
  }
  if (suspects->len > MOST_SUSPECTS_SHOWN)
    g_string_append_printf(report->text, "--json lists all %u suspects.\n", suspects->len);
  json_object_set_array_member(report->json, "suspects", list);
}

static const char *report_fault(Report *report, const Backend *backend, FinalFault fault,
                                const Counterexample *counterexample) {
  if (fault == FINAL_BACKEND)
    g_string_append_printf(report->text,
                           "backend: the firings are right, and the code from the back end %s is "
                           "not. Compare it with --backend interp.\n",
                           backend->name);
  else
    g_string_append(report->text, "inconclusive: the lowered kernels give a wrong result, and no "
                                  "firing could be blamed. Smaller tensors are judged more "
                                  "closely; --reduce finds some.\n");
  add_counterexample(report->json, counterexample);
  append_counterexample(report->text, counterexample, "expected", "computed");
  return fault == FINAL_BACKEND ? "backend" : "inconclusive";
}

static const char *report_clean(Report *report, const char *result) {
  g_string_append_printf(report->text, "clean: no firing was found to change a value%s.\n", result);
  return "clean";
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
  if (g_str_equal(backend->name, "interp") &&
      count_work(compilation->program) > MAX_EMULATED_WORK) {
    g_string_append(
        report->warnings,
        "the result was not checked: the kernel is too large to emulate in good time; --run --check does it anyway\n");
    return report_clean(report, "");
  }
  BuildOptions options = {.trusted = !recipe_has_foreign_rules(recipe)};
  FinalFault fault = FINAL_RIGHT;
  g_autoptr(Counterexample) counterexample = NULL;
  g_autoptr(GError) problem = NULL;
  if (final_check(compilation->program, recipe, backend, &options, &fault, &counterexample,
                  &problem)) {
    if (fault == FINAL_KERNELS && bisection->changes_math)
      return report_clean(report, ", other than as fast-math and approximate rules may");
    return fault == FINAL_RIGHT ? report_clean(report, ", and the result is right")
                                : report_fault(report, backend, fault, counterexample);
  }
  if (problem->code == ERROR_UNAVAILABLE) {
    g_string_append_printf(report->warnings, "the result was not checked: %s\n", problem->message);
    return report_clean(report, "");
  }
  g_propagate_prefixed_error(error, g_steal_pointer(&problem), "no firing is wrong, but ");
  return NULL;
}

static const char *judge(const Request *request, const Compilation *compilation,
                         const Bisection *bisection, Report *report, GError **error) {
  if (bisection->wrong.step > 0) {
    report_wrong(report, request->trace, bisection);
    return "wrong";
  }
  if (request->recipe != NULL && trace_failure(request->trace) != NULL) {
    fail(error, ERROR_COMPILE, "no firing is wrong, but the compilation failed: %s",
         trace_failure(request->trace));
    return NULL;
  }
  gboolean firings_only = FALSE;
  g_variant_dict_lookup(request->arguments, "firings_only", "b", &firings_only);
  if (firings_only || compilation == NULL || !compilation_is_runnable(compilation, NULL))
    return report_clean(report, "");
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

gboolean command_bisect(const Request *request, Report *report, GError **error) {
  g_autoptr(Compilation) compilation = compile_again(request, report);
  g_autoptr(Bisection) bisection = bisect_trace(
      request->trace, compilation != NULL ? compilation->program : NULL, request->progress);
  const char *verdict = judge(request, compilation, bisection, report, error);
  if (verdict == NULL)
    return FALSE;
  report->found = !g_str_equal(verdict, "clean");
  json_object_set_string_member(report->json, "verdict", verdict);
  json_object_set_int_member(report->json, "checked", bisection->checked);
  json_object_set_int_member(report->json, "unchecked", bisection->unchecked);
  report_suspects(report, request->trace, bisection->suspects);
  gboolean has_stopped = bisection->wrong.step > 0 && request->recipe != NULL;
  g_string_append_printf(report->text, "%u of %u firings were judged%s.\n", bisection->checked,
                         bisection->checked + bisection->unchecked,
                         has_stopped ? "; judging stops at the first wrong one" : "");
  return TRUE;
}
