/* The part of a graph that a firing is about. What both sides share further off can be taken as
 * unknown, so that judging a firing costs about its own size and not that of its kernel. */
#pragma once

#include "core/ir/node.h"

typedef struct {
  GHashTable *opaque; /* shared nodes that need not be looked into */
  GPtrArray *nodes;   /* the rest, from the top down */
  GPtrArray *choices; /* the WHEREs among them that only one side has */
  gboolean has_loops; /* one of `nodes` closes a loop, reduces an axis or is a SINK */
  gboolean has_jumps; /* one that is not shared compares, divides or works on bits */
} FiringRegion;

FiringRegion *region_new(Node *before, Node *after);
void region_free(FiringRegion *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FiringRegion, region_free)
