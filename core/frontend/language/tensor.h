/* The operations on tensors that the library is built on. Each checks its operands. */
#pragma once

#include "core/frontend/language/object.h"

/* elementwise.c */

/* The type in which a node's values are kept in memory: `index` gets a size. */
ScalarType stored_type(Node *node);
/* The tensor's node, in that type. */
Node *expect_sized_tensor(Context *context, const Object *object);
/* A constant of the number's own type: bool, `index` or float32. */
Node *number_as_node(Context *context, const Object *number);
/* A number or a tensor as a node of `type`. */
Node *convert_operand(Context *context, const Object *operand, ScalarType type);

enum { MAX_OPERANDS = 3 };

/* Operands of one type, each of one shape or of rank 0. */
typedef struct {
  Node *nodes[MAX_OPERANDS];
  gboolean is_weak;
} Operands;

/* Promotes and broadcasts numbers and tensors for `op`, as many as it has sources. */
gboolean prepare_operands(Context *context, Op op, Object *const *objects, Operands *operands);
Object *elementwise_result(Context *context, Node *node, const Operands *operands);

/* movement.c. A `tensor` of NULL has failed, and fails these too. */

/* Whether a tensor can have a shape that the kernel gives. `source` is the one being reshaped, or
 * NULL. The functions below trust their sizes not to be negative. */
gboolean check_sizes(Context *context, const Shape *shape, const Shape *source);
Node *tensor_reshape(Context *context, Node *tensor, const Shape *shape);
Node *tensor_broadcast(Context *context, Node *tensor, const Shape *shape);
/* A PAD or a SHRINK to `shape`. */
Node *tensor_window(Context *context, Op op, Node *tensor, const Shape *shape, const Dim *offsets);
Node *tensor_flip(Context *context, Node *tensor, const gint64 *axes, guint count);
/* An object for `node`, which moves the elements of `of`, such that assigning to it changes `of`.
 */
Object *object_view(Context *context, Object *of, Node *node);

/* storage.c */

/* A new slot, large enough for `shape`, as a BUFFER. Takes `data`. */
Node *add_buffer(Context *context, BufferRole role, ScalarType type, const Shape *shape,
                 GBytes *data);
/* Returns `target`, changed. */
Object *tensor_assign(Context *context, Object *target, Object *value);
