/* The linear form of an integer expression: a constant plus whole multiples of other nodes. A rule
 * about sums, divisions, comparisons or loops reads a node into one, edits it, and builds it again.
 *
 * A form is the node's exact value as a mathematical integer: an ADD or a MUL that may wrap stays
 * one term. So does a product of two variables; a rule that needs its factors reads a Monomial from
 * it. Nothing is multiplied out, as it is for a Dim, since that would make a kernel compute
 * more. */
#pragma once

#include "core/ir/node.h"

/* A longer sum is left as it is written, which keeps the work on any one node bounded. */
enum { MAX_TERMS = 32 };

typedef struct {
  Node *node;
  gint64 factor; /* never 0 */
} Summand;

typedef struct {
  DType dtype;
  /* There were too many terms, or a number left int64. Sticks; the rest then means nothing. */
  gboolean failed;
  guint count;
  gint64 constant;
  Summand terms[MAX_TERMS]; /* in the order of node_compare() */
} Linear;

/* Whether `node` is an integer or a vector of them, and neither a tensor nor a pointer. */
static inline gboolean is_plain_integer(Node *node) {
  return scalar_is_integer(node_scalar(node)) && !dtype_is_pointer(node->dtype) &&
         node->shape->rank == 0;
}

/* Whether `node` is `op` with a CONST as its second operand. */
static inline gboolean is_by_constant(Node *node, Op op) {
  return node->op == op && node->src[1]->op == OP_CONST;
}

void linear_init(Linear *form, DType dtype);
/* The form is the node's exact value: a sum or a product that may wrap stays one term. */
gboolean linear_read(Linear *form, Node *node);
void linear_copy(Linear *to, const Linear *from);

void linear_add_constant(Linear *form, Wide number);
/* Adds `node` as one term. */
void linear_add_term(Linear *form, Node *node, Wide factor);
/* Adds `node` taken apart. NULL makes the form fail. */
void linear_add_node(Linear *form, Node *node, Wide factor);
void linear_add(Linear *form, const Linear *other, Wide factor);
void linear_scale(Linear *form, Wide factor);

/* 0 if `node` is not a term. */
gint64 linear_factor_of(const Linear *form, Node *node);
/* The k for which `form` has k times each term of `part`, or 0. */
gint64 linear_multiple_of(const Linear *form, const Linear *part);
/* The greatest common divisor of the factors; 0 without terms. */
gint64 linear_gcd(const Linear *form);
/* Whether there are terms, and every factor is negative. */
gboolean linear_is_negated(const Linear *form);
/* How many operations linear_build() makes. */
guint linear_cost(const Linear *form);

Bounds linear_bounds(const Linear *form);
/* `sum + factor * part`. */
Bounds bounds_add_scaled(Bounds sum, Bounds part, gint64 factor);
gboolean bounds_fit_type(Bounds bounds, ScalarType type);

/* `sum + term`; `sum` may be NULL. */
Node *build_summand(Store *store, Node *sum, Summand term);
/* `((t1 * f1 + t2 * f2) + …) + constant`, wrapping like any sum. NULL if the form has failed. */
Node *linear_build(Store *store, const Linear *form);
/* The same for an operand of a division or a comparison: NULL too if the value might wrap. */
Node *linear_build_exact(Store *store, const Linear *form);

/* The largest number known to divide every lane of an integer; 0 if it is the constant 0. */
gint64 known_divisor(Node *node);

/* Whether an ADD or a MUL of integers always has its mathematical value. */
gboolean cannot_wrap(Node *node);
