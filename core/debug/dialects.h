/* The table of dialects: the one place that knows which producers there are. Everything above it
 * gets from a trace to its dialect through dialect_of(). */
#pragma once

#include "core/dialect/dialect.h"
#include "core/dialect/infix.h"

/* A producer that is not in the table is taken to write our own IR. */
const Dialect *dialect_of(const Trace *trace);
/* The dialect that reads this file, or NULL. */
const Dialect *dialect_of_file(GBytes *bytes);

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
