/* What a change of the recipe did to a program's code and result, found by running both. */
#pragma once

#include "app/gui/model/job.h"

typedef struct {
  Document *document;
  guint nodes;    /* in the last graphs of its kernels */
  gdouble run_ms; /* of one run, which says nothing about which is faster */
  GBytes *result;
} Contender;

typedef struct {
  Contender before, after;
  gboolean same_code, same_result;
  char *verdict; /* on the results, for people */
} Comparison;

/* `done` receives a Comparison. If `earlier` is of the document `before`, that is not run again. */
void comparison_start(UopvizJob *job, Document *before, Document *after, const Contender *earlier,
                      JobDone *done);

/* Compiles a version that is about to be edited, so that the first edit is as quick as the next. */
void comparison_prepare(UopvizJob *job, Document *before);

/* The command "run", which leaves in the trace the run that the user asked for. Sinks `arguments`.
 */
Report *comparison_run(Document *document, GVariant *arguments, const Call *call, GError **error);

/* Whether both have that kernel, and its code is byte for byte the same. */
gboolean comparison_same_kernel(const Document *a, const Document *b, guint kernel);

void contender_copy(Contender *to, const Contender *from);
void contender_clear(Contender *contender);
