/* Asks Z3 for values at which two integer expressions differ, where sampling could miss them. */
#pragma once

#include "core/debug/judge/sampler.h"

typedef struct Solver Solver;

/* It starts Z3 on first use, and answers nothing once it has used up its allowance of queries. */
Solver *solver_new(guint allowance);
void solver_allow(Solver *solver, guint more_queries);
void solver_free(Solver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solver, solver_free)

/* If it finds such values, forces them on the sampler's current sample. They are a proposal: what
 * the solver cannot express it takes as free, so only an evaluation can confirm them. */
gboolean solver_propose(Solver *solver, Node *before, Node *after, Sampler *sampler);
