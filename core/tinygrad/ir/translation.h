/* The values of a tinygrad trace as expressions of our IR, lane by lane, so that they can be
 * evaluated. A loop's counter is a variable. So is what we cannot compute, a read of memory or a
 * reduction: a free value, whose name starts with "?". */
#pragma once

#include "core/tinygrad/ir/access.h"
#include "core/tinygrad/ir/gated.h"

typedef struct Translation Translation;

Translation *translation_new(Trace *trace, Store *store);
void translation_free(Translation *translation);

/* A scalar, or a VECTORIZE. Fails, naming the op, if there is no counterpart. */
Node *translation_node(Translation *translation, TraceId id, GError **error);

/* As trace_ir_firing(). */
gboolean translation_firing(Translation *translation, guint32 step, Node **before, Node **after,
                            GError **error);
