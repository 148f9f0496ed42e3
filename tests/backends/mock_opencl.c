/* An OpenCL layer that makes the device under it a less exact one. The environment says how:
 *
 *   MOCK_LACKS    the bits to clear in CL_DEVICE_SINGLE_FP_CONFIG
 *   MOCK_OPTIONS  what to build with, in place of the program's own options
 *   MOCK_PRELUDE  source to put in front of the program's */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <glib.h>

#define EXPORTED __attribute__((visibility("default")))

static const cl_icd_dispatch *real;
static cl_icd_dispatch layer;

static cl_int get_device_info(cl_device_id device, cl_device_info question, size_t size,
                              void *answer, size_t *used) {
  cl_int status = real->clGetDeviceInfo(device, question, size, answer, used);
  if (question == CL_DEVICE_SINGLE_FP_CONFIG && answer != NULL)
    *(cl_device_fp_config *)answer &= ~g_ascii_strtoull(g_getenv("MOCK_LACKS"), NULL, 10);
  return status;
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *status) {
  const char *both[] = {g_getenv("MOCK_PRELUDE"), texts[0]};
  return real->clCreateProgramWithSource(context, 2, both, NULL, status);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data) {
  return real->clBuildProgram(program, count, devices, g_getenv("MOCK_OPTIONS"), notify, data);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  if (param_value != NULL)
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
  if (param_value_size_ret != NULL)
    *param_value_size_ret = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
  real = target_dispatch;
  layer.clGetDeviceInfo = get_device_info;
  layer.clCreateProgramWithSource = create_program;
  layer.clBuildProgram = build_program;
  *layer_dispatch_ret = &layer;
  *num_entries_ret = sizeof layer / sizeof layer.clBuildProgram;
  return CL_SUCCESS;
}
