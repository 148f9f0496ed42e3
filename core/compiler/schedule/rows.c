/* Softmax and the norms reduce each row to a *statistic*, and then combine the row with it. A CPU
 * does best to finish a row while it is in the cache, so the statistics give up their kernels:
 * their loops then run ahead of the loop over the row's outputs, once for each row.
 *
 * That holds only while the statistic does not change along the outputs' last axis, and nothing
 * else needs it. So the walk here follows elementwise ops, broadcasts along a row, and reductions
 * of whole rows, and counts the uses of each node that it meets. */
#include "core/compiler/schedule/helpers.h"
#include "core/compiler/shape/view.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum {
  FEWEST_ROWS = 16, /* for the threads to share */
  SHORTEST_ROW = 32,
  LONGEST_ROW = 1 << 17,     /* half of a common second-level cache */
  FEWEST_ELEMENTS = 1 << 16, /* fewer stay in the cache anyway */
  MOST_STATISTICS = 4,       /* each repeats the arithmetic before it */
};

typedef struct {
  Store *store;
  const Shape *whole;
  GPtrArray *statistics; /* their CONTIGUOUS nodes, inner ones first */
} Rows;

static gboolean has_rows_for_the_cache(const Shape *shape) {
  for (guint axis = 0; axis < shape->rank; axis++)
    if (shape->dims[axis].node != NULL)
      return FALSE;
  gint64 length = shape->rank > 1 ? shape->dims[shape->rank - 1].value : 0;
  return length >= SHORTEST_ROW && length <= LONGEST_ROW &&
         shape_largest_count(shape) >= MAX(FEWEST_ELEMENTS, FEWEST_ROWS * length);
}

static gboolean reduces_rows(const Rows *rows, Node *node) {
  return node->op == OP_REDUCE_AXIS && shape_equal(node->src[0]->shape, rows->whole) &&
         node->n_arg == 2 && node->arg[1] + 1 == rows->whole->rank;
}

/* Whether it gives each row one element of a stored tensor, in order. */
static gboolean broadcasts_along_rows(const Rows *rows, Node *node) {
  if (node->op != OP_VIEW || node->src[0]->op != OP_CONTIGUOUS ||
      !shape_equal(node->shape, rows->whole))
    return FALSE;
  guint last = rows->whole->rank - 1;
  View view = view_of(rows->store, node);
  if (!dim_is(view.position.strides[last], 0) || view_axis_is_masked(rows->store, &view, last))
    return FALSE;
  view.shape.dims[last] = view.to[last] = dim_number(1);
  return shape_equal(&view.shape, node->src[0]->shape) && view_is_contiguous(rows->store, &view);
}

static gboolean is_not_stored(Node *node, gpointer data) {
  return !node_is(node, OPS(CONTIGUOUS) | OPS(ASSIGN));
}

/* Whether a kernel that computes `value` reduces rows, if `wanted`, and reduces nothing else. */
static gboolean has_only_row_reductions(const Rows *rows, Node *value, gboolean wanted) {
  g_autoptr(GPtrArray) nodes = graph_toposort_where(value, is_not_stored, NULL);
  gboolean found = FALSE;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_REDUCE_AXIS && !reduces_rows(rows, node))
      return FALSE;
    found |= node->op == OP_REDUCE_AXIS;
  }
  return found == wanted;
}

static gboolean stays_in_row(Node *node, gpointer rows) {
  if (node->op == OP_CONTIGUOUS)
    return shape_largest_count(node->shape) < shape_largest_count(((Rows *)rows)->whole) &&
           has_only_row_reductions(rows, node->src[0], TRUE);
  return node_is(node, OPS_ELEMENTWISE) || reduces_rows(rows, node) ||
         broadcasts_along_rows(rows, node);
}

static void count_use(GHashTable *uses, Node *node) {
  gpointer more = GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(uses, node)) + 1);
  g_hash_table_insert(uses, node_key(node), more);
}

static GHashTable *count_uses(const GPtrArray *nodes) {
  GHashTable *uses = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++)
    for (guint k = 0; k < nodes_at(nodes, i)->n_src; k++)
      count_use(uses, nodes_at(nodes, i)->src[k]);
  return uses;
}

static gpointer count_all_uses(Rewriter *rewriter, Node *input) {
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  return count_uses(nodes);
}

/* Lists the statistics under `value`. Fails if one, or what follows from one, is used elsewhere. */
static gboolean find_statistics(Rows *rows, Node *value, GHashTable *all_uses) {
  g_autoptr(GPtrArray) nodes = graph_toposort_where(value, stays_in_row, rows);
  g_autoptr(GHashTable) uses = count_uses(nodes);
  g_autoptr(GHashTable) followers = g_hash_table_new(NULL, NULL);
  count_use(uses, value);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    gboolean follows = reduces_rows(rows, node);
    for (guint k = 0; k < node->n_src; k++)
      follows |= g_hash_table_contains(followers, node->src[k]);
    if (!follows)
      continue;
    if (g_hash_table_lookup(uses, node) != g_hash_table_lookup(all_uses, node))
      return FALSE;
    g_hash_table_add(followers, node_key(node));
    if (node->op == OP_CONTIGUOUS)
      g_ptr_array_add(rows->statistics, node_key(node));
  }
  return TRUE;
}

/* A CONTIGUOUS does not say who made it, so one of a statistic's size is taken for the author's. */
static gboolean author_stores_one_like(const Program *program, Node *statistic) {
  g_autoptr(GPtrArray) nodes = graph_toposort(program->graph);
  for (guint i = 0; i < nodes->len; i++)
    if (nodes_at(nodes, i)->op == OP_CONTIGUOUS &&
        shape_largest_count(nodes_at(nodes, i)->shape) == shape_largest_count(statistic->shape))
      return TRUE;
  return FALSE;
}

HELPER(fuse_row_statistics, OPS(ASSIGN)) {
  static const PassStateKind uses = {count_all_uses, (GDestroyNotify)g_hash_table_unref};
  const Lowering *lowering = lowering_of(rewriter);
  Node *assign = arguments[0], *value = assign->src[1];
  if (lowering == NULL || lowering->kernel != NULL || lowering->target->has_work_groups)
    return decline(rewriter, "no program is being scheduled for a CPU");
  g_autoptr(GPtrArray) statistics = g_ptr_array_new();
  Rows rows = {rewriter_store(rewriter), value->shape, statistics};
  if (!has_rows_for_the_cache(value->shape) || !node_is(value, OPS_ELEMENTWISE) ||
      !has_only_row_reductions(&rows, value, FALSE))
    return decline(rewriter, "it is not an elementwise result with many rows that fit the cache");
  if (!find_statistics(&rows, value, rewriter_pass_state(rewriter, &uses)) ||
      statistics->len == 0 || statistics->len > MOST_STATISTICS ||
      author_stores_one_like(lowering->program, nodes_at(statistics, 0)))
    return decline(rewriter, "it does not have a few reductions of its rows to itself");
  /* Outer ones first, which leaves the others as they were. */
  for (guint i = statistics->len; i-- > 0;) {
    Node *stored = nodes_at(statistics, i);
    value = graph_substitute(rows.store, value, &stored, stored->src, 1);
  }
  return build_with_source(rows.store, assign, 1, value);
}
