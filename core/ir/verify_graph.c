/* What makes a graph fit for a stage. */
#include "core/base/error.h"
#include "core/ir/graph.h"
#include "core/ir/text.h"
#include "core/ir/verify.h"

static gboolean reject(Node *node, const char *problem, GError **error) {
  g_autofree char *description = node_describe(node);
  g_autofree char *dtype = dtype_to_string(node->dtype);
  return fail(error, ERROR_COMPILE, "a %s of type %s is malformed: %s\n  %s", op_name(node->op),
              dtype, problem, description);
}

static const char *shape_problem(Node *node) {
  for (guint i = 0; node_is(node, OPS_ELEMENTWISE) && i < node->n_src; i++) {
    const Shape *shape = node->src[i]->shape;
    if (shape->rank != 0 && !shape_equal(shape, node->shape))
      return "its operands differ in shape";
  }
  return NULL;
}

static const char *loop_problem(Node *node) {
  for (guint i = 1; node_is(node, OPS(END) | OPS(REDUCE)) && i < node->n_src; i++)
    if (!node_is(node->src[i], OPS(RANGE) | OPS(CONST)))
      return "it closes something that is not a RANGE";
  return NULL;
}

static const char *stage_problem(Node *node, Stage stage) {
  if ((op_info(node->op)->stages & stage) == 0)
    return "this op cannot appear at this stage";
  if (stage == STAGE_TENSOR)
    return node->dtype.lanes != 1 ? "a tensor has no lanes" : shape_problem(node);
  if (stage == STAGE_KERNEL)
    return loop_problem(node);
  if (node_scalar(node) == TYPE_INDEX)
    return "a linear program has no `index` type";
  if (dtype_is_pointer(node->dtype) && node->dtype.lanes != 1)
    return "a linear program has no vector of pointers";
  if (node->op == OP_END && (node->n_src != 2 || node->src[1]->op != OP_RANGE))
    return "in a linear program it closes one RANGE";
  return NULL;
}

static gboolean verify_node(Node *node, Stage stage, GError **error) {
  NodeSpec spec = node_spec(node);
  const char *problem = verify_spec(&spec);
  if (problem == NULL)
    problem = stage_problem(node, stage);
  return problem == NULL || reject(node, problem, error);
}

/* Where a linear program has got to. */
typedef struct {
  GHashTable *listed; /* each instruction so far, to the RANGE or IF whose block holds it */
  GPtrArray *open;    /* the blocks, outermost first */
} Cursor;

static Node *innermost(const Cursor *cursor) {
  return cursor->open->len == 0 ? NULL : nodes_at(cursor->open, cursor->open->len - 1);
}

/* Of these ops, only the first source is read; the others just come before. */
static gboolean reads_source(Node *node, guint position) {
  if (node_is(node, OPS(AFTER) | OPS(RANGE) | OPS(IF)))
    return position == 0;
  return node->op == OP_STORE || node_scalar(node) != TYPE_VOID;
}

static const char *order_problem(Cursor *cursor, Node *node) {
  if (node->op == OP_LINEAR || g_hash_table_contains(cursor->listed, node))
    return "it is listed twice";
  for (guint i = 0; i < node->n_src; i++) {
    gpointer block = NULL;
    if (!g_hash_table_lookup_extended(cursor->listed, node->src[i], NULL, &block))
      return "it comes before one of its sources";
    if (block != NULL && reads_source(node, i) && !g_ptr_array_find(cursor->open, block, NULL))
      return "it uses a value from a block that has ended";
  }
  if (node_is(node, OPS(END) | OPS(ENDIF))) {
    if (innermost(cursor) != node->src[1])
      return "it does not close the innermost block";
    g_ptr_array_set_size(cursor->open, (gint)cursor->open->len - 1);
  }
  if (node_is(node, OPS(RANGE) | OPS(IF)))
    g_ptr_array_add(cursor->open, node_key(node));
  g_hash_table_insert(cursor->listed, node_key(node), node_key(innermost(cursor)));
  return NULL;
}

static gboolean verify_linear(Node *linear, GError **error) {
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  Cursor cursor = {listed, open};
  for (guint i = 0; i < linear->n_src; i++) {
    if (!verify_node(linear->src[i], STAGE_PROGRAM, error))
      return FALSE;
    const char *problem = order_problem(&cursor, linear->src[i]);
    if (problem != NULL)
      return reject(linear->src[i], problem, error);
  }
  return open->len == 0 || reject(innermost(&cursor), "nothing closes it", error);
}

gboolean verify_graph(Node *root, Stage stage, GError **error) {
  if (root->op != (stage == STAGE_PROGRAM ? OP_LINEAR : OP_SINK))
    return reject(root, "it cannot be the root at this stage", error);
  if (stage == STAGE_PROGRAM)
    return verify_linear(root, error);
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++)
    if (!verify_node(nodes_at(nodes, i), stage, error))
      return FALSE;
  return root->open->count == 0 || reject(root->open->scopes[0], "nothing closes it", error);
}
