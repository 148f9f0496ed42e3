/* Picking and joining lanes. These look through nodes that only arrange lanes, so that lowering a
 * wide vector does not leave a GEP for each lane to be folded away. */
#pragma once

#include "core/ir/node.h"

/* The listed lanes of a value, or of a vector of pointers. */
Node *lanes_pick(Store *store, Node *vector, const gint64 *lanes, guint count);
/* Lanes `first`, `first + step` and so on. */
Node *lanes_stride(Store *store, Node *vector, guint first, guint step, guint count);

static inline Node *lanes_slice(Store *store, Node *vector, guint first, guint count) {
  return lanes_stride(store, vector, first, 1, count);
}

static inline Node *lanes_at(Store *store, Node *vector, guint lane) {
  return lanes_pick(store, vector, (const gint64[]){lane}, 1);
}

/* The values end to end. */
Node *lanes_join(Store *store, const GPtrArray *parts);
