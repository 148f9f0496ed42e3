/* The OpenCL back end of a build without OpenCL's headers. */
#include "backends/opencl/opencl.h"
#include "core/base/error.h"

static gboolean check(const Target *target, GError **error) {
  return fail(
      error, ERROR_UNAVAILABLE,
      "this uopviz was built without OpenCL; install ocl-icd-opencl-dev and build it again");
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  check(program->target, error);
  return NULL;
}

const Backend opencl_backend = {
    .name = "opencl",
    .description = "Runs on an OpenCL device (not in this build)",
    .default_target = "opencl",
    .check = check,
    .build = build,
};
