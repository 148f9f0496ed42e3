/* Comparing two of tinygrad's traces. */
#pragma once

#include "core/dialect/likeness.h"

extern const Likeness tinygrad_likeness;
