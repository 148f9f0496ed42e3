/* The kernels that a scheduled graph falls into. */
#pragma once

#include "core/program/program.h"

/* Adds to `program` a kernel for each ASSIGN under `scheduled`, the output of the last schedule
 * pass, in an order that they can run in. Each kernel's graph is a SINK of its ASSIGN. */
void schedule_collect_kernels(Program *program, Node *scheduled);
