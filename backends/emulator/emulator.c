#include "backends/emulator/emulator.h"

#include "backends/emulator/machine.h"
#include "backends/runtime/clock.h"
#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/arith.h"

typedef struct {
  const Program *program;
  Launch *launches;
  GString *log;       /* until the first run has filled it */
  gdouble *kernel_ms; /* or NULL */
  GlobalReads reads;
} Emulator;

/* Values */

static void compute_elementwise(const Operation *operation, guint thread) {
  Node *node = operation->node;
  ScalarType from = node_scalar(node->src[node->n_src - 1]);
  ScalarType to = node_scalar(node);
  Value *result = operation_values(operation, thread);
  for (guint lane = 0; lane < node->dtype.lanes; lane++) {
    Value operands[3];
    for (guint i = 0; i < node->n_src; i++)
      operands[i] = operation_values(operation->sources[i], thread)[lane];
    if (node->op == OP_CAST)
      result[lane] = value_cast(to, from, operands[0]);
    else if (node->op == OP_BITCAST)
      result[lane] = value_from_bits(to, value_to_bits(from, operands[0]));
    else
      arith_apply(node->op, from, operands, &result[lane]);
  }
}

static void compute_pick(const Operation *operation, guint thread) {
  for (guint lane = 0; lane < operation->node->dtype.lanes; lane++)
    operation_values(operation, thread)[lane] =
        operation_values(operation->sources[0], thread)[operation->node->arg[lane]];
}

static void compute_join(const Operation *operation, guint thread) {
  Value *result = operation_values(operation, thread);
  for (guint i = 0; i < operation->node->n_src; i++)
    result = mempcpy(result, operation_values(operation->sources[i], thread),
                     operation->node->src[i]->dtype.lanes * sizeof(Value));
}

static void compute_special(const Machine *machine, const Operation *operation, guint thread) {
  gint64 dim = operation->node->arg[ARG_SPECIAL_DIM];
  gint64 rest = thread;
  for (gint64 faster = 0; faster < dim; faster++)
    rest /= machine->grid.local[faster];
  gboolean local = operation->node->arg[ARG_SPECIAL_AXIS] == AXIS_LOCAL;
  operation_values(operation, thread)->i =
      local ? rest % machine->grid.local[dim] : machine->group[dim];
}

static gboolean execute_thread(Machine *machine, const Operation *operation, guint thread) {
  switch (operation->node->op) {
  case OP_LOAD:
  case OP_STORE:
    return machine_access(machine, operation, thread);
  case OP_SPECIAL:
    compute_special(machine, operation, thread);
    return TRUE;
  case OP_GEP:
    compute_pick(operation, thread);
    return TRUE;
  case OP_VECTORIZE:
  case OP_CAT:
    compute_join(operation, thread);
    return TRUE;
  default:
    compute_elementwise(operation, thread);
    return TRUE;
  }
}

static gboolean execute(Machine *machine, const Operation *operation) {
  const Operation *block = operation->outer;
  if (operation->node->op == OP_WMMA)
    return machine_multiply(machine, operation);
  if (operation->node->op == OP_BARRIER) {
    machine->phase++;
    return block->n_active == machine->threads ||
           machine_fault(machine, operation, block->active[0],
                         "only %u of the work-group's %u threads reach the barrier",
                         block->n_active, machine->threads);
  }
  if (operation->node->op != OP_STORE &&
      (operation->values == NULL || node_is(operation->node, OPS_CONSTANT | OPS(DEFINE_VAR))))
    return TRUE;
  for (guint i = 0; i < block->n_active; i++)
    if (!execute_thread(machine, operation, block->active[i]))
      return FALSE;
  return TRUE;
}

/* Control flow */

/* Keeps those of `candidates` that take a turn of the block: each by its own count or condition. */
static gboolean admit(Operation *opener, const Operation *candidates, gboolean first_turn) {
  guint admitted = 0;
  for (guint i = 0; i < candidates->n_active; i++) {
    guint thread = candidates->active[i];
    Wide turn = 0;
    if (opener->node->op == OP_RANGE) {
      Value *counter = operation_values(opener, thread);
      turn = counter->i = first_turn ? 0 : counter->i + 1;
    }
    if (turn < operation_integer(opener->sources[0], thread, 0))
      opener->active[admitted++] = thread;
  }
  opener->n_active = admitted;
  return admitted > 0;
}

static gboolean run_group(Machine *machine) {
  for (guint position = 0; position < machine->n_operations; position++) {
    Operation *operation = &machine->operations[position];
    if (node_is(operation->node, OPS(RANGE) | OPS(IF))) {
      position = admit(operation, operation->outer, TRUE) ? position : operation->end;
    } else if (operation->node->op == OP_END) {
      Operation *range = &machine->operations[operation->outer->position];
      position = admit(range, range, FALSE) ? range->position : position;
    } else if (!execute(machine, operation)) {
      return FALSE;
    }
    if (machine->log != NULL)
      machine_log(machine, &machine->operations[position]);
  }
  return TRUE;
}

/* Kernels */

static void start_group(Machine *machine, gint64 number) {
  for (guint dim = 0; dim < LAUNCH_DIMS; number /= machine->grid.global[dim++])
    machine->group[dim] = number % machine->grid.global[dim];
  machine->phase++;
  for (guint i = 0; i < machine->private_regions->len; i++) {
    const Region *region = g_ptr_array_index(machine->private_regions, i);
    memset(region->written, FALSE,
           (gsize)region->size * (region->define->op == OP_DEFINE_REG ? machine->threads : 1));
  }
  if (machine->log != NULL && machine->log->len <= MAX_VALUE_LOG_BYTES)
    g_string_append_printf(machine->log,
                           "kernel %u, work-group (%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT
                           ", %" G_GINT64_FORMAT ")\n",
                           machine->kernel, machine->group[0], machine->group[1],
                           machine->group[2]);
}

static gboolean size_work_group(Machine *machine) {
  const Target *target = machine->program->target;
  gint64 threads = grid_volume(machine->grid.local);
  machine->threads = (guint)threads;
  return threads <= MAX(target->max_local_size, 1) ||
         fail(machine->error, ERROR_RUN,
              "kernel %u has work-groups of %" G_GINT64_FORMAT " threads, and %s allows %u",
              machine->kernel, threads, target->name, MAX(target->max_local_size, 1));
}

static gboolean run_kernel(Emulator *emulator, guint kernel, Memory *memory, guint8 **written,
                           GError **error) {
  const Program *program = emulator->program;
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GPtrArray) regions = g_ptr_array_new();
  Machine machine = {program,
                     kernel,
                     memory,
                     written,
                     emulator->log,
                     &emulator->reads,
                     .private_regions = regions,
                     .arena = arena,
                     .error = error};
  if (!launch_grid(&emulator->launches[kernel], program, memory, &machine.grid, error))
    return FALSE;
  if (grid_is_empty(&machine.grid))
    return TRUE;
  if (!size_work_group(&machine) || !machine_load(&machine, program_kernel(program, kernel)->graph))
    return FALSE;
  for (gint64 number = 0; number < grid_volume(machine.grid.global); number++) {
    start_group(&machine, number);
    if (!run_group(&machine))
      return FALSE;
  }
  return TRUE;
}

static gboolean run(gpointer executable, Memory *memory, gdouble *milliseconds, GError **error) {
  Emulator *emulator = executable;
  const Program *program = emulator->program;
  g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
  for (guint slot = 0; slot < program->buffers->len; slot++)
    g_ptr_array_add(written, program_buffer(program, slot)->role == BUFFER_RESULT
                                 ? g_malloc0(memory_array(memory, slot)->count + 1)
                                 : NULL);
  gdouble start = clock_ms();
  for (guint kernel = 0; kernel < program->kernels->len; kernel++) {
    gdouble began = clock_ms();
    if (!run_kernel(emulator, kernel, memory, (guint8 **)written->pdata, error))
      return FALSE;
    if (emulator->kernel_ms != NULL)
      emulator->kernel_ms[kernel] = clock_ms() - began;
  }
  *milliseconds = clock_ms() - start;
  emulator->log = NULL;
  return TRUE;
}

static void emulator_free(gpointer executable) {
  Emulator *emulator = executable;
  g_free(emulator->launches);
  g_free(emulator);
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  Emulator *emulator = g_new(Emulator, 1);
  *emulator = (Emulator){program, g_new(Launch, program->kernels->len), options->value_log,
                         options->kernel_ms};
  for (guint kernel = 0; emulator != NULL && kernel < program->kernels->len; kernel++)
    if (!launch_prepare(&emulator->launches[kernel], program, kernel, error))
      g_clear_pointer(&emulator, emulator_free);
  return emulator;
}

gboolean emulator_count_reads(const Program *program, Memory *memory, GlobalReads *reads,
                              GError **error) {
  Emulator *emulator = build(program, &(BuildOptions){0}, error);
  if (emulator == NULL)
    return FALSE;
  gdouble milliseconds = 0;
  gboolean has_run = run(emulator, memory, &milliseconds, error);
  *reads = emulator->reads;
  emulator_free(emulator);
  return has_run;
}

static gboolean check(const Target *target, GError **error) {
  return TRUE;
}

const Backend emulator_backend = {
    .name = "interp",
    .description = "Emulates any target, and checks every access",
    .default_target = "cpu",
    .check = check,
    .build = build,
    .run = run,
    .free = emulator_free,
};
