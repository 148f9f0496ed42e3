/* What --bisect finds. */
#pragma once

#include "app/document/record.h"
#include "core/trace/trace.h"

typedef struct {
  LIST_OF(NamedText) counterexample;
  const char *subject, *before_value, *after_value;
} Evidence;
RECORD(Evidence, MAP(counterexample), FIELD(subject), FIELD(before_value), FIELD(after_value))

typedef struct {
  const char *group, *pass;
  guint32 step;
  const char *rule, *where; /* null, like the two nodes, if no firing made the change */
  guint32 before, after;
  gboolean by_pass; /* `evidence` is of the whole graph, and not of the two nodes */
  const Evidence *evidence, *effect; /* the second is of the whole graph */
  LIST_OF(const char *) other_rules;
  guint32 count; /* of the places where this rule is to blame */
} BisectFinding;
RECORD(BisectFinding, FIELD(group), FIELD(pass), FIELD(step), FIELD(by_pass), FIELD(rule),
       FIELD(where), FIELD(before), FIELD(after), INLINE(evidence, Evidence),
       VALUES(other_rules, const char *), OBJECT(effect, Evidence, OPTIONAL),
       FIELD(count, OPTIONAL))
typedef LIST_OF(BisectFinding) BisectFindings;

typedef struct {
  const char *group, *pass, *reason;
} BisectGap;
RECORD(BisectGap, FIELD(group), FIELD(pass), FIELD(reason))

typedef struct {
  guint32 compared, sampled, layers;
  gint64 sampled_elements, their_elements;
} BisectCoverage;
RECORD(BisectCoverage, FIELD(compared), FIELD(sampled), FIELD(sampled_elements),
       FIELD(their_elements), FIELD(layers))

typedef struct {
  const BisectFinding *first; /* if the verdict is "wrong"; without its count */
  const Evidence *evidence;   /* if it is "backend" or "inconclusive" */
  const char *verdict;
  const char *meaning; /* of any other verdict than "wrong", as a sentence */
  guint32 checked, unchecked;
  BisectFindings findings, suspects;
  LIST_OF(BisectGap) unjudged;
  const BisectCoverage *schedules, *kernels;
} BisectResult;
RECORD(BisectResult, INLINE(first, BisectFinding), INLINE(evidence, Evidence), FIELD(verdict),
       FIELD(meaning, INTERNAL), FIELD(checked), FIELD(unchecked), LIST(findings, BisectFinding),
       LIST(unjudged, BisectGap), LIST(suspects, BisectFinding), OBJECT(schedules, BisectCoverage),
       OBJECT(kernels, BisectCoverage))

/* Lines on the firing of a finding, or on the way into its pass if `step` is 0. */
void bisect_append_place(GString *text, Trace *trace, guint32 pass, guint32 step);
/* Lines on what that firing replaced and what it gave. */
void bisect_append_sides(GString *text, const Trace *trace, guint32 step);
