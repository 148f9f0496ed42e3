/* A kernel taken out of its program: its graph, and only the buffers and variables that it uses,
 * numbered from 0 and without the names of the buffers or its own.
 *
 * So kernels that differ only in those numbers and names have the same `form`, in one program or
 * across edits. Work on lone_kernel_program() can depend on nothing else, and its result therefore
 * serves them all. */
#pragma once

#include "core/program/program.h"

typedef enum {
  /* The slots keep their order, which orders operands and instructions. */
  LONE_TO_LOWER,
  /* For a LINEAR. The slots are numbered by first use, and a buffer is only a type and a size. */
  LONE_TO_COMPILE,
} LonePurpose;

typedef struct {
  const Target *target;
  GArray *slots, *variables; /* guint: where the program has each of its own */
  GBytes *form;              /* all of the following, and the target */
  GBytes *declarations, *graph;
} LoneKernel;

/* NULL if the graph uses a buffer or a variable that the program lacks. */
LoneKernel *lone_kernel_new(const Program *program, Node *graph, LonePurpose purpose);
void lone_kernel_free(LoneKernel *lone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoneKernel, lone_kernel_free)

/* A program of that one kernel. Safe on any thread. */
Program *lone_kernel_program(const LoneKernel *lone, const char *name);
