/* What each arithmetic op computes on one lane. Folding, guards and the evaluator share it. */
#pragma once

#include "core/ir/op.h"
#include "core/ir/value.h"

typedef enum {
  ARITH_OK,
  ARITH_DIVISION_BY_ZERO, /* undefined; the result is 0, as on every back end */
  ARITH_OVERFLOW,         /* an `index` left int64, so the result is not its true value */
} ArithStatus;

/* Applies an ALU op. `type` is that of the operands (for WHERE, of the last two). */
ArithStatus arith_apply(Op op, ScalarType type, const Value *operands, Value *result);

/* An integer op on mathematical integers. Overflow here means leaving 128 bits. */
ArithStatus arith_exact(Op op, Wide a, Wide b, Wide *result);

/* What a reduction by ADD, MUL, MAX or MIN starts from. */
Value arith_identity(Op op, ScalarType type);
