#include "core/compiler/symbolic/print.h"
#include "core/debug/reduce/variants.h"
#include "core/eval/world.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum { MAX_NODES = 200 };

static gboolean is_arithmetic(Node *node, gpointer data) {
  return node_is(node, OPS_ELEMENTWISE | OPS(CONST));
}

/* A Variable of the program that has the range of `leaf`, cast to its type. */
static Node *variable_for(Program *program, Node *leaf) {
  ScalarType type = node_scalar(leaf);
  if (scalar_is_float(type) || leaf->dtype.lanes != 1 || dtype_is_pointer(leaf->dtype))
    return NULL;
  gint64 min = (gint64)MAX(leaf->bounds.min, G_MININT64);
  gint64 max = (gint64)MIN(leaf->bounds.max, G_MAXINT64);
  g_autofree char *name = node_is(leaf, OPS(RANGE) | OPS(SPECIAL))
                              ? turn_name(leaf)
                              : g_strdup_printf("v%u", program->variables->len);
  if (min > max || program_find_variable(program, name) >= 0)
    return NULL;
  program_add_variable(program, name, min, max);
  return build_cast(program->store, build_variable(program->store, name, TYPE_INDEX, min, max),
                    type);
}

static Node *copy_node(Program *program, GHashTable *copies, Node *node) {
  Node *sources[3];
  for (guint i = 0; i < node->n_src; i++) {
    sources[i] = g_hash_table_lookup(copies, node->src[i]);
    if (sources[i] == NULL && (sources[i] = variable_for(program, node->src[i])) == NULL)
      return NULL;
    g_hash_table_insert(copies, node_key(node->src[i]), node_key(sources[i]));
  }
  NodeSpec spec = node_spec(node);
  spec.src = sources;
  return store_intern(program->store, &spec);
}

char *scalar_kernel(Node *node) {
  g_autoptr(GPtrArray) nodes = graph_toposort_where(node, is_arithmetic, NULL);
  if (nodes->len == 0 || nodes->len > MAX_NODES || node->dtype.lanes != 1 ||
      dtype_is_pointer(node->dtype))
    return NULL;
  g_autoptr(Program) program = program_new();
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  Node *copy = NULL;
  for (guint i = 0; i < nodes->len; i++) {
    if ((copy = copy_node(program, copies, nodes_at(nodes, i))) == NULL)
      return NULL;
    g_hash_table_insert(copies, nodes->pdata[i], node_key(copy));
  }
  PrintedKernel printed;
  if (!print_scalar_kernel(program, copy, &printed, NULL))
    return NULL;
  return g_string_free(printed.text, FALSE);
}
