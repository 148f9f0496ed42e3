/* A trace's nodes as nodes of our IR, for tools that must evaluate or match them. */
#pragma once

#include "core/ir/node.h"
#include "core/trace/trace.h"

typedef struct TraceIr TraceIr;

TraceIr *trace_ir_new(Trace *trace);
void trace_ir_free(TraceIr *ir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceIr, trace_ir_free)

Store *trace_ir_store(const TraceIr *ir);

/* Verified and cached. Fails, naming the op, if something under `id` has no counterpart.
 *
 * In another compiler's trace, a value that we cannot compute, such as a read of memory, becomes a
 * free value: a DEFINE_VAR of any scalar type, whose name starts with "?". */
Node *trace_ir_node(TraceIr *ir, TraceId id, GError **error);
