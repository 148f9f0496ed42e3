/* Looks for the next step that matches any of several queries, as a job. It serves both search and
 * breakpoints. */
#pragma once

#include "app/gui/model/job.h"

typedef struct {
  Document *document;
  GStrv queries;
  guint32 from;
  gboolean backwards, wraps;
  guint32 found;     /* the answer, or TRACE_NONE */
  const char *query; /* the one that matched there */
} Finding;

/* Looks beyond `from`. `done` receives a Finding, and an error for a bad query. */
void finder_start(UopvizJob *job, const Finding *wanted, JobDone *done);
