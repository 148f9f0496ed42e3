/* Works out the buffers, variables and output of a program that was given only as nodes. */
#include "core/base/error.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

enum { MAX_SLOTS = 65536 };

/* A slot that no node has named yet is an empty buffer without a name. */
static BufferInfo *ensure_slot(Program *program, gint64 slot) {
  while (program->buffers->len <= slot)
    program_add_buffer(program, "", BUFFER_RESULT, TYPE_UINT8, 1, (const gint64[]){0}, NULL);
  return program_buffer(program, (guint)slot);
}

static gboolean declare_buffer(Program *program, Node *node, GError **error) {
  gint64 slot = node->arg[ARG_SLOT];
  if (slot >= MAX_SLOTS)
    return fail(error, ERROR_INPUT, "a slot's number must be below %d", MAX_SLOTS);
  BufferInfo used = {NULL, BUFFER_INPUT, node_scalar(node), 1};
  if (node->op == OP_BUFFER)
    for (used.rank = 0; used.rank < node->shape->rank; used.rank++)
      used.shape[used.rank] = node->shape->dims[used.rank].value;
  else
    used.shape[0] = node->arg[ARG_SIZE];
  BufferInfo *buffer = ensure_slot(program, slot);
  if (buffer->name[0] == '\0') {
    gboolean named = node->name != NULL && node->name[0] != '\0';
    used.name = named ? g_strdup(node->name) : g_strdup_printf("data%u", (guint)slot);
    g_free(buffer->name);
    g_clear_pointer(&buffer->data, g_bytes_unref);
    *buffer = used;
  }
  if (scalar_size(used.type) != scalar_size(buffer->type) ||
      buffer_count(&used) > buffer_count(buffer))
    return fail(error, ERROR_INPUT, "slot %u is used with another size or type than it has",
                (guint)slot);
  return TRUE;
}

static gboolean declare_variable(Program *program, Node *node, GError **error) {
  gint position = program_find_variable(program, node->name);
  if (position < 0 && program->variables->len >= MAX_VARIABLES)
    return fail(error, ERROR_INPUT, "too many variables: the limit is %d", MAX_VARIABLES);
  gint64 min = node->arg[ARG_MIN];
  gint64 max = node->arg[ARG_MAX_VALUE];
  const VariableInfo *variable = position >= 0
                                     ? g_ptr_array_index(program->variables, position)
                                     : program_add_variable(program, node->name, min, max);
  return (variable->min >= min && variable->max <= max) ||
         fail(error, ERROR_INPUT, "variable %.60s is used with another range than it has",
              node->name);
}

static void note_binding(Program *program, Node *bind) {
  if (bind->src[0]->op != OP_DEFINE_VAR || bind->src[1]->op != OP_CONST)
    return;
  VariableInfo *variable =
      g_ptr_array_index(program->variables, program_find_variable(program, bind->src[0]->name));
  gint64 value = node_value(bind->src[1]).i;
  if (!variable->bound && value >= variable->min && value <= variable->max) {
    variable->bound = TRUE;
    variable->value = value;
  }
}

/* `written` receives the last buffer that the graph stores to. */
static gboolean declare_graph(Program *program, Node *root, Node **written, GError **error) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node_is(node, OPS(BUFFER) | OPS(DEFINE_GLOBAL)) && !declare_buffer(program, node, error))
      return FALSE;
    if (node->op == OP_DEFINE_VAR && !declare_variable(program, node, error))
      return FALSE;
    if (node->op == OP_BIND)
      note_binding(program, node);
    Node *target = node->op == OP_STORE ? graph_buffer_of(node->src[0]) : NULL;
    if (node->op == OP_ASSIGN || (target != NULL && target->op == OP_DEFINE_GLOBAL))
      *written = target != NULL ? target : node->src[0];
  }
  return TRUE;
}

static void add_result_buffer(Program *program, Node *result) {
  gint64 sizes[MAX_RANK];
  for (guint axis = 0; axis < result->shape->rank; axis++) {
    Dim dim = result->shape->dims[axis];
    sizes[axis] = dim.node != NULL ? (gint64)CLAMP(dim.node->bounds.max, 0, MAX_DIM) : dim.value;
  }
  ScalarType type = node_scalar(result) == TYPE_INDEX ? TYPE_INT64 : node_scalar(result);
  program->output_shape = *result->shape;
  program->output =
      program_add_buffer(program, "out", BUFFER_RESULT, type, result->shape->rank, sizes, NULL);
}

static void choose_output(Program *program, Node *written) {
  program->output = (guint)written->arg[ARG_SLOT];
  const BufferInfo *buffer = program_buffer(program, program->output);
  program->output_shape.rank = buffer->rank;
  for (guint axis = 0; axis < buffer->rank; axis++)
    program->output_shape.dims[axis] = (Dim){buffer->shape[axis], NULL};
}

gboolean program_infer_declarations(Program *program, gboolean has_output, GError **error) {
  Node *written = NULL;
  if (program->graph != NULL && !declare_graph(program, program->graph, &written, error))
    return FALSE;
  for (guint number = 0; number < program->kernels->len; number++)
    if (!declare_graph(program, program_kernel(program, number)->graph, &written, error))
      return FALSE;
  if (has_output)
    return TRUE;
  if (program->graph != NULL)
    add_result_buffer(program, program->graph->src[0]);
  else if (written != NULL)
    choose_output(program, written);
  else
    program->output = program_add_buffer(program, "out", BUFFER_RESULT, TYPE_INT32, 0, NULL, NULL);
  return TRUE;
}
