#include "core/ir/shape.h"

#include "core/ir/arg.h"

gboolean shape_equal(const Shape *a, const Shape *b) {
  if (a == b || a->rank != b->rank)
    return a == b;
  for (guint axis = 0; axis < a->rank; axis++)
    if (!dim_equal(a->dims[axis], b->dims[axis]))
      return FALSE;
  return TRUE;
}

void shape_compute(Node *node, Shape *shape) {
  guint length = arg_list_length(node->op, node->n_arg);
  const gint64 *words = arg_list(node, 0);
  if (node->op == OP_REDUCE_AXIS) {
    *shape = *node->src[0]->shape;
    for (guint i = 0; i < length; i++)
      shape->dims[words[i]] = (Dim){1, NULL};
    return;
  }
  shape->rank = length;
  for (guint axis = 0; axis < length; axis++)
    shape->dims[axis] = node->op == OP_PERMUTE ? node->src[0]->shape->dims[words[axis]]
                                               : arg_dim(node->src, words[axis]);
}

const Shape *shape_inherited(Node *node) {
  if (node->op == OP_ASSIGN)
    return node->src[1]->shape;
  if (node_is(node, OPS_ELEMENTWISE | OPS(FLIP) | OPS(CONTIGUOUS)))
    for (guint i = 0; i < node->n_src; i++)
      if (node->src[i]->shape->rank != 0)
        return node->src[i]->shape;
  return NULL;
}
