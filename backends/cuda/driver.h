/* The part of the CUDA driver's interface that is used, so that building needs no toolkit. Each
 * function returns 0 or an error code. The names are those that libcuda exports. */
#pragma once

#include <glib.h>

typedef guint64 CudaAddress;

enum { CUDA_JIT_ERROR_LOG_BUFFER = 5, CUDA_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6 };
enum { CUDA_COMPUTE_CAPABILITY_MAJOR = 75 };

int cuInit(guint flags);
int cuGetErrorString(int code, const char **text);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuDevicePrimaryCtxRetain(gpointer *context, int device);
int cuDevicePrimaryCtxRelease_v2(int device);
int cuCtxSetCurrent(gpointer context);
int cuModuleLoadDataEx(gpointer *module, gconstpointer image, guint n_options, int *options,
                       gpointer *values);
int cuModuleGetFunction(gpointer *function, gpointer module, const char *name);
int cuModuleUnload(gpointer module);
int cuMemAlloc_v2(CudaAddress *address, gsize bytes);
int cuMemFree_v2(CudaAddress address);
int cuMemcpyHtoD_v2(CudaAddress to, gconstpointer from, gsize bytes);
int cuMemcpyDtoH_v2(gpointer to, CudaAddress from, gsize bytes);
int cuLaunchKernel(gpointer function, guint grid_x, guint grid_y, guint grid_z, guint block_x,
                   guint block_y, guint block_z, guint shared_bytes, gpointer stream,
                   gpointer *arguments, gpointer *extra);
int cuEventCreate(gpointer *event, guint flags);
int cuEventRecord(gpointer event, gpointer stream);
int cuEventSynchronize(gpointer event);
int cuEventElapsedTime(float *milliseconds, gpointer start, gpointer end);
int cuEventDestroy_v2(gpointer event);
