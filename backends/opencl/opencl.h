/* The OpenCL back end: runs the kernels' source through the system's ICD loader, on a GPU if there
 * is one and else on the first device. */
#pragma once

#include "core/program/backend.h"

extern const Backend opencl_backend;
