/* One sample of two nodes that should agree: in value, in address, and in what they write. */
#pragma once

#include "core/debug/judge/counterexample.h"
#include "core/debug/judge/tolerance.h"
#include "core/eval/evaluator.h"

/* One of the two, and its last run. */
typedef struct {
  Evaluator *evaluator;
  World world;
  const Cell *lanes;
} Side;

/* `world` is the pattern of the side's own. `opaque` may be NULL. */
void side_init(Side *side, Node *root, GHashTable *opaque, const World *world);
void side_clear(Side *side);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)
/* Runs afresh on the sampler's current sample, and returns the work that it took. */
gint64 side_run(Side *side, Extent extent, gint64 budget);

/* Whether the two have values that can be compared at all. */
gboolean nodes_are_comparable(Node *before, Node *after);

/* NULL if they agree. `before` has run to its end; `after` has too, or has failed. Counts what it
 * compares in `tally`. */
Counterexample *sides_compare(const Side *before, const Side *after, Tolerance tolerance,
                              Tally *tally);

/* What a place of `buffer` holds in the sampler's current sample, before anything is written. */
gboolean initial_contents(Sampler *sampler, Node *buffer, gint64 position, Cell *cell);
