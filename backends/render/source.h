/* Kernels as source text in the C family: C with GNU vectors, OpenCL C, and GLSL. One renderer
 * writes all three, and a Syntax holds what differs. */
#pragma once

#include "backends/codegen/code.h"
#include "backends/runtime/listing.h"

typedef struct Syntax Syntax;

extern const Syntax c_syntax, opencl_syntax, glsl_syntax;

Capabilities source_capabilities(const Syntax *syntax, const Target *target);

/* One file for a compiler, with every Code in it. In C, each kernel also gets a HostEntry. */
Listing *source_render_program(const Syntax *syntax, const GPtrArray *codes);

Listing *source_render_c(const Program *program, guint first, guint count, GError **error);
Listing *source_render_opencl(const Program *program, guint first, guint count, GError **error);
Listing *source_render_glsl(const Program *program, guint first, guint count, GError **error);
