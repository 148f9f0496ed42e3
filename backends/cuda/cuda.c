#include "backends/cuda/cuda.h"

#include "backends/cuda/driver.h"
#include "backends/llvm/machine.h"
#include "backends/runtime/device.h"
#include "backends/runtime/system.h"
#include "core/base/error.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
  X(cuInit) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) \
  X(cuDevicePrimaryCtxRelease_v2) X(cuCtxSetCurrent) X(cuModuleLoadDataEx) X(cuModuleGetFunction)  \
  X(cuModuleUnload) X(cuMemAlloc_v2) X(cuMemFree_v2) X(cuMemcpyHtoD_v2) X(cuMemcpyDtoH_v2)         \
  X(cuLaunchKernel) X(cuEventCreate) X(cuEventRecord) X(cuEventSynchronize) X(cuEventElapsedTime)  \
  X(cuEventDestroy_v2)
/* clang-format on */
#define ADVICE "it needs an NVIDIA GPU and its driver, and --backend interp emulates one"
DEFINE_LIBRARY(Api, api_load, FUNCTIONS, "libcuda.so.1", ADVICE)

enum { OLDEST_ARCHITECTURE = 8, MAX_LOG_BYTES = 2000 };

static const Grid largest_grid = {{G_MAXINT32, 65535, 65535}, {1024, 1024, 64}};

typedef struct {
  Api cu;
  int id;
  const GPtrArray *codes;
  gpointer context, module, start, end;
  CudaAddress *buffers; /* by slot */
  guint n_buffers;
} Device;

static const char *status_text(const Device *device, int status) {
  const char *text = NULL;
  device->cu.cuGetErrorString(status, &text);
  return text != NULL ? text : "an unknown error";
}

static gboolean succeeded(const Device *device, int status, const char *activity, GError **error) {
  return status == 0 ||
         fail(error, ERROR_RUN, "CUDA could not %s: %s", activity, status_text(device, status));
}

/* Building */

static gboolean find_device(Device *device, GError **error) {
  if (!api_load(&device->cu, error))
    return FALSE;
  int major = 0;
  int status = device->cu.cuInit(0);
  if (status == 0)
    status = device->cu.cuDeviceGet(&device->id, 0);
  if (status == 0)
    status = device->cu.cuDeviceGetAttribute(&major, CUDA_COMPUTE_CAPABILITY_MAJOR, device->id);
  if (status != 0)
    return fail(error, ERROR_UNAVAILABLE, "CUDA found no GPU (%s); " ADVICE,
                status_text(device, status));
  return major >= OLDEST_ARCHITECTURE ||
         fail(error, ERROR_UNAVAILABLE,
              "the GPU has compute capability %d.x, and the PTX needs %d.0", major,
              OLDEST_ARCHITECTURE);
}

static gboolean connect_to(Device *device, GError **error) {
  int status = device->cu.cuDevicePrimaryCtxRetain(&device->context, device->id);
  if (status == 0)
    status = device->cu.cuCtxSetCurrent(device->context);
  if (status == 0)
    status = device->cu.cuEventCreate(&device->start, 0);
  if (status == 0)
    status = device->cu.cuEventCreate(&device->end, 0);
  return succeeded(device, status, "open the GPU", error);
}

static gboolean load_module(Device *device, const Target *target, GError **error) {
  Capabilities capabilities = llvm_capabilities(target);
  g_autoptr(LlvmUnit) unit = llvm_unit_new(&capabilities, (const Code *const *)device->codes->pdata,
                                           device->codes->len, FALSE, error);
  g_autofree char *ptx = unit != NULL ? llvm_unit_assembly(unit, error) : NULL;
  if (ptx == NULL)
    return FALSE;
  char log[MAX_LOG_BYTES + 1] = "";
  int options[] = {CUDA_JIT_ERROR_LOG_BUFFER, CUDA_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  gpointer values[] = {log, GSIZE_TO_POINTER(MAX_LOG_BYTES)};
  int status =
      device->cu.cuModuleLoadDataEx(&device->module, ptx, G_N_ELEMENTS(options), options, values);
  return status == 0 || fail(error, ERROR_COMPILE, "CUDA refused the PTX: %s\n%s",
                             status_text(device, status), g_strchomp(log));
}

static void close_device(gpointer data) {
  Device *device = data;
  for (guint slot = 0; slot < device->n_buffers; slot++)
    if (device->buffers[slot] != 0)
      device->cu.cuMemFree_v2(device->buffers[slot]);
  g_clear_pointer(&device->module, device->cu.cuModuleUnload);
  g_clear_pointer(&device->start, device->cu.cuEventDestroy_v2);
  g_clear_pointer(&device->end, device->cu.cuEventDestroy_v2);
  if (device->context != NULL)
    device->cu.cuDevicePrimaryCtxRelease_v2(device->id);
  g_free(device->buffers);
  g_free(device);
}

static gpointer open_device(const Program *program, const GPtrArray *codes, GError **error) {
  Device *device = g_new(Device, 1);
  *device = (Device){.codes = codes,
                     .buffers = g_new0(CudaAddress, program->buffers->len),
                     .n_buffers = program->buffers->len};
  if (!find_device(device, error) || !connect_to(device, error) ||
      !load_module(device, program->target, error))
    g_clear_pointer(&device, close_device);
  return device;
}

/* Running */

static gboolean upload(gpointer data, guint slot, const Array *array, GError **error) {
  Device *device = data;
  int status = 0;
  if (device->buffers[slot] == 0)
    status = device->cu.cuMemAlloc_v2(&device->buffers[slot], MAX(array_bytes(array), 1));
  if (status == 0)
    status = device->cu.cuMemcpyHtoD_v2(device->buffers[slot], array->data, array_bytes(array));
  return succeeded(device, status, "copy a buffer to the GPU", error);
}

static gboolean download(gpointer data, guint slot, Array *array, GError **error) {
  Device *device = data;
  return succeeded(
      device, device->cu.cuMemcpyDtoH_v2(array->data, device->buffers[slot], array_bytes(array)),
      "copy a buffer from the GPU", error);
}

static gboolean check_grid(const Grid *grid, GError **error) {
  for (guint dim = 0; dim < LAUNCH_DIMS; dim++)
    if (grid->global[dim] > largest_grid.global[dim] || grid->local[dim] > largest_grid.local[dim])
      return fail(error, ERROR_UNAVAILABLE,
                  "along dim %u, CUDA allows %" G_GINT64_FORMAT " work-groups of %" G_GINT64_FORMAT
                  " threads, not %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT,
                  dim, largest_grid.global[dim], largest_grid.local[dim], grid->global[dim],
                  grid->local[dim]);
  return TRUE;
}

/* A pointer to each argument. */
static GPtrArray *arguments_of(const Device *device, const Code *code, const gint64 *variables) {
  GPtrArray *arguments = g_ptr_array_new();
  for (guint i = 0; i < code->buffers->len; i++)
    if (buffer_is_parameter(code_buffer(code, i)))
      g_ptr_array_add(arguments, &device->buffers[code_buffer(code, i)->slot]);
  for (guint i = 0; i < code->variables->len; i++)
    g_ptr_array_add(arguments, (gpointer)&variables[code_variable(code, i)->position]);
  return arguments;
}

static gboolean launch(gpointer data, guint kernel, const Grid *grid, const gint64 *variables,
                       gdouble *milliseconds, GError **error) {
  const Device *device = data;
  const Code *code = g_ptr_array_index(device->codes, kernel);
  if (!check_grid(grid, error))
    return FALSE;
  g_autoptr(GPtrArray) arguments = arguments_of(device, code, variables);
  gpointer function = NULL;
  float elapsed = 0;
  int status = device->cu.cuModuleGetFunction(&function, device->module, code->name);
  if (status == 0)
    status = device->cu.cuEventRecord(device->start, NULL);
  if (status == 0)
    status = device->cu.cuLaunchKernel(function, (guint)grid->global[0], (guint)grid->global[1],
                                       (guint)grid->global[2], (guint)grid->local[0],
                                       (guint)grid->local[1], (guint)grid->local[2], 0, NULL,
                                       arguments->pdata, NULL);
  if (status == 0)
    status = device->cu.cuEventRecord(device->end, NULL);
  if (status == 0)
    status = device->cu.cuEventSynchronize(device->end);
  if (status == 0)
    status = device->cu.cuEventElapsedTime(&elapsed, device->start, device->end);
  *milliseconds = elapsed;
  return succeeded(device, status, "run it", error);
}

/* The back end */

static gboolean check(const Target *target, GError **error) {
  if (!target->has_work_groups || target->native_functions != 0)
    return fail(error, ERROR_UNAVAILABLE, "it takes the target cuda, and not %s", target->name);
  return find_device(&(Device){0}, error);
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  static const Driver driver = {open_device, upload, download, launch, close_device};
  Capabilities capabilities = llvm_capabilities(program->target);
  return device_executable_new(&driver, &capabilities, program, options, error);
}

const Backend cuda_backend = {
    .name = "cuda",
    .description = "Runs PTX on an NVIDIA GPU",
    .default_target = "cuda",
    .check = check,
    .build = build,
    .run = device_run,
    .free = device_free,
};
