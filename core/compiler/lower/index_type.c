/* Gives `index` a size. Each firing keeps its node's type and value: the node is computed in int32
 * or int64 under a CAST to `index`, and the CAST moves down the graph until something absorbs it.
 */
#include "core/compiler/lower/helpers.h"

static gboolean is_index(Node *node) {
  return node_scalar(node) == TYPE_INDEX && !dtype_is_pointer(node->dtype);
}

static gboolean fits_int32(Node *node) {
  return !is_index(node) || (node->bounds.min >= G_MININT32 && node->bounds.max <= G_MAXINT32);
}

/* Operands count as well as the result: a comparison or a quotient can be small when they are not.
 */
static ScalarType type_for(Node *node) {
  gboolean small = fits_int32(node);
  for (guint i = 0; i < node->n_src; i++)
    small &= fits_int32(node->src[i]);
  return small ? TYPE_INT32 : TYPE_INT64;
}

static gboolean is_sized(Node *index) {
  ScalarType inner = index->op == OP_CAST ? node_scalar(index->src[0]) : TYPE_VOID;
  return node_is(index, OPS_CONSTANT) || inner == TYPE_INT32 || inner == TYPE_INT64;
}

static Node *as_type(Store *store, Node *index, ScalarType type) {
  if (node_is(index, OPS_CONSTANT))
    return build_retyped(store, index, dtype_with_scalar(index->dtype, type), NULL, 0);
  return build_cast(store, is_sized(index) ? index->src[0] : index, type);
}

/* Whether the source only says what comes first, so that its type is free. */
static gboolean only_orders(Node *node, guint position) {
  return position > 0 && node_is(node, OPS(AFTER) | OPS(RANGE) | OPS(IF));
}

static Node *with_type(Store *store, Node *node, ScalarType type) {
  g_autofree Node **src = g_memdup2(node->src, node->n_src * sizeof(Node *));
  for (guint i = 0; i < node->n_src; i++)
    if (is_index(src[i]))
      src[i] = as_type(store, src[i], only_orders(node, i) ? type_for(src[i]) : type);
  DType dtype = is_index(node) ? dtype_with_scalar(node->dtype, type) : node->dtype;
  if (node->op == OP_CAST && dtype_equal(src[0]->dtype, dtype))
    return src[0];
  return build_retyped(store, node, dtype, src, node->n_src);
}

HELPER(size_index, OPS_ANY) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0];
  OpSet retypable = OPS_ELEMENTWISE | OPS_BETWEEN(GEP, CAT) | OPS(DEFINE_VAR) | OPS(SPECIAL) |
                    OPS(INDEX) | OPS(AFTER) | OPS(IF);
  gboolean has_index = is_index(node) && !is_sized(node);
  for (guint i = 0; i < node->n_src; i++) {
    if (is_index(node->src[i]) && !is_sized(node->src[i]))
      return decline(rewriter, "an operand has no size yet");
    has_index |= is_index(node->src[i]);
  }
  if (!has_index || !(node_is(node, retypable) || (node->op == OP_RANGE && !is_index(node))))
    return decline(rewriter, "it has no `index` to give a size to");
  Node *sized = with_type(store, node, type_for(node));
  return is_index(node) ? build_cast(store, sized, TYPE_INDEX) : sized;
}

HELPER(size_counter, OPS(END)) {
  Store *store = rewriter_store(rewriter);
  Node *end = arguments[0];
  if (end->n_src != 2 || end->src[1]->op != OP_RANGE || !is_index(end->src[1]))
    return decline(rewriter, "it does not close one RANGE of type `index`");
  Node *range = end->src[1];
  Node *sized = with_type(store, range, type_for(range));
  Node *counter = build_cast(store, sized, TYPE_INDEX);
  Node *body = rewrite_substitute(rewriter, "size counter", end->src[0], &range, &counter, 1);
  return build_end(store, body, &sized, 1);
}
