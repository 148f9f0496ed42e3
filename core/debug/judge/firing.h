/* Judges one firing by itself: whether its result keeps what its rule promises.
 *
 * Both sides are evaluated on samples of their unknowns: variables, open loops and memory. They are
 * first compared in outline, where what they share further off is unknown too and each loop runs a
 * turn or two, so that the cost is near the size of the firing. Only if they differ there are they
 * evaluated in full. Samples are then aimed at the edges of gates, and last the solver looks for
 * integers that all of them missed.
 *
 * A firing is wrong only on a counterexample from evaluating both sides, from memory or from the
 * results of long reductions. The outline and the solver only ever clear it or point the way. */
#pragma once

#include "core/debug/judge/compare.h"
#include "core/debug/judge/solver.h"

typedef enum {
  JUDGED_RIGHT,
  JUDGED_WRONG,
  JUDGED_UNDECIDED, /* it has no meaning alone, or is too much work */
} Judgement;

/* The terms of a comparison. */
typedef struct {
  Store *store; /* of the nodes */
  Tolerance tolerance;
  Errors errors; /* to bound while the first of the two is evaluated */
  gboolean in_kernel;
  gint64 work;            /* after which no further sample is begun */
  gint64 most_work;       /* of comparing two schedules, however little that has shown */
  Solver *solver;         /* NULL to do without */
  const Program *program; /* names the buffers; may be NULL */
} Judge;

/* For JUDGED_WRONG, sets `counterexample` unless that is NULL. */
Judgement judge_firing(const Judge *judge, Node *before, Node *after,
                       Counterexample **counterexample);
