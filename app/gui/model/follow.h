/* history_follow() as a job, since a node may have a million firings to pass through. */
#pragma once

#include "app/gui/model/job.h"

typedef struct {
  Trace *trace;
  TraceId node;
  guint32 from, to;
  TraceId counterpart; /* the answer, or TRACE_NONE */
} Follow;

/* `done` receives a Follow. */
void follow_start(UopvizJob *job, Trace *trace, TraceId node, guint32 from, guint32 to,
                  JobDone *done);
