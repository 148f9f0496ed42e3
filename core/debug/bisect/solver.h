/* Asks Z3 for values at which two integer expressions differ, where sampling could miss them. */
#pragma once

#include "core/debug/bisect/sampler.h"

typedef struct Solver Solver;

/* It starts Z3 on first use, and answers nothing once it has used up its allowance. */
Solver *solver_new(void);
void solver_free(Solver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solver, solver_free)

/* If it finds such values, forces them on `sampler`. They are a proposal: what the solver cannot
 * express it takes as free, so only an evaluation can confirm them. */
gboolean solver_propose(Solver *solver, Node *before, Node *after, Sampler *sampler);
