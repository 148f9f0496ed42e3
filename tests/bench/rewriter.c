/* How fast kernels are lowered and traced, and how that grows with their size.
 *
 * The time that counts is the one that a user meets: what `uopviz --run` reports from a fresh
 * process. tinygrad lowers the same kernel after each such run, so that a drift in the machine's
 * speed cancels. It stays in one process and has lowered the kernel before, which favours it. */
#include <gio/gio.h>
#include <json-glib/json-glib.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/trace/file.h"
#include "tests/bench/bench.h"

enum { BUDGET_MS = 300, TURNS = 9 };

static gdouble cold_ms(const char *text) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GSubprocess) uopviz =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error,
                       UOPVIZ_PROGRAM, "--run", "-", "--repeat", "1", "--json", NULL);
  g_assert_no_error(error);
  g_autofree char *output = NULL;
  g_subprocess_communicate_utf8(uopviz, text, NULL, &output, NULL, &error);
  g_assert_no_error(error);
  if (!g_subprocess_get_successful(uopviz))
    g_error("uopviz could not run a kernel: %s", output);
  g_autoptr(JsonNode) answer = json_from_string(output, &error);
  g_assert_no_error(error);
  return json_object_get_double_member(json_node_get_object(answer), "rewrite_ms");
}

/* NULL without TINYGRAD. It lowers the kernel once for each line that it reads. */
static GSubprocess *start_tinygrad(const char *text) {
  if (g_getenv("TINYGRAD") == NULL)
    return NULL;
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_subprocess_launcher_setenv(launcher, "PYTHONPATH", g_getenv("TINYGRAD"), TRUE);
  g_subprocess_launcher_setenv(launcher, "DEV", "CPU:CLANG", TRUE);
  g_autofree char *threads = g_strdup_printf("%u", g_get_num_processors());
  g_subprocess_launcher_setenv(launcher, "NUM_CPU_THREADS", threads, TRUE);
  g_autoptr(GError) error = NULL;
  GSubprocess *tinygrad = g_subprocess_launcher_spawn(launcher, &error, "python3", TINYGRAD_SCRIPT,
                                                      "lower", text, NULL);
  g_assert_no_error(error);
  return tinygrad;
}

/* NAN if the script has failed, which it explains on its standard error. */
static gdouble tinygrad_ms(GSubprocess *tinygrad, GDataInputStream *answers) {
  g_output_stream_write(g_subprocess_get_stdin_pipe(tinygrad), "\n", 1, NULL, NULL);
  g_autofree char *line = g_data_input_stream_read_line(answers, NULL, NULL, NULL);
  return line != NULL ? g_ascii_strtod(line, NULL) : NAN;
}

static int compare_times(const void *a, const void *b) {
  return (*(const gdouble *)a > *(const gdouble *)b) - (*(const gdouble *)a < *(const gdouble *)b);
}

static gdouble median_of_turns(gdouble *times) {
  qsort(times, TURNS, sizeof *times, compare_times);
  return times[TURNS / 2];
}

typedef struct {
  gdouble ours, theirs;
} Times;

static Times take_turns(const char *text) {
  g_autoptr(GSubprocess) tinygrad = start_tinygrad(text);
  g_autoptr(GDataInputStream) answers =
      tinygrad != NULL ? g_data_input_stream_new(g_subprocess_get_stdout_pipe(tinygrad)) : NULL;
  gdouble ours[TURNS], theirs[TURNS];
  for (guint turn = 0; turn < TURNS; turn++) {
    theirs[turn] = tinygrad != NULL ? tinygrad_ms(tinygrad, answers) : NAN;
    ours[turn] = cold_ms(text);
  }
  if (tinygrad != NULL) {
    g_output_stream_close(g_subprocess_get_stdin_pipe(tinygrad), NULL, NULL);
    g_subprocess_wait(tinygrad, NULL, NULL);
  }
  return (Times){median_of_turns(ours), median_of_turns(theirs)};
}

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
  printf("\nLowering, graph to linear program, recording on\n%-20s %8s %8s %11s %7s %8s %9s %10s\n",
         "", "firings", "cold ms", "tinygrad ms", "ratio", "warm ms", "overhead", "retrace ms");
  gdouble log_ratios = 0;
  gdouble log_overheads = 0;
  guint count = 0;
  for (const BenchKernel *kernel = bench_kernels; kernel->name != NULL; kernel++) {
    gpointer text = (gpointer)kernel->text;
    g_autoptr(Compilation) compilation = bench_compile(text, NULL);
    Times cold = take_turns(text);
    gdouble warm = bench_median_ms(lower_recording, text, BUDGET_MS);
    gdouble overhead = bench_median_ms(recording_ratio, text, 2 * BUDGET_MS);
    printf("%-20s %8u %8.2f %11.1f %6.0fx %8.2f %8.1f%% %10.1f\n", kernel->name,
           compilation->n_firings, cold.ours, cold.theirs, cold.theirs / cold.ours, warm,
           (overhead - 1) * 100, bench_median_ms(retrace, text, BUDGET_MS));
    log_ratios += kernel->headline ? log(cold.theirs / cold.ours) : 0;
    log_overheads += kernel->headline ? log(overhead) : 0;
    count += (guint)kernel->headline;
  }
  printf(
      "geometric mean of %u: %.0fx tinygrad, cold (nan without TINYGRAD); recording costs %.1f%%\n",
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
