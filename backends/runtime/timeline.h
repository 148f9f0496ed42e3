/* A measured run as a profile. */
#pragma once

#include "backends/runtime/measure.h"
#include "core/trace/profile.h"

/* One call of each kernel on `device`, end to end, at its median time. All of a program's buffers
 * last for the whole run. */
Profile *measurement_profile(const Measurement *measurement, const Program *program,
                             const Memory *memory, const char *device);
