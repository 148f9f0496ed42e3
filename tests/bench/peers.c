/* What uopviz is compared with: tinygrad, OpenBLAS and memcpy. */
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "tests/bench/bench.h"

enum { BUDGET_MS = 1000 };

/* tinygrad */

static gdouble ask_tinygrad(const BenchKernel *kernel, guint threads, const char *device) {
  const char *checkout = g_getenv("TINYGRAD");
  if (checkout == NULL)
    return NAN;
  g_autofree char *count = g_strdup_printf("%u", threads);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PYTHONPATH", checkout, TRUE);
  environment = g_environ_setenv(environment, "DEV", device, TRUE);
  environment = g_environ_setenv(environment, "NUM_CPU_THREADS", count, TRUE);
  const char *argv[] = {"python3", TINYGRAD_SCRIPT, "run", kernel->text, NULL};
  g_autofree char *output = NULL;
  gint status = 0;
  gboolean ran = g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                              &output, NULL, &status, NULL);
  return ran && status == 0 ? g_ascii_strtod(output, NULL) : NAN;
}

gdouble tinygrad_run_ms(const BenchKernel *kernel, guint threads) {
  return fmin(ask_tinygrad(kernel, threads, "CPU:CLANG"),
              ask_tinygrad(kernel, threads, "CPU:LLVM"));
}

/* OpenBLAS */

enum { CBLAS_ROW_MAJOR = 101, CBLAS_NO_TRANSPOSE = 111 };

typedef struct {
  void (*sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int, float,
                float *, int);
  const BenchKernel *kernel;
  gfloat *a, *b, *c;
} Product;

static gdouble multiply(gpointer data) {
  const Product *product = data;
  const BenchKernel *size = product->kernel;
  product->sgemm(CBLAS_ROW_MAJOR, CBLAS_NO_TRANSPOSE, CBLAS_NO_TRANSPOSE, size->m, size->n, size->k,
                 1, product->a, size->k, product->b, size->n, 0, product->c, size->n);
  return NAN;
}

static gfloat *random_matrix(gint rows, gint columns) {
  gfloat *matrix = g_new(gfloat, (gsize)rows * (gsize)columns);
  for (gint i = 0; i < rows * columns; i++)
    matrix[i] = (gfloat)g_random_double_range(-1, 1);
  return matrix;
}

gdouble openblas_ms(const BenchKernel *kernel, guint threads) {
  gpointer library = dlopen("libopenblas.so.0", RTLD_NOW);
  if (library == NULL)
    return NAN;
  void (*set_threads)(int) = dlsym(library, "openblas_set_num_threads");
  set_threads((int)threads);
  g_autofree gfloat *a = random_matrix(kernel->m, kernel->k);
  g_autofree gfloat *b = random_matrix(kernel->k, kernel->n);
  g_autofree gfloat *c = random_matrix(kernel->m, kernel->n);
  gdouble ms = bench_median_ms(multiply, &(Product){dlsym(library, "cblas_sgemm"), kernel, a, b, c},
                               BUDGET_MS);
  /* Its threads spin for a while after the last call. */
  g_usleep(G_USEC_PER_SEC / 2);
  return ms;
}

/* memcpy */

enum { COPIED_BYTES = 64 << 20 };

typedef struct {
  char *from, *to;
  gsize size;
  guint threads;
} Copy;

static gpointer copy_share(gpointer data) {
  const Copy *share = data;
  return memcpy(share->to, share->from, share->size);
}

static gdouble copy_in_parallel(gpointer data) {
  const Copy *whole = data;
  g_autofree Copy *shares = g_new(Copy, whole->threads);
  g_autofree GThread **threads = g_new(GThread *, whole->threads);
  gsize size = whole->size / whole->threads;
  for (guint i = 0; i < whole->threads; i++) {
    shares[i] = (Copy){whole->from + i * size, whole->to + i * size, size};
    threads[i] = g_thread_new("memcpy", copy_share, &shares[i]);
  }
  for (guint i = 0; i < whole->threads; i++)
    g_thread_join(threads[i]);
  return NAN;
}

gdouble memcpy_bandwidth(guint threads) {
  g_autofree char *from = memset(g_malloc(COPIED_BYTES), 1, COPIED_BYTES);
  g_autofree char *to = memset(g_malloc(COPIED_BYTES), 2, COPIED_BYTES);
  gdouble ms =
      bench_median_ms(copy_in_parallel, &(Copy){from, to, COPIED_BYTES, threads}, BUDGET_MS);
  return 2.0 * COPIED_BYTES / ms / 1e6;
}
