/* Compiles, runs and times a program.
 *
 * Arguments: repeat (u), or budget-ms (u) to repeat for; threads (u); check (b), compare with the
 * reference evaluator; backend (s), in place of the recipe's, or "all"; values (b), list each
 * instruction's values in the emulator; why-slow (b), add each kernel's roofline and samples.
 * Files: "result", and with check "error", as .npy; "profile" and "heat/N", for the trace to keep.
 */
#include <math.h>

#include "app/commands/command.h"
#include "app/commands/results/run.h"
#include "app/commands/why_slow.h"
#include "backends/emulator/emulator.h"
#include "backends/registry.h"
#include "backends/runtime/check.h"
#include "backends/runtime/estimate.h"
#include "backends/runtime/measure.h"
#include "backends/runtime/thread_pool.h"
#include "backends/runtime/timeline.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/trace/profile_builder.h"

enum { PREVIEW_ELEMENTS = 8 };

/* With "all", the emulator sits out a program that would take it more than about ten seconds. */
#define MAX_EMULATED_WORK 5e8

typedef struct {
  MeasureOptions options;
  gboolean check, all, why_slow;
  Cache *arrays; /* or NULL */
} Settings;

/* One back end's go at the program. */
typedef struct {
  const Backend *backend;
  const Compilation *compilation;
  Compilation *own_compilation; /* unless it is the request's */
  Memory *inputs;
  Measurement *measurement;
  gdouble costs[N_COSTS];
  Check check; /* all zeros unless it was asked for */
} Run;

static void run_clear(Run *run) {
  g_clear_pointer(&run->own_compilation, compilation_free);
  g_clear_pointer(&run->measurement, measurement_free);
  g_clear_pointer(&run->inputs, memory_free);
  check_clear(&run->check);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* Running */

/* With `may_retarget`, a target that the back end does not take gives way to its own. */
static Recipe *recipe_for_backend(const Recipe *original, const Backend *backend,
                                  gboolean may_retarget) {
  Recipe *recipe = recipe_copy(original);
  const Target *target = recipe->target != NULL ? target_find(recipe->target, NULL) : NULL;
  if (recipe->target == NULL || (may_retarget && target != NULL && !backend->check(target, NULL))) {
    g_free(recipe->target);
    recipe->target = g_strdup(backend->default_target);
  }
  g_free(recipe->backend);
  recipe->backend = g_strdup(backend->name);
  return recipe;
}

static gboolean is_emulated(const Run *run) {
  return run->backend == &emulator_backend;
}

static gboolean check_settings(const Run *run, const Settings *settings, GError **error) {
  gboolean emulated = is_emulated(run);
  if (settings->options.build.value_log != NULL && !emulated)
    return fail(error, ERROR_INPUT, "only --backend interp can list each instruction's values");
  if (settings->all && emulated &&
      run->costs[COST_FLOPS] + run->costs[COST_TRAFFIC] > MAX_EMULATED_WORK)
    return fail(error, ERROR_UNAVAILABLE, "this is slow to emulate; --backend interp runs it");
  return TRUE;
}

static gboolean perform(Run *run, const Recipe *recipe, const Settings *settings, GError **error) {
  Cache *cache = settings->options.build.cache;
  if (run->compilation == NULL)
    run->compilation = run->own_compilation =
        compile(recipe, &(CompileHooks){.cache = cache}, error);
  if (run->compilation == NULL || !compilation_is_runnable(run->compilation, error))
    return FALSE;
  const Program *program = run->compilation->program;
  run->backend = backend_for(recipe, program->target, error);
  const Memory *inputs = run->inputs =
      run->backend != NULL ? memory_new_shared(program, recipe, settings->arrays, error) : NULL;
  if (inputs == NULL)
    return FALSE;
  estimate_program(program, inputs, run->costs);
  if (!check_settings(run, settings, error))
    return FALSE;
  MeasureOptions options = settings->options;
  options.keeps_buffers = settings->check;
  run->measurement = measure(run->backend, program, inputs, &options, error);
  if (run->measurement == NULL)
    return FALSE;
  return !settings->check ||
         check_result(&run->check, run->backend, program, recipe, &settings->options.build, inputs,
                      run->measurement->buffers, error);
}

/* Descriptions */

static void append_time(GString *out, gdouble milliseconds) {
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean tiny = milliseconds < 0.1;
  gdouble shown = tiny ? milliseconds * 1000 : milliseconds;
  g_string_append(out,
                  g_ascii_formatd(number, sizeof number, shown < 100 ? "%.3g" : "%.0f", shown));
  g_string_append(out, tiny ? " µs" : " ms");
}

static char *preview(const Array *array) {
  g_autofree char *shape = array_shape_text(array->rank, array->shape);
  GString *out = g_string_new(NULL);
  g_string_printf(out, "%s %s [", scalar_name(array->type), shape);
  for (gsize i = 0; i < MIN(array->count, PREVIEW_ELEMENTS); i++) {
    g_string_append(out, i > 0 ? ", " : "");
    value_append(out, array->type, value_load(array->type, array->data, i));
  }
  return g_string_free(g_string_append(out, array->count > PREVIEW_ELEMENTS ? ", …]" : "]"), FALSE);
}

/* The compiler whose trace the kernel was taken from, or NULL. It goes by the heading that
 * extract.c writes, which stays with the text when it is saved or edited. */
static char *other_compiler(const Run *run) {
  g_autoptr(GRegex) heading =
      g_regex_new("# Kernel \\d+ of a ([a-z]+) trace", G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(heading, run->compilation->recipe->source->text, 0, &match)
             ? g_match_info_fetch(match, 1)
             : NULL;
}

static const char *why_empty(const Agreement *agreement) {
  if (agreement->total == 0)
    return "the result is empty";
  if (agreement->nans > 0)
    return "the reference evaluator gives no value but NaN on these inputs";
  if (agreement->undefined > 0)
    return "on these inputs the result is undefined, or depends wholly on rounding";
  return "no kernel writes the result";
}

static void append_mismatch(GString *out, const Agreement *agreement, const Program *program) {
  const BufferInfo *buffer = program_buffer(program, agreement->slot);
  ScalarType type = buffer->type;
  gboolean is_result = agreement->slot == program->output;
  g_string_append_printf(out, "WRONG in %zu of %zu elements compared: element %zu%s%s is ",
                         agreement->mismatches, agreement->compared, agreement->worst,
                         is_result ? "" : " of ", is_result ? "" : buffer->name);
  value_append(out, type, agreement->got);
  g_string_append(out, " and should be ");
  value_append(out, type, agreement->expected);
}

static char *describe_check(const Run *run) {
  const Agreement *agreement = &run->check.agreement;
  if (agreement_is_empty(agreement))
    return g_strconcat("no element could be compared: ", why_empty(agreement), NULL);
  GString *out = g_string_new(NULL);
  g_autofree char *other = other_compiler(run);
  if (other != NULL)
    g_string_printf(out, "uopviz's compilation, not %s's: ", other);
  if (!agreement->agrees)
    append_mismatch(out, agreement, run->compilation->program);
  else if (agreement->nans > 0)
    g_string_append_printf(
        out, "agrees with the reference evaluator (%zu of %zu elements compared, %zu of them NaN)",
        agreement->compared, agreement->total, agreement->nans);
  else
    g_string_append_printf(out,
                           "agrees with the reference evaluator (%zu of %zu elements compared)",
                           agreement->compared, agreement->total);
  if (agreement->n_kernels > 0)
    g_string_append_printf(out, ", in %u kernels taken one at a time", agreement->n_kernels);
  if (run->check.other_inputs != NULL)
    g_string_append_printf(out, ", on %s, since the usual ones gave no number to compare",
                           run->check.other_inputs);
  return g_string_free(out, FALSE);
}

/* In billions a second. The emulator's own speed says nothing of a kernel. */
static gdouble rate_of(const Run *run, gdouble amount, gdouble milliseconds) {
  return is_emulated(run) ? NAN : milliseconds > 0 ? amount / milliseconds / 1e6 : 0;
}

static gdouble rate(const Run *run, Cost cost) {
  return rate_of(run, run->costs[cost], run->measurement->median_ms);
}

static guint threads_used(const Run *run, const Settings *settings) {
  gboolean pooled = run->compilation->program->target->has_threads && !is_emulated(run);
  return pooled ? thread_count(settings->options.build.threads) : 1;
}

/* Reports */

static void report_kernels(Report *report, const Run *run) {
  const Program *program = run->compilation->program;
  RunResult *result = report->result;
  for (guint number = 0; number < program->kernels->len; number++) {
    const Kernel *kernel = program_kernel(program, number);
    gdouble milliseconds = is_emulated(run) ? NAN : run->measurement->kernel_ms[number];
    gint64 costs[N_COSTS];
    estimate_at(program, number, run->inputs, costs);
    REPORT_ADD(report, result->kernels, RunKernel, number, kernel->name, kernel->options,
               milliseconds, rate_of(run, (gdouble)costs[COST_FLOPS], milliseconds),
               rate_of(run, (gdouble)costs[COST_MEMORY], milliseconds), costs[COST_FLOPS],
               costs[COST_MEMORY], costs[COST_TRAFFIC]);
    g_string_append_printf(report->text, "kernel   %u %s%s%s\n", number, kernel->name,
                           kernel->options != NULL ? ", --opt " : "",
                           kernel->options != NULL ? kernel->options : "");
  }
}

static gint64 cost_of(const Run *run, Cost cost) {
  return run->costs[cost] < 0x1p63 ? (gint64)run->costs[cost] : G_MAXINT64;
}

static RunResult *report_figures(Report *report, const Run *run, guint threads) {
  const Measurement *measured = run->measurement;
  const RunResult *so_far = report->result;
  return REPORT_SET(
      report, RunResult, so_far->backends, so_far->values, .backend = run->backend->name,
      .target = run->compilation->program->target->name, .threads = threads,
      .repeats = measured->repeats, .rewrite_ms = run->compilation->rewrite_ms,
      .compile_ms = measured->compile_ms, .run_ms = measured->median_ms, .min_ms = measured->min_ms,
      .max_ms = measured->max_ms, .gflops = rate(run, COST_FLOPS), .gbps = rate(run, COST_MEMORY),
      .flops = cost_of(run, COST_FLOPS), .bytes = cost_of(run, COST_MEMORY),
      .traffic = cost_of(run, COST_TRAFFIC), .emulated = is_emulated(run),
      .reused_lowerings = run->compilation->n_reused, .reused_code = measured->n_reused);
}

static void append_reuse(GString *out, const Run *run, guint reused) {
  if (reused > 0)
    g_string_append_printf(out, " (reused for %u of %u kernels)", reused,
                           run->compilation->program->kernels->len);
}

static void describe_figures(GString *out, const Run *run, guint threads) {
  const Measurement *measurement = run->measurement;
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  const Target *target = run->compilation->program->target;
  g_string_append_printf(out, "on       %s, for %s", run->backend->name, target->name);
  if (!target->has_work_groups)
    g_string_append_printf(out, ", %u thread%s", threads, threads == 1 ? "" : "s");
  g_string_append(out, "\nrewrite  ");
  append_time(out, run->compilation->rewrite_ms);
  append_reuse(out, run, run->compilation->n_reused);
  g_string_append(out, "\ncompile  ");
  append_time(out, measurement->compile_ms);
  append_reuse(out, run, measurement->n_reused);
  g_string_append(out, "\nrun      ");
  append_time(out, measurement->median_ms);
  if (measurement->repeats > 1) {
    g_string_append_printf(out, " (the median of %u, from ", measurement->repeats);
    append_time(out, measurement->min_ms);
    g_string_append(out, " to ");
    append_time(out, measurement->max_ms);
    g_string_append_c(out, ')');
  }
  if (is_emulated(run)) {
    g_string_append_printf(out,
                           " to emulate\ncounts   %" G_GINT64_FORMAT " flops, %" G_GINT64_FORMAT
                           " bytes of traffic, %" G_GINT64_FORMAT " bytes of memory\n",
                           cost_of(run, COST_FLOPS), cost_of(run, COST_TRAFFIC),
                           cost_of(run, COST_MEMORY));
    return;
  }
  g_string_append_printf(out, ", %s GFLOP/s",
                         g_ascii_formatd(number, sizeof number, "%.1f", rate(run, COST_FLOPS)));
  g_string_append_printf(out, ", %s GB/s\n",
                         g_ascii_formatd(number, sizeof number, "%.1f", rate(run, COST_MEMORY)));
}

static Answer answer_of(const Agreement *agreement) {
  return agreement_is_empty(agreement) ? ANSWER_NONE : agreement->agrees ? ANSWER_YES : ANSWER_NO;
}

static void take_verdict(Report *report, const Agreement *agreement) {
  report->found |= !agreement->agrees;
  report->unjudged |= agreement_is_empty(agreement);
}

static void report_agreement(Report *report, const Run *run) {
  const Agreement *agreement = &run->check.agreement;
  g_autofree char *summary = describe_check(run);
  ((RunResult *)report->result)->check =
      REPORT_NEW(report, RunCheck, answer_of(agreement), agreement->compared, agreement->total,
                 agreement->mismatches, agreement->largest_error, run->check.other_inputs, summary);
  g_string_append_printf(report->text, "check    %s\n", summary);
  if (run->check.errors != NULL)
    report_add_file(report, "error", npy_encode(run->check.errors));
  take_verdict(report, agreement);
}

/* Bounds are not always reached, so this is no error. */
static void warn_of_wide_index(Report *report, const Compilation *compilation) {
  const GArray *origins = compilation->program->origins;
  for (guint i = 0; i < origins->len; i++) {
    const NodeOrigin *written = &g_array_index(origins, NodeOrigin, i);
    Bounds bounds = written->node->bounds;
    if (node_scalar(written->node) != TYPE_INDEX ||
        (wide_fits_int64(bounds.min) && wide_fits_int64(bounds.max)))
      continue;
    g_string_append_printf(
        report->warnings,
        "%s:%u:%u: the bounds of this index pass 64 bits, and values that do are refused\n",
        compilation->recipe->source->name, written->origin.line, written->origin.column);
    return;
  }
}

static void report_profile(Report *report, const Run *run) {
  if (is_emulated(run))
    return;
  Profile *profile = measurement_profile(run->measurement, run->compilation->program, run->inputs,
                                         run->backend->name);
  report_add_file(report, TRACE_PROFILE, profile_encode(profile));
  profile_unref(profile);
}

static void report_run(Report *report, const Run *run, const Settings *settings) {
  RunResult *result = report_figures(report, run, threads_used(run, settings));
  g_autofree char *elements = preview(run->measurement->result);
  result->result = report_keep(report, elements);
  g_string_append_printf(report->text, "result   %s\n", elements);
  report_add_file(report, "result", npy_encode(run->measurement->result));
  report_profile(report, run);
  warn_of_wide_index(report, run->compilation);
  report_kernels(report, run);
  describe_figures(report->text, run, threads_used(run, settings));
  if (settings->check)
    report_agreement(report, run);
  g_autofree char *other = other_compiler(run);
  if (other == NULL)
    return;
  g_autofree char *note = g_strdup_printf(
      "this is uopviz's compilation of the kernel; to test %s's, use --bisect on its trace", other);
  result->note = report_keep(report, note);
  g_string_append_printf(report->text, "note     %s\n", note);
}

/* Every back end */

/* `failure` is NULL if it ran. */
static void add_row(Report *report, GString *table, const Backend *backend, const char *target,
                    const Run *run, const GError *failure) {
  RunResult *result = report->result;
  g_string_append_printf(table, "%-9s%-14s", backend->name, target);
  if (failure != NULL) {
    REPORT_ADD(report, result->backends, BackendRun, backend->name, target, failure->message, NAN,
               NAN);
    g_string_append_printf(table, "%-12s%.*s\n", "-", (int)strcspn(failure->message, "\n"),
                           failure->message);
    return;
  }
  Answer agrees = answer_of(&run->check.agreement);
  REPORT_ADD(report, result->backends, BackendRun, backend->name, target, NULL,
             run->measurement->compile_ms, run->measurement->median_ms, agrees);
  g_autoptr(GString) time = g_string_new(NULL);
  append_time(time, run->measurement->median_ms);
  g_autofree char *summary = describe_check(run);
  g_string_append_printf(table, "%s%*s%s\n", time->str, 12 - (int)g_utf8_strlen(time->str, -1), "",
                         agrees == ANSWER_YES ? "agrees" : summary);
}

/* Returns why the back end did not run, or NULL. */
static GError *try_backend(Report *report, GString *table, const Backend *backend,
                           const Recipe *original, const Settings *settings) {
  g_autoptr(Recipe) recipe = recipe_for_backend(original, backend, TRUE);
  const Target *target = target_find(recipe->target, NULL);
  g_auto(Run) run = {0};
  GError *failure = NULL;
  gboolean ran = (target == NULL || backend->check(target, &failure)) &&
                 perform(&run, recipe, settings, &failure);
  if (ran && ((RunResult *)report->result)->backend == NULL)
    report_run(report, &run, settings);
  add_row(report, table, backend, target != NULL ? target->name : recipe->target, &run, failure);
  if (ran)
    take_verdict(report, &run.check.agreement);
  else
    report->found |= failure->code == ERROR_RUN;
  return failure;
}

static gboolean run_all(const Request *request, const Settings *settings, Report *report,
                        GError **error) {
  g_autoptr(GString) table = g_string_new("\nback end target        time        result\n");
  g_autoptr(GError) first_failure = NULL;
  guint count = 0;
  const Backend *const *backends = backend_list(&count);
  for (guint i = 0; i < count; i++) {
    progress_report(request->progress, (gdouble)i / count, backends[i]->name);
    g_autoptr(GError) failure = try_backend(report, table, backends[i], request->recipe, settings);
    if (first_failure == NULL)
      first_failure = g_steal_pointer(&failure);
  }
  g_string_append(report->text, table->str);
  if (((RunResult *)report->result)->backend != NULL)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&first_failure));
  return FALSE;
}

/* One back end */

static gboolean run_one(const Request *request, const char *name, const Settings *settings,
                        Report *report, GError **error) {
  const Backend *backend = name != NULL ? backend_find(name, error) : NULL;
  if (name != NULL && backend == NULL)
    return FALSE;
  gboolean is_override = g_strcmp0(name, request->recipe->backend) != 0;
  g_autoptr(Recipe) recipe = backend != NULL
                                 ? recipe_for_backend(request->recipe, backend, is_override)
                                 : recipe_copy(request->recipe);
  g_auto(Run) run = {.compilation = is_override ? NULL : request->compilation};
  if (!perform(&run, recipe, settings, error))
    return FALSE;
  const GString *values = settings->options.build.value_log;
  if (values != NULL) {
    ((RunResult *)report->result)->values = report_keep(report, values->str);
    g_string_append_printf(report->text, "%s\n", values->str);
  }
  report_run(report, &run, settings);
  TimedProgram timed = {run.backend, run.compilation->program, run.inputs,
                        &settings->options.build};
  return !settings->why_slow || why_slow_explain(report, &timed, request->progress, error);
}

gboolean command_run(const Request *request, Report *report, GError **error) {
  Settings settings = {.options.build = {.trusted = !recipe_has_foreign_rules(request->recipe),
                                         .cache = request->kernels},
                       .arrays = request->arrays};
  guint budget_ms = 0;
  g_variant_dict_lookup(request->arguments, "budget-ms", "u", &budget_ms);
  settings.options.budget_ms = budget_ms;
  gboolean list_values = FALSE;
  g_variant_dict_lookup(request->arguments, "repeat", "u", &settings.options.repeats);
  g_variant_dict_lookup(request->arguments, "threads", "u", &settings.options.build.threads);
  g_variant_dict_lookup(request->arguments, "check", "b", &settings.check);
  g_variant_dict_lookup(request->arguments, "why-slow", "b", &settings.why_slow);
  g_variant_dict_lookup(request->arguments, "values", "b", &list_values);
  const char *backend = list_values ? emulator_backend.name : request->recipe->backend;
  g_variant_dict_lookup(request->arguments, "backend", "&s", &backend);
  g_autoptr(GString) values = list_values ? g_string_new(NULL) : NULL;
  settings.options.build.value_log = values;
  settings.all = g_strcmp0(backend, "all") == 0;
  settings.check |= settings.all;
  if (settings.all && settings.why_slow)
    return fail(error, ERROR_INPUT, "--why-slow is for one back end at a time");
  REPORT_SET(report, RunResult, 0);
  return settings.all ? run_all(request, &settings, report, error)
                      : run_one(request, backend, &settings, report, error);
}
