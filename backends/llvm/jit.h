/* Private to this folder: machine code in this process. */
#pragma once

#include "backends/llvm/machine.h"
#include "backends/runtime/host.h"

/* Compiles and links each LlvmUnit. The JIT finds libm among the process's own symbols. */
gboolean llvm_library_load(HostLibrary *library, const GPtrArray *units, GError **error);
/* Of a function or of data; 0 if it fails. */
guintptr llvm_library_address(HostLibrary library, const char *symbol, GError **error);
