/* Cuts two versions of a deep program into layers, so that each can be compared alone.
 *
 * One element of a network's output depends on nearly every element before it, which is far too
 * much to evaluate. But if a tensor of one version equals a tensor of the other, both can be
 * replaced by the same fresh input, and what follows no longer needs what came before. Equivalence
 * checkers for circuits call these cut points, and find them the same way: by simulation.
 *
 * The graph's reductions and kernels are taken in order. For each, some elements are computed, and
 * the tensors of the reference that have as many elements and lie a few reductions past the cuts
 * so far are tried against them. A tensor that nothing matches is left alone, and is then computed
 * as a part of those after it.
 *
 * Agreement under cuts carries over to the whole. A difference does not, since the two versions may
 * use a cut tensor in different places. */
#pragma once

#include "core/debug/judge/graphs.h"

typedef struct Cuts Cuts;

/* At the sampler's current sample. */
Cuts *cuts_find(Pairing *pairing);
void cuts_free(Cuts *cuts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cuts, cuts_free)

guint cuts_count(const Cuts *cuts);
/* The nodes of both graphs that are cut, for tensors_new(). */
GHashTable *cuts_nodes(const Cuts *cuts);
/* Makes `world` give those nodes their values. */
void cuts_apply(Cuts *cuts, World *world);
/* The name of the first kernel that matched nothing, or NULL. */
const char *cuts_first_miss(const Cuts *cuts);
