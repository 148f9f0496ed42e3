#include "backends/codegen/launch.h"

#include "core/base/error.h"
#include "core/ir/arg.h"

static gboolean check_global(const Program *program, Node *global, GError **error) {
  gint64 slot = global->arg[ARG_SLOT];
  if (slot < 0 || slot >= program->buffers->len)
    return fail(error, ERROR_COMPILE, "it uses slot %" G_GINT64_FORMAT ", which the program lacks",
                slot);
  const BufferInfo *buffer = program_buffer(program, (guint)slot);
  if (scalar_size(node_scalar(global)) != scalar_size(buffer->type))
    return fail(error, ERROR_COMPILE, "it takes the %s buffer '%s' for one of %s",
                scalar_name(buffer->type), buffer->name, scalar_name(node_scalar(global)));
  if (global->arg[ARG_SIZE] < 0 || global->arg[ARG_SIZE] > buffer_count(buffer))
    return fail(error, ERROR_COMPILE,
                "it claims %" G_GINT64_FORMAT
                " elements of the buffer '%s', which has %" G_GINT64_FORMAT,
                global->arg[ARG_SIZE], buffer->name, buffer_count(buffer));
  return TRUE;
}

static gboolean check_variable(const Program *program, Node *node, GError **error) {
  gint position = program_find_variable(program, node->name);
  if (position < 0)
    return fail(error, ERROR_COMPILE, "it uses the variable '%s', which the program lacks",
                node->name);
  const VariableInfo *variable = g_ptr_array_index(program->variables, position);
  ScalarType type = node_scalar(node);
  if (scalar_is_float(type) || variable->min < MAX(node->bounds.min, scalar_min(type)) ||
      variable->max > MIN(node->bounds.max, scalar_max(type)))
    return fail(error, ERROR_COMPILE,
                "it does not allow for every value of the variable '%s', from %" G_GINT64_FORMAT
                " to %" G_GINT64_FORMAT,
                variable->name, variable->min, variable->max);
  return TRUE;
}

static gboolean add_special(Launch *launch, Node *special, GError **error) {
  gint64 dim = special->arg[ARG_SPECIAL_DIM];
  gboolean local = special->arg[ARG_SPECIAL_AXIS] == AXIS_LOCAL;
  Node **count = local ? &launch->local[dim] : &launch->global[dim];
  if (*count != NULL && *count != special->src[0])
    return fail(error, ERROR_COMPILE, "two SPECIALs give different counts to %s dim %d",
                local ? "local" : "global", (int)dim);
  *count = special->src[0];
  return TRUE;
}

static gboolean inspect(Launch *launch, const Program *program, Node *node, GError **error) {
  switch (node->op) {
  case OP_DEFINE_GLOBAL:
    return check_global(program, node, error);
  case OP_DEFINE_VAR:
    return check_variable(program, node, error);
  case OP_SPECIAL:
    return add_special(launch, node, error);
  default:
    return TRUE;
  }
}

gboolean launch_prepare(Launch *launch, const Program *program, guint kernel, GError **error) {
  Node *linear = program_kernel(program, kernel)->graph;
  *launch = (Launch){0};
  if (linear->op != OP_LINEAR)
    return fail(error, ERROR_COMPILE, "kernel %u has not been lowered to a linear program", kernel);
  for (guint i = 0; i < linear->n_src; i++)
    if (!inspect(launch, program, linear->src[i], error)) {
      g_prefix_error(error, "kernel %u does not fit its program: ", kernel);
      return FALSE;
    }
  return TRUE;
}

static gboolean evaluate_counts(Node *const *counts, const Program *program, const Memory *memory,
                                gint64 *sizes, GError **error) {
  for (guint dim = 0; dim < LAUNCH_DIMS; dim++) {
    sizes[dim] = 1;
    if (counts[dim] != NULL &&
        !size_evaluate(counts[dim], program, memory->variables, &sizes[dim], error))
      return FALSE;
    sizes[dim] = MAX(sizes[dim], 0);
  }
  return TRUE;
}

gboolean launch_grid(const Launch *launch, const Program *program, const Memory *memory, Grid *grid,
                     GError **error) {
  return evaluate_counts(launch->global, program, memory, grid->global, error) &&
         evaluate_counts(launch->local, program, memory, grid->local, error);
}

void launch_largest_work_group(const Launch *launch, gint64 sizes[LAUNCH_DIMS]) {
  for (guint dim = 0; dim < LAUNCH_DIMS; dim++) {
    Node *count = launch->local[dim];
    sizes[dim] = count != NULL ? (gint64)CLAMP(count->bounds.max, 1, G_MAXINT32) : 1;
  }
}

gint64 grid_volume(const gint64 sizes[LAUNCH_DIMS]) {
  Wide volume = 1;
  for (guint dim = 0; dim < LAUNCH_DIMS; dim++)
    volume = MIN(volume * sizes[dim], G_MAXINT64);
  return (gint64)volume;
}
