/* Queries over the steps of a trace, for searching and for breakpoints.
 *
 * A query is terms separated by spaces, all of which must hold:
 *
 *   rule:NAME   pass:NAME   op:NAME   type:NAME   a name may have * and ? in it
 *   enter:NAME                                    the first step of each run of that pass
 *   node:12                                       the step replaces, makes or directly uses it
 *   pattern:x // C if C > 4                       the rest of the query, in the rule language
 *   anything else                                 a part of any of the step's names
 *
 * `op`, `type` and `pattern` look at the node that the step replaced, and at its replacement. */
#pragma once

#include "core/trace/trace.h"

typedef struct StepQuery StepQuery;

/* For one thread at a time. */
StepQuery *step_query_new(Trace *trace, const char *text, GError **error);
void step_query_free(StepQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepQuery, step_query_free)

gboolean step_query_matches(StepQuery *query, guint32 step);

/* The nearest matching step after `from`, or before it; TRACE_NONE if there is none. */
guint32 step_query_next(StepQuery *query, guint32 from, gboolean forwards);
