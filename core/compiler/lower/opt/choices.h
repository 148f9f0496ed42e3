/* Loops whose counter chooses what to compute, as that of a `cat` or a `stack` does. */
#pragma once

#include "core/ir/node.h"

/* Whether `nodes`, a sorted graph, mostly choose among values by how far `loop` has got, and among
 * enough of them to gain by a loop for each few. */
gboolean chooses_among_many(const GPtrArray *nodes, Node *loop);
