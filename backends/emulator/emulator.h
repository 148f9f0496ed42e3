/* The emulator, which users call `interp`: runs a LINEAR for any target, one instruction at a time,
 * and checks each access. It tells what hardware would hide, such as a read of memory that was
 * never written, or a barrier that not every thread reaches. */
#pragma once

#include "core/program/backend.h"

extern const Backend emulator_backend;

/* What all threads together have read from the program's buffers. A shut gate reads nothing. */
typedef struct {
  guint64 loads, elements;
} GlobalReads;

/* Runs the program once, in place. */
gboolean emulator_count_reads(const Program *program, Memory *memory, GlobalReads *reads,
                              GError **error);

enum { MAX_VALUE_LOG_BYTES = 4 << 20 };
