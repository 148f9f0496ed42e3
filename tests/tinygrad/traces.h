/* The traces that tinygrad itself recorded. traces/README.md says of what. */
#pragma once

#include "core/trace/trace.h"

/* The path of traces/NAME.pkl.gz, quoted for a shell. Free it. */
char *recorded_path(const char *name);
Trace *recorded_trace(const char *name);
