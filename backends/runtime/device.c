#include "backends/runtime/device.h"

typedef enum { SLOT_UNUSED, SLOT_READ, SLOT_WRITTEN } SlotUse;

typedef struct {
  const Driver *driver;
  const Program *program;
  GPtrArray *codes;
  SlotUse *uses;
  gpointer device;
  gdouble *kernel_ms; /* or NULL */
} DeviceExecutable;

static SlotUse *find_uses(const Program *program, const GPtrArray *codes) {
  SlotUse *uses = g_new0(SlotUse, program->buffers->len);
  for (guint kernel = 0; kernel < codes->len; kernel++) {
    const Code *code = g_ptr_array_index(codes, kernel);
    for (guint i = 0; i < code->buffers->len; i++) {
      const Buffer *buffer = code_buffer(code, i);
      if (buffer_is_parameter(buffer))
        uses[buffer->slot] = buffer->written ? SLOT_WRITTEN : MAX(uses[buffer->slot], SLOT_READ);
    }
  }
  return uses;
}

gpointer device_executable_new(const Driver *driver, const Capabilities *capabilities,
                               const Program *program, const BuildOptions *options,
                               GError **error) {
  g_autoptr(GPtrArray) codes = code_for_program(program, capabilities, options->trusted, error);
  gpointer device = codes != NULL ? driver->open(program, codes, error) : NULL;
  if (device == NULL)
    return NULL;
  DeviceExecutable *executable = g_new(DeviceExecutable, 1);
  *executable = (DeviceExecutable){
      driver, program,           g_ptr_array_ref(codes), find_uses(program, codes),
      device, options->kernel_ms};
  return executable;
}

void device_free(gpointer data) {
  DeviceExecutable *executable = data;
  executable->driver->close(executable->device);
  g_ptr_array_unref(executable->codes);
  g_free(executable->uses);
  g_free(executable);
}

static gboolean launch(const DeviceExecutable *executable, guint kernel, const Memory *memory,
                       gdouble *milliseconds, GError **error) {
  const Code *code = g_ptr_array_index(executable->codes, kernel);
  Grid grid;
  if (launch_grid(&code->launch, executable->program, memory, &grid, error) &&
      (grid_is_empty(&grid) || executable->driver->launch(executable->device, kernel, &grid,
                                                          memory->variables, milliseconds, error)))
    return TRUE;
  g_prefix_error(error, "kernel %u: ", kernel);
  return FALSE;
}

gboolean device_run(gpointer data, Memory *memory, gdouble *milliseconds, GError **error) {
  const DeviceExecutable *executable = data;
  const Driver *driver = executable->driver;
  for (guint slot = 0; slot < memory->arrays->len; slot++)
    if (executable->uses[slot] != SLOT_UNUSED &&
        !driver->upload(executable->device, slot, memory_array(memory, slot), error))
      return FALSE;
  *milliseconds = 0;
  for (guint kernel = 0; kernel < executable->codes->len; kernel++) {
    gdouble taken = 0;
    if (!launch(executable, kernel, memory, &taken, error))
      return FALSE;
    *milliseconds += taken;
    if (executable->kernel_ms != NULL)
      executable->kernel_ms[kernel] = taken;
  }
  for (guint slot = 0; slot < memory->arrays->len; slot++)
    if (executable->uses[slot] == SLOT_WRITTEN &&
        !driver->download(executable->device, slot, memory_array(memory, slot), error))
      return FALSE;
  return TRUE;
}
