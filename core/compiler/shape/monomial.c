#include "core/compiler/shape/monomial.h"

#include <string.h>

void monomial_add_factor(Monomial *monomial, Node *factor) {
  guint at = monomial->n_factors++;
  for (; at > 0 && node_compare(monomial->factors[at - 1], factor) > 0; at--)
    monomial->factors[at] = monomial->factors[at - 1];
  monomial->factors[at] = factor;
}

gboolean monomial_remove_factor(Monomial *monomial, Node *factor) {
  for (guint i = 0; i < monomial->n_factors; i++)
    if (monomial->factors[i] == factor) {
      memmove(&monomial->factors[i], &monomial->factors[i + 1],
              (--monomial->n_factors - i) * sizeof(Node *));
      return TRUE;
    }
  return FALSE;
}

gboolean monomial_remove_factors(Monomial *monomial, const Monomial *divisor) {
  for (guint i = 0; i < divisor->n_factors; i++)
    if (!monomial_remove_factor(monomial, divisor->factors[i]))
      return FALSE;
  return TRUE;
}

Node *monomial_build(Store *store, const Monomial *monomial, DType dtype) {
  if (monomial->n_factors == 0)
    return build_int(store, dtype, monomial->coefficient);
  Node *node = monomial->factors[0];
  for (guint i = 1; i < monomial->n_factors; i++)
    node = build_binary(store, OP_MUL, node, monomial->factors[i]);
  return monomial->coefficient == 1 ? node
                                    : build_binary_int(store, OP_MUL, node, monomial->coefficient);
}
