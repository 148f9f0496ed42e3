/* One lane of a value while it is evaluated, and arithmetic that also bounds its error.
 *
 * The error is how far a correct compilation may be from the value: by summing in another order,
 * fusing a multiply with an add, or the error of a transcendental function. */
#pragma once

#include "core/ir/node.h"
#include "core/program/accuracy.h"

typedef enum {
  CELL_DIVIDED = 1 << 0,     /* an integer was divided by zero on the way */
  CELL_OVERFLOWED = 1 << 1,  /* an `index` left int64 on the way, so the value is not known */
  CELL_UNSPECIFIED = 1 << 2, /* it comes from an ELEMENT whose gate is false */
  CELL_SHUT = 1 << 3,        /* a pointer whose gate is false */
  CELL_BORDER = 1 << 4,      /* a pointer to a pixel outside its image */
  CELL_UNDEFINED = CELL_DIVIDED | CELL_OVERFLOWED | CELL_UNSPECIFIED,
} CellFlags;

/* Which errors to bound. */
typedef struct {
  gboolean allowed;       /* those above; else every error stays 0 */
  gboolean rounded;       /* every rounding too, so it bounds the distance from real arithmetic */
  const Accuracy *device; /* and what a device may add, unless this is NULL */
} Errors;

#define ERRORS_NONE ((Errors){0})
#define ERRORS_ALLOWED ((Errors){.allowed = TRUE})
#define ERRORS_ROUNDED ((Errors){.allowed = TRUE, .rounded = TRUE})

typedef struct {
  Value value; /* of a pointer: the position of one element that it reaches */
  union {
    gdouble error;
    Node *buffer; /* of a pointer: the DEFINE that it points into */
  };
  guint8 type, flags;
} Cell;

static inline Cell cell_exact(ScalarType type, Value value) {
  return (Cell){.value = value, .type = (guint8)type};
}

static inline Cell cell_zero(ScalarType type) {
  return cell_exact(type, (Value){0});
}

/* Applies an elementwise op whose result has `type`. */
Cell cell_compute(Op op, ScalarType type, const Cell *operands, guint count, Errors errors);

static inline Cell cell_apply(Node *node, const Cell *operands, Errors errors) {
  return cell_compute(node->op, node_scalar(node), operands, node->n_src, errors);
}

/* The same bits as another type of that size. */
Cell cell_reinterpret(Cell cell, ScalarType type);

/* How far apart two values of one type are. Infinite if only one is NaN. */
gdouble cell_distance(const Cell *a, const Cell *b);
/* Whether their errors explain the distance. */
gboolean cell_is_near(const Cell *a, const Cell *b);

/* A reduction under way. All zeros is one with no terms yet. */
typedef struct {
  Cell total;
  gdouble terms, magnitude, squares, peak;
} Accumulator;

void accumulator_add(Accumulator *accumulator, Op op, const Cell *term, Errors errors);
/* Gives the result, and empties the accumulator. */
Cell accumulator_finish(Accumulator *accumulator, Op op, ScalarType type);
