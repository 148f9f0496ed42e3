/* Trace nodes as people read them. */
#pragma once

#include "core/trace/trace.h"

/* `(L0 * 16 + R1) // 4`, `x[L0 + 1]`: one line of at most about `limit` characters, in which what
 * lies too deep is `%id`. Free it. */
char *trace_infix(const Trace *trace, TraceId node, guint limit);

/* The value of `key` in an argument such as `name="x" min=0 axes=(0,1)`, without any quotes. NULL
 * if there is none. Free it. */
char *trace_arg_field(const char *arg, const char *key);

/* What infix text calls a constant, a variable, a loop or a buffer: `4`, `x`, `R1`, `data0`. NULL
 * for any other node. Free it. */
char *trace_node_name(const TraceNode *node);

/* `%3 = ADD(%1, %2) : float32` and the argument, with no line end. */
void trace_append_node_line(GString *out, const Trace *trace, TraceId id);

/* The graph under `root` as IR text, a node to a line, numbered by trace id. If `lines` is not
 * NULL, it receives the TraceId of each line. */
char *trace_graph_text(const Trace *trace, TraceId root, GArray *lines);

/* What a firing removed and added, as lines of IR text that start with "-" or "+". */
char *trace_firing_diff(const Trace *trace, guint32 step);
