/* The functions of the kernel language, found again in the nodes that they are made of. */
#pragma once

#include "core/trace/trace.h"

/* "tanh", if the node is just what that function builds of some `argument`; else NULL. */
const char *library_call(const Trace *trace, TraceId id, TraceId *argument);
