/* Interval analysis: a range that holds every value that a node can take. */
#pragma once

#include "core/ir/node.h"

/* From the bounds of its sources. */
Bounds bounds_of(Node *node);

/* Every value of a type. */
Bounds bounds_of_type(ScalarType type);
