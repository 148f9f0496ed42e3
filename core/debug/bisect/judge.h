/* Judges one firing by itself: whether its result keeps what its rule promises.
 *
 * A firing is wrong only on a counterexample from evaluating both sides, from memory or from the
 * results of long reductions. Shortcuts, such as shortened loops and the solver, only ever clear it
 * or point the way. */
#pragma once

#include "core/debug/bisect/compare.h"
#include "core/debug/bisect/solver.h"

typedef enum {
  JUDGED_RIGHT,
  JUDGED_WRONG,
  JUDGED_UNDECIDED, /* it has no meaning alone, or is too much work */
} Judgement;

typedef struct {
  Tolerance tolerance;
  FloatDomain floats;
  gboolean in_kernel;
  gint64 work;            /* after which no further sample is begun */
  Solver *solver;         /* NULL to do without */
  const Program *program; /* names the buffers; may be NULL */
} Hearing;

/* For JUDGED_WRONG, sets `counterexample` unless that is NULL. */
Judgement judge_nodes(Node *before, Node *after, const Hearing *hearing,
                      Counterexample **counterexample);
