/* What --run finds. */
#pragma once

#include "app/document/search_result.h"

typedef struct {
  guint32 kernel;
  const char *name, *options;
} RunKernel;
RECORD(RunKernel, FIELD(kernel), FIELD(name), FIELD(options))

typedef struct {
  Answer agrees; /* null if nothing could be compared */
  guint64 compared, total, mismatches;
  gdouble largest_error;
  const char *other_inputs, *summary;
} RunCheck;
RECORD(RunCheck, ANSWER(agrees), FIELD(compared), FIELD(total), FIELD(mismatches),
       FIELD(largest_error), FIELD(other_inputs), FIELD(summary))

typedef struct {
  const char *backend, *target;
  const char *error; /* why it did not run; the rest is then null */
  gdouble compile_ms, run_ms;
  Answer agrees;
} BackendRun;
RECORD(BackendRun, FIELD(backend), FIELD(target), FIELD(error), FIELD(compile_ms), FIELD(run_ms),
       ANSWER(agrees))

typedef struct {
  LIST_OF(BackendRun) backends; /* of "all"; the rest is then of the first that ran */
  const char *values;           /* of each instruction, if they were asked for */
  const char *result;           /* a preview */
  LIST_OF(RunKernel) kernels;
  const char *backend, *target;
  guint32 threads, repeats;
  gdouble rewrite_ms, compile_ms, run_ms, min_ms, max_ms, gflops, gbps;
  gint64 flops, bytes, traffic;
  const RunCheck *check;
  const char *note;       /* that the kernel came from another compiler's trace */
  SearchedKernels search; /* after --opt search */
} RunResult;
RECORD(RunResult, LIST(backends, BackendRun, OPTIONAL), FIELD(values, OPTIONAL), FIELD(result),
       LIST(kernels, RunKernel), FIELD(backend), FIELD(target), FIELD(threads), FIELD(rewrite_ms),
       FIELD(compile_ms), FIELD(run_ms), FIELD(min_ms), FIELD(max_ms), FIELD(repeats), FIELD(flops),
       FIELD(bytes), FIELD(traffic), FIELD(gflops), FIELD(gbps), OBJECT(check, RunCheck, OPTIONAL),
       FIELD(note, OPTIONAL), LIST(search, SearchedKernel, OPTIONAL))
