/* What bisect costs, against the compilation that it judges, and how that grows with a program. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "core/debug/bisect/bisect.h"
#include "tests/bench/bench.h"

enum { FEW_LAYERS = 12 };

/* Each layer is one kernel, and no two are alike. */
static char *network_text(guint layers) {
  GString *text = g_string_new("out = Tensor.empty(16, 64)\n");
  for (guint i = 0; i < layers; i++)
    g_string_append_printf(text, "w%u = Tensor.empty(%u, %u)\nout = (out @ w%u).tanh()\n", i,
                           64 + i % 16, 64 + (i + 1) % 16, i);
  return g_string_free(text, FALSE);
}

static gdouble time_network(guint layers) {
  g_autofree char *text = network_text(layers);
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(Compilation) compilation = bench_compile(text, &(CompileHooks){.keep_trace = TRUE});
  gdouble compiling = g_timer_elapsed(timer, NULL);
  g_autoptr(Bisection) bisection = bisect_trace(compilation->trace, NULL);
  gdouble judging = g_timer_elapsed(timer, NULL) - compiling;
  printf("%4u kernels, %7u firings, %u not judged: %6.2f s, %.0f times the compilation\n", layers,
         trace_n_steps(compilation->trace), bisection->unchecked, judging, judging / compiling);
  return judging;
}

/* In a process of its own, for its peak memory. */
static void time_file(const char *path) {
  const char *argv[] = {UOPVIZ_PROGRAM, "--bisect", path, NULL};
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(GError) error = NULL;
  GPid child;
  g_spawn_async(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                NULL, NULL, &child, &error);
  g_assert_no_error(error);
  int status = 0;
  struct rusage usage = {0};
  wait4(child, &status, 0, &usage);
  printf("%s: exit status %d, %.1f s, %ld MB\n", path, WEXITSTATUS(status),
         g_timer_elapsed(timer, NULL), usage.ru_maxrss / 1024);
}

void bench_bisecting(void) {
  printf("\nBisect\n");
  const char *files = g_getenv("BISECT");
  g_auto(GStrv) paths = g_strsplit(files != NULL ? files : "", G_SEARCHPATH_SEPARATOR_S, -1);
  for (guint i = 0; paths[i] != NULL; i++)
    time_file(paths[i]);
  gdouble few = time_network(FEW_LAYERS), many = time_network(10 * FEW_LAYERS);
  printf("ten times the kernels take %.1f times as long\n", many / few);
}
