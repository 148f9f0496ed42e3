/* The C helpers behind data/rules/front. Each takes the node that its rule matched. */
#pragma once

#include "core/program/lowering.h"

/* views.c */

Node *as_view(Rewriter *rewriter, Node *const *arguments);
Node *merge_views(Rewriter *rewriter, Node *const *arguments);
Node *without_identity_view(Rewriter *rewriter, Node *const *arguments);
Node *blank_as_zeros(Rewriter *rewriter, Node *const *arguments);
Node *empty_reduction_as_identity(Rewriter *rewriter, Node *const *arguments);
Node *reduce_in_two_stages(Rewriter *rewriter, Node *const *arguments);

/* Whether a REDUCE_AXIS sums a view of one scalar, as arange does: its loop will be folded away. */
gboolean reduction_collapses(Node *reduction);

/* splitting.c: each puts a CONTIGUOUS on those sources of a node that need one for its reason. */

Node *split_repeated_reductions(Rewriter *rewriter, Node *const *arguments);
Node *split_shared_reductions(Rewriter *rewriter, Node *const *arguments);
Node *split_nested_reductions(Rewriter *rewriter, Node *const *arguments);
Node *split_product_operands(Rewriter *rewriter, Node *const *arguments);
Node *split_much_used_values(Rewriter *rewriter, Node *const *arguments);

/* buffers.c */

Node *store_result(Rewriter *rewriter, Node *const *arguments);
Node *store_in_new_buffer(Rewriter *rewriter, Node *const *arguments);
Node *read_from_copies(Rewriter *rewriter, Node *const *arguments);

/* indices.c */

Node *assign_as_loops(Rewriter *rewriter, Node *const *arguments);
Node *element_of_memory(Rewriter *rewriter, Node *const *arguments);
Node *element_of_view(Rewriter *rewriter, Node *const *arguments);
Node *element_of_elementwise(Rewriter *rewriter, Node *const *arguments);
Node *element_of_reduction(Rewriter *rewriter, Node *const *arguments);

/* kernels.c */

/* Whether `node` reads the tensor at this position, rather than a size or an order of writes. */
gboolean reads_tensor_at(Node *node, guint position);
/* The nodes that an ASSIGN's kernel computes, sources first. Earlier ASSIGNs are not among them. */
GPtrArray *kernel_nodes(Node *assign);
