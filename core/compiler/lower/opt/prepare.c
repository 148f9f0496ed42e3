/* The loops as the options expect them. */
#include "core/compiler/lower/opt/nest.h"

/* Reductions of further sizes keep their own loops. */
enum { MAX_LEADERS = 64 };

static gboolean run_alike(Node *a, Node *b) {
  if (a->open != b->open || a->n_src != b->n_src)
    return FALSE;
  for (guint i = 1; i < a->n_src; i++)
    if (!is_range_of(a->src[i], AXES(REDUCE)) || !is_range_of(b->src[i], AXES(REDUCE)) ||
        a->src[i]->src[0] != b->src[i]->src[0])
      return FALSE;
  return TRUE;
}

static Node *find_leader(GPtrArray *leaders, Node *reduce) {
  for (guint i = 0; i < leaders->len; i++)
    if (run_alike(nodes_at(leaders, i), reduce))
      return nodes_at(leaders, i);
  if (leaders->len < MAX_LEADERS)
    nodes_add(leaders, reduce);
  return NULL;
}

/* Each REDUCE that has no loop under it, to the first such whose loops have the same counts. */
static gpointer match_siblings(Rewriter *rewriter, Node *input) {
  GHashTable *siblings = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  g_autoptr(GPtrArray) leaders = g_ptr_array_new();
  g_autoptr(GHashTable) past_loops = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    gboolean waits = has_source_in(node, past_loops);
    if (node->op == OP_REDUCE && !waits)
      g_hash_table_insert(siblings, node_key(node), node_key(find_leader(leaders, node)));
    if (waits || node_is(node, OPS(END) | OPS(REDUCE)))
      g_hash_table_add(past_loops, node_key(node));
  }
  return siblings;
}

HELPER(share_reduce_loops, OPS(REDUCE)) {
  static const PassStateKind siblings = {match_siblings, (GDestroyNotify)g_hash_table_unref};
  Node *reduce = arguments[0];
  Node *leader = g_hash_table_lookup(rewriter_pass_state(rewriter, &siblings), reduce);
  if (leader == NULL)
    return decline(rewriter, "no earlier, independent reduction has loops of the same sizes");
  return graph_substitute(rewriter_store(rewriter), reduce, reduce->src + 1, leader->src + 1,
                          reduce->n_src - 1);
}

HELPER(globalize_outputs, OPS(SINK)) {
  Store *store = rewriter_store(rewriter);
  if (!target_of(rewriter)->has_work_groups)
    return decline(rewriter, "the target has no work-groups");
  g_autoptr(Nest) nest = nest_new(store, target_of(rewriter), arguments[0]);
  if (nest->n_outputs == 0 || !nest_is_plain(nest))
    return decline(rewriter, "the kernel is not one store inside independent loops");
  g_autoptr(GPtrArray) globals = g_ptr_array_new();
  for (guint i = 0; i < nest->n_outputs; i++) {
    Node *loop = nest_axis(nest, i);
    nodes_add(globals, build_range(store, loop->src[0], range_id(loop), AXIS_GLOBAL));
  }
  Node *body = rewrite_substitute(rewriter, "global counters", nest->result, nodes_data(nest->axes),
                                  nodes_data(globals), globals->len);
  Node *end = build_end(store, body, nodes_data(globals), globals->len);
  return build_with_source(store, nest->root, 0, end);
}
