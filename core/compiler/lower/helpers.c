#include "core/compiler/lower/helpers.h"

#define CLOSERS (OPS(END) | OPS(REDUCE))

const Target *target_of(const Rewriter *rewriter) {
  const Lowering *lowering = lowering_of(rewriter);
  return lowering != NULL ? lowering->target : target_find("cpu-sse", NULL);
}

gboolean keeps_vectors(const Lowering *lowering) {
  return lowering != NULL && lowering->target->vector_alu && !lowering->recipe->scalarize;
}

gint64 free_id_among(const GPtrArray *nodes) {
  gint64 highest = -1;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    guint ids = node_is(node, OPS(UNROLL) | OPS(CONTRACT))
                    ? node->n_arg / 2
                    : (guint)node_is(node, OPS(RANGE) | OPS(DEFINE_LOCAL) | OPS(DEFINE_REG));
    /* Counting on from an id of IR text that is this large could overflow, and cannot reach it. */
    for (guint k = 0; k < ids; k++)
      highest = node->arg[k] < MAX_DIM ? MAX(highest, node->arg[k]) : highest;
  }
  return highest + 1;
}

static gpointer new_id_counter(Rewriter *rewriter, Node *input) {
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  gint64 next = free_id_among(nodes);
  return g_memdup2(&next, sizeof next);
}

gint64 fresh_id(Rewriter *rewriter) {
  static const PassStateKind counter = {new_id_counter, g_free};
  gint64 *next = rewriter_pass_state(rewriter, &counter);
  return (*next)++;
}

gint64 range_turns(Node *range) {
  Node *count = range->src[0];
  return count->op == OP_CONST ? MAX(node_value(count).i, 0) : 0;
}

static GPtrArray *select_ranges(Node *const *nodes, guint count, guint axes) {
  GPtrArray *ranges = g_ptr_array_new();
  for (guint i = 0; i < count; i++)
    if (is_range_of(nodes[i], axes))
      nodes_add(ranges, nodes[i]);
  return ranges;
}

GPtrArray *closed_ranges(Node *closer, guint axes) {
  return select_ranges(closer->src + 1, closer->n_src - 1, axes);
}

GPtrArray *open_ranges(Node *node, guint axes) {
  return select_ranges(node->open->scopes, node->open->count, axes);
}

gboolean closes_range(Node *node, Node *range) {
  for (guint i = 1; node_is(node, CLOSERS) && i < node->n_src; i++)
    if (node->src[i] == range)
      return TRUE;
  return FALSE;
}

Node *build_closer(Store *store, Node *closer, Node *body, const GPtrArray *ranges) {
  if (closer->op == OP_END)
    return build_end(store, body, nodes_data(ranges), ranges->len);
  g_autoptr(GPtrArray) src = g_ptr_array_new();
  nodes_add(src, body);
  g_ptr_array_extend(src, (GPtrArray *)ranges, NULL, NULL);
  return build_with_sources(store, closer, nodes_data(src), src->len);
}

gboolean writes_register(Node *effect) {
  while (node_is(effect, OPS(END) | OPS(ENDIF) | OPS(GROUP)) && effect->n_src > 0)
    effect = effect->src[0];
  return effect->op == OP_STORE && effect->src[0]->dtype.space == SPACE_REGISTER;
}

Node *build_group(Store *store, const GPtrArray *effects) {
  if (effects->len == 1)
    return nodes_at(effects, 0);
  return build_node(store, OP_GROUP, dtype_scalar(TYPE_VOID), nodes_data(effects), effects->len);
}

Node *build_both(Store *store, Node *a, Node *b) {
  if (a == NULL || b == NULL)
    return a != NULL ? a : b;
  return build_binary(store, OP_AND, a, b);
}

Node *build_flat_position(Store *store, const GPtrArray *ranges) {
  Node *position = NULL;
  gint64 stride = 1;
  for (guint i = ranges->len; i-- > 0; stride *= range_turns(nodes_at(ranges, i))) {
    Node *term = build_cast(store, nodes_at(ranges, i), TYPE_INDEX);
    if (stride != 1)
      term = build_binary_int(store, OP_MUL, term, stride);
    position = position == NULL ? term : build_binary(store, OP_ADD, term, position);
  }
  return position != NULL ? position : build_size(store, 0);
}

gboolean has_source_in(Node *node, GHashTable *set) {
  for (guint i = 0; i < node->n_src; i++)
    if (g_hash_table_contains(set, node->src[i]))
      return TRUE;
  return FALSE;
}
