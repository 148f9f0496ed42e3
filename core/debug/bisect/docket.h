/* The firings of one trace as they come up for judgement, alone or with their whole pass. */
#pragma once

#include "core/debug/bisect/bisect.h"
#include "core/debug/bisect/reference.h"
#include "core/debug/trace_ir.h"

typedef struct {
  Trace *trace;
  TraceIr *ir;
  const Program *program;
  Bisection *result;
  Solver *solver;
  guint *heard;    /* by rule: how many of its firings have been judged */
  CellMap cleared; /* pairs of nodes that a rule has already been right about */
} Docket;

static inline const TraceRule *docket_rule(const Docket *docket, guint32 step) {
  return trace_rule(docket->trace, trace_firing(docket->trace, step)->rule);
}

/* Judges a firing of this compiler by itself. A contextual one is held to be exact. */
Judgement docket_judge(Docket *docket, guint32 step, Counterexample **counterexample);

/* The graph of a pass after `step`. One that is not well formed is wrong. */
Judgement docket_judge_graph(Docket *docket, Reference *reference, guint32 pass, guint32 step,
                             Counterexample **counterexample);

/* The firing to blame in a pass whose input is right and whose output is not. */
guint32 docket_locate(Docket *docket, Reference *reference, guint32 pass);
