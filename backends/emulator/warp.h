/* Where the emulator looks for each element of a tensor core's tiles. */
#pragma once

#include "core/ir/tensor_core.h"

/* A thread of the warp, and one of the elements that it holds. */
typedef struct {
  guint thread, element;
} Place;

/* `outer` and `inner` are m and k for A, n and k for B, and m and n for C. */
Place warp_place(const TensorCore *core, WmmaOperand operand, guint outer, guint inner);
