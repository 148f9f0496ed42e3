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

/* The two sides of a firing, which must have equal values for the firing to be right.
 *
 * For another compiler's trace this is the only sound way to judge one. Both sides then have one
 * type and are made of constants, arithmetic, VECTORIZE, RANGEs and DEFINE_VARs, and `after` has no
 * variable that `before` lacks. Fails, saying why, for a firing that cannot be judged alone. */
gboolean trace_ir_firing(TraceIr *ir, guint32 step, Node **before, Node **after, GError **error);
