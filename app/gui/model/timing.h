/* Whether one version of a program is faster than another, as far as this machine can tell. */
#pragma once

#include "app/gui/model/state.h"

enum { TIMING_ROUNDS = 5 };

typedef struct {
  Document *document;
  gdouble ms[TIMING_ROUNDS];
  gboolean emulated; /* then only the counts say anything */
  gint64 flops, traffic;
} Timed;

typedef struct {
  Timed before, after;
  guint repeats; /* in each round */
  guint threads;
} Timing;

/* How many threads the tab's runs use; 0, as at first, is one for each processor. */
guint timing_threads(UopvizState *state);
void timing_set_threads(UopvizState *state, guint threads);

/* Of the baseline against the document. `done` receives a Timing. `run_ms` is about how long the
 * slower one takes. */
void timing_start(UopvizJob *job, UopvizState *state, gdouble run_ms, JobDone *done);
/* For people. Free it. */
char *timing_describe(const Timing *timing);
