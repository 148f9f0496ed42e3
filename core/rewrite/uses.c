/* How often each node is used, in the graph that a pass has reached. That graph exists only as the
 * walk's memo and stack, so it is read from those. The counts hold until the next change. */
#include "core/ir/graph.h"
#include "core/rewrite/driver.h"

typedef struct {
  Store *store;
  const Workspace *space;
  GHashTable *successors; /* of the nodes that are in progress */
} Snapshot;

typedef struct {
  Node *node;
  gboolean is_final; /* so are its sources */
} Present;

static Present present_form(const Snapshot *snapshot, Node *node) {
  const Workspace *space = snapshot->space;
  for (Node *next; (next = g_hash_table_lookup(snapshot->successors, node)) != NULL;)
    node = next;
  const MemoEntry *entry = node->id < space->memo_size ? &space->memo[node->id] : NULL;
  if (entry == NULL || entry->stamp != space->stamp || entry->result == IN_PROGRESS)
    return (Present){node, FALSE};
  return (Present){store_node(snapshot->store, entry->result), TRUE};
}

static GHashTable *count_uses(Store *store, const RunningPass *pass, Node *tried) {
  const Workspace *space = pass->workspace;
  g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
  for (guint32 i = 0; i < space->height; i++) {
    /* A `once` pass tries a rebuilt node in the place of the one that it is visiting. */
    Node *next = i + 1 == space->height ? tried : space->stack[i].successor;
    if (next != NULL && next != space->stack[i].node && !g_hash_table_contains(successors, next))
      g_hash_table_insert(successors, node_key(space->stack[i].node), node_key(next));
  }
  Snapshot snapshot = {store, space, successors};
  GHashTable *uses = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Present));
  g_array_append_vals(pending, (Present[]){present_form(&snapshot, pass->input)}, 1);
  for (guint at = 0; at < pending->len; at++) {
    Present user = g_array_index(pending, Present, at);
    for (guint i = 0; i < user.node->n_src; i++) {
      Present source = user.is_final ? (Present){user.node->src[i], TRUE}
                                     : present_form(&snapshot, user.node->src[i]);
      guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, source.node));
      g_hash_table_insert(uses, node_key(source.node), GUINT_TO_POINTER(count + 1));
      if (count == 0)
        g_array_append_val(pending, source);
    }
  }
  return uses;
}

guint walk_count_uses(Store *store, RunningPass *pass, Node *tried, Node *node) {
  if (pass->uses == NULL)
    pass->uses = count_uses(store, pass, tried);
  return GPOINTER_TO_UINT(g_hash_table_lookup(pass->uses, node));
}
