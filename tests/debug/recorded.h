/* The traces in tests/tinygrad/traces, and kernels of our own, opened for a test. */
#pragma once

#include "core/trace/walk.h"

/* `name` is the file's, without its endings. */
Trace *recorded_trace(const char *name);
/* `rules` is the text of a rule file, or NULL. */
Trace *compiled_trace(const char *kernel, const char *rules, const char *options);

/* Once it has been put in order. */
TraceId last_graph_of_kernel(const Trace *trace, guint32 kernel);
const TraceGroup *group_of_kernel(const Trace *trace, guint32 kernel);
