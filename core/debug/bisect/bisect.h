/* Finds the first firing of a trace that changed a value. docs/bisect.md says how. */
#pragma once

#include "core/base/progress.h"
#include "core/debug/bisect/judge.h"

/* A firing whose two sides differ. */
typedef struct {
  guint32 step;
  Counterexample *counterexample;
  guint count; /* of a suspect: how many firings of its rule differ */
} Discrepancy;

typedef struct {
  guint8 *judgements; /* a Judgement for each step; those after a wrong one may be undecided */
  guint32 checked, unchecked;
  Discrepancy wrong;     /* its step is 0 if no firing is wrong */
  gboolean by_its_pass;  /* the counterexample is of the whole graph, not of the firing's nodes */
  GArray *other_rules;   /* guint32: with `by_its_pass`, rules that could as well be to blame */
  GArray *suspects;      /* Discrepancy: in tinygrad's traces, the first of each float rule */
  gboolean changes_math; /* a fast-math or approximate rule has changed the result, as it may */
} Bisection;

/* `program` names the buffers. It and `progress` may be NULL. */
Bisection *bisect_trace(Trace *trace, const Program *program, const Progress *progress);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)
