/* Turns a LINEAR into operations, with room for their values and the memory that they name. */
#include "backends/emulator/machine.h"
#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

#define MAX_MACHINE_BYTES (G_GUINT64_CONSTANT(2) << 30)

/* Zeroed; NULL once the machine has grown too large. */
static gpointer allocate(Machine *machine, Wide count, gsize size) {
  Wide total = machine->allocated + count * (Wide)size;
  machine->allocated = (gsize)MIN(total, (Wide)MAX_MACHINE_BYTES + 1);
  return total <= (Wide)MAX_MACHINE_BYTES ? arena_alloc(machine->arena, (gsize)count * size) : NULL;
}

static Region *region_new(Machine *machine, Node *define) {
  Region *region = arena_array(machine->arena, Region, 1);
  *region = (Region){define, define->arg[ARG_SIZE]};
  if (define->op == OP_DEFINE_GLOBAL) {
    region->data = memory_array(machine->memory, (guint)define->arg[ARG_SLOT])->data;
    region->written = machine->written[define->arg[ARG_SLOT]];
    return region;
  }
  Wide size = (Wide)region->size * define->dtype.width;
  Wide elements = size * (define->op == OP_DEFINE_REG ? machine->threads : 1);
  region->size = (gint64)size;
  region->data = allocate(machine, elements, scalar_size(node_scalar(define)));
  region->written = allocate(machine, elements, 1);
  if (define->op == OP_DEFINE_LOCAL)
    region->sharing = allocate(machine, elements, sizeof(Sharing));
  g_ptr_array_add(machine->private_regions, region);
  return region;
}

static gboolean load_pointer(Machine *machine, Operation *operation) {
  Node *node = operation->node;
  if (node_is(node, OPS_DEFINE)) {
    operation->address.region = region_new(machine, node);
    return TRUE;
  }
  operation->address = operation->sources[0]->address;
  const Operation *index = operation->address.index;
  const Operation *gate = operation->address.gate;
  if (node->op == OP_INDEX && index == NULL) {
    operation->address.index = operation;
    operation->address.gate = node->n_src > 2 ? operation->sources[2] : NULL;
    return TRUE;
  }
  gboolean outgrows_mask = gate != NULL && gate->node->dtype.lanes > 1 && node->op == OP_CAST;
  return (node->op != OP_INDEX && !outgrows_mask) ||
         fail(machine->error, ERROR_COMPILE,
              "kernel %u, instruction %u: the address is not one INDEX into a buffer",
              machine->kernel, operation->position);
}

/* Constants and variables get their values here, once. */
static void load_value(Machine *machine, Operation *operation) {
  Node *node = operation->node;
  operation->values = allocate(machine, (Wide)machine->threads * node->dtype.lanes, sizeof(Value));
  if (operation->values == NULL || !node_is(node, OPS_CONSTANT | OPS(DEFINE_VAR)))
    return;
  for (guint lane = 0; lane < node->dtype.lanes; lane++)
    operation->values[lane] =
        node->op == OP_DEFINE_VAR
            ? (Value){.i = machine->memory
                               ->variables[program_find_variable(machine->program, node->name)]}
            : node_lane_value(node, lane);
  for (guint thread = 1; thread < machine->threads; thread++)
    memcpy(operation_values(operation, thread), operation->values,
           node->dtype.lanes * sizeof(Value));
}

/* Returns the block that the next instruction is in. */
static const Operation *load_block(Machine *machine, Operation *operation) {
  if (node_is(operation->node, OPS(RANGE) | OPS(IF))) {
    operation->active = allocate(machine, machine->threads, sizeof(guint));
    return operation;
  }
  if (!node_is(operation->node, OPS(END) | OPS(ENDIF)))
    return operation->outer;
  machine->operations[operation->outer->position].end = operation->position;
  return operation->outer->outer;
}

static void load_root(Machine *machine) {
  machine->root.active = arena_array(machine->arena, guint, machine->threads);
  for (guint thread = 0; thread < machine->threads; thread++)
    machine->root.active[machine->root.n_active++] = thread;
}

gboolean machine_load(Machine *machine, Node *linear) {
  g_autoptr(GHashTable) operations = g_hash_table_new(NULL, NULL);
  machine->operations = arena_array(machine->arena, Operation, linear->n_src);
  machine->n_operations = linear->n_src;
  load_root(machine);
  const Operation *block = &machine->root;
  for (guint i = 0; i < linear->n_src; i++) {
    Node *node = linear->src[i];
    Operation *operation = &machine->operations[i];
    *operation = (Operation){node, i, arena_array(machine->arena, const Operation *, node->n_src),
                             .outer = block};
    for (guint s = 0; s < node->n_src; s++)
      operation->sources[s] = g_hash_table_lookup(operations, node->src[s]);
    g_hash_table_insert(operations, node_key(node), operation);
    if (dtype_is_pointer(node->dtype) && !load_pointer(machine, operation))
      return FALSE;
    if (!dtype_is_pointer(node->dtype) && node_scalar(node) != TYPE_VOID)
      load_value(machine, operation);
    block = load_block(machine, operation);
  }
  return machine->allocated <= MAX_MACHINE_BYTES ||
         fail(machine->error, ERROR_RUN,
              "kernel %u is too large to emulate: a work-group's values need over %u GiB",
              machine->kernel, (guint)(MAX_MACHINE_BYTES >> 30));
}
