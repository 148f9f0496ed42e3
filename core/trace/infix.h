/* Trace nodes as people read them. */
#pragma once

#include "core/trace/trace.h"

/* `(L0 * 16 + R1) // 4`, `x[L0 + 1]`: one line of at most about `limit` characters, in which what
 * lies too deep is `%id`. Free it. */
char *trace_infix(const Trace *trace, TraceId node, guint limit);

/* The graph under `root` as IR text, a node to a line, numbered by trace id. If `lines` is not
 * NULL, it receives the TraceId of each line. */
char *trace_graph_text(const Trace *trace, TraceId root, GArray *lines);

/* What a firing removed and added, as lines of IR text that start with "-" or "+". */
char *trace_firing_diff(const Trace *trace, guint32 step);
