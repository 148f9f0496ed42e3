/* How a node's shape follows from its sources and its argument. */
#pragma once

#include "core/ir/node.h"

/* The ops that have a shape of their own making. */
#define OPS_SHAPING ((OPS_BETWEEN(BUFFER, REDUCE_AXIS) & ~OPS(FLIP)) | OPS(CALL))

void shape_compute(Node *node, Shape *shape);
/* For any other op: the shape of the source that it takes it from, or NULL for rank 0. */
const Shape *shape_inherited(Node *node);
