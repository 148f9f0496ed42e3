#include "core/ir/graph.h"

#include "core/base/id_map.h"
#include "core/ir/build.h"

typedef struct {
  Node *node;
  guint next_source;
} Visit;

GPtrArray *graph_toposort_where(Node *root, NodeFilter enter, gpointer data) {
  GPtrArray *order = g_ptr_array_sized_new(32);
  if (enter != NULL && !enter(root, data))
    return order;
  g_autoptr(IdMap) seen = id_map_new();
  g_autofree Visit *path = g_new(Visit, root->height + 1);
  guint depth = 0;
  path[depth++] = (Visit){root, 0};
  while (depth > 0) {
    Visit *visit = &path[depth - 1];
    if (visit->next_source == visit->node->n_src) {
      g_ptr_array_add(order, node_key(path[--depth].node));
      continue;
    }
    Node *source = visit->node->src[visit->next_source++];
    if (id_map_add(seen, source->id, TRUE) && (enter == NULL || enter(source, data)))
      path[depth++] = (Visit){source, 0};
  }
  return order;
}

GPtrArray *graph_toposort(Node *root) {
  return graph_toposort_where(root, NULL, NULL);
}

static gboolean could_reach(Node *node, gpointer sought) {
  return node == sought || node->height > ((Node *)sought)->height;
}

gboolean graph_contains(Node *root, Node *node) {
  g_autoptr(GPtrArray) nodes = graph_toposort_where(root, could_reach, node_key(node));
  return g_ptr_array_find(nodes, node, NULL);
}

gboolean graph_split(Node *root, Op op, Node **leaves, guint limit, guint *count) {
  /* Subtrees wait at the far end of `leaves`: each will yield a leaf, so they cannot need more. */
  guint waiting = limit;
  *count = 0;
  if (limit == 0)
    return FALSE;
  leaves[--waiting] = root;
  while (waiting < limit) {
    Node *node = leaves[waiting++];
    if (node->op != op) {
      leaves[(*count)++] = node;
      continue;
    }
    if (waiting - *count < node->n_src)
      return FALSE;
    for (guint i = node->n_src; i-- > 0;)
      leaves[--waiting] = node->src[i];
  }
  return TRUE;
}

static gboolean is_not_in(Node *node, gpointer table) {
  return !g_hash_table_contains(table, node);
}

Node *graph_substitute(Store *store, Node *root, Node *const *from, Node *const *to, guint count) {
  g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < count; i++)
    g_hash_table_insert(replaced, node_key(from[i]), node_key(to[i]));
  g_autoptr(GPtrArray) order = graph_toposort_where(root, is_not_in, replaced);
  g_autoptr(GPtrArray) src = g_ptr_array_new();
  for (guint i = 0; i < order->len; i++) {
    Node *node = nodes_at(order, i);
    gboolean changed = FALSE;
    g_ptr_array_set_size(src, 0);
    for (guint position = 0; position < node->n_src; position++) {
      Node *replacement = g_hash_table_lookup(replaced, node->src[position]);
      changed |= replacement != NULL;
      g_ptr_array_add(src, node_key(replacement != NULL ? replacement : node->src[position]));
    }
    if (changed)
      g_hash_table_insert(replaced, node_key(node),
                          node_key(build_with_sources(store, node, nodes_data(src), src->len)));
  }
  Node *result = g_hash_table_lookup(replaced, root);
  return result != NULL ? result : root;
}

Node *graph_buffer_of(Node *address) {
  while (dtype_is_pointer(address->dtype) && address->n_src > 0)
    address = address->src[0];
  return node_is(address, OPS_DEFINE) ? address : NULL;
}
