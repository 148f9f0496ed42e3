#include "core/ir/graph.h"

#include <string.h>

#include "core/base/id_map.h"
#include "core/ir/build.h"

/* A bit for each id. A block of them is cleared when it is first used, so that a small graph in a
 * large store costs little. */
enum { BLOCK_IDS = 1024 };

typedef struct {
  guint64 words[BLOCK_IDS / 64];
} Block;

typedef struct {
  Block *blocks;
  guint8 *is_cleared; /* of each block; these follow the blocks in memory */
} Marks;

static Marks marks_up_to(guint32 id) {
  gsize count = id / BLOCK_IDS + 1;
  Block *blocks = g_malloc(count * (sizeof(Block) + 1));
  return (Marks){blocks, memset(blocks + count, FALSE, count)};
}

/* Returns whether the mark is new. */
static gboolean mark(Marks marks, guint32 id) {
  Block *block = &marks.blocks[id / BLOCK_IDS];
  if (G_UNLIKELY(!marks.is_cleared[id / BLOCK_IDS])) {
    *block = (Block){0};
    marks.is_cleared[id / BLOCK_IDS] = TRUE;
  }
  guint64 *word = &block->words[id % BLOCK_IDS / 64], bit = G_GUINT64_CONSTANT(1) << id % 64;
  if ((*word & bit) != 0)
    return FALSE;
  *word |= bit;
  return TRUE;
}

typedef struct {
  Node *node;
  guint next_source;
} Visit;

GPtrArray *graph_toposort_where(Node *root, NodeFilter enter, gpointer data) {
  GPtrArray *order = g_ptr_array_new();
  if (enter != NULL && !enter(root, data))
    return order;
  Marks seen = marks_up_to(root->id);
  g_autofree Visit *path = g_new(Visit, root->height + 1);
  guint depth = 0, count = 0;
  for (Visit visit = {root, 0};;) {
    while (visit.next_source < visit.node->n_src) {
      Node *source = visit.node->src[visit.next_source++];
      if (mark(seen, source->id) && (enter == NULL || enter(source, data))) {
        path[depth++] = visit;
        visit = (Visit){source, 0};
      }
    }
    /* A call of g_ptr_array_add() would cost as much as the rest of a visit. */
    if (count == order->len)
      g_ptr_array_set_size(order, (gint)(2 * count + MIN(4 * root->height + 4, 128)));
    order->pdata[count++] = node_key(visit.node);
    if (depth == 0)
      break;
    visit = path[--depth];
  }
  g_free(seen.blocks);
  g_ptr_array_set_size(order, (gint)count);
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

static gboolean is_not_in(Node *node, gpointer map) {
  return !id_map_has(map, node->id);
}

static Node *replacement_of(const Store *store, const IdMap *replaced, Node *node) {
  guint32 id = id_map_get(replaced, node->id);
  return id != ID_NONE ? store_node(store, id) : node;
}

Node *graph_substitute(Store *store, Node *root, Node *const *from, Node *const *to, guint count) {
  g_autoptr(IdMap) replaced = id_map_new();
  for (guint i = 0; i < count; i++)
    id_map_set(replaced, from[i]->id, to[i]->id);
  g_autoptr(GPtrArray) order = graph_toposort_where(root, is_not_in, replaced);
  g_autoptr(GPtrArray) src = g_ptr_array_new();
  for (guint i = 0; i < order->len; i++) {
    Node *node = nodes_at(order, i);
    gboolean changed = FALSE;
    if (src->len < node->n_src)
      g_ptr_array_set_size(src, (gint)node->n_src);
    for (guint k = 0; k < node->n_src; k++) {
      src->pdata[k] = node_key(replacement_of(store, replaced, node->src[k]));
      changed |= src->pdata[k] != node->src[k];
    }
    if (changed)
      id_map_set(replaced, node->id,
                 build_with_sources(store, node, nodes_data(src), node->n_src)->id);
  }
  return replacement_of(store, replaced, root);
}

Node *graph_buffer_of(Node *address) {
  while (dtype_is_pointer(address->dtype) && address->n_src > 0)
    address = address->src[0];
  return node_is(address, OPS_DEFINE) ? address : NULL;
}
