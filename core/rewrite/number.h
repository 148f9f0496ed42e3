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

/* What a place in a result asks of a number. */
typedef enum {
  FIT_BITS,  /* only its bits count, so it may have either sign: -1 for a uint8, 255 for an int8 */
  FIT_VALUE, /* it is compared, divided or converted, so the type must hold it as it is */
} Fit;

/* The integers that may stand in a place of an integer type or bool. Of a float type, the run of
 * integers that it holds exactly. */
Bounds type_room(ScalarType type, Fit fit);
/* Whether `type` has exactly this value. */
gboolean number_fits(Number number, ScalarType type);
/* Whether `wide` has every value of `narrow`. Both are float types. */
gboolean float_holds_float(ScalarType wide, ScalarType narrow);
/* As Python's int.bit_length(). */
guint bit_length(Wide integer);

void number_append(GString *out, Number number);
