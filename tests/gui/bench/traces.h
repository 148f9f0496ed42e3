/* Made-up traces, of sizes and shapes that strain a viewer. */
#pragma once

#include "core/trace/trace.h"

/* Each pass rewrites `x * c` to `x` at every leaf of a balanced sum: 3 nodes and 1 firing a leaf.
 */
Trace *trace_of_sums(guint n_passes, guint n_leaves);
/* The same in one pass, but every leaf adds one shared value, which is no leaf itself. */
Trace *trace_of_shared_operand(guint n_adds);
/* With that many spans of kernels on eight devices, and a buffer for every ten. */
Trace *trace_of_profile(guint n_spans);
