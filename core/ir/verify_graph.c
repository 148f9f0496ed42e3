/* What makes a graph fit for a stage. */
#include <string.h>

#include "core/base/error.h"
#include "core/base/id_map.h"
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

typedef struct {
  guint8 *fit; /* by id: the stages that a node is fit for, as are all under it */
  Stage stage;
} Check;

static gboolean is_unchecked(Node *node, gpointer data) {
  const Check *check = data;
  return (check->fit[node->id] & check->stage) == 0;
}

static gboolean verify_node(const Check *check, Node *node, GError **error) {
  NodeSpec spec = node_spec(node);
  const char *problem = check->fit[node->id] != 0 ? NULL : verify_spec(&spec);
  if (problem == NULL)
    problem = stage_problem(node, check->stage);
  if (problem != NULL)
    return reject(node, problem, error);
  check->fit[node->id] |= (guint8)check->stage;
  return TRUE;
}

/* In place of the id of a block. */
#define NO_BLOCK (ID_NONE - 1)

/* Where a linear program has got to. */
typedef struct {
  IdMap *listed;   /* each instruction so far, to the RANGE or IF whose block holds it */
  GPtrArray *open; /* the blocks, outermost first */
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

static gboolean is_open(const Cursor *cursor, guint32 block) {
  for (guint i = cursor->open->len; block != NO_BLOCK && i-- > 0;)
    if (nodes_at(cursor->open, i)->id == block)
      return TRUE;
  return block == NO_BLOCK;
}

static const char *order_problem(Cursor *cursor, Node *node) {
  if (node->op == OP_LINEAR || id_map_has(cursor->listed, node->id))
    return "it is listed twice";
  for (guint i = 0; i < node->n_src; i++) {
    guint32 block = id_map_get(cursor->listed, node->src[i]->id);
    if (block == ID_NONE)
      return "it comes before one of its sources";
    if (reads_source(node, i) && !is_open(cursor, block))
      return "it uses a value from a block that has ended";
  }
  if (node_is(node, OPS(END) | OPS(ENDIF))) {
    if (innermost(cursor) != node->src[1])
      return "it does not close the innermost block";
    g_ptr_array_set_size(cursor->open, (gint)cursor->open->len - 1);
  }
  if (node_is(node, OPS(RANGE) | OPS(IF)))
    g_ptr_array_add(cursor->open, node_key(node));
  id_map_set(cursor->listed, node->id, cursor->open->len > 0 ? innermost(cursor)->id : NO_BLOCK);
  return NULL;
}

static gboolean verify_linear(const Check *check, Node *linear, GError **error) {
  g_autoptr(IdMap) listed = id_map_new();
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  Cursor cursor = {listed, open};
  for (guint i = 0; i < linear->n_src; i++) {
    if (!verify_node(check, linear->src[i], error))
      return FALSE;
    const char *problem = order_problem(&cursor, linear->src[i]);
    if (problem != NULL)
      return reject(linear->src[i], problem, error);
  }
  return open->len == 0 || reject(innermost(&cursor), "nothing closes it", error);
}

gboolean verify_graph_again(GByteArray *fit, Node *root, Stage stage, GError **error) {
  if (root->op != (stage == STAGE_PROGRAM ? OP_LINEAR : OP_SINK))
    return reject(root, "it cannot be the root at this stage", error);
  guint known = fit->len;
  if (known <= root->id)
    memset(g_byte_array_set_size(fit, root->id + 1)->data + known, 0, root->id + 1 - known);
  Check check = {fit->data, stage};
  if (stage == STAGE_PROGRAM)
    return verify_linear(&check, root, error);
  g_autoptr(GPtrArray) nodes = graph_toposort_where(root, is_unchecked, &check);
  for (guint i = 0; i < nodes->len; i++)
    if (!verify_node(&check, nodes_at(nodes, i), error))
      return FALSE;
  return root->open->count == 0 || reject(root->open->scopes[0], "nothing closes it", error);
}

gboolean verify_graph(Node *root, Stage stage, GError **error) {
  g_autoptr(GByteArray) fit = g_byte_array_new();
  return verify_graph_again(fit, root, stage, error);
}
