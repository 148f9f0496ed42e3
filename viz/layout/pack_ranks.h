/* A layout that is as narrow as its widest rank. */
#pragma once

#include "viz/layout/layers.h"
#include "viz/layout/layout_worker.h"

/* Sets each slot's `x`. The links are in the order of their lower slots. */
void pack_ranks(Layers *layers, const LayoutLink *links, guint n_links);
