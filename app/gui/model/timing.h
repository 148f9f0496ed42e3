/* Whether one version of a program is faster than another, as far as this machine can tell. */
#pragma once

#include "app/gui/model/job.h"

enum { TIMING_ROUNDS = 5 };

typedef struct {
  Document *document;
  gdouble ms[TIMING_ROUNDS];
} Timed;

typedef struct {
  Timed before, after;
  guint repeats; /* in each round */
} Timing;

/* `done` receives a Timing. `run_ms` is about how long the slower one takes. */
void timing_start(UopvizJob *job, Document *before, Document *after, gdouble run_ms, JobDone *done);
/* For people. Free it. */
char *timing_describe(const Timing *timing);
