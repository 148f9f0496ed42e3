/* The kernels of a scheduled graph. */
#include "core/compiler/schedule/kernels.h"
#include "core/compiler/schedule/helpers.h"
#include "core/compiler/schedule/reuse.h"
#include "core/compiler/shape/dim.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

gboolean reads_tensor_at(Node *node, guint position) {
  return node_is(node, OPS_ELEMENTWISE) || position == (node->op == OP_ASSIGN);
}

static gboolean is_not_assign(Node *node, gpointer data) {
  return node->op != OP_ASSIGN;
}

GPtrArray *kernel_nodes(Node *assign) {
  return graph_toposort_where(assign->src[1], is_not_assign, NULL);
}

static void append_size(GString *name, Dim size) {
  if (!dim_is(size, 1))
    wide_append(g_string_append_c(name, '_'), MAX(dim_bounds(size).max, 0));
}

/* The last one whose loop will stay, or NULL. */
static Node *main_reduction(Node *assign) {
  g_autoptr(GPtrArray) nodes = kernel_nodes(assign);
  for (guint i = nodes->len; i-- > 0;)
    if (nodes_at(nodes, i)->op == OP_REDUCE_AXIS && !reduction_collapses(nodes_at(nodes, i)))
      return nodes_at(nodes, i);
  return NULL;
}

/* `E` for elementwise or `r` for a reduction, then the sizes of the loops.
 * A name that is taken gets `n1`, `n2` and so on. */
static char *name_kernel(Node *assign, GHashTable *uses) {
  Node *reduction = main_reduction(assign);
  GString *name = g_string_new(reduction != NULL ? "r" : "E");
  for (guint axis = 0; axis < assign->shape->rank; axis++)
    append_size(name, assign->shape->dims[axis]);
  for (guint i = 1; reduction != NULL && i < reduction->n_arg; i++)
    append_size(name, reduction->src[0]->shape->dims[reduction->arg[i]]);
  guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name->str));
  g_hash_table_insert(uses, g_strdup(name->str), GUINT_TO_POINTER(earlier + 1));
  if (earlier > 0)
    g_string_append_printf(name, "n%u", earlier);
  return g_string_free(name, FALSE);
}

void schedule_collect_kernels(Program *program, Node *scheduled) {
  g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) nodes = graph_toposort(scheduled);
  for (guint i = 0; i < nodes->len; i++) {
    Node *assign = nodes_at(nodes, i);
    if (assign->op != OP_ASSIGN)
      continue;
    g_autofree char *name = name_kernel(assign, uses);
    program_add_kernel(program, name, build_sink(program->store, &assign, 1));
  }
  schedule_share_memory(program, scheduled);
}
