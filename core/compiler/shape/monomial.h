/* A whole number times a product of nodes: a term of a Dim's polynomial, or of a sum that a rule
 * divides. Its factors are kept sorted, so equal products build the same node. */
#pragma once

#include "core/ir/build.h"

enum { MAX_FACTORS = 9 };

typedef struct {
  gint64 coefficient;
  guint n_factors;
  Node *factors[MAX_FACTORS]; /* in the order of node_compare(); they may repeat */
} Monomial;

/* There must be room for it. */
void monomial_add_factor(Monomial *monomial, Node *factor);
/* Each is FALSE if a factor is not there; the second may have removed some others by then. */
gboolean monomial_remove_factor(Monomial *monomial, Node *factor);
gboolean monomial_remove_factors(Monomial *monomial, const Monomial *divisor);
Node *monomial_build(Store *store, const Monomial *monomial, DType dtype);
