/* The loop nest at a place, with what its step or its pass changed, as a job. */
#pragma once

#include "app/gui/model/job.h"
#include "app/gui/model/stepping.h"
#include "core/dialect/loops.h"
#include "viz/compose/trace_cache.h"

/* A diff of two nests: each line of its text starts with "+ ", "- " or two spaces. */
typedef struct {
  char *text;
  LoopNest *nest; /* the later one */
  GArray *rows;   /* for each line of the text, its line of `nest`; TRACE_NONE if it was removed */
  guint32 first_change; /* a line of the text, or TRACE_NONE */
  Place place;
  gint64 microseconds; /* that it took to make */
} NestDiff;

NestDiff *nest_diff_new(TraceCache *cache, Place place);
void nest_diff_free(NestDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NestDiff, nest_diff_free)

typedef struct {
  TraceCache *cache;
  Place place;
  NestDiff *diff; /* the answer */
} Nesting;

/* `done` receives a Nesting. */
void nesting_start(UopvizJob *job, TraceCache *cache, Place place, JobDone *done);
