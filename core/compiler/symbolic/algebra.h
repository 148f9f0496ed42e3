/* The pieces of integer algebra that the helpers in this folder share. */
#pragma once

#include "core/compiler/symbolic/gate.h"

/* A simpler node for a division by a constant, given the gate; or NULL. */
Node *division_under(Store *store, const Gate *gate, Node *node);
/* The constant that a comparison of integers is, given the gate; or NULL. */
Node *comparison_under(Store *store, const Gate *gate, Node *node);

/* The same number as an `index`, with casts and sums that cannot wrap moved inside; NULL if it does
 * not fit. */
Node *lift_to_index(Store *store, Node *integer);
