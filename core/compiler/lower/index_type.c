/* Gives `index` a size. Each firing keeps its node's type and value: the node is computed in int32
 * or int64 under a CAST to `index`, and the CAST moves down the graph until something absorbs it.
 *
 * An END names its RANGE, so a loop's counter cannot go under a CAST in that way. Arithmetic reads
 * it through a CAST to a sized type instead. At the end one substitution gives every counter its
 * type, so the kernel is copied once however deep its loops are. */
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

static gboolean is_counter(Node *node) {
  return node->op == OP_RANGE && is_index(node);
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

/* Whether the source is a counter that can change its type under `node`. */
static gboolean takes_any_counter(Node *node, guint position) {
  return is_counter(node->src[position]) && (only_orders(node, position) || node->op == OP_END ||
                                             (node->op == OP_CAST && !is_index(node)));
}

static Node *with_type(Store *store, Node *node, ScalarType type) {
  g_autofree Node **src = g_memdup2(node->src, node->n_src * sizeof(Node *));
  for (guint i = 0; i < node->n_src; i++)
    if (is_index(src[i]) && !takes_any_counter(node, i))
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
    Node *source = node->src[i];
    if (!is_index(source) || takes_any_counter(node, i))
      continue;
    if (!is_sized(source) && !is_counter(source))
      return decline(rewriter, "an operand has no size yet");
    has_index = TRUE;
  }
  if (!has_index || !(node_is(node, retypable) || (node->op == OP_RANGE && !is_index(node))))
    return decline(rewriter, "it has no `index` to give a size to");
  Node *sized = with_type(store, node, type_for(node));
  return is_index(node) ? build_cast(store, sized, TYPE_INDEX) : sized;
}

/* Whether `node` computes in `index` with a counter that `root` closes. */
static gboolean needs_index_counter(Node *node, Node *root) {
  for (guint i = 0; i < node->n_src && !is_counter(node); i++)
    if (is_counter(node->src[i]) && !takes_any_counter(node, i) &&
        !node_is_inside(root, node->src[i]))
      return TRUE;
  return FALSE;
}

/* Lists what takes the place of a counter, and of its cast to the type that it gets. */
static void replace_counter(Store *store, Node *range, GPtrArray *from, GPtrArray *to) {
  ScalarType type = type_for(range);
  Node *sized = with_type(store, range, type);
  /* A substitution does not look inside its replacements, and a count may use other counters. */
  if (sized->height > 1)
    sized = graph_substitute(store, sized, nodes_data(from), nodes_data(to), from->len);
  nodes_add(from, range);
  nodes_add(to, sized);
  nodes_add(from, build_cast(store, range, type));
  nodes_add(to, sized);
}

HELPER(size_counter, OPS(END) | OPS(SINK)) {
  Node *root = arguments[0];
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  g_autoptr(GPtrArray) from = g_ptr_array_new();
  g_autoptr(GPtrArray) to = g_ptr_array_new();
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (needs_index_counter(node, root))
      return decline(rewriter, "some arithmetic on a counter has no size yet");
    if (is_counter(node) && !node_is_inside(root, node))
      replace_counter(rewriter_store(rewriter), node, from, to);
  }
  if (from->len == 0)
    return decline(rewriter, "it closes no RANGE of type `index`");
  return rewrite_substitute(rewriter, "size counters", root, nodes_data(from), nodes_data(to),
                            from->len);
}
