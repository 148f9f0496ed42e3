/* The emulator: runs a LINEAR for any target, one instruction at a time, and checks each access. */
#pragma once

#include "core/program/backend.h"

extern const Backend emulator_backend;

enum { MAX_VALUE_LOG_BYTES = 4 << 20 };
