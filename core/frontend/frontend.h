/* The kernel language, and the kernels that a scheduled graph falls into. */
#pragma once

#include "core/program/program.h"
#include "core/syntax/source.h"

/* Builds the graph as written, with the buffers, the variables, the output and the origins. */
Program *frontend_parse(const Source *source, GError **error);

/* Adds to `program` a kernel for each ASSIGN under `scheduled`, the output of the last schedule
 * pass, in an order that they can run in. Each kernel's graph is a SINK of its ASSIGN. */
void frontend_collect_kernels(Program *program, Node *scheduled);
