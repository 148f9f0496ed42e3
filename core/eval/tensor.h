/* The elements of tensors, each computed on demand from just the elements that it needs. */
#pragma once

#include "core/eval/world.h"

typedef struct Tensors Tensors;

/* A shape at the world's variables. */
typedef struct {
  guint rank;
  gint64 sizes[MAX_RANK];
  gint64 count;
} Sizes;

/* Arithmetic of rank 0 is not counted: it means the same in a kernel. */
static inline gboolean node_is_tensor(Node *node) {
  return node->shape->rank > 0 || node_is(node, OPS_BETWEEN(BUFFER, ASSIGN) | OPS(CALL));
}

/* The nodes in `opaque`, which may be NULL and is borrowed, are unknowns. */
Tensors *tensors_new(GHashTable *opaque);
void tensors_free(Tensors *tensors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tensors, tensors_free)

/* Forgets every element and shape. What follows is evaluated in `world`, and stops with it. Each
 * world that `tensors` is given must have the same `in_kernel`. */
void tensors_begin(Tensors *tensors, World *world);

void tensors_sizes(Tensors *tensors, Node *tensor, Sizes *sizes);
/* `position` is row-major, and inside the tensor. A scalar of variables is a tensor of rank 0. */
Cell tensors_element(Tensors *tensors, Node *tensor, gint64 position);
/* The tensor to ask for, when `tensor` is itself the subject: of an ASSIGN, what it writes. */
static inline Node *tensor_value(Node *tensor) {
  return tensor->op == OP_ASSIGN ? tensor->src[1] : tensor;
}
/* The `i`th of `count` positions in an order that meets each once and spreads them evenly on the
 * way, in runs of neighbours, which share their reductions and so come cheap. The last run comes
 * first and then the first, since mistakes gather at the edges. */
gint64 spread_position(gint64 i, gint64 count, gint64 run_length);
/* The position that the world chooses. */
gint64 tensors_choose(Tensors *tensors, Node *tensor);
