/* What --run finds. */
#pragma once

#include "app/document/search_result.h"

typedef struct {
  guint32 threads; /* that the kernel uses, and that the peaks were measured on */
  gdouble peak_gflops, peak_gbps;
  const char *limit; /* the nearer: "arithmetic" or "memory" */
  gdouble fraction;  /* of that limit, which the kernel reached */
  const char *summary;
} KernelRoofline;
RECORD(KernelRoofline, FIELD(threads), FIELD(peak_gflops), FIELD(peak_gbps), FIELD(limit),
       FIELD(fraction), FIELD(summary))

typedef struct {
  guint32 line; /* of the kernel's assembly, from 1 */
  const char *text;
  guint32 samples;
  guint32 instruction; /* its position in the linear program; null, like `op`, if LLVM added it */
  const char *op;
} HotLine;
RECORD(HotLine, FIELD(line), FIELD(text), FIELD(samples), FIELD(instruction), FIELD(op))

/* Fewer say little of which line is the hottest. */
enum { FEW_SAMPLES = 30 };

typedef struct {
  guint32 count;
  guint32 spills, reloads; /* instructions */
  guint32 in_spills;       /* the samples that fell on those */
  LIST_OF(HotLine) hottest;
} KernelSamples;
RECORD(KernelSamples, FIELD(count), FIELD(spills), FIELD(reloads), FIELD(in_spills),
       LIST(hottest, HotLine))

typedef struct {
  guint32 kernel;
  const char *name, *options;
  gdouble run_ms, gflops, gbps; /* null in the emulator */
  gint64 flops, bytes, traffic;
  const KernelRoofline *roofline; /* these two with "why-slow", where they can be measured */
  const KernelSamples *samples;
} RunKernel;
RECORD(RunKernel, FIELD(kernel), FIELD(name), FIELD(options), FIELD(run_ms), FIELD(gflops),
       FIELD(gbps), FIELD(flops), FIELD(bytes), FIELD(traffic),
       OBJECT(roofline, KernelRoofline, OPTIONAL), OBJECT(samples, KernelSamples, OPTIONAL))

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
  gboolean emulated;      /* then the times are the emulator's own, and the rates are null */
  const char *unmeasured; /* what "why-slow" cannot measure on this back end */
  guint32 reused_lowerings, reused_code; /* kernels that took over those of an equal one */
} RunResult;
RECORD(RunResult, LIST(backends, BackendRun, OPTIONAL), FIELD(values, OPTIONAL), FIELD(result),
       LIST(kernels, RunKernel), FIELD(backend), FIELD(target), FIELD(threads), FIELD(rewrite_ms),
       FIELD(compile_ms), FIELD(run_ms), FIELD(min_ms), FIELD(max_ms), FIELD(repeats), FIELD(flops),
       FIELD(bytes), FIELD(traffic), FIELD(gflops), FIELD(gbps), OBJECT(check, RunCheck, OPTIONAL),
       FIELD(note, OPTIONAL), LIST(search, SearchedKernel, OPTIONAL), FIELD(emulated),
       FIELD(unmeasured, OPTIONAL), FIELD(reused_lowerings), FIELD(reused_code))

/* The argument "budget-ms" of the run that follows an edit, whose answer is wanted at once. */
enum { QUICK_RUN_MS = 10 };

/* Its RunKernels, by their time or, in the emulator, by their flops and traffic. */
GPtrArray *run_slowest_first(const RunResult *run);
/* The sum of their times, each of which is a median, so it may differ from `run_ms`. */
gdouble run_kernels_ms(const RunResult *run);
