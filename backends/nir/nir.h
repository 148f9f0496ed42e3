/* Mesa's NIR. It has no public library, so a kernel goes as GLSL through glslang to a Vulkan
 * driver, which is asked what it made of it. */
#pragma once

#include "backends/runtime/listing.h"
#include "core/program/program.h"

/* No line has an origin, since the text is Mesa's. */
Listing *nir_render(const Program *program, guint kernel, GError **error);
