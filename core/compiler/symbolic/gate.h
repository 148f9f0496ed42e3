/* What is known wherever a condition holds, and simplifying with that knowledge.
 *
 * The condition is split into clauses, and one that compares integers narrows their bounds: under
 * `i + j < 4`, the sum `i + j + 1` is at most 4. A Gate may forget a clause but never invents one.
 * What is found with it is true only where it holds, so it must not replace the node anywhere
 * else. */
#pragma once

#include "core/compiler/symbolic/linear.h"

/* Further clauses of a gate are not used. */
enum { MAX_CLAUSES = 32 };

typedef struct {
  Node *condition;
  gboolean holds;
} Clause;

/* An integer, and the narrower bounds that it has under the gate. */
typedef struct {
  Node *value;
  Bounds bounds;
} Limit;

typedef struct {
  gboolean impossible; /* the clauses contradict each other */
  guint n_clauses, n_limits;
  Clause clauses[MAX_CLAUSES];
  Limit limits[MAX_CLAUSES]; /* one for each value */
} Gate;

/* A gate that knows nothing. */
void gate_init(Gate *gate);
/* Adds that `condition` is `holds`. Comparisons of integers give limits; of floats, none. */
void gate_assume(Gate *gate, Node *condition, gboolean holds);
void gate_limit(Gate *gate, Node *value, Bounds bounds);
/* Whether `condition` is surely `holds`, as each of its clauses is one of the gate's. */
gboolean gate_states(const Gate *gate, Node *condition, gboolean holds);

/* `x` for `x != True`, else NULL. */
Node *negated_condition(Node *node);

/* The bounds where the gate holds. It may be NULL. */
Bounds gate_bounds(const Gate *gate, Node *node);
Bounds gate_linear_bounds(const Gate *gate, const Linear *form);

/* A node that has the value of `node` wherever `condition` is `holds`, or `node` itself. */
Node *simplify_where(Store *store, Node *condition, gboolean holds, Node *node);
