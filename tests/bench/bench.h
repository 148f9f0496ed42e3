/* The benchmarks of the compiler and its kernels. Every claim is a ratio within one run. */
#pragma once

#include "core/compiler/pipeline/compile.h"

typedef struct {
  const char *name, *text;
  gint m, k, n;      /* of a matmul, for OpenBLAS; else 0 */
  gboolean streams;  /* it is bound by memory, so compare it with memcpy */
  gboolean headline; /* it counts in the geometric means */
} BenchKernel;

/* Ends at a row without a name. */
extern const BenchKernel bench_kernels[];

/* Exits on any error. */
Compilation *bench_compile(const char *text, const CompileHooks *hooks);

/* The median time of `action`, over as many runs as fit in the budget but at least three. If
 * `action` returns a time, that counts instead of the clock's. */
typedef gdouble (*BenchAction)(gpointer data);
gdouble bench_median_ms(BenchAction action, gpointer data, gdouble budget_ms);

/* What the others take. Each gives NAN if it is not at hand. */
gdouble tinygrad_run_ms(const BenchKernel *kernel, guint threads);
gdouble openblas_ms(const BenchKernel *kernel, guint threads);
/* Bytes read and written a second, in GB. */
gdouble memcpy_bandwidth(guint threads);

void bench_bisecting(void);
void bench_editing(void);
void bench_loads(void);
void bench_opening(void);
void bench_rewriter(void);
void bench_scaling(void);
void bench_running(guint threads);
void bench_files(guint threads);
