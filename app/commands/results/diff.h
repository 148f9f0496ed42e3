/* What --diff finds. */
#pragma once

#include "app/document/record.h"

/* Where one trace is when they part. */
typedef struct {
  guint32 step, pass;
  const char *group_name, *pass_name;
  const char *rule, *where; /* null if this side has no firing to show */
  const char *before_text, *after_text, *diff;
} DiffSide;
RECORD(DiffSide, FIELD(step), FIELD(group_name), FIELD(pass), FIELD(pass_name), FIELD(rule),
       FIELD(where), FIELD(before_text), FIELD(after_text), FIELD(diff))

typedef struct {
  const char *reason;
  const DiffSide *a, *b;
} DiffParting;
RECORD(DiffParting, FIELD(reason), OBJECT(a, DiffSide), OBJECT(b, DiffSide))

typedef struct {
  guint32 number;
  const char *name, *options, *launch;
  const char *source; /* where the trace has none, the kernel's last graph as text */
  const char *function;
  guint32 step; /* its first firing, or null */
} DiffKernel;
RECORD(DiffKernel, FIELD(number), FIELD(name), FIELD(options), FIELD(launch), FIELD(source),
       FIELD(function, INTERNAL), FIELD(step))

typedef struct {
  const char *state;          /* same, changed, added or removed */
  const DiffKernel *a, *b;    /* null on the side that lacks it */
  const DiffParting *parting; /* null unless it changed */
} DiffPair;
RECORD(DiffPair, FIELD(state), OBJECT(a, DiffKernel), OBJECT(b, DiffKernel),
       OBJECT(parting, DiffParting))

typedef LIST_OF(guint32) KernelNumbers;

/* A's numbers for `removed`, and otherwise B's. */
typedef struct {
  KernelNumbers same, changed, added, removed;
} DiffKernels;
RECORD(DiffKernels, VALUES(same, guint32), VALUES(changed, guint32), VALUES(added, guint32),
       VALUES(removed, guint32))

typedef struct {
  const char *group, *name;
  guint32 a_firings, b_firings; /* null if that trace lacks the pass */
  gboolean same_output;
  guint32 a_step; /* its first firing in A, or null */
  guint32 pair;   /* its kernel's position in `pairs`, or null */
} DiffPass;
RECORD(DiffPass, FIELD(group), FIELD(name), FIELD(a_firings), FIELD(b_firings), FIELD(same_output),
       FIELD(a_step), FIELD(pair))

typedef struct {
  gboolean same;
  const char *reason;
  guint32 step; /* A's; null, like the sides, if they are the same */
  const DiffSide *a, *b;
  const char *summary;
  const DiffKernels *kernels;
  gboolean calls_differ; /* the schedules call their kernels in another order, or on others */
  const DiffParting *schedules; /* where they part outside any changed kernel, or null */
  LIST_OF(DiffPair) pairs;      /* B's kernels in order, and then those that only A has */
  LIST_OF(DiffPass) passes;
} DiffResult;
RECORD(DiffResult, FIELD(same), FIELD(reason), FIELD(step, OPTIONAL), OBJECT(a, DiffSide, OPTIONAL),
       OBJECT(b, DiffSide, OPTIONAL), FIELD(summary), OBJECT(kernels, DiffKernels),
       FIELD(calls_differ), OBJECT(schedules, DiffParting), LIST(pairs, DiffPair),
       LIST(passes, DiffPass))
