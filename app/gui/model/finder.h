/* Looks for the next step that matches any of several queries, as a job. It serves both search and
 * breakpoints. */
#pragma once

#include "app/gui/model/job.h"
#include "core/debug/history/first_made.h"

typedef struct {
  Document *document;
  GStrv queries;
  guint32 from;
  gboolean backwards, wraps;
  gboolean seeks_first_made; /* if the one query is just an op */
  guint32 found;             /* the answer, or TRACE_NONE */
  const char *query;         /* the one that matched there */
  FirstMade first_made;      /* the answer instead, unless its node is TRACE_NONE */
} Finding;

/* Looks beyond `from`. `done` receives a Finding, and an error for a bad query. */
void finder_start(UopvizJob *job, const Finding *wanted, JobDone *done);
