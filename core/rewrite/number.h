/* Python's numbers, for guards and for the plain numbers in rules. */
#pragma once

#include "core/ir/node.h"

typedef struct {
  gboolean is_float;
  Wide integer; /* True and False are 1 and 0 */
  gdouble real;
} Number;

static inline Number number_from_integer(Wide integer) {
  return (Number){FALSE, integer, 0};
}

static inline Number number_from_real(gdouble real) {
  return (Number){TRUE, 0, real};
}

static inline gboolean number_is_true(Number number) {
  return number.is_float ? number.real != 0 : number.integer != 0;
}

Number number_of_constant(Node *constant);

/* A unary or binary ALU op; `b` is ignored by a unary one. Fails on a division by zero, an integer
 * past 128 bits, or an op that the operands do not have. */
gboolean number_apply(Op op, Number a, Number b, Number *result);

/* As a constant of `type`, rounded or wrapped. Fails for a fraction in an integer type, and for
 * what an `index` constant cannot hold. */
gboolean number_to_value(Number number, ScalarType type, Value *value);

void number_append(GString *out, Number number);
