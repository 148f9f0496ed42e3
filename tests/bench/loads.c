/* What `stage` saves on a GPU: the emulator's count of loads from global memory, with the options
 * that `auto` picks and with the same ones up to `stage`. */
#include <stdio.h>
#include <string.h>

#include "backends/emulator/emulator.h"
#include "tests/bench/bench.h"

/* The sums are short, to spare the emulator; the ratios do not depend on their length. */
static const BenchKernel kernels[] = {
    {"matmul 256x64x256", "Tensor.empty(256, 64) @ Tensor.empty(64, 256)"},
    {"matmul 1024x64x1024", "Tensor.empty(1024, 64) @ Tensor.empty(64, 1024)"},
    {"matmul 2048x32x1024", "Tensor.empty(2048, 32) @ Tensor.empty(32, 1024)"},
    {"matmul 1000x77x515", "Tensor.empty(1000, 77) @ Tensor.empty(77, 515)"},
    {"conv 3x3, 16 to 64",
     "Tensor.empty(1, 16, 56, 56).conv2d(Tensor.empty(64, 16, 3, 3), padding=1)"},
};

static Compilation *compile_for_gpu(const char *text, const char *options) {
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, "bench.uop", text);
  recipe->target = g_strdup("cuda");
  recipe->options = g_strdup(options);
  g_autoptr(GError) error = NULL;
  Compilation *compilation = compile(recipe, NULL, &error);
  if (compilation == NULL || !compilation_is_runnable(compilation, &error))
    g_error("%s", error->message);
  return compilation;
}

static GlobalReads count_reads(const Compilation *compilation) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Memory) memory = memory_new(compilation->program, compilation->recipe, &error);
  GlobalReads reads;
  if (memory == NULL || !emulator_count_reads(compilation->program, memory, &reads, &error))
    g_error("%s", error->message);
  return reads;
}

void bench_loads(void) {
  printf("\nGlobal loads on cuda, without and with stage\n%-20s %21s %7s %21s %7s\n", "", "loads",
         "ratio", "elements", "ratio");
  for (guint i = 0; i < G_N_ELEMENTS(kernels); i++) {
    g_autoptr(Compilation) staged = compile_for_gpu(kernels[i].text, "auto");
    const char *list = program_kernel(staged->program, 0)->options;
    const char *stage = strstr(list, ",stage:");
    if (stage == NULL)
      g_error("auto does not stage %s", kernels[i].name);
    g_autofree char *options = g_strndup(list, (gsize)(stage - list));
    g_autoptr(Compilation) direct = compile_for_gpu(kernels[i].text, options);
    GlobalReads without = count_reads(direct), with = count_reads(staged);
    printf("%-20s %10" G_GUINT64_FORMAT " %10" G_GUINT64_FORMAT " %6.1fx %10" G_GUINT64_FORMAT
           " %10" G_GUINT64_FORMAT " %6.1fx\n",
           kernels[i].name, without.loads, with.loads, (gdouble)without.loads / (gdouble)with.loads,
           without.elements, with.elements, (gdouble)without.elements / (gdouble)with.elements);
  }
}
