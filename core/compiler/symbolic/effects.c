/* Stores that do nothing, and lists of effects. */
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/rewrite/helper.h"

static gboolean is_closed(Node *address) {
  if (address->op == OP_CAST)
    address = address->src[0];
  return address->op == OP_INDEX && address->n_src == 3 && node_is_number(address->src[2], 0);
}

static gboolean loads_from(Node *value, Node *address) {
  return value->op == OP_LOAD && value->src[0] == address;
}

/* Whatever waited for the store must still wait for what the store waited for. */
static Node *earlier_effects(Store *store, Node *address) {
  g_autoptr(GPtrArray) effects = g_ptr_array_new();
  for (; node_is(address, OPS(CAST) | OPS(INDEX) | OPS(AFTER)); address = address->src[0])
    for (guint i = 1; i < address->n_src && address->op == OP_AFTER; i++)
      if (node_scalar(address->src[i]) == TYPE_VOID)
        g_ptr_array_add(effects, node_key(address->src[i]));
  return build_node(store, effects->len > 0 ? OP_GROUP : OP_NOOP, dtype_scalar(TYPE_VOID),
                    nodes_data(effects), effects->len);
}

HELPER(drop_idle_store, OPS(STORE)) {
  Node *address = arguments[0]->src[0], *value = arguments[0]->src[1];
  if (!is_closed(address) && !loads_from(value, address))
    return decline(rewriter, "its gate is not False, and it may change what is there");
  return earlier_effects(rewriter_store(rewriter), address);
}

/* A SINK's constant may be the result of the graph; anywhere else it is a folded loop. */
static gboolean is_idle(Node *list, Node *item) {
  return item->op == OP_NOOP || (list->op != OP_SINK && node_is(item, OPS_CONSTANT));
}

static gboolean is_nested_list(Node *item) {
  return item->op == OP_GROUP || item->op == OP_SINK;
}

static gboolean is_flat(Node *list, guint first) {
  for (guint i = first; i < list->n_src; i++)
    if (is_idle(list, list->src[i]) || (first == 0 && is_nested_list(list->src[i])))
      return FALSE;
  return TRUE;
}

/* An AFTER keeps its GROUPs whole, since many of them may wait for one. */
HELPER(flatten_effects, OPS(SINK) | OPS(GROUP) | OPS(BARRIER) | OPS(AFTER)) {
  Node *list = arguments[0];
  guint first = list->op == OP_AFTER;
  if (is_flat(list, first))
    return decline(rewriter, "it has nothing idle or nested in it");
  g_autoptr(GPtrArray) items = g_ptr_array_sized_new(list->n_src);
  for (guint i = 0; i < list->n_src; i++) {
    Node *item = list->src[i];
    if (first == 0 && is_nested_list(item))
      for (guint j = 0; j < item->n_src; j++)
        g_ptr_array_add(items, node_key(item->src[j]));
    else if (i < first || !is_idle(list, item))
      g_ptr_array_add(items, node_key(item));
  }
  return build_with_sources(rewriter_store(rewriter), list, nodes_data(items), items->len);
}
