/* A kernel computes both sides of every choice, so a `cat` of n parts would cost n loads for each
 * element. Its loop is halved instead. Bounds then decide half of the choices in each half, which
 * is halved in its turn, until each loop has only a few parts left. */
#include "core/compiler/lower/opt/choices.h"

#include "core/compiler/lower/opt/transforms.h"

enum {
  MANY_CHOICES = 3,
  NODES_PER_CHOICE = 40, /* past this, most of the code would only be repeated */
};

/* Whether a condition holds on one side of some turn of the loop, and in all of its turns there. */
static gboolean is_threshold(Node *condition, Node *loop) {
  if (condition->op != OP_CMPLT || node_scalar(condition->src[0]) != TYPE_INDEX ||
      !node_is_inside(condition, loop))
    return FALSE;
  for (guint i = 0; i < condition->open->count; i++)
    if (condition->open->scopes[i] != loop &&
        !is_range_of(condition->open->scopes[i], AXES_OF_LANES))
      return FALSE;
  return stride_along(condition->src[0], loop) != STRIDE_VARIES &&
         stride_along(condition->src[1], loop) != STRIDE_VARIES;
}

gboolean chooses_among_many(const GPtrArray *nodes, Node *loop) {
  guint choices = 0;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node_is(node, OPS(REDUCE)))
      return FALSE;
    choices += node->op == OP_WHERE && node_scalar(node) != TYPE_INDEX &&
               node->src[1]->op != OP_CONST && node->src[2]->op != OP_CONST &&
               is_threshold(node->src[0], loop);
  }
  return choices >= MANY_CHOICES && nodes->len <= choices * NODES_PER_CHOICE;
}

static Node *part_of(Rewriter *rewriter, Node *end, guint position, gint64 from, gint64 to) {
  Store *store = rewriter_store(rewriter);
  Node *whole = end->src[position];
  Node *loop = build_range(store, build_size(store, to - from), fresh_id(rewriter), AXIS_LOOP);
  Node *counter = from == 0 ? loop : build_binary_int(store, OP_ADD, loop, from);
  Node *body = graph_substitute(store, end->src[0], &whole, &counter, 1);
  Node *inner = build_end(store, body, end->src + position, end->n_src - position);
  return build_with_source(store, inner, 1, loop);
}

HELPER(halve_choosing_loop, OPS(END)) {
  Store *store = rewriter_store(rewriter);
  Node *end = arguments[0];
  if (end->src[0]->op != OP_STORE)
    return decline(rewriter, "it is not the loops around one store");
  g_autoptr(GPtrArray) nodes = graph_toposort(end);
  for (guint i = 1; i < end->n_src; i++) {
    gint64 turns = is_range_of(end->src[i], AXES(LOOP)) ? range_turns(end->src[i]) : 0;
    if (turns < 2 || !chooses_among_many(nodes, end->src[i]))
      continue;
    g_autoptr(GPtrArray) halves = g_ptr_array_new();
    nodes_add(halves, part_of(rewriter, end, i, 0, turns / 2));
    nodes_add(halves, part_of(rewriter, end, i, turns / 2, turns));
    return build_end(store, build_group(store, halves), end->src + 1, i - 1);
  }
  return decline(rewriter, "no loop's counter chooses among many values");
}
