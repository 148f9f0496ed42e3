/* Runs a kernel in the emulator, which refuses any access out of bounds. */
#pragma once

#include "core/program/memory.h"
#include "tests/support/kernel.h"

/* Fails the test on any error. */
Array *run_kernel(const char *kernel, const char *options);
gdouble element_at(const Array *array, gsize position);
/* `expected` lists the last elements, separated by spaces. Floats get `tolerance`, relative to the
 * larger of their size and `scale`; with a scale of 0, the sign of a zero counts too. */
void assert_ends_with(const char *kernel, const Array *result, const char *expected,
                      gdouble tolerance, gdouble scale);
