/* Each kernel as the optimiser gets it, which is what options are tried on. */
#pragma once

#include "core/compiler/pipeline/compile.h"

/* Compiles, and fills `graphs` with a Node for each kernel by its number. A kernel that the
 * compilation did not reach has NULL, or lies past the end. */
Compilation *compile_keeping_graphs(const Recipe *recipe, GPtrArray *graphs, GError **error);
