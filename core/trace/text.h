/* The text of trace nodes, in so far as it needs no knowledge of their ops. */
#pragma once

#include "core/trace/trace.h"

/* The value of `key` in an argument such as `name="x" min=0 axes=(0,1)`, without any quotes. NULL
 * if there is none. Free it. */
char *trace_arg_field(const char *arg, const char *key);

/* What an argument starts with, such as a constant's value. NULL gives NULL. Free it. */
char *trace_arg_value(const char *arg);

/* `%3 = ADD(%1, %2) : float32` and the argument, with no line end. */
void trace_append_node_line(GString *out, const Trace *trace, TraceId id);

/* The graph under `root` as IR text, a node to a line, numbered by trace id. If `lines` is not
 * NULL, it receives the TraceId of each line. */
char *trace_graph_text(const Trace *trace, TraceId root, GArray *lines);

/* What a firing removed and added, as lines of IR text that start with "-" or "+". */
char *trace_firing_diff(const Trace *trace, guint32 step);
