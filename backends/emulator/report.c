/* What the emulator tells the user: faults, and the listing of values. */
#include "backends/emulator/emulator.h"
#include "backends/emulator/machine.h"
#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/text.h"

enum { MAX_LOGGED_THREADS = 32, MAX_LOGGED_LANES = 32 };

char *region_describe(const Machine *machine, const Region *region) {
  Node *define = region->define;
  if (define->op == OP_DEFINE_GLOBAL)
    return g_strdup_printf("the buffer '%s'",
                           program_buffer(machine->program, (guint)define->arg[ARG_SLOT])->name);
  return g_strdup_printf("%s %" G_GINT64_FORMAT,
                         define->op == OP_DEFINE_LOCAL ? "local memory" : "register",
                         define->arg[ARG_ID]);
}

/* The SPECIALs, and the loops that `operation` is in. */
static void append_indices(GString *out, const Machine *machine, const Operation *operation,
                           guint thread) {
  const char *separator = "\n  with ";
  for (guint i = 0; i < operation->position; i++) {
    const Operation *earlier = &machine->operations[i];
    if (earlier->node->op != OP_SPECIAL &&
        (earlier->node->op != OP_RANGE || earlier->end < operation->position))
      continue;
    g_autofree char *name = node_describe(earlier->node);
    g_string_append_printf(out, "%s%s (%%%u) = ", separator, name, i);
    wide_append(out, operation_integer(earlier, thread, 0));
    separator = ", ";
  }
}

gboolean machine_fault(const Machine *machine, const Operation *operation, guint thread,
                       const char *format, ...) {
  g_autoptr(GString) message = g_string_new(NULL);
  g_string_printf(message, "kernel %u, instruction %%%u (%s): ", machine->kernel,
                  operation->position, op_name(operation->node->op));
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(message, format, arguments);
  va_end(arguments);
  if (node_is(operation->node, OPS(LOAD) | OPS(STORE))) {
    g_autofree char *address = node_describe(operation->node->src[0]);
    g_string_append_printf(message, "\n  at %s", address);
  }
  append_indices(message, machine, operation, thread);
  return fail(machine->error, ERROR_RUN, "%s", message->str);
}

static void append_lanes(GString *out, const Operation *operation, guint thread) {
  guint lanes = operation->node->dtype.lanes;
  g_string_append(out, lanes > 1 ? " (" : " ");
  for (guint lane = 0; lane < MIN(lanes, MAX_LOGGED_LANES); lane++) {
    g_string_append(out, lane > 0 ? ", " : "");
    value_append(out, node_scalar(operation->node), operation_values(operation, thread)[lane]);
  }
  g_string_append(out, lanes > MAX_LOGGED_LANES ? ", …)" : lanes > 1 ? ")" : "");
}

/* One value for each thread, or a dash for one that is masked off. */
static void append_threads(GString *out, const Machine *machine, const Operation *operation,
                           const Operation *block) {
  for (guint thread = 0, next = 0; thread < MIN(machine->threads, MAX_LOGGED_THREADS); thread++) {
    gboolean active = next < block->n_active && block->active[next] == thread;
    next += (guint)active;
    if (active)
      append_lanes(out, operation, thread);
    else
      g_string_append(out, " -");
  }
  g_string_append(out, machine->threads > MAX_LOGGED_THREADS ? " …\n" : "\n");
}

void machine_log(Machine *machine, const Operation *operation) {
  GString *log = machine->log;
  const Operation *shown = operation->node->op == OP_STORE ? operation->sources[1] : operation;
  if (shown->values == NULL || node_is(operation->node, OPS_CONSTANT) ||
      log->len > MAX_VALUE_LOG_BYTES)
    return;
  g_autofree char *dtype = dtype_to_string(shown->node->dtype);
  g_string_append_printf(log, "  %%%-4u %-10s %-10s", operation->position,
                         op_name(operation->node->op), dtype);
  append_threads(log, machine, shown,
                 operation->node->op == OP_RANGE ? operation : operation->outer);
  if (log->len > MAX_VALUE_LOG_BYTES)
    g_string_append_printf(log, "… the listing stops at %d MiB\n", MAX_VALUE_LOG_BYTES >> 20);
}
