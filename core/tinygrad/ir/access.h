/* How a node of a tinygrad trace reaches memory, in the forms that its versions have used. */
#pragma once

#include "core/trace/trace.h"

/* A part that is absent is TRACE_NONE. */
typedef struct {
  TraceId buffer; /* with any AFTERs around it */
  TraceId offset;
  TraceId gates[2]; /* the address's and the load's */
  TraceId alternative;
  guint width; /* adjacent elements, if the address itself says; else 0 */
  gboolean
      is_ordered; /* it has further sources, so it may differ from a load of the same address */
} TracedAccess;

/* A PARAM, a BUFFER or a DEFINE, but not a variable. */
gboolean is_buffer(const TraceNode *node);

/* Of an INDEX of a buffer, a CAST or a SHRINK that widens one, or a LOAD of any of those. */
gboolean access_parse(const Trace *trace, TraceId id, TracedAccess *access);
