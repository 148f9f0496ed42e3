/* Compiles an expression of `x` and `y`, and runs it through LLVM on given bits. */
#pragma once

#include "core/program/array.h"

Array *new_column(ScalarType type, gsize count);
/* `y` may be NULL. Fails the test on any error. */
Array *run_expression(const char *expression, const char *options, const Array *x, const Array *y);

static inline Value value_at(const Array *array, gsize position) {
  return value_load(array->type, array->data, position);
}

/* Any bits at all. */
Value random_bits(GRand *random, ScalarType type);
