/* Evaluates one node, of any stage, in any number of worlds. */
#pragma once

#include "core/eval/thread.h"

typedef struct Evaluator Evaluator;

/* The nodes in `opaque`, which may be NULL and is borrowed, are unknowns: values or effects, but
 * not pointers or loops. */
Evaluator *evaluator_new(Node *root, GHashTable *opaque);
void evaluator_free(Evaluator *evaluator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluator, evaluator_free)

const EvalPlan *evaluator_plan(const Evaluator *evaluator);
/* For the shapes and elements of tensors, in the world of the last run. */
Tensors *evaluator_tensors(const Evaluator *evaluator);
/* Watches the chosen thread. */
void evaluator_observe(Evaluator *evaluator, Observer observe, gpointer data);

/* Adds the root's effects to the world's. Gives its lanes in the chosen thread, or the chosen
 * element of a tensor, valid until the next run; or NULL if the world has stopped. */
const Cell *evaluator_run(Evaluator *evaluator, World *world);
