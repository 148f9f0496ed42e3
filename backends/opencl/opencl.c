#include "backends/opencl/opencl.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "backends/render/source.h"
#include "backends/runtime/device.h"
#include "backends/runtime/system.h"
#include "core/base/error.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
  X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext)                      \
  X(clCreateCommandQueue) X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo)  \
  X(clCreateKernel) X(clGetKernelWorkGroupInfo) X(clCreateBuffer) X(clCreateImage)                 \
  X(clSetKernelArg) X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueCopyBufferToImage)   \
  X(clEnqueueCopyImageToBuffer) X(clEnqueueNDRangeKernel) X(clFinish) X(clWaitForEvents)           \
  X(clGetEventProfilingInfo) X(clReleaseEvent) X(clReleaseMemObject) X(clReleaseKernel)            \
  X(clReleaseProgram) X(clReleaseCommandQueue) X(clReleaseContext)
/* clang-format on */
#define ADVICE "install a driver for your device, or pocl-opencl-icd to run on the CPU"
DEFINE_LIBRARY(Api, api_load, FUNCTIONS, "libOpenCL.so.1", ADVICE)

enum { MAX_PLATFORMS = 16, MAX_NAME_BYTES = 256 };

typedef struct {
  Api cl;
  cl_device_id id;
  char name[MAX_NAME_BYTES];
  const GPtrArray *codes;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_kernel *kernels;
  cl_mem *buffers; /* by slot */
  guint n_buffers;
  GHashTable *images; /* Buffer to cl_mem */
} Device;

static const char *status_text(cl_int status) {
  switch (status) {
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case CL_OUT_OF_HOST_MEMORY:
  case CL_INVALID_BUFFER_SIZE:
    return "there is not enough memory";
  case CL_OUT_OF_RESOURCES:
    return "the device ran out of resources, or the kernel faulted";
  case CL_INVALID_WORK_GROUP_SIZE:
  case CL_INVALID_WORK_ITEM_SIZE:
  case CL_INVALID_GLOBAL_WORK_SIZE:
    return "the grid or its work-groups are too large for the device";
  case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    return "the device has no float32 RGBA images";
  case CL_INVALID_IMAGE_SIZE:
    return "an image is too large for the device";
  default:
    return "the driver refused";
  }
}

static gboolean succeeded(cl_int status, const char *activity, GError **error) {
  return status == CL_SUCCESS || fail(error, ERROR_RUN, "OpenCL could not %s: %s (error %d)",
                                      activity, status_text(status), status);
}

/* The device */

static gboolean find_device(Device *device, GError **error) {
  static const cl_device_type wishes[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  if (!api_load(&device->cl, error))
    return FALSE;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  device->cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
  for (guint wish = 0; wish < G_N_ELEMENTS(wishes); wish++)
    for (guint i = 0; i < MIN(count, MAX_PLATFORMS); i++)
      if (device->cl.clGetDeviceIDs(platforms[i], wishes[wish], 1, &device->id, NULL) ==
          CL_SUCCESS) {
        device->cl.clGetDeviceInfo(device->id, CL_DEVICE_NAME, sizeof device->name - 1,
                                   device->name, NULL);
        return TRUE;
      }
  return fail(error, ERROR_UNAVAILABLE, "there is no OpenCL device; " ADVICE);
}

/* A number of 32 or 64 bits; 0 if the device does not know the question. */
static guint64 device_fact(const Device *device, cl_device_info question) {
  union {
    guint32 narrow;
    guint64 wide;
  } answer = {.wide = 0};
  gsize size = 0;
  device->cl.clGetDeviceInfo(device->id, question, sizeof answer, &answer, &size);
  return size == sizeof answer.narrow ? answer.narrow : answer.wide;
}

static gboolean rounds_divide_and_sqrt(const Device *device) {
  return (device_fact(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) !=
         0;
}

static gboolean is_embedded(const Device *device) {
  char profile[MAX_NAME_BYTES] = "";
  device->cl.clGetDeviceInfo(device->id, CL_DEVICE_PROFILE, sizeof profile - 1, profile, NULL);
  return g_str_equal(profile, "EMBEDDED_PROFILE");
}

/* What the device lacks for this kernel, or NULL. */
static const char *missing_feature(const Device *device, const Code *code) {
  guint64 local_bytes = 0;
  for (guint i = 0; i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    local_bytes += buffer->space == SPACE_LOCAL ? buffer_bytes(buffer) : 0;
    if (buffer->space == SPACE_IMAGE && !device_fact(device, CL_DEVICE_IMAGE_SUPPORT))
      return "images";
    if (buffer->space == SPACE_IMAGE &&
        ((guint64)buffer->columns > device_fact(device, CL_DEVICE_IMAGE2D_MAX_WIDTH) ||
         (guint64)buffer->rows > device_fact(device, CL_DEVICE_IMAGE2D_MAX_HEIGHT)))
      return "images that large";
  }
  gboolean has_double = device_fact(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  for (guint i = 0; !has_double && i < code->body->len; i++)
    if (code_instruction(code, i)->type == TYPE_FLOAT64)
      return "float64";
  return local_bytes > device_fact(device, CL_DEVICE_LOCAL_MEM_SIZE) ? "that much local memory"
                                                                     : NULL;
}

static gboolean check_features(const Device *device, GError **error) {
  for (guint i = 0; i < device->codes->len; i++) {
    const char *missing = missing_feature(device, g_ptr_array_index(device->codes, i));
    if (missing != NULL)
      return fail(error, ERROR_UNAVAILABLE, "the OpenCL device %s lacks %s, which kernel %u needs",
                  device->name, missing, i);
  }
  return TRUE;
}

/* Building */

static gboolean connect_to(Device *device, GError **error) {
  cl_int status = CL_SUCCESS;
  device->context = device->cl.clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
  if (status == CL_SUCCESS)
    device->queue = device->cl.clCreateCommandQueue(device->context, device->id,
                                                    CL_QUEUE_PROFILING_ENABLE, &status);
  return succeeded(status, "open the device", error);
}

static gboolean fail_with_log(const Device *device, GError **error) {
  gsize size = 0;
  device->cl.clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                   &size);
  g_autofree char *log = g_malloc0(size + 1);
  device->cl.clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, size, log,
                                   NULL);
  g_autofree char *shown = g_utf8_make_valid(g_strchomp(log), (gssize)strnlen(log, 2000));
  return fail(error, ERROR_COMPILE, "OpenCL's compiler failed:\n%s", shown);
}

static gboolean compile_kernels(Device *device, GError **error) {
  g_autoptr(Listing) source = source_render_program(&opencl_syntax, device->codes);
  const char *options =
      rounds_divide_and_sqrt(device) ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
  cl_int status = CL_SUCCESS;
  device->program = device->cl.clCreateProgramWithSource(
      device->context, 1, (const char **)&source->text->str, NULL, &status);
  if (status == CL_SUCCESS)
    status = device->cl.clBuildProgram(device->program, 1, &device->id, options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    return fail_with_log(device, error);
  for (guint i = 0; status == CL_SUCCESS && i < device->codes->len; i++) {
    const Code *code = g_ptr_array_index(device->codes, i);
    device->kernels[i] = device->cl.clCreateKernel(device->program, code->name, &status);
  }
  return succeeded(status, "build the kernels", error);
}

static void release_memory(const Device *device) {
  GHashTableIter images;
  g_hash_table_iter_init(&images, device->images);
  for (gpointer image = NULL; g_hash_table_iter_next(&images, NULL, &image);)
    device->cl.clReleaseMemObject(image);
  for (guint slot = 0; slot < device->n_buffers; slot++)
    g_clear_pointer(&device->buffers[slot], device->cl.clReleaseMemObject);
}

static void close_device(gpointer data) {
  Device *device = data;
  if (device->queue != NULL)
    device->cl.clFinish(device->queue);
  release_memory(device);
  for (guint i = 0; i < device->codes->len; i++)
    g_clear_pointer(&device->kernels[i], device->cl.clReleaseKernel);
  g_clear_pointer(&device->program, device->cl.clReleaseProgram);
  g_clear_pointer(&device->queue, device->cl.clReleaseCommandQueue);
  g_clear_pointer(&device->context, device->cl.clReleaseContext);
  g_hash_table_unref(device->images);
  g_free(device->kernels);
  g_free(device->buffers);
  g_free(device);
}

static gpointer open_device(const Program *program, const GPtrArray *codes, GError **error) {
  Device *device = g_new(Device, 1);
  *device = (Device){.codes = codes,
                     .kernels = g_new0(cl_kernel, codes->len),
                     .buffers = g_new0(cl_mem, program->buffers->len),
                     .n_buffers = program->buffers->len,
                     .images = g_hash_table_new(NULL, NULL)};
  if (!find_device(device, error) || !check_features(device, error) || !connect_to(device, error) ||
      !compile_kernels(device, error))
    g_clear_pointer(&device, close_device);
  return device;
}

/* Memory. OpenCL has no empty buffers or transfers. */

static gboolean upload(gpointer data, guint slot, const Array *array, GError **error) {
  Device *device = data;
  cl_int status = CL_SUCCESS;
  if (device->buffers[slot] == NULL)
    device->buffers[slot] = device->cl.clCreateBuffer(device->context, CL_MEM_READ_WRITE,
                                                      MAX(array_bytes(array), 1), NULL, &status);
  if (status == CL_SUCCESS && array->count > 0)
    status = device->cl.clEnqueueWriteBuffer(device->queue, device->buffers[slot], CL_TRUE, 0,
                                             array_bytes(array), array->data, 0, NULL, NULL);
  return succeeded(status, "copy a buffer to the device", error);
}

static gboolean download(gpointer data, guint slot, Array *array, GError **error) {
  Device *device = data;
  return array->count == 0 ||
         succeeded(device->cl.clEnqueueReadBuffer(device->queue, device->buffers[slot], CL_TRUE, 0,
                                                  array_bytes(array), array->data, 0, NULL, NULL),
                   "copy a buffer from the device", error);
}

/* One kernel may take a slot as an image and the next as a buffer, and few devices can share their
 * memory. So the buffer is the true copy, and an image is filled from it for each launch. */
static cl_int fill_image(Device *device, const Buffer *buffer, cl_mem *image) {
  const gsize origin[3] = {0};
  const gsize region[3] = {(gsize)buffer->columns, (gsize)buffer->rows, 1};
  cl_int status = CL_SUCCESS;
  *image = g_hash_table_lookup(device->images, buffer);
  if (*image == NULL) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, region[0], region[1]};
    *image = device->cl.clCreateImage(device->context, CL_MEM_READ_WRITE,
                                      &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, &status);
    if (status != CL_SUCCESS)
      return status;
    g_hash_table_insert(device->images, (gpointer)buffer, *image);
  }
  return device->cl.clEnqueueCopyBufferToImage(device->queue, device->buffers[buffer->slot], *image,
                                               0, origin, region, 0, NULL, NULL);
}

static cl_int drain_images(const Device *device, const Code *code) {
  cl_int status = CL_SUCCESS;
  for (guint i = 0; status == CL_SUCCESS && i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    const gsize origin[3] = {0};
    const gsize region[3] = {(gsize)buffer->columns, (gsize)buffer->rows, 1};
    if (buffer->space == SPACE_IMAGE && buffer->written)
      status = device->cl.clEnqueueCopyImageToBuffer(
          device->queue, g_hash_table_lookup(device->images, buffer), device->buffers[buffer->slot],
          origin, region, 0, 0, NULL, NULL);
  }
  return status;
}

/* Launching */

static cl_int set_arguments(Device *device, cl_kernel kernel, const Code *code,
                            const gint64 *variables) {
  cl_int status = CL_SUCCESS;
  cl_uint position = 0;
  for (guint i = 0; status == CL_SUCCESS && i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    if (!buffer_is_parameter(buffer))
      continue;
    cl_mem memory = device->buffers[buffer->slot];
    if (buffer->space == SPACE_IMAGE)
      status = fill_image(device, buffer, &memory);
    if (status == CL_SUCCESS)
      status = device->cl.clSetKernelArg(kernel, position++, sizeof(cl_mem), &memory);
  }
  for (guint i = 0; status == CL_SUCCESS && i < code->variables->len; i++)
    status = device->cl.clSetKernelArg(kernel, position++, sizeof *variables,
                                       &variables[code_variable(code, i)->position]);
  return status;
}

static gboolean check_work_group(const Device *device, cl_kernel kernel, const Grid *grid,
                                 GError **error) {
  gsize most = G_MAXSIZE;
  device->cl.clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most,
                                      &most, NULL);
  return (gsize)grid_volume(grid->local) <= most ||
         fail(error, ERROR_UNAVAILABLE,
              "its work-groups have %" G_GINT64_FORMAT
              " threads, and the OpenCL device %s allows %zu",
              grid_volume(grid->local), device->name, most);
}

static cl_int run_timed(const Device *device, cl_kernel kernel, const Grid *grid,
                        gdouble *milliseconds) {
  gsize local[LAUNCH_DIMS];
  gsize all[LAUNCH_DIMS];
  for (guint dim = 0; dim < LAUNCH_DIMS; dim++) {
    local[dim] = (gsize)grid->local[dim];
    if (!g_size_checked_mul(&all[dim], (gsize)grid->global[dim], local[dim]))
      return CL_INVALID_GLOBAL_WORK_SIZE;
  }
  cl_event event = NULL;
  cl_int status = device->cl.clEnqueueNDRangeKernel(device->queue, kernel, LAUNCH_DIMS, NULL, all,
                                                    local, 0, NULL, &event);
  if (status != CL_SUCCESS)
    return status;
  status = device->cl.clWaitForEvents(1, &event);
  cl_ulong start = 0;
  cl_ulong end = 0;
  device->cl.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  device->cl.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  device->cl.clReleaseEvent(event);
  *milliseconds = (gdouble)(end - start) * 1e-6;
  return status;
}

static gboolean launch(gpointer data, guint number, const Grid *grid, const gint64 *variables,
                       gdouble *milliseconds, GError **error) {
  Device *device = data;
  const Code *code = g_ptr_array_index(device->codes, number);
  cl_kernel kernel = device->kernels[number];
  return check_work_group(device, kernel, grid, error) &&
         succeeded(set_arguments(device, kernel, code, variables), "pass its arguments", error) &&
         succeeded(run_timed(device, kernel, grid, milliseconds), "run it", error) &&
         succeeded(drain_images(device, code), "read its images", error);
}

/* The back end */

static gboolean check(const Target *target, GError **error) {
  if (!target->has_work_groups)
    return fail(error, ERROR_UNAVAILABLE,
                "it takes targets with work-groups, such as opencl, and not %s", target->name);
  return find_device(&(Device){0}, error);
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  static const Driver driver = {open_device, upload, download, launch, close_device};
  Capabilities capabilities = source_capabilities(&opencl_syntax, program->target);
  return device_executable_new(&driver, &capabilities, program, options, error);
}

/* The limits are those of OpenCL 1.2, section 7.4, and of its embedded profile. */
static Accuracy accuracy(void) {
  Device device = {0};
  if (!find_device(&device, NULL))
    return (Accuracy){0};
  gboolean embedded = is_embedded(&device);
  gfloat function = embedded ? 4 : 3;
  Accuracy limits = {
      .single_ulps = {[OP_EXP2] = function, [OP_LOG2] = function, [OP_SIN] = 4, [OP_POW] = 16},
      .double_ulps = {[OP_EXP2] = 3, [OP_LOG2] = 3, [OP_SIN] = 4, [OP_POW] = 16},
      .flushes_denormals = !(device_fact(&device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM),
  };
  if (!rounds_divide_and_sqrt(&device)) {
    limits.single_ulps[OP_FDIV] = limits.single_ulps[OP_RECIPROCAL] = embedded ? 3 : 2.5F;
    limits.single_ulps[OP_SQRT] = function;
  }
  return limits;
}

const Backend opencl_backend = {
    .name = "opencl",
    .description = "Runs on an OpenCL device",
    .default_target = "opencl",
    .check = check,
    .build = build,
    .run = device_run,
    .free = device_free,
    .accuracy = accuracy,
};
