/* A UPat against a node of a trace, as tinygrad would match it. */
#pragma once

#include "core/tinygrad/patterns/library.h"

typedef struct {
  gboolean matches;
  gboolean is_unsure; /* it matches only as far as the trace and the pattern could be compared */
  guint closeness;    /* of a miss: greater is nearer to matching */
  Span span;          /* of the part that failed, in the rule's file */
  char *reason;       /* of a miss. Free it */
} MatchOutcome;

/* Whether some form of the rule matches, or may. */
gboolean rule_matches(const SourceRule *rule, const Trace *trace, TraceId node);
/* Whether some form of it is tried on nodes of this op. */
gboolean rule_takes_op(const SourceRule *rule, const char *op);
/* The rule must have a form. */
MatchOutcome rule_explain_match(const SourceRule *rule, const Trace *trace, TraceId node);
