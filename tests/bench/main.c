/* bench-compiler [opening] [bisect] [rewriter] [scaling] [kernels] [files] [editing] [loads] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/bench.h"

#define MATMUL(m, k, n) \
  "a = Tensor.empty(" #m ", " #k ")\nb = Tensor.empty(" #k ", " #n ")\nout = a @ b\n", m, k, n
#define SQUARE "x = Tensor.empty(2048, 2048)\n"

const BenchKernel bench_kernels[] = {
    {"matmul 512", MATMUL(512, 512, 512), .headline = TRUE},
    {"matmul 1024", MATMUL(1024, 1024, 1024), .headline = TRUE},
    {"matmul 1000x777x515", MATMUL(1000, 777, 515)},
    {"conv 3x3",
     "image = Tensor.empty(1, 64, 56, 56)\nfilters = Tensor.empty(64, 64, 3, 3)\n"
     "out = image.conv2d(filters, padding=1).relu()\n",
     .headline = TRUE},
    {"attention",
     "q = Tensor.empty(8, 256, 64)\nk = Tensor.empty(8, 256, 64)\nv = Tensor.empty(8, 256, 64)\n"
     "scores = q @ k.transpose(1, 2) * 0.125\nout = scores.softmax(-1) @ v\n",
     .headline = TRUE},
    {"softmax", SQUARE "out = x.softmax(-1)\n", .headline = TRUE},
    {"layernorm", SQUARE "out = x.layernorm()\n", .headline = TRUE},
    {"gelu", SQUARE "out = x.gelu()\n", .headline = TRUE},
    {"sum", "x = Tensor.empty(4096, 4096)\nout = x.sum()\n", .streams = TRUE, .headline = TRUE},
    {"transpose", SQUARE "out = x.T.contiguous()\n", .streams = TRUE, .headline = TRUE},
    {NULL},
};

Compilation *bench_compile(const char *text, const CompileHooks *hooks) {
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, "bench.uop", text);
  g_autoptr(GError) error = NULL;
  Compilation *compilation = compile(recipe, hooks, &error);
  if (compilation == NULL || !compilation_is_runnable(compilation, &error))
    g_error("%s", error->message);
  return compilation;
}

static gint compare_times(gconstpointer a, gconstpointer b) {
  return (*(const gdouble *)a > *(const gdouble *)b) - (*(const gdouble *)a < *(const gdouble *)b);
}

gdouble bench_median_ms(BenchAction action, gpointer data, gdouble budget_ms) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gdouble));
  g_autoptr(GTimer) total = g_timer_new();
  while (times->len < 3 || g_timer_elapsed(total, NULL) * 1000 < budget_ms) {
    gdouble start = g_timer_elapsed(total, NULL);
    gdouble reported = action(data);
    gdouble ms = isnan(reported) ? (g_timer_elapsed(total, NULL) - start) * 1000 : reported;
    g_array_append_val(times, ms);
  }
  g_array_sort(times, compare_times);
  return g_array_index(times, gdouble, times->len / 2);
}

static gboolean is_wanted(char **parts, const char *part) {
  return parts[0] == NULL || g_strv_contains((const char *const *)parts, part);
}

static guint count_threads(void) {
  const char *text = g_getenv("THREADS");
  guint64 count = g_get_num_processors();
  g_autoptr(GError) error = NULL;
  if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 1, count, &count, &error))
    g_error("THREADS: %s", error->message);
  return (guint)count;
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  /* First, since it reads the peak memory of all children so far. */
  if (is_wanted(argv + 1, "opening"))
    bench_opening();
  if (is_wanted(argv + 1, "bisect"))
    bench_bisecting();
  if (is_wanted(argv + 1, "rewriter"))
    bench_rewriter();
  if (is_wanted(argv + 1, "kernels"))
    bench_running(count_threads());
  if (is_wanted(argv + 1, "files"))
    bench_files(count_threads());
  if (is_wanted(argv + 1, "loads"))
    bench_loads();
  if (is_wanted(argv + 1, "editing"))
    bench_editing();
  if (is_wanted(argv + 1, "scaling"))
    bench_scaling();
  return EXIT_SUCCESS;
}
