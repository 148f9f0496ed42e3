/* Control flow: each loop gets one END of its own, and a gated store gets a block. */
#include "core/compiler/lower/helpers.h"

HELPER(split_end, OPS(END)) {
  Node *end = arguments[0];
  Node *effect = end->src[0];
  for (guint i = end->n_src; i-- > 1;)
    if (end->src[i]->op != OP_CONST)
      effect = build_end(rewriter_store(rewriter), effect, &end->src[i], 1);
  return effect != end ? effect : decline(rewriter, "it closes one loop");
}

/* Gated stores */

/* The INDEX of a STORE that has one gate for all its elements; else NULL. */
static Node *gated_index(Node *effect) {
  if (effect->op != OP_STORE)
    return NULL;
  Node *index = effect->src[0]->op == OP_CAST ? effect->src[0]->src[0] : effect->src[0];
  return index->op == OP_INDEX && index->n_src == 3 && index->src[2]->dtype.lanes == 1 ? index
                                                                                       : NULL;
}

/* How many of the effects, from the first on, are stores under the same gate. */
static guint run_under_one_gate(Node *const *effects, guint count) {
  guint run = 0;
  while (run < count && gated_index(effects[run]) != NULL &&
         gated_index(effects[run])->src[2] == gated_index(effects[0])->src[2])
    run++;
  return run;
}

/* A block that runs if `condition[0]` holds. The other nodes tell it from every other IF. */
static Node *open_block(Rewriter *rewriter, Node *const *condition, guint count) {
  Store *store = rewriter_store(rewriter);
  if (target_of(rewriter)->prefers_if)
    return build_node(store, OP_IF, dtype_scalar(TYPE_VOID), condition, count);
  return build_range(store, build_cast(store, condition[0], TYPE_INT32), fresh_id(rewriter),
                     AXIS_IF);
}

static Node *store_in_block(Store *store, Node *gated, Node *block) {
  Node *index = gated_index(gated);
  Node *src[] = {build_after(store, index->src[0], &block, 1), index->src[1]};
  Node *address = build_with_sources(store, index, src, 2);
  if (gated->src[0] != index)
    address = build_with_source(store, gated->src[0], 0, address);
  return build_store(store, address, gated->src[1]);
}

static Node *close_block(Store *store, Node *const *gated, guint count, Node *block) {
  g_autoptr(GPtrArray) stores = g_ptr_array_new();
  for (guint i = 0; i < count; i++)
    nodes_add(stores, store_in_block(store, gated[i], block));
  return BUILD(store, block->op == OP_IF ? OP_ENDIF : OP_END, dtype_scalar(TYPE_VOID),
               build_group(store, stores), block);
}

static Node *guard(Rewriter *rewriter, Node *const *gated, guint count) {
  Node *index = gated_index(gated[0]);
  Node *condition[] = {index->src[2], index->src[0], index->src[1], gated[0]->src[1]};
  Node *block = open_block(rewriter, condition, G_N_ELEMENTS(condition));
  return close_block(rewriter_store(rewriter), gated, count, block);
}

HELPER(guard_store, OPS(STORE)) {
  if (gated_index(arguments[0]) == NULL)
    return decline(rewriter, "it has no gate, or one for each element");
  return guard(rewriter, arguments, 1);
}

HELPER(guard_runs, OPS(GROUP) | OPS(SINK)) {
  Node *list = arguments[0];
  g_autoptr(GPtrArray) effects = g_ptr_array_new();
  for (guint i = 0, run = 0; i < list->n_src; i += MAX(run, 1)) {
    run = run_under_one_gate(list->src + i, list->n_src - i);
    nodes_add(effects, run > 1 ? guard(rewriter, list->src + i, run) : list->src[i]);
  }
  if (effects->len == list->n_src)
    return decline(rewriter, "no two stores in a row have the same gate");
  return build_with_sources(rewriter_store(rewriter), list, nodes_data(effects), effects->len);
}

/* The AFTER that waits for the kernel's barrier, if there is just one of each. */
static Node *only_wait(Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  Node *wait = NULL;
  guint found = 0;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    gboolean waits = node->op == OP_AFTER && node->n_src == 2 && node->src[1]->op == OP_BARRIER;
    wait = waits ? node : wait;
    found += waits || node_is(node, OPS(BARRIER) | OPS(WMMA));
  }
  return found == 2 && wait != NULL && wait->open->count == 0 ? wait : NULL;
}

HELPER(guard_after_barrier, OPS(SINK)) {
  Store *store = rewriter_store(rewriter);
  Node *sink = arguments[0];
  gboolean gated = sink->n_src > 0 && run_under_one_gate(sink->src, sink->n_src) == sink->n_src;
  Node *wait = gated ? only_wait(sink) : NULL;
  Node *gate = wait != NULL ? gated_index(sink->src[0])->src[2] : NULL;
  if (gate == NULL || graph_contains(gate, wait))
    return decline(rewriter, "the kernel is not one barrier and then stores under one gate");
  Node *block = open_block(rewriter, (Node *const[]){gate, wait->src[1]}, 2);
  Node *inside = build_after(store, wait, &block, 1);
  Node *moved = graph_substitute(store, sink, &wait, &inside, 1);
  Node *guarded = close_block(store, moved->src, moved->n_src, block);
  return build_sink(store, &guarded, 1);
}

/* Loops that several ENDs close */

static gboolean is_loop_end(Node *node) {
  return node->op == OP_END && node->n_src == 2 && node->src[1]->op == OP_RANGE;
}

/* The first END whose RANGE another closes too, or NULL. */
static Node *first_shared_end(const GPtrArray *nodes) {
  g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (!is_loop_end(node))
      continue;
    Node *earlier = g_hash_table_lookup(ends, node->src[1]);
    if (earlier != NULL)
      return earlier;
    g_hash_table_insert(ends, node_key(node->src[1]), node_key(node));
  }
  return NULL;
}

/* The ENDs that can share a loop with `first`: they accumulate, run as often, and need no other. */
static GPtrArray *siblings_of(Node *first, const GPtrArray *nodes) {
  GPtrArray *siblings = g_ptr_array_new();
  g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    gboolean waits = has_source_in(node, waiting);
    gboolean shares = is_loop_end(node) && node->src[1] == first->src[1];
    if (shares && !waits && node->open == first->open && writes_register(node))
      nodes_add(siblings, node);
    if (shares || waits)
      g_hash_table_add(waiting, node_key(node));
  }
  return siblings;
}

HELPER(merge_loops, OPS(SINK)) {
  Store *store = rewriter_store(rewriter);
  g_autoptr(GPtrArray) nodes = graph_toposort(arguments[0]);
  Node *first = first_shared_end(nodes);
  g_autoptr(GPtrArray) ends = first != NULL ? siblings_of(first, nodes) : NULL;
  if (ends == NULL || ends->len < 2)
    return decline(rewriter, "no independent accumulations share the first shared loop");
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (guint i = 0; i < ends->len; i++)
    nodes_add(parts, nodes_at(ends, i)->src[0]);
  Node *merged = build_end(store, build_group(store, parts), &first->src[1], 1);
  for (guint i = 0; i < ends->len; i++)
    parts->pdata[i] = node_key(merged);
  return rewrite_substitute(rewriter, "merge ends", arguments[0], nodes_data(ends),
                            nodes_data(parts), ends->len);
}

HELPER(separate_loop, OPS(SINK)) {
  Store *store = rewriter_store(rewriter);
  g_autoptr(GPtrArray) nodes = graph_toposort(arguments[0]);
  Node *end = first_shared_end(nodes);
  if (end == NULL)
    return decline(rewriter, "each loop has one END");
  NodeSpec spec = node_spec(end->src[1]);
  spec.arg = (const gint64[]){fresh_id(rewriter), range_axis(end->src[1])};
  Node *own = store_intern(store, &spec);
  Node *copy = graph_substitute(store, end, &end->src[1], &own, 1);
  return rewrite_substitute(rewriter, "copy loop", arguments[0], &end, &copy, 1);
}
