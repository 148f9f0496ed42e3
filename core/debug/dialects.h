/* The table of dialects. */
#pragma once

#include "core/dialect/dialect.h"

/* A producer that is not in the table is taken to write our own IR. */
const Dialect *dialect_of(const Trace *trace);
/* The dialect that reads this file, or NULL. */
const Dialect *dialect_of_file(GBytes *bytes);

/* For single nodes of any trace. */
static inline Translator *translator_for(Trace *trace) {
  return translator_new(dialect_of(trace), trace, NULL);
}
