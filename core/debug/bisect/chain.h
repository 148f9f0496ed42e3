/* The check of one chain. It has a store and a solver of its own, and shares only the trace. */
#pragma once

#include "core/debug/bisect/bisect.h"

/* What the checks of one trace have in common. */
typedef struct {
  Trace *trace;
  const Dialect *dialect;
  const Program *program;
  const char *failure;
  const guint8 *ranks; /* by step: how many firings of its rule came before, up to a few */
  guint n_chains;
  gint64 schedule_steps; /* in all the chains of schedules */
} BisectJob;

typedef struct {
  const BisectJob *job;
  const Chain *chain;
  guint32 first_step, end_step;

  /* The answer. */
  guint8 *judgements; /* by step, from the first */
  GPtrArray *findings, *suspects;
  Comparison comparison; /* of its last graph with its first */
  Errors allowance;

  /* While it runs. */
  Translator *translator;
  Meaning *reference;
  Judge judge;
  Solver *solver;
  CellMap cleared; /* pairs of nodes that a rule has already been right about */
} ChainCheck;

ChainCheck *chain_check_new(const BisectJob *job, const Chain *chain);
void chain_check_run(ChainCheck *check);
void chain_check_free(ChainCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChainCheck, chain_check_free)

static inline guint8 *chain_judgement(const ChainCheck *check, guint32 step) {
  return &check->judgements[step - check->first_step];
}

static inline const TraceRule *rule_of_step(const Trace *trace, guint32 step) {
  return trace_rule(trace, trace_firing(trace, step)->rule);
}

/* Holds a graph of the chain against its first. `lead` may be NULL. */
Comparison chain_compare(ChainCheck *check, TraceId root, const Counterexample *lead);

/* alone.c */

/* Judges a firing by itself. A contextual one is held to be exact. */
Judgement chain_judge_firing(ChainCheck *check, guint32 step, Counterexample **counterexample);
/* NULL unless a claim that holds in any context fails. */
Counterexample *chain_break_firm_claim(ChainCheck *check, guint32 step);
/* Judges any two nodes, as closely as can be. */
Comparison chain_judge_nodes(ChainCheck *check, TraceId before, TraceId after);
/* Judges each firing, and adds the findings. One that relies on its context is no finding, but its
 * counterexample is tried on the whole graph, and replaces `comparison` if it shows there. */
void chain_judge_firings(ChainCheck *check);

/* locate.c */

/* Where the chain's graph went wrong, in the way that its `comparison` shows. */
Finding *chain_locate(ChainCheck *check);

Finding *finding_new(guint32 pass, guint32 step);
