/* The CUDA back end: hands the kernels' PTX to NVIDIA's driver, and runs it on the first GPU. */
#pragma once

#include "core/program/backend.h"

extern const Backend cuda_backend;
