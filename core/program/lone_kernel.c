/* The declarations are words: the number of buffers, then the role, type, rank and shape of each,
 * and then the range of each variable. The variables' names are in the graph. */
#include "core/program/lone_kernel.h"

#include "core/base/cache.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/program/packing.h"

static void add_once(GArray *numbers, guint number) {
  for (guint i = 0; i < numbers->len; i++)
    if (g_array_index(numbers, guint, i) == number)
      return;
  g_array_append_val(numbers, number);
}

static gboolean find_uses(LoneKernel *lone, const Program *program, const GPtrArray *nodes) {
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_DEFINE_GLOBAL) {
      if ((guint64)node->arg[ARG_SLOT] >= program->buffers->len)
        return FALSE;
      add_once(lone->slots, (guint)node->arg[ARG_SLOT]);
    } else if (node->op == OP_DEFINE_VAR) {
      gint position = program_find_variable(program, node->name);
      if (position < 0)
        return FALSE;
      add_once(lone->variables, (guint)position);
    }
  }
  return TRUE;
}

static void put(GArray *words, gint64 word) {
  g_array_append_val(words, word);
}

static GBytes *declare(const LoneKernel *lone, const Program *program, LonePurpose purpose) {
  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(gint64));
  put(words, lone->slots->len);
  for (guint i = 0; i < lone->slots->len; i++) {
    BufferInfo buffer = *program_buffer(program, g_array_index(lone->slots, guint, i));
    if (purpose == LONE_TO_COMPILE)
      buffer = (BufferInfo){NULL, BUFFER_INPUT, buffer.type, 1, {buffer_count(&buffer)}};
    put(words, buffer.role);
    put(words, buffer.type);
    put(words, buffer.rank);
    g_array_append_vals(words, buffer.shape, buffer.rank);
  }
  for (guint i = 0; i < lone->variables->len; i++) {
    const VariableInfo *variable =
        program->variables->pdata[g_array_index(lone->variables, guint, i)];
    put(words, variable->min);
    put(words, variable->max);
  }
  return g_bytes_new(words->data, words->len * sizeof(gint64));
}

static gint compare_slots(gconstpointer a, gconstpointer b) {
  return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

LoneKernel *lone_kernel_new(const Program *program, Node *graph, LonePurpose purpose) {
  g_autoptr(LoneKernel) lone = g_new(LoneKernel, 1);
  *lone = (LoneKernel){program->target, g_array_new(FALSE, FALSE, sizeof(guint)),
                       g_array_new(FALSE, FALSE, sizeof(guint))};
  g_autoptr(GPtrArray) nodes = graph_toposort(graph);
  if (!find_uses(lone, program, nodes))
    return NULL;
  if (purpose == LONE_TO_LOWER)
    g_array_sort(lone->slots, compare_slots);
  g_autoptr(Packer) packer = packer_new(lone->slots);
  for (guint i = 0; i < nodes->len; i++)
    packer_add(packer, nodes_at(nodes, i));
  lone->graph = packer_take(packer);
  lone->declarations = declare(lone, program, purpose);
  lone->form = cache_key_new(program->target->name, lone->declarations, lone->graph);
  return g_steal_pointer(&lone);
}

void lone_kernel_free(LoneKernel *lone) {
  g_array_unref(lone->slots);
  g_array_unref(lone->variables);
  g_clear_pointer(&lone->form, g_bytes_unref);
  g_clear_pointer(&lone->declarations, g_bytes_unref);
  g_clear_pointer(&lone->graph, g_bytes_unref);
  g_free(lone);
}

Program *lone_kernel_program(const LoneKernel *lone, const char *name) {
  Program *program = program_new();
  program->target = lone->target;
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  unpack_nodes(lone->graph, program->store, NULL, nodes);
  program_add_kernel(program, name, nodes_at(nodes, nodes->len - 1));
  const gint64 *word = g_bytes_get_data(lone->declarations, NULL);
  for (gint64 n_buffers = *word++; n_buffers > 0; n_buffers--, word += 3 + word[2])
    program_add_buffer(program, "", (BufferRole)word[0], (ScalarType)word[1], (guint)word[2],
                       word + 3, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op != OP_DEFINE_VAR || program_find_variable(program, node->name) >= 0)
      continue;
    program_add_variable(program, node->name, word[0], word[1]);
    word += 2;
  }
  return program;
}
