#include "core/ir/node.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

gboolean node_is_number(Node *node, gint64 number) {
  if (node->op != OP_CONST)
    return FALSE;
  if (scalar_is_float(node_scalar(node)))
    return node_value(node).u == ((Value){.f = (gdouble)number}).u;
  return node_integer(node) == number;
}

static guint64 dtype_key(DType dtype) {
  return (guint64)dtype.scalar << 40 | (guint64)dtype.space << 32 | (guint64)dtype.lanes << 16 |
         dtype.width;
}

/* Everything but the sources themselves. Height comes early, so that long chains differ at once. */
static gint compare_heads(Node *a, Node *b) {
  gint order = COMPARE(node_is(a, OPS_CONSTANT), node_is(b, OPS_CONSTANT));
  order = order != 0 ? order : COMPARE(a->height, b->height);
  order = order != 0 ? order : COMPARE(a->op, b->op);
  order = order != 0 ? order : g_strcmp0(a->name, b->name);
  order = order != 0 ? order : COMPARE(a->n_arg, b->n_arg);
  for (guint i = 0; order == 0 && i < a->n_arg; i++)
    order = COMPARE(a->arg[i], b->arg[i]);
  order = order != 0 ? order : COMPARE(dtype_key(a->dtype), dtype_key(b->dtype));
  return order != 0 ? order : COMPARE(a->n_src, b->n_src);
}

gint node_compare(Node *a, Node *b) {
  while (a != b) {
    gint order = compare_heads(a, b);
    if (order != 0)
      return order;
    /* Interning means that some source differs. */
    guint position = 0;
    while (a->src[position] == b->src[position])
      position++;
    a = a->src[position];
    b = b->src[position];
  }
  return 0;
}
