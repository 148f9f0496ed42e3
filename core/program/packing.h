/* Nodes as plain bytes, to carry them from one store to another and to compare graphs across
 * stores. Equal graphs give equal bytes. The bytes never leave the process. */
#pragma once

#include "core/ir/node.h"

typedef struct Packer Packer;

/* With `slots` (guint), a DEFINE_GLOBAL is packed with its slot's position there. All the nodes
 * that a packer is given are of one store. */
Packer *packer_new(const GArray *slots);
void packer_free(Packer *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packer, packer_free)

/* Packs the node and its sources, unless they are already. Returns its position among all. */
guint32 packer_add(Packer *packer, Node *node);
/* The nodes that have been added since the last call. */
GBytes *packer_take(Packer *packer);

/* Makes the nodes in `store`, and appends them to `nodes`, which holds those of the earlier takes.
 * With `slots`, a DEFINE_GLOBAL gets the slot at its position there. */
void unpack_nodes(GBytes *packed, Store *store, const GArray *slots, GPtrArray *nodes);
