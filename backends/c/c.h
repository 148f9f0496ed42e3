/* The C back end: builds the kernels' source with $CC, and loads it as a shared library. */
#pragma once

#include "core/program/backend.h"

extern const Backend c_backend;
