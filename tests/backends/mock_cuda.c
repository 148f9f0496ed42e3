/* A stand-in for NVIDIA's driver. It cannot run PTX, so a launch writes down what it was given: the
 * kernel's first argument must be an int32 buffer of 8 elements, and its second a variable. */
#include <string.h>

#pragma GCC visibility push(default)
#include "backends/cuda/driver.h"
#pragma GCC visibility pop

enum { INVALID_VALUE = 1, INVALID_PTX = 218, NOT_FOUND = 500, ILLEGAL_ADDRESS = 700 };

int cuInit(guint flags) {
  return 0;
}

int cuGetErrorString(int code, const char **text) {
  *text = code == ILLEGAL_ADDRESS ? "an illegal memory access was encountered" : NULL;
  return 0;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = 9;
  return attribute == CUDA_COMPUTE_CAPABILITY_MAJOR ? 0 : INVALID_VALUE;
}

int cuDevicePrimaryCtxRetain(gpointer *context, int device) {
  *context = context;
  return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return 0;
}

int cuCtxSetCurrent(gpointer context) {
  return context != NULL ? 0 : INVALID_VALUE;
}

int cuModuleLoadDataEx(gpointer *module, gconstpointer image, guint n_options, int *options,
                       gpointer *values) {
  *module = g_strdup(image);
  return strstr(image, ".target sm_80") != NULL ? 0 : INVALID_PTX;
}

int cuModuleGetFunction(gpointer *function, gpointer module, const char *name) {
  g_autofree char *entry = g_strdup_printf(".entry %s(", name);
  *function = strstr(module, entry);
  return *function != NULL ? 0 : NOT_FOUND;
}

int cuModuleUnload(gpointer module) {
  g_free(module);
  return 0;
}

int cuMemAlloc_v2(CudaAddress *address, gsize bytes) {
  *address = (guintptr)g_malloc(bytes);
  return bytes > 0 ? 0 : INVALID_VALUE;
}

int cuMemFree_v2(CudaAddress address) {
  g_free((gpointer)(guintptr)address);
  return 0;
}

int cuMemcpyHtoD_v2(CudaAddress to, gconstpointer from, gsize bytes) {
  memcpy((gpointer)(guintptr)to, from, bytes);
  return 0;
}

int cuMemcpyDtoH_v2(gpointer to, CudaAddress from, gsize bytes) {
  memcpy(to, (gpointer)(guintptr)from, bytes);
  return 0;
}

int cuLaunchKernel(gpointer function, guint grid_x, guint grid_y, guint grid_z, guint block_x,
                   guint block_y, guint block_z, guint shared_bytes, gpointer stream,
                   gpointer *arguments, gpointer *extra) {
  gint64 variable = *(const gint64 *)arguments[1];
  const guint seen[] = {grid_x, grid_y, grid_z, block_x, block_y, block_z, (guint)variable};
  memcpy((gpointer)(guintptr) * (const CudaAddress *)arguments[0], seen, sizeof seen);
  return variable == 13 ? ILLEGAL_ADDRESS : 0;
}

int cuEventCreate(gpointer *event, guint flags) {
  *event = g_new0(gboolean, 1);
  return 0;
}

int cuEventRecord(gpointer event, gpointer stream) {
  *(gboolean *)event = TRUE;
  return 0;
}

int cuEventSynchronize(gpointer event) {
  return 0;
}

int cuEventElapsedTime(float *milliseconds, gpointer start, gpointer end) {
  *milliseconds = 1.5F;
  return *(gboolean *)start && *(gboolean *)end ? 0 : INVALID_VALUE;
}

int cuEventDestroy_v2(gpointer event) {
  g_free(event);
  return 0;
}
