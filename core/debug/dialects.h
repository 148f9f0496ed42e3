/* The table of dialects: the one place that knows which producers there are. Everything above it
 * gets from a trace to its dialect through dialect_of(). */
#pragma once

#include "core/dialect/dialect.h"
#include "core/dialect/infix.h"
#include "core/trace/cut.h"

/* A producer that is not in the table is taken to write our own IR. */
const Dialect *dialect_of(const Trace *trace);
/* The dialect that reads this file, or NULL. */
const Dialect *dialect_of_file(GBytes *bytes);
/* That of the compiler which a recorded command is taken to use. */
const Dialect *dialect_to_record(void);

/* The passes that make the kernel with this number or name. Its group may end with others, which a
 * producer filed there for want of a better place. Fails as trace_find_kernel() does. */
gboolean trace_kernel_part(Trace *trace, const char *kernel, TracePart *part, GError **error);

static inline const OpTraits *trace_traits(const Trace *trace, TraceId id) {
  return op_traits(dialect_of(trace)->ops, trace_node(trace, id)->op);
}

/* As infix_text(). */
static inline char *trace_infix(const Trace *trace, TraceId id, guint limit) {
  return infix_text(dialect_of(trace)->ops, trace, id, limit);
}

/* For single nodes of any trace. */
static inline Translator *translator_for(Trace *trace) {
  return translator_new(dialect_of(trace), trace, NULL);
}
