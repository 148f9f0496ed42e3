/* Finds the turns of some loops at which an integer expression reaches a given value.
 *
 * The expression is taken to be a sum of loop counters times constants, as addresses and the two
 * sides of a gate nearly always are. Each loop's slope is measured by evaluating the expression at
 * the loop's two ends. A value is then reached as a number is written in digits: the steepest loop
 * first. For any other expression the answer is only a guess, and `is_exact` says so. */
#pragma once

#include "core/eval/world.h"

enum { MAX_SLOPES = 32 };

typedef struct {
  Node *loop; /* a RANGE or a SPECIAL */
  gint64 count;
  Wide slope;
} Slope;

typedef struct {
  Slope loops[MAX_SLOPES]; /* the steepest first */
  guint n_loops;
  Wide least;
  gboolean is_exact; /* it is such a sum, and no two choices of turns give one value */
} Slopes;

/* Of the first lane of `a - b`, at the world's variables. `b` may be NULL. */
void slopes_measure(Slopes *slopes, Node *a, Node *b, World *world);

/* Sets a turn for each loop, to give the greatest value that is not above `target`, or else the
 * least of all. Returns by how much that falls short. */
Wide slopes_solve(const Slopes *slopes, Wide target, gint64 *turns);
