#include "core/compiler/decompose/lanes.h"

Node *signed_bits(Store *store, Node *x) {
  return build_bitcast(store, x, scalar_integer(scalar_size(node_scalar(x)), TRUE));
}

Node *absolute(Store *store, Node *x) {
  Node *bits = signed_bits(store, x);
  return build_bitcast(store, by_whole(store, OP_AND, bits, scalar_max(node_scalar(bits))),
                       node_scalar(x));
}

Node *polynomial(Store *store, Node *x, const Coefficients *coefficients) {
  const gdouble *terms = node_scalar(x) == TYPE_FLOAT64 ? coefficients->wide : coefficients->narrow;
  Node *sum = NULL;
  for (guint power = MAX_COEFFICIENTS; power-- > 0;) {
    if (sum != NULL)
      sum = fused(store, sum, x, real(store, x, terms[power]));
    else if (terms[power] != 0)
      sum = real(store, x, terms[power]);
  }
  return sum;
}

Pair real_pair(Store *store, Node *like, gdouble high, gdouble low) {
  Node *rounded = real(store, like, high);
  return (Pair){rounded, real(store, like, (high - node_value(rounded).f) + low)};
}
