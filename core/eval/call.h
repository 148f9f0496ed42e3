/* The elements of a CALL: what a kernel leaves in one of its buffers.
 *
 * Most kernels write each element in one turn of their outer loops, and that turn follows from the
 * element's position. Then only that turn is run, so an element costs what it would in a graph of
 * tensors. Any other kernel is run whole, once, and in order: it may read what it has written. */
#pragma once

#include "core/eval/tensor.h"

typedef struct Call Call;

Call *call_new(Node *node);
void call_free(Call *call);

/* Forgets what has been run. The kernel's buffers are read through `tensors`. */
void call_begin(Call *call, Tensors *tensors, World *world);
Cell call_element(Call *call, gint64 position);

/* Whether any one turn of the loops around the kernel's stores can be run without the others. */
gboolean kernel_has_separate_turns(Node *kernel);
