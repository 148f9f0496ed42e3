/* Building a program on a back end, running it, and timing it. */
#pragma once

#include "core/program/backend.h"

/* Checks that `backend` takes the program's target, builds, and runs once in place. */
gboolean backend_run_once(const Backend *backend, const Program *program,
                          const BuildOptions *options, Memory *memory, GError **error);

/* Runs what `backend` has built, each time from `inputs`: once, and then while `again` says so. */
gboolean run_while(const Backend *backend, gpointer executable, const Program *program,
                   const Memory *inputs, GSourceFunc again, gpointer data, GError **error);

enum { MAX_REPEATS = 1000000 };

typedef struct {
  BuildOptions build;
  guint repeats;     /* timed runs; 0 is as many as fit in `budget_ms` */
  gdouble budget_ms; /* 0 is a fifth of a second */
  gboolean keeps_buffers;
} MeasureOptions;

typedef struct {
  gdouble compile_ms;
  guint n_reused; /* kernels that were not compiled, since an equal one had been */
  gdouble median_ms, min_ms, max_ms; /* of all the kernels together */
  gdouble *kernel_ms;                /* the median of each */
  guint repeats;
  Array *result;   /* of the first run */
  Memory *buffers; /* as that left them, if they were asked for */
} Measurement;

/* Builds, runs once for the result and to warm up, then times the repeats. Every run starts from
 * `inputs`, which stay as they are. */
Measurement *measure(const Backend *backend, const Program *program, const Memory *inputs,
                     const MeasureOptions *options, GError **error);
void measurement_free(Measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)
