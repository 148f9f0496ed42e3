/* How fast the generated kernels run. */
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

#include "backends/registry.h"
#include "backends/runtime/estimate.h"
#include "backends/runtime/measure.h"
#include "tests/bench/bench.h"
#include "tests/support/reference.h"

typedef struct {
  gdouble compile_ms, run_ms, flops, bytes;
} Timing;

static Measurement *run_kernel(const Program *program, const Memory *inputs, guint threads,
                               guint repeats) {
  g_autoptr(GError) error = NULL;
  MeasureOptions options = {{.threads = threads, .trusted = TRUE}, repeats, 1000};
  Measurement *measurement = measure(backend_find("llvm", NULL), program, inputs, &options, &error);
  g_assert_no_error(error);
  return measurement;
}

static Timing time_kernel(const BenchKernel *kernel, guint threads) {
  g_autoptr(Compilation) compilation = bench_compile(kernel->text, NULL);
  const Program *program = compilation->program;
  g_autoptr(Memory) inputs = memory_new(program, compilation->recipe, NULL);
  g_autoptr(Measurement) trial = run_kernel(program, inputs, threads, 1);
  Agreement agreement;
  if (!eval_check(program, inputs, trial->result, &agreement, NULL, NULL) || !agreement.agrees)
    g_error("%s gives a wrong result", kernel->name);
  g_autoptr(Measurement) timed = run_kernel(program, inputs, threads, 0);
  gdouble costs[N_COSTS];
  estimate_program(program, inputs, costs);
  return (Timing){timed->compile_ms, timed->median_ms, costs[COST_FLOPS], costs[COST_MEMORY]};
}

static void print_limit(const BenchKernel *kernel, Timing timing, guint threads) {
  if (kernel->m != 0)
    printf("  %.0f%% of OpenBLAS", 100 * openblas_ms(kernel, threads) / timing.run_ms);
  if (kernel->streams)
    printf("  %.0f%% of memcpy",
           100 * timing.bytes / timing.run_ms / 1e6 / memcpy_bandwidth(threads));
}

void bench_running(guint threads) {
  printf("\nRunning, checked first, on %u threads\n%-20s %10s %9s %8s %7s %11s %7s\n", threads, "",
         "compile ms", "run ms", "GFLOP/s", "GB/s", "tinygrad ms", "ratio");
  gdouble log_ratios = 0;
  guint count = 0;
  for (const BenchKernel *kernel = bench_kernels; kernel->name != NULL; kernel++) {
    gdouble peer = tinygrad_run_ms(kernel, threads);
    Timing timing = time_kernel(kernel, threads);
    printf("%-20s %10.1f %9.2f %8.1f %7.1f %11.2f %6.1fx", kernel->name, timing.compile_ms,
           timing.run_ms, timing.flops / timing.run_ms / 1e6, timing.bytes / timing.run_ms / 1e6,
           peer, peer / timing.run_ms);
    print_limit(kernel, timing, threads);
    printf("\n");
    log_ratios += kernel->headline ? log(peer / timing.run_ms) : 0;
    count += (guint)kernel->headline;
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("geometric mean of %u: %.1fx tinygrad; peak memory %ld MB\n", count,
         exp(log_ratios / count), usage.ru_maxrss / 1024);
}
