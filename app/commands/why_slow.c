#include "app/commands/why_slow.h"

#include <math.h>

#include "app/commands/results/run.h"
#include "app/commands/trace_heat.h"
#include "backends/c/c.h"
#include "backends/llvm/llvm.h"
#include "backends/roofline.h"
#include "backends/runtime/thread_pool.h"
#include "viz/scene/units.h"

enum { HOT_LINES = 5 };

/* Below this share of a limit, something else holds a kernel back. Above the second, the limit
 * cannot be that of this kernel. */
#define NEAR_FRACTION 0.6
#define BEYOND_FRACTION 1.1

/* Rooflines */

static guint threads_of(const TimedProgram *timed, guint kernel) {
  Node *linear = program_kernel(timed->program, kernel)->graph;
  gint64 shares = 1;
  for (guint i = 0; i < linear->n_src; i++)
    if (linear->src[i]->op == OP_SPECIAL)
      size_evaluate(linear->src[i]->src[0], timed->program, timed->inputs->variables, &shares,
                    NULL);
  return (guint)CLAMP(shares, 1, (gint64)thread_count(timed->options->threads));
}

static char *describe_roofline(const Roofline *roofline, guint threads) {
  g_autofree char *peak =
      format_number(roofline->by_memory ? roofline->peak_gbps : roofline->peak_gflops);
  g_autofree char *figures =
      g_strdup_printf("%.0f%% of the %s %s measured on %s%u thread%s", roofline->fraction * 100,
                      peak, roofline->by_memory ? "GB/s" : "GFLOP/s", threads == 1 ? "" : "up to ",
                      threads, threads == 1 ? "" : "s");
  const char *limit = roofline->by_memory ? "memory" : "arithmetic";
  if (roofline->fraction > BEYOND_FRACTION)
    return g_strdup_printf("past the limit of %s, by its counts: %s", limit, figures);
  if (roofline->fraction >= NEAR_FRACTION)
    return g_strdup_printf("bound by %s: %s", limit, figures);
  return g_strconcat("near neither limit: ", figures, NULL);
}

static gboolean add_rooflines(Report *report, const TimedProgram *timed, GError **error) {
  RunResult *result = report->result;
  g_autoptr(Limits) limits = limits_load();
  for (guint number = 0; number < result->kernels.len; number++) {
    RunKernel *kernel = &result->kernels.items[number];
    Workload workload = {(gdouble)kernel->flops, (gdouble)kernel->bytes, kernel->run_ms,
                         threads_of(timed, number)};
    Roofline roofline;
    if (!limits_place(limits, &workload, &roofline, error))
      return FALSE;
    g_autofree char *summary = describe_roofline(&roofline, workload.threads);
    kernel->roofline = REPORT_NEW(report, KernelRoofline, workload.threads, roofline.peak_gflops,
                                  roofline.peak_gbps, roofline.by_memory ? "memory" : "arithmetic",
                                  roofline.fraction, summary);
  }
  return TRUE;
}

/* Samples */

/* On one line, with single spaces. */
static char *plain_instruction(const char *line) {
  g_autoptr(GRegex) blanks = g_regex_new("\\s+", 0, 0, NULL);
  return g_strstrip(g_regex_replace_literal(blanks, line, -1, 0, " ", 0, NULL));
}

static void add_hot_lines(Report *report, KernelSamples *samples, const Heat *heat, Node *linear) {
  g_autoptr(GArray) ranking = heat_ranking(heat);
  for (guint i = 0; i < MIN(ranking->len, HOT_LINES); i++) {
    guint index = g_array_index(ranking, guint, i);
    const HeatLine *line = heat_line(heat, index);
    g_autofree char *text = plain_instruction(line->text);
    gboolean has_node = line->origin != NO_ORIGIN;
    REPORT_ADD(report, samples->hottest, HotLine, index + 1, text, line->samples,
               has_node ? (guint32)line->origin : G_MAXUINT32,
               has_node ? op_name(linear->src[line->origin]->op) : NULL);
  }
}

static KernelSamples *count_samples(Report *report, const Heat *heat, Node *linear) {
  KernelSamples *samples = REPORT_NEW(report, KernelSamples, (guint32)heat_total(heat));
  for (guint i = 0; i < heat->lines->len; i++) {
    const HeatLine *line = heat_line(heat, i);
    samples->spills += line->spill == SPILL_STORE;
    samples->reloads += line->spill == SPILL_RELOAD;
    samples->in_spills += line->spill != SPILL_NONE ? line->samples : 0;
  }
  add_hot_lines(report, samples, heat, linear);
  return samples;
}

static gboolean add_samples(Report *report, const TimedProgram *timed, GError **error) {
  RunResult *result = report->result;
  g_autoptr(GPtrArray) heats = llvm_sample(timed->program, timed->inputs, timed->options, error);
  for (guint number = 0; heats != NULL && number < heats->len; number++) {
    result->kernels.items[number].samples =
        count_samples(report, heats->pdata[number], program_kernel(timed->program, number)->graph);
    g_autofree char *name = g_strdup_printf(TRACE_HEAT "%u", number);
    report_add_file(report, name, heat_encode(heats->pdata[number]));
  }
  return heats != NULL;
}

/* Text */

static gdouble weight_of(const RunKernel *kernel) {
  return isnan(kernel->run_ms) ? (gdouble)kernel->flops + (gdouble)kernel->traffic : kernel->run_ms;
}

static gint slower_first(gconstpointer a, gconstpointer b) {
  gdouble left = weight_of(*(const RunKernel *const *)a);
  gdouble right = weight_of(*(const RunKernel *const *)b);
  return (left < right) - (left > right);
}

GPtrArray *run_slowest_first(const RunResult *run) {
  GPtrArray *kernels = g_ptr_array_new();
  for (guint i = 0; i < run->kernels.len; i++)
    g_ptr_array_add(kernels, &run->kernels.items[i]);
  g_ptr_array_sort(kernels, slower_first);
  return kernels;
}

gdouble run_kernels_ms(const RunResult *run) {
  gdouble total = 0;
  for (guint i = 0; i < run->kernels.len; i++)
    total += run->kernels.items[i].run_ms;
  return total;
}

static void describe_samples(GString *out, const KernelSamples *samples) {
  gdouble percent = 100.0 / MAX(samples->count, 1);
  if (samples->spills + samples->reloads > 0)
    g_string_append_printf(out, "  spills   %u stores and %u reloads, with %.0f%% of the samples\n",
                           samples->spills, samples->reloads, samples->in_spills * percent);
  g_string_append_printf(out, "  samples  %u%s\n", samples->count,
                         samples->count < FEW_SAMPLES ? ", too few to rank its lines by" : "");
  for (guint i = 0; samples->count >= FEW_SAMPLES && i < samples->hottest.len; i++) {
    const HotLine *line = &samples->hottest.items[i];
    g_string_append_printf(out, "  %6.0f%%  line %-4u %s", line->samples * percent, line->line,
                           line->text);
    if (line->op != NULL)
      g_string_append_printf(out, "  (%s at %u)", line->op, line->instruction);
    g_string_append_c(out, '\n');
  }
}

static void describe_kernel(GString *out, const RunKernel *kernel, gdouble total_ms) {
  g_string_append_printf(out, "\nkernel %u %s\n", kernel->kernel, kernel->name);
  g_string_append_printf(out, "  counts   %" G_GINT64_FORMAT " flops, %" G_GINT64_FORMAT " bytes\n",
                         kernel->flops, kernel->bytes);
  if (isnan(kernel->run_ms))
    return;
  g_autofree char *time = format_milliseconds(kernel->run_ms);
  g_autofree char *gflops = format_number(kernel->gflops);
  g_autofree char *gbps = format_number(kernel->gbps);
  g_string_append_printf(out, "  time     %s (%.0f%%), %s GFLOP/s, %s GB/s\n", time,
                         total_ms > 0 ? 100 * kernel->run_ms / total_ms : 0, gflops, gbps);
  if (kernel->roofline != NULL)
    g_string_append_printf(out, "  limit    %s\n", kernel->roofline->summary);
  if (kernel->samples != NULL)
    describe_samples(out, kernel->samples);
}

static void describe_kernels(Report *report) {
  const RunResult *result = report->result;
  g_autoptr(GPtrArray) kernels = run_slowest_first(result);
  gdouble total_ms = run_kernels_ms(result);
  for (guint i = 0; i < kernels->len; i++)
    describe_kernel(report->text, kernels->pdata[i], total_ms);
  if (result->unmeasured != NULL)
    g_string_append_printf(report->text, "\n%s\n", result->unmeasured);
}

static const char *what_is_unmeasured(const RunResult *result, const Backend *backend) {
  if (backend == &llvm_backend)
    return NULL;
  if (backend == &c_backend)
    return "Only the llvm back end is sampled.";
  return result->emulated ? "The emulator gives counts: its own time says nothing of the target's."
                          : "Limits and samples are measured only on this machine's processor.";
}

gboolean why_slow_explain(Report *report, const TimedProgram *timed, const Progress *progress,
                          GError **error) {
  RunResult *result = report->result;
  result->unmeasured = what_is_unmeasured(result, timed->backend);
  progress_report(progress, -1, "Measuring this machine");
  if ((timed->backend == &llvm_backend || timed->backend == &c_backend) &&
      !add_rooflines(report, timed, error))
    return FALSE;
  progress_report(progress, -1, "Sampling");
  if (timed->backend == &llvm_backend && !add_samples(report, timed, error))
    return FALSE;
  describe_kernels(report);
  return TRUE;
}
