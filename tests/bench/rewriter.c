/* How fast kernels are lowered and traced, and how that grows with their size. */
#include <malloc.h>
#include <math.h>
#include <stdio.h>

#include "core/trace/file.h"
#include "tests/bench/bench.h"

enum { BUDGET_MS = 300 };

static gdouble lowering_ms(const char *text, gboolean recording) {
  g_autoptr(Compilation) compilation =
      bench_compile(text, &(CompileHooks){.benchmark_without_recording = !recording});
  return compilation->rewrite_ms;
}

static gdouble lower_recording(gpointer text) {
  return lowering_ms(text, TRUE);
}

/* Taking turns makes a drift in the machine's speed cancel. */
static gdouble recording_ratio(gpointer text) {
  gdouble without = lowering_ms(text, FALSE);
  gdouble with = lowering_ms(text, TRUE) + lowering_ms(text, TRUE);
  return with / (without + lowering_ms(text, FALSE));
}

/* All that follows an edit: loading the rules, parsing, lowering, and the trace's way from the
 * worker to the window. */
static gdouble retrace(gpointer text) {
  g_autoptr(Compilation) compilation = bench_compile(text, &(CompileHooks){.keep_trace = TRUE});
  g_autoptr(GBytes) bytes = trace_file_encode(compilation->trace);
  g_autofree char *warning = NULL;
  trace_unref(trace_file_decode("bench", bytes, &warning, NULL));
  return NAN;
}

void bench_rewriter(void) {
  printf(
      "\nLowering, graph to linear program, recording on\n%-20s %8s %9s %10s %9s %10s %11s %7s\n",
      "", "firings", "ms", "firings/s", "overhead", "retrace ms", "tinygrad ms", "ratio");
  gdouble log_ratios = 0;
  gdouble log_overheads = 0;
  guint count = 0;
  for (const BenchKernel *kernel = bench_kernels; kernel->name != NULL; kernel++) {
    gpointer text = (gpointer)kernel->text;
    g_autoptr(Compilation) compilation = bench_compile(text, NULL);
    gdouble ms = bench_median_ms(lower_recording, text, BUDGET_MS);
    gdouble overhead = bench_median_ms(recording_ratio, text, 2 * BUDGET_MS);
    gdouble peer = tinygrad_times(kernel, g_get_num_processors(), FALSE).lowering_ms;
    printf("%-20s %8u %9.2f %10.0f %8.1f%% %10.1f %11.1f %6.0fx\n", kernel->name,
           compilation->n_firings, ms, compilation->n_firings / ms * 1000, (overhead - 1) * 100,
           bench_median_ms(retrace, text, BUDGET_MS), peer, peer / ms);
    log_ratios += kernel->headline ? log(peer / ms) : 0;
    log_overheads += kernel->headline ? log(overhead) : 0;
    count += (guint)kernel->headline;
  }
  printf("geometric mean of %u: %.0fx tinygrad (nan without TINYGRAD); recording costs %.1f%%\n",
         count, exp(log_ratios / count), (exp(log_overheads / count) - 1) * 100);
}

/* Scaling */

typedef struct {
  const char *name, *start, *step;
  guint steps; /* of the smaller kernel */
} Family;

static const Family families[] = {
    {"float chain", "a = Tensor.empty(64)\nb = a\n", "b = b * a + a\n", 2000},
    {"integer chain", "a = Tensor.empty(64, dtype=dtypes.int32)\nb = a\n",
     "b = (b * 3 + a) // 5 + 0\n", 1000},
    {"many kernels", "a = Tensor.empty(16, 16)\nb = a\n", "b = (b @ a).relu()\n", 50},
};

typedef struct {
  gdouble ms, megabytes, firings, bytes_per_firing;
} Growth;

static gdouble heap_megabytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return (gdouble)(heap.uordblks + heap.hblkhd) / 1e6;
}

static Growth measure_growth(const Family *family, guint steps) {
  g_autoptr(GString) text = g_string_new(family->start);
  for (guint i = 0; i < steps; i++)
    g_string_append(text, family->step);
  Growth growth = {bench_median_ms(retrace, text->str, BUDGET_MS), -heap_megabytes()};
  g_autoptr(Compilation) compilation =
      bench_compile(text->str, &(CompileHooks){.keep_trace = TRUE});
  growth.megabytes += heap_megabytes();
  g_autoptr(GBytes) bytes = trace_file_encode(compilation->trace);
  growth.firings = compilation->n_firings;
  growth.bytes_per_firing = (gdouble)g_bytes_get_size(bytes) / growth.firings;
  return growth;
}

void bench_scaling(void) {
  printf("\nTen times the kernel, from text to trace\n%-20s %9s %9s %9s %8s %8s %8s %13s\n", "",
         "firings", "ms", "MB", "firings", "time", "memory", "bytes/firing");
  for (gsize i = 0; i < G_N_ELEMENTS(families); i++) {
    Growth small = measure_growth(&families[i], families[i].steps);
    Growth large = measure_growth(&families[i], 10 * families[i].steps);
    printf("%-20s %9.0f %9.1f %9.1f %7.1fx %7.1fx %7.1fx %13.1f\n", families[i].name, large.firings,
           large.ms, large.megabytes, large.firings / small.firings, large.ms / small.ms,
           large.megabytes / small.megabytes, large.bytes_per_firing);
  }
}
