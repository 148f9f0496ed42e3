/* What --bisect finds. */
#pragma once

#include "app/document/record.h"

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
  guint32 count;    /* of the places where this rule is to blame */
  guint32 shown_at; /* its step, or else the first of its pass */
  const char *description;
} BisectFinding;
RECORD(BisectFinding, FIELD(group), FIELD(pass), FIELD(step), FIELD(by_pass), FIELD(rule),
       FIELD(where), FIELD(before), FIELD(after), INLINE(evidence, Evidence),
       VALUES(other_rules, const char *), OBJECT(effect, Evidence, OPTIONAL),
       FIELD(count, OPTIONAL), FIELD(shown_at, INTERNAL), FIELD(description, INTERNAL))
typedef LIST_OF(BisectFinding) BisectFindings;

typedef struct {
  const char *group, *pass, *reason;
  guint32 shown_at;
} BisectGap;
RECORD(BisectGap, FIELD(group), FIELD(pass), FIELD(reason), FIELD(shown_at, INTERNAL))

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
