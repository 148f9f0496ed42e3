/* One lane of a vector as a scalar expression. */
#pragma once

#include "core/ir/node.h"

/* Arithmetic is rebuilt on scalars, down to GEPs of whatever else is a vector. A very large
 * expression gives a GEP sooner. */
Node *scalar_lane(Store *store, Node *vector, guint lane);
