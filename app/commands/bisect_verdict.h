/* What bisect says of each place, and the verdict that a trace keeps of all of them. */
#pragma once

#include "core/debug/bisect/bisect.h"
#include "core/trace/verdict.h"

/* Lines on its counterexamples, which name no step and no node. */
void bisect_append_evidence(GString *text, const Trace *trace, const Finding *finding);
/* `first` and `second` are the words for its two values. */
void bisect_append_counterexample(GString *text, const Counterexample *counterexample,
                                  const char *first, const char *second);

/* Adds an entry for each finding, gap and suspect. `program` may be NULL. */
void verdict_add_bisection(TraceVerdict *verdict, Trace *trace, const Bisection *bisection,
                           const Program *program);
