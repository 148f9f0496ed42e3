/* Finds the firings of a trace that changed what a program computes.
 *
 * The trace's dialect divides it into chains of passes, one for each schedule and each kernel, and
 * these are checked side by side, on every core. Two questions are asked of a chain. Is its last
 * graph the same as its first? That decides the verdict (chain.c). If not, which pass, and which
 * firing of it, made the difference (locate.c)? Firings are also judged alone, which finds what
 * samples of a whole program miss.
 *
 * A finding always comes with inputs on which both sides were evaluated. Whatever could not be
 * compared is a gap, and a trace with a gap is never clean. */
#pragma once

#include "core/base/progress.h"
#include "core/debug/judge/graphs.h"

/* A place where a value changed. It has at least one of the two counterexamples. */
typedef struct {
  guint32 pass;
  guint32 step;           /* 0 if the graph changed on its way into the pass, with no firing */
  Counterexample *alone;  /* of the firing's own two nodes */
  Counterexample *effect; /* of the whole graph, against the chain's first */
  GArray *other_rules;    /* guint32: without `alone`, rules that could as well be to blame */
  guint count;            /* how many findings blame this rule; only the first is kept */
} Finding;

void finding_free(Finding *finding);

static inline const Counterexample *finding_counterexample(const Finding *finding) {
  return finding->alone != NULL ? finding->alone : finding->effect;
}

/* Of schedules or of kernels. */
typedef struct {
  guint compared, sampled; /* the second are those not compared at every element */
  guint layers;
  gint64 sampled_elements, their_elements;
} Coverage;

typedef struct {
  GPtrArray *findings; /* Finding, in the order of the trace */
  /* Finding: firings that differ alone, where the gates of their users could not be consulted. */
  GPtrArray *suspects;
  GPtrArray *gaps;    /* Gap */
  char *failure;      /* why the compilation stopped early, or NULL */
  guint8 *judgements; /* a Judgement for each step */
  guint32 checked, unchecked;
  Coverage schedules, kernels;
  /* What inexact rules that keep their own promises have been allowed to add to the result. */
  Errors allowance;
} Bisection;

typedef struct {
  const Program *program; /* names the buffers; may be NULL */
  const TraceGroup *only; /* NULL for every group */
  const Progress *progress;
} BisectOptions;

/* `options` may be NULL. */
Bisection *bisect_trace(Trace *trace, const BisectOptions *options);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)

/* NULL if nothing is wrong. */
static inline const Finding *bisection_first(const Bisection *bisection) {
  return bisection->findings->len > 0 ? bisection->findings->pdata[0] : NULL;
}
