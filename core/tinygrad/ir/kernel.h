/* The graph that a kernel of a tinygrad trace began from, in our IR. Its buffers are called data0,
 * data1… as in tinygrad's code. */
#pragma once

#include "core/ir/node.h"
#include "core/trace/trace.h"

/* Until October 2025 that graph was of tensors and views, and since then of loops; `stage` says
 * which. Fails, naming the op, on one that we lack. */
Node *tinygrad_kernel_graph(const Trace *trace, const TraceGroup *kernel, Store *store,
                            Stage *stage, GError **error);
