/* Which of the source's rules a trace used. It does not record which matcher a pass ran, but one
 * firing shows that the pass had the whole matcher in which that rule is written. */
#pragma once

#include "core/tinygrad/patterns/library.h"

/* The rules (SourceRule) at this place that could have fired on `node`. */
GPtrArray *rules_that_fit(const Library *library, const char *file, guint line, const Trace *trace,
                          TraceId node);

/* For each of the trace's rules, rules_that_fit() its first firing; NULL if it has none. */
GPtrArray *identify_rules(const Library *library, const Trace *trace);

/* Whether a pass in which one of `fitting` fired is sure to have had `rule`. */
gboolean firing_vouches_for(const GPtrArray *fitting, const SourceRule *rule);

/* The rules (SourceRule) that some pass had, and that never fired. */
GPtrArray *find_idle_rules(const Library *library, const Trace *trace);
