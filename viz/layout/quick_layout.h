/* Orders and spaces the ranks without Graphviz, in about linear time. It crosses more wires, and
 * knows nothing of regions. */
#pragma once

#include "viz/layout/layers.h"
#include "viz/layout/layout_worker.h"

/* Sets each slot's `x`. */
void quick_layout(Layers *layers, const LayoutLink *links, guint n_links);
