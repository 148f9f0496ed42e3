/* The LLVM back end: a JIT for the host, and LLVM IR, assembly and PTX as text. */
#pragma once

#include "backends/runtime/listing.h"
#include "core/program/backend.h"

extern const Backend llvm_backend;

/* Both are for NVPTX if the program's target has work-groups, and else for the host. */
Listing *llvm_render_ir(const Program *program, guint first, guint count, GError **error);
Listing *llvm_render_assembly(const Program *program, guint first, guint count, GError **error);
