/* The operations on tensors that the library is built on. Each checks its operands. */
#pragma once

#include "core/compiler/frontend/object.h"

/* elementwise.c */

/* The type in which a node's values are kept in memory: `index` gets a size. */
ScalarType stored_type(Node *node);
/* The tensor's node, in that type. */
Node *expect_sized_tensor(Context *context, const Object *object);
/* A constant of the number's own type: bool, `index` or float32. */
Node *number_as_node(Context *context, const Object *number);
/* A number or a tensor as a node of `type`. */
Node *convert_operand(Context *context, const Object *operand, ScalarType type);
/* Refuses a number, or a tensor of integers, that can be out of the range of an integer type. */
gboolean check_fits(Context *context, const Object *value, ScalarType type);

enum { MAX_OPERANDS = 3 };

/* Operands of one type, each of one shape or of rank 0. */
typedef struct {
  Node *nodes[MAX_OPERANDS];
  Tensor result; /* all but its node */
  /* If they were widened for the sake of `too_wide`, the type that the result must fit. */
  ScalarType narrow_type;
  const Object *too_wide;
  /* In a comparison of uint64s, where one stands for a negative number, and the answer there. */
  Node *is_negative;
  gboolean if_negative;
} Operands;

/* Promotes and broadcasts numbers and tensors for `op`, as many as it has sources. */
gboolean prepare_operands(Context *context, Op op, Object *const *objects, Operands *operands);
/* Completes the `node` that was built from them. */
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

/* aliasing.c */

/* A view of `of`. `node` is its value now, under movement ops; NULL fails. */
Object *object_view(Context *context, Object *of, Node *node);
/* The same elements, which no write to the one changes in the other. */
Object *object_copy(Context *context, const Object *tensor);
/* NumPy's float64 scalar is a Python float, so beside a tensor it is a plain number. Other objects
 * stay. */
Object *object_for_tensor(Context *context, Object *object);
/* A copy of a tensor, unless it has a buffer from `first_new_slot` on. Other objects stay. */
Object *object_unshared(Context *context, Object *object, guint first_new_slot);
/* Returns `target`, changed. */
Object *tensor_assign(Context *context, Object *target, Object *value);

/* storage.c */

/* A new slot, large enough for `shape`, as a BUFFER. Takes `data`. */
Node *add_buffer(Context *context, BufferRole role, ScalarType type, const Shape *shape,
                 GBytes *data);
