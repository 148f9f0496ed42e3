/* Which firing first put a node into its graph. */
#pragma once

#include "core/trace/trace.h"

typedef struct {
  guint32 step; /* TRACE_NONE if the node was there when its group began */
  TraceId node; /* as it was then */
} Maker;

/* `node` is one that `pass` meets. It is followed back through that pass and the earlier ones of
 * its group, for as long as it keeps its op. */
Maker find_maker(Trace *trace, guint32 pass, TraceId node);
/* The same, of a node in the output of `pass`. */
Maker find_maker_of_output(Trace *trace, guint32 pass, TraceId node);
