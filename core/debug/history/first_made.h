/* Where the first node of an op comes into a trace. A search by firings can miss that place, since
 * a firing may make the node deep inside its replacement. */
#pragma once

#include "core/trace/cut.h"

typedef struct {
  TraceId node;
  guint32 pass;
  guint32 step; /* 0 if no firing made it, and it came with the input of that pass */
} FirstMade;

/* FALSE unless `query` is just an op that `part` has, as "op:LOAD" in either case or as "LOAD". */
gboolean first_made_find(const Trace *trace, const char *query, const TracePart *part,
                         FirstMade *found);
/* "The first LOAD is made at step 12, by load_element". Free it. */
char *first_made_describe(const Trace *trace, const FirstMade *made);
