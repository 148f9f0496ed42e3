/* The LLVM back end: a JIT for the host, and LLVM IR, assembly and PTX as text. */
#pragma once

#include "backends/runtime/heat.h"
#include "core/program/backend.h"

extern const Backend llvm_backend;

/* Runs a program for a CPU again and again, for a moment, and gives each kernel's Heat. Its text is
 * that of llvm_render_assembly(), but with the gates of an untrusted kernel. */
GPtrArray *llvm_sample(const Program *program, const Memory *inputs, const BuildOptions *options,
                       GError **error);

/* What LLVM takes this processor for, such as "znver4". Free it. */
char *llvm_processor_name(void);

/* Both are for NVPTX if the program's target has work-groups, and else for the host. */
Listing *llvm_render_ir(const Program *program, guint first, guint count, GError **error);
Listing *llvm_render_assembly(const Program *program, guint first, guint count, GError **error);
/* The text of llvm_render_ir() for each kernel by itself, as GBytes; empty where that fails. */
GPtrArray *llvm_render_each(const Program *program, Cache *cache);
