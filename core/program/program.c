#include "core/program/program.h"

static void buffer_free(gpointer data) {
  BufferInfo *buffer = data;
  g_free(buffer->name);
  g_clear_pointer(&buffer->data, g_bytes_unref);
  g_free(buffer);
}

static void variable_free(gpointer data) {
  VariableInfo *variable = data;
  g_free(variable->name);
  g_free(variable);
}

static void kernel_free(gpointer data) {
  Kernel *kernel = data;
  g_free(kernel->name);
  g_free(kernel->options);
  g_free(kernel);
}

Program *program_new(void) {
  Program *program = g_new0(Program, 1);
  program->store = store_new();
  program->buffers = g_ptr_array_new_with_free_func(buffer_free);
  program->variables = g_ptr_array_new_with_free_func(variable_free);
  program->origins = g_array_new(FALSE, FALSE, sizeof(NodeOrigin));
  program->kernels = g_ptr_array_new_with_free_func(kernel_free);
  return program;
}

void program_free(Program *program) {
  store_free(program->store);
  g_ptr_array_unref(program->buffers);
  g_ptr_array_unref(program->variables);
  g_array_unref(program->origins);
  g_ptr_array_unref(program->kernels);
  g_free(program);
}

guint program_add_buffer(Program *program, const char *name, BufferRole role, ScalarType type,
                         guint rank, const gint64 *shape, GBytes *data) {
  BufferInfo *buffer = g_new(BufferInfo, 1);
  *buffer = (BufferInfo){g_strdup(name), role, type, rank, .data = data};
  for (guint axis = 0; axis < rank; axis++)
    buffer->shape[axis] = shape[axis];
  g_ptr_array_add(program->buffers, buffer);
  return program->buffers->len - 1;
}

VariableInfo *program_add_variable(Program *program, const char *name, gint64 min, gint64 max) {
  VariableInfo *variable = g_new(VariableInfo, 1);
  *variable = (VariableInfo){g_strdup(name), min, max};
  g_ptr_array_add(program->variables, variable);
  return variable;
}

Kernel *program_add_kernel(Program *program, const char *name, Node *graph) {
  Kernel *kernel = g_new(Kernel, 1);
  *kernel = (Kernel){g_strdup(name), graph};
  g_ptr_array_add(program->kernels, kernel);
  return kernel;
}

gint program_find_variable(const Program *program, const char *name) {
  for (guint i = 0; i < program->variables->len; i++) {
    const VariableInfo *variable = g_ptr_array_index(program->variables, i);
    if (g_str_equal(variable->name, name))
      return (gint)i;
  }
  return -1;
}

guint program_home(const Program *program, guint slot) {
  const BufferInfo *buffer = program_buffer(program, slot);
  return buffer->is_guest ? buffer->host : slot;
}

gboolean program_shares_memory(const Program *program) {
  for (guint slot = 0; slot < program->buffers->len; slot++)
    if (program_buffer(program, slot)->is_guest)
      return TRUE;
  return FALSE;
}

gint64 buffer_count(const BufferInfo *buffer) {
  gint64 count = 1;
  for (guint axis = 0; axis < buffer->rank; axis++)
    if (__builtin_mul_overflow(count, buffer->shape[axis], &count))
      count = G_MAXINT64;
  return count;
}
