#include "core/eval/call.h"

#include "core/eval/evaluator.h"
#include "core/eval/slopes.h"
#include "core/ir/graph.h"

struct Call {
  Node *node;
  Evaluator *evaluator;
  Node *offset;  /* at which the kernel's one store to the buffer writes; else NULL */
  guint n_loops; /* that this store changes with */

  Tensors *tensors;
  World *outer, inner;
  Slopes slopes;
  gint64 turns[MAX_SLOPES];
  gboolean is_by_turns, has_run;
};

/* Of a scalar access to a global buffer; else NULL. */
static Node *offset_of(Node *access) {
  Node *address = access->src[0];
  gboolean is_scalar = address->op == OP_INDEX && dtype_pointee(address->dtype).lanes == 1;
  return is_scalar ? address->src[1] : NULL;
}

static gint64 slot_of(Node *access) {
  Node *buffer = graph_buffer_of(access->src[0]);
  return buffer != NULL && buffer->op == OP_DEFINE_GLOBAL ? buffer->arg[ARG_SLOT] : -1;
}

gboolean kernel_has_separate_turns(Node *kernel) {
  g_autoptr(GPtrArray) nodes = graph_toposort(kernel);
  g_autoptr(GPtrArray) stores = g_ptr_array_new();
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node_is(node, OPS(DEFINE_LOCAL) | OPS(DEFINE_REG) | OPS(SPECIAL) | OPS(WMMA)))
      return FALSE;
    if (node->op == OP_STORE)
      g_ptr_array_add(stores, node_key(node));
  }
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    for (guint j = 0; j < stores->len && node_is(node, OPS(LOAD) | OPS(STORE)); j++) {
      Node *store = nodes_at(stores, j);
      if (slot_of(node) == slot_of(store) &&
          (offset_of(node) == NULL || offset_of(node) != offset_of(store)))
        return FALSE;
    }
  }
  return TRUE;
}

/* Those of more than one turn that no reduction closes. */
static guint count_loops(Node *store) {
  g_autoptr(GPtrArray) nodes = graph_toposort(store);
  g_autoptr(GHashTable) loops = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_RANGE && node->bounds.max > 0)
      g_hash_table_add(loops, node_key(node));
    for (guint j = 1; j < node->n_src && node_is(node, OPS(REDUCE) | OPS(END)); j++)
      g_hash_table_remove(loops, node->src[j]);
  }
  return g_hash_table_size(loops);
}

Call *call_new(Node *node) {
  Call *call = g_new0(Call, 1);
  call->node = node;
  call->evaluator = evaluator_new(node->src[0], NULL);
  const GPtrArray *stores = evaluator_plan(call->evaluator)->stores;
  for (guint i = 0; i < stores->len; i++) {
    if (slot_of(nodes_at(stores, i)) != node->arg[ARG_SLOT])
      continue;
    call->offset = offset_of(nodes_at(stores, i));
    call->n_loops = MAX(call->n_loops, count_loops(nodes_at(stores, i)));
  }
  if (!kernel_has_separate_turns(node->src[0]))
    call->offset = NULL;
  return call;
}

void call_free(Call *call) {
  evaluator_free(call->evaluator);
  world_clear(&call->inner);
  g_free(call);
}

static Cell initial_element(Call *call, gint64 slot, gint64 position, ScalarType type) {
  Node *node = call->node;
  for (guint i = 1; i < node->n_src; i += 2)
    if (node->src[i]->arg[ARG_SLOT] == slot)
      return tensors_element(call->tensors, node->src[i + 1], position);
  world_fail(call->outer, OUTCOME_BAD_ACCESS,
             "it reads %s[%" G_GINT64_FORMAT "], which was never written", node->name, position);
  return cell_zero(type);
}

static Cell choose(const Unknown *unknown, gpointer data) {
  Call *call = data;
  Cell cell = cell_zero(TYPE_INDEX);
  if (unknown->kind == UNKNOWN_MEMORY) {
    cell =
        initial_element(call, key_id(unknown->place.key), unknown->place.position, unknown->type);
  } else if (unknown->kind == UNKNOWN_VARIABLE) {
    cell = world_variable(call->outer, unknown->node);
    cell.type = (guint8)unknown->type;
  }
  for (guint i = 0; i < call->slopes.n_loops && unknown->kind == UNKNOWN_TURN; i++)
    if (call->slopes.loops[i].loop == unknown->node)
      cell.value.i = call->turns[i];
  if (call->outer->outcome != OUTCOME_DONE)
    world_stop(&call->inner, call->outer->outcome);
  return cell;
}

void call_begin(Call *call, Tensors *tensors, World *world) {
  call->tensors = tensors;
  call->outer = world;
  call->has_run = FALSE;
  world_clear(&call->inner);
  call->inner = (World){.choose = choose, .chooser_data = call, .errors = world->errors};
  if (call->offset != NULL)
    slopes_measure(&call->slopes, call->offset, NULL, world);
  /* Where the address does not tell a loop's turn, any of them may be the one to write. */
  call->is_by_turns =
      call->offset != NULL && call->slopes.is_exact && call->slopes.n_loops >= call->n_loops;
}

static void run(Call *call, Extent extent) {
  World *inner = &call->inner, *outer = call->outer;
  world_reset(inner);
  inner->extent = extent;
  gint64 budget = inner->budget = outer->budget;
  evaluator_run(call->evaluator, inner);
  world_spend(outer, budget - inner->budget);
  if (inner->problem != NULL)
    world_fail(outer, inner->outcome, "in the kernel of %s, %s", call->node->name, inner->problem);
  else if (inner->outcome == OUTCOME_EXHAUSTED)
    world_stop(outer, OUTCOME_EXHAUSTED);
}

Cell call_element(Call *call, gint64 position) {
  gint64 slot = call->node->arg[ARG_SLOT];
  ScalarType type = node_scalar(call->node);
  if (call->is_by_turns && slopes_solve(&call->slopes, position, call->turns) != 0)
    return cell_reinterpret(initial_element(call, slot, position, type), type);
  if (call->is_by_turns || !call->has_run)
    run(call, call->is_by_turns ? EXTENT_SOME_OUTPUTS : EXTENT_WHOLE);
  call->has_run = TRUE;
  const Cell *written =
      cell_map_find(&call->inner.writes, (Place){region_key(REGION_GLOBAL, slot, 0), position});
  return cell_reinterpret(written != NULL ? *written : initial_element(call, slot, position, type),
                          type);
}
