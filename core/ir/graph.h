/* Walks over a graph. None of them recurses. */
#pragma once

#include "core/ir/node.h"

/* Every node under `root` once, sources before users, first sources first. Costs the size of that
 * graph, not of the store. */
GPtrArray *graph_toposort(Node *root);

/* The same, without the nodes that `enter` turns down or anything reached only through them. */
typedef gboolean (*NodeFilter)(Node *node, gpointer data);
GPtrArray *graph_toposort_where(Node *root, NodeFilter enter, gpointer data);

gboolean graph_contains(Node *root, Node *node);

/* The leaves of a tree of `op`, left to right: the terms of a sum, the clauses of a gate. Fails
 * past `limit` leaves, since sharing can make the tree exponentially larger than the graph. */
gboolean graph_split(Node *root, Op op, Node **leaves, guint limit, guint *count);

/* Replaces each `from[i]` by `to[i]`, once, and records nothing. Within a pass, use
 * rewrite_substitute(). */
Node *graph_substitute(Store *store, Node *root, Node *const *from, Node *const *to, guint count);

/* The DEFINE under an address, through INDEX, AFTER, casts and pointer vectors; else NULL. */
Node *graph_buffer_of(Node *address);

static inline Node *under_casts(Node *node) {
  while (node->op == OP_CAST)
    node = node->src[0];
  return node;
}

/* GLib's containers hold mutable pointers. */
static inline gpointer node_key(Node *node) {
  return (gpointer)node;
}

static inline Node *nodes_at(const GPtrArray *nodes, guint position) {
  return g_ptr_array_index(nodes, position);
}

static inline Node *const *nodes_data(const GPtrArray *nodes) {
  return (Node *const *)nodes->pdata;
}
