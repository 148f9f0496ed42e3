/* One lane of a value while it is evaluated, and arithmetic that also bounds its error.
 *
 * The error is how far a correct compilation may be from the value: by summing in another order,
 * fusing a multiply with an add, or the error of a transcendental function. */
#pragma once

#include "core/ir/node.h"
#include "core/program/accuracy.h"

typedef enum {
  CELL_DIVIDED = 1 << 0,     /* an integer was divided by zero on the way */
  CELL_UNKNOWN = 1 << 1,     /* it comes from an UNKNOWN, or from an overflow that has no value */
  CELL_UNSPECIFIED = 1 << 2, /* it comes from an ELEMENT whose gate is false */
  CELL_SHUT = 1 << 3,        /* a pointer whose gate is false */
  CELL_BORDER = 1 << 4,      /* a pointer to a pixel outside its image */
  CELL_UNDEFINED = CELL_DIVIDED | CELL_UNKNOWN | CELL_UNSPECIFIED,
} CellFlags;

/* Which errors to bound. */
typedef struct {
  gboolean allowed;       /* those above; else every error stays 0 */
  gboolean rounded;       /* every rounding too, so it bounds the distance from real arithmetic */
  const Accuracy *device; /* and what a device may add, unless this is NULL */
  gdouble ulps;           /* and what approximate rules may add to any op */
  gdouble least_size;     /* those ulps are of a value of at least this size */

  /* What a compiler may assume never to happen. Such a result is CELL_UNKNOWN. */
  gboolean assumes_no_nan;
  /* In signed arithmetic of 32 bits or more, a shift, or a conversion from a float, as in C; or, of
   * a product of floats, nearly. */
  gboolean assumes_no_overflow;
} Errors;

#define ERRORS_NONE ((Errors){0})
#define ERRORS_ALLOWED ((Errors){.allowed = TRUE})
#define ERRORS_ROUNDED ((Errors){.allowed = TRUE, .rounded = TRUE})

/* For a graph that is held against a reference. It gets no excuse from the assumptions. */
static inline Errors errors_of_result(Errors errors) {
  errors.assumes_no_nan = errors.assumes_no_overflow = FALSE;
  return errors;
}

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

static inline Cell cell_unknown(ScalarType type) {
  return (Cell){.type = (guint8)type, .flags = CELL_UNKNOWN};
}

/* Applies an elementwise op whose result has `type`. */
Cell cell_compute(Op op, ScalarType type, const Cell *operands, guint count, Errors errors);

/* Of a MULACC, whose operands' errors may cancel. */
Cell cell_multiply_add(Node *node, const Cell *operands, Errors errors);

static inline Cell cell_apply(Node *node, const Cell *operands, Errors errors) {
  if (node->op == OP_MULACC)
    return cell_multiply_add(node, operands, errors);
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
  gdouble lost;   /* what rounding `total` has dropped */
  gdouble unit;   /* the greatest power of two that every term is a multiple of; 0 at first */
  gdouble growth; /* of a product: the logarithm of its factors above 1 */
} Accumulator;

void accumulator_add(Accumulator *accumulator, Op op, const Cell *term, Errors errors);
/* Gives the result, and empties the accumulator. */
Cell accumulator_finish(Accumulator *accumulator, Op op, ScalarType type);
