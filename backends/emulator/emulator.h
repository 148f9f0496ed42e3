/* The emulator, which users call `interp`: runs a LINEAR for any target, one instruction at a time,
 * and checks each access. It tells what hardware would hide, such as a read of memory that was
 * never written, or a barrier that not every thread reaches. */
#pragma once

#include "core/program/backend.h"

extern const Backend emulator_backend;

enum { MAX_VALUE_LOG_BYTES = 4 << 20 };
