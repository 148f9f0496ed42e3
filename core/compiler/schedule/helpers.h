/* What the helpers behind data/rules/front share. */
#pragma once

#include "core/program/lowering.h"

/* Whether a REDUCE_AXIS sums a view of one scalar, as arange does: its loop will be folded away. */
gboolean reduction_collapses(Node *reduction);

/* Whether `node` reads the tensor at this position, rather than a size or an order of writes. */
gboolean reads_tensor_at(Node *node, guint position);
/* The nodes that an ASSIGN's kernel computes, sources first. Earlier ASSIGNs are not among them. */
GPtrArray *kernel_nodes(Node *assign);

/* Whether a REDUCE_AXIS sums enough products to gain by tiles. */
gboolean is_large_sum_of_products(Node *reduction);
/* Whether it also uses both its factors many times, as a matmul or a convolution does. */
gboolean is_large_product(Store *store, Node *reduction);
