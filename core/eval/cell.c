/* A result's error is what its operands' errors can do to it, plus what the op itself may be off
 * by. Integers and bools have one too, once they come from a float that has: a comparison that
 * could go either way has the error 1. Too small a bound blames a correct compiler and too large a
 * one hides a fault, so exact operands of an exactly rounded op give none, unless Errors asks for
 * it. */
#include "core/eval/cell.h"

#include <float.h>
#include <math.h>

#include "core/ir/arith.h"
#include "core/ir/float_format.h"

/* What exp2, log2 and sin may be off by, and one more for the reference's own rounding. */
#define FUNCTION_ULPS 5.0
/* How many standard deviations of accumulated rounding a reordered sum is allowed. */
#define DEVIATIONS 6.0

static gdouble number_of(const Cell *cell) {
  return scalar_is_float(cell->type) ? cell->value.f : value_to_double(cell->type, cell->value);
}

/* Quicker than ldexp(), for the exponents of normal doubles. */
static gdouble power_of_two(gint exponent) {
  return ((Value){.u = (guint64)(exponent + 1023) << 52}).f;
}

static gdouble epsilon(ScalarType type) {
  return power_of_two(-(gint)float_format(type)->mantissa_bits);
}

/* At least the gap between the floats of `type` around `number`. */
static gdouble ulp(ScalarType type, gdouble number) {
  if (!scalar_is_float(type) || !isfinite(number))
    return 0;
  gdouble least_normal = power_of_two(2 - (1 << (float_format(type)->exponent_bits - 1)));
  return MAX(fabs(number), least_normal) * epsilon(type);
}

static gdouble gap(gdouble a, gdouble b) {
  if (a == b || (isnan(a) && isnan(b)))
    return 0;
  return isnan(a) || isnan(b) ? INFINITY : fabs(a - b);
}

gdouble cell_distance(const Cell *a, const Cell *b) {
  if (scalar_is_float(a->type))
    return gap(a->value.f, b->value.f);
  return (gdouble)wide_abs(value_to_wide(a->type, a->value) - value_to_wide(b->type, b->value));
}

gboolean cell_is_near(const Cell *a, const Cell *b) {
  gdouble allowed = a->error + b->error;
  if (cell_distance(a, b) <= allowed)
    return TRUE;
  /* The step from the largest float to infinity is a rounding like any other. */
  return allowed > 0 && scalar_is_float(a->type) && (isinf(a->value.f) || isinf(b->value.f)) &&
         value_ulps_apart(a->type, a->value, b->value) <= FUNCTION_ULPS;
}

Cell cell_reinterpret(Cell cell, ScalarType type) {
  if (cell.type == type)
    return cell;
  cell.value = value_from_bits(type, value_to_bits(cell.type, cell.value));
  cell.error = cell.error > 0 ? INFINITY : 0;
  cell.type = (guint8)type;
  return cell;
}

static gdouble real_function(Op op, gdouble a, gdouble b) {
  switch (op) {
  case OP_EXP2:
    return exp2(a);
  case OP_LOG2:
    return log2(a);
  case OP_SQRT:
    return sqrt(a);
  case OP_RECIPROCAL:
    return 1 / a;
  case OP_FDIV:
    return a / b;
  case OP_POW:
    return pow(a, b);
  default:
    return trunc(a);
  }
}

/* For a function that is monotonic in each operand, the worst case is at a corner. */
static gdouble corner_error(Op op, const Cell *a, const Cell *b) {
  gdouble x = number_of(a), y = number_of(b), centre = real_function(op, x, y), worst = 0;
  for (guint corner = 0; corner < (a == b ? 2 : 4); corner++) {
    gdouble moved = real_function(op, x + (corner & 1 ? a->error : -a->error),
                                  y + (corner & 2 ? b->error : -b->error));
    worst = MAX(worst, gap(moved, centre));
  }
  return worst;
}

static gboolean may_be_zero(const Cell *cell) {
  return cell->error > 0 && fabs(number_of(cell)) <= cell->error;
}

static gdouble product_error(const Cell *a, const Cell *b) {
  gdouble x = fabs(number_of(a)), y = fabs(number_of(b));
  if (isfinite(x) && isfinite(y))
    return x * b->error + y * a->error + a->error * b->error;
  return may_be_zero(a) || may_be_zero(b) ? INFINITY : 0;
}

static gdouble extreme_error(const Cell *a, const Cell *b, const Cell *result) {
  if (cell_distance(a, b) <= a->error + b->error)
    return MAX(a->error, b->error);
  return value_same(a->type, a->value, result->value) ? a->error : b->error;
}

static gdouble choice_error(const Cell *operands) {
  if (operands[0].error == 0)
    return operands[operands[0].value.i ? 1 : 2].error;
  return cell_distance(&operands[1], &operands[2]) + MAX(operands[1].error, operands[2].error);
}

static gdouble cast_error(const Cell *a, const Cell *result) {
  if (result->type == TYPE_BOOL)
    return may_be_zero(a);
  if (scalar_is_float(result->type))
    return a->error;
  gdouble number = number_of(a);
  gboolean wraps = number - a->error <= (gdouble)scalar_min(result->type) - 1 ||
                   number + a->error >= (gdouble)scalar_max(result->type) + 1;
  return wraps ? INFINITY : corner_error(OP_TRUNC, a, a);
}

/* A sure operand that settles an `and` or an `or` hides the other's doubt. */
static gdouble logic_error(Op op, const Cell *a, const Cell *b) {
  gboolean is_and = op_in(op, OPS(AND) | OPS(MUL) | OPS(MIN));
  gboolean is_or = op_in(op, OPS(OR) | OPS(ADD) | OPS(MAX));
  const Cell *sure = a->error == 0 ? a : b;
  return !(sure->error == 0 && (sure->value.i ? is_or : is_and));
}

/* What the operands' errors do to the result. At least one has an error, and none is infinite. */
static gdouble inherited_error(Op op, const Cell *operands, const Cell *result) {
  const Cell *a = &operands[0], *b = &operands[op_in(op, OPS_BINARY | OPS(MULACC))];
  if (a->type == TYPE_BOOL && op_in(op, OPS_BINARY))
    return logic_error(op, a, b);
  switch (op) {
  case OP_ADD:
    return a->error + b->error;
  case OP_MUL:
    return product_error(a, b);
  case OP_MULACC:
    return product_error(a, b) + operands[2].error;
  case OP_MAX:
  case OP_MIN:
    return extreme_error(a, b, result);
  case OP_CMPLT:
  case OP_CMPNE:
  case OP_CMPEQ:
    return cell_distance(a, b) <= a->error + b->error;
  case OP_CAST:
    return cast_error(a, result);
  case OP_SIN:
    return MIN(a->error, 2);
  case OP_FDIV:
  case OP_RECIPROCAL:
    return may_be_zero(b) ? INFINITY : corner_error(op, a, b);
  case OP_POW:
    return may_be_zero(a) || !scalar_is_float(a->type) ? INFINITY : corner_error(op, a, b);
  case OP_EXP2:
  case OP_LOG2:
  case OP_SQRT:
  case OP_TRUNC:
    return corner_error(op, a, a);
  default:
    return INFINITY;
  }
}

/* What fusing would change: the part of a product that rounding drops. */
static gdouble fusion_error(const Cell *a, const Cell *b, gdouble rounded) {
  if (!isfinite(a->value.f) || !isfinite(b->value.f))
    return 0;
  return fabs(fma(a->value.f, b->value.f, -rounded));
}

/* What the op may be off by on exact operands. */
static gdouble own_error(Op op, const Cell *operands, const Cell *result) {
  switch (op) {
  case OP_MUL:
    return fusion_error(&operands[0], &operands[1], result->value.f);
  case OP_MULACC: {
    Value product = value_from_double(result->type, operands[0].value.f * operands[1].value.f);
    gdouble dropped = fusion_error(&operands[0], &operands[1], product.f);
    return dropped > 0 ? dropped + ulp(result->type, result->value.f) : 0;
  }
  case OP_EXP2:
  case OP_LOG2:
  case OP_SIN:
    return FUNCTION_ULPS * ulp(result->type, result->value.f);
  case OP_POW: {
    /* As exp2(b * log2(a)), the logarithm's error grows with the result's exponent. */
    gdouble exponent = isnormal(result->value.f) ? fabs(log2(fabs(result->value.f))) : 0;
    return FUNCTION_ULPS * (1 + exponent) * ulp(result->type, result->value.f);
  }
  default:
    return 0;
  }
}

/* What a device may be off by on exact operands. Half an ulp more is the reference's rounding. */
static gdouble device_error(Op op, const Cell *result, const Accuracy *device) {
  ScalarType type = result->type;
  gdouble ulps = type == TYPE_FLOAT64 ? device->double_ulps[op] : device->single_ulps[op];
  if (ulps == 0 || !isfinite(result->value.f))
    return 0;
  gdouble spacing = ldexp(1, ilogb(ulp(type, result->value.f)));
  return scalar_size(type) < sizeof(float) ? spacing : (ulps + 0.5) * spacing;
}

static gboolean is_flushed(ScalarType type, Errors errors) {
  return errors.device != NULL && errors.device->flushes_denormals &&
         (type == TYPE_FLOAT32 || type == TYPE_BFLOAT16);
}

/* A value that may be denormal may also be zero. */
static Cell with_flush(Cell cell, Errors errors) {
  if (is_flushed(cell.type, errors) && fabs(cell.value.f) - cell.error <= FLT_MIN)
    cell.error = MAX(cell.error, fabs(cell.value.f));
  return cell;
}

/* Only small terms can cancel to a denormal: the others are multiples of the least normal float. */
static gdouble flushed_term_error(const Cell *term, Errors errors) {
  gboolean is_small = term->value.f != 0 && fabs(term->value.f) < FLT_MIN / FLT_EPSILON;
  return with_flush(*term, errors).error +
         (is_small && is_flushed(term->type, errors) ? FLT_MIN : 0);
}

static gdouble error_of(Op op, const Cell *operands, guint count, const Cell *result,
                        const Accuracy *device) {
  if (op == OP_WHERE)
    return choice_error(operands);
  gdouble largest = 0;
  for (guint i = 0; i < count; i++)
    largest = MAX(largest, operands[i].error);
  if (isinf(largest))
    return result->type == TYPE_BOOL ? 1 : INFINITY;
  gdouble error = largest > 0 ? inherited_error(op, operands, result) : 0;
  if (!scalar_is_float(result->type))
    return error;
  if (error > 0 && !op_in(op, OPS(MAX) | OPS(MIN) | OPS(TRUNC)))
    error += ulp(result->type, result->value.f);
  gdouble own = own_error(op, operands, result);
  return error + (device != NULL ? fmax(own, device_error(op, result, device)) : own);
}

static gdouble error_on_device(Op op, const Cell *operands, guint count, Cell result,
                               Errors errors) {
  Cell read[3] = {0};
  for (guint i = 0; i < count; i++)
    read[i] = with_flush(operands[i], errors);
  result.error = error_of(op, read, count, &result, errors.device);
  return with_flush(result, errors).error;
}

/* A double holds the exact result of these on any narrower type, or shows that it is not exact. */
static gboolean is_exact(Op op, const Cell *operands, const Cell *result) {
  if (op == OP_CAST)
    return fabs(result->value.f) < 0x1p53 && number_of(&operands[0]) == result->value.f;
  if (op == OP_MUL)
    return fusion_error(&operands[0], &operands[1], result->value.f) == 0;
  return op == OP_ADD && result->value.f - operands[0].value.f == operands[1].value.f &&
         result->value.f - operands[1].value.f == operands[0].value.f;
}

static gdouble rounding_error(Op op, const Cell *operands, guint count, const Cell *result) {
  if (op_in(op, OPS(WHERE) | OPS(MAX) | OPS(MIN) | OPS(TRUNC)))
    return 0;
  if (isfinite(result->value.f))
    return is_exact(op, operands, result) ? 0 : ulp(result->type, result->value.f);
  for (guint i = 0; i < count; i++)
    if (!isfinite(number_of(&operands[i])))
      return 0;
  return INFINITY;
}

static guint8 flags_of(Op op, const Cell *operands, guint count) {
  if (op == OP_WHERE)
    return operands[0].flags | operands[operands[0].value.i ? 1 : 2].flags;
  guint8 flags = 0;
  for (guint i = 0; i < count; i++)
    flags |= operands[i].flags;
  return flags;
}

static gboolean overflows(Op op, const Cell *operands, const Cell *result) {
  ScalarType type = result->type;
  if (op == OP_CAST && scalar_is_float(operands[0].type) && scalar_is_integer(type))
    return !(operands[0].value.f > (gdouble)scalar_min(type) - 1 &&
             operands[0].value.f < (gdouble)scalar_max(type) + 1);
  if (op_in(op, OPS(SHL) | OPS(SHR)))
    return operands[1].value.u >= (guint64)8 * scalar_size(type);
  if (!scalar_is_signed(type) || scalar_size(type) < sizeof(gint32))
    return FALSE;
  Wide exact = result->value.i;
  if (op_in(op, OPS(ADD) | OPS(MUL) | OPS(FLOORDIV) | OPS(CDIV)))
    arith_exact(op, operands[0].value.i, operands[1].value.i, &exact);
  return exact != result->value.i;
}

/* A product that has so little room left overflows if its factors are taken in another order. */
static gboolean nears_overflow(Op op, const Cell *result) {
  enum { ROOM_BITS = 28 };
  if ((op != OP_MUL && op != OP_FDIV && op != OP_RECIPROCAL && op != OP_EXP2) ||
      !scalar_is_float(result->type))
    return FALSE;
  gdouble size = fabs(result->value.f);
  return isfinite(size) &&
         ldexp(size, ROOM_BITS) > (result->type == TYPE_FLOAT64 ? G_MAXDOUBLE : G_MAXFLOAT);
}

Cell cell_compute(Op op, ScalarType type, const Cell *operands, guint count, Errors errors) {
  if (op == OP_BITCAST)
    return cell_reinterpret(operands[0], type);
  Cell result = {.type = (guint8)type, .flags = flags_of(op, operands, count)};
  if (op == OP_CAST) {
    result.value = value_cast(type, operands[0].type, operands[0].value);
  } else {
    Value values[3];
    for (guint i = 0; i < count; i++)
      values[i] = operands[i].value;
    ArithStatus status = arith_apply(op, operands[count - 1].type, values, &result.value);
    if (status != ARITH_OK)
      result.flags |= status == ARITH_OVERFLOW ? CELL_UNKNOWN : CELL_DIVIDED;
  }
  if (errors.device != NULL)
    result.error = error_on_device(op, operands, count, result, errors);
  else if (errors.allowed)
    result.error = error_of(op, operands, count, &result, NULL);
  if (errors.rounded && scalar_is_float(type))
    result.error += rounding_error(op, operands, count, &result);
  if (errors.ulps > 0 && scalar_is_float(type) && op != OP_WHERE)
    result.error += errors.ulps * ulp(type, fmax(fabs(result.value.f), errors.least_size));
  if ((errors.assumes_no_nan && scalar_is_float(type) && isnan(result.value.f)) ||
      (errors.assumes_no_overflow &&
       (overflows(op, operands, &result) || nears_overflow(op, &result))))
    result.flags |= CELL_UNKNOWN;
  return result;
}

/* In `(x * k) * c + x`, by which exp finds what a product dropped, x's error is in both terms. It
 * counts 1 + k * c times, and what is left of the product's own is its rounding. */
Cell cell_multiply_add(Node *node, const Cell *operands, Errors errors) {
  Node *product = node->src[0];
  Cell cells[] = {operands[0], operands[1], operands[2]};
  if (product->op == OP_MUL && product->src[0] == node->src[2] && product->src[1]->op == OP_CONST &&
      node->src[1]->op == OP_CONST && scalar_is_float(node_scalar(node)) && cells[2].error > 0 &&
      isfinite(cells[0].error + cells[2].error) && isnormal(cells[0].value.f)) {
    gdouble k = node_value(product->src[1]).f;
    cells[0].error = MAX(cells[0].error - fabs(k) * cells[2].error, 0) +
                     ulp(node_scalar(node), fabs(cells[0].value.f) + cells[0].error);
    cells[2].error *= fabs(1 + k * cells[1].value.f);
  }
  return cell_compute(OP_MULACC, node_scalar(node), cells, G_N_ELEMENTS(cells), errors);
}

/* The value of a float's lowest set bit. */
static gdouble unit_of(gdouble number) {
  Value bits = {.f = fabs(number)}, cleared = {.u = bits.u & (bits.u - 1)};
  return (bits.u << 12) == 0 ? bits.f : bits.f - cleared.f;
}

/* A bound must be centred on the true sum, which a running sum in the type itself may be far from:
 * it stops growing once the terms fall below its last place. So this one keeps what it drops. */
static void add_precisely(Accumulator *sum, gdouble term) {
  gdouble old = sum->total.value.f, new = old + term;
  if (isfinite(new))
    sum->lost += fabs(old) >= fabs(term) ? (old - new) + term : (term - new) + old;
  sum->total.value.f = new;
  if (term != 0 && isfinite(term))
    sum->unit = sum->unit == 0 ? unit_of(term) : MIN(sum->unit, unit_of(term));
}

void accumulator_add(Accumulator *accumulator, Op op, const Cell *term, Errors errors) {
  if (accumulator->terms++ == 0)
    accumulator->total = cell_exact(term->type, arith_identity(op, term->type));
  Cell operands[] = {accumulator->total, *term};
  gboolean is_float_sum = op == OP_ADD && scalar_is_float(term->type);
  if (!is_float_sum)
    accumulator->total = cell_compute(op, term->type, operands, 2, errors);
  else if (errors.allowed)
    add_precisely(accumulator, term->value.f);
  else
    accumulator->total.value = value_from_double(term->type, operands[0].value.f + term->value.f);
  accumulator->total.flags |= term->flags;
  if (!errors.allowed || !scalar_is_float(term->type))
    return;
  gdouble size = fabs(term->value.f);
  if (is_float_sum)
    accumulator->total.error = operands[0].error + flushed_term_error(term, errors);
  if (isfinite(size)) {
    accumulator->magnitude += op == OP_MUL ? fabs(log2(MAX(size, G_MINDOUBLE))) : size;
    accumulator->squares += size * size;
    accumulator->growth += op == OP_MUL && size > 1 ? log2(size) : 0;
    accumulator->peak = MAX(fabs(accumulator->total.value.f), accumulator->peak);
  }
}

/* Each addition rounds a partial sum. The worst case of that, n·ε·Σ|x|, would pass any result of a
 * long sum, so roundings are taken to be independent, and biased only as far as the terms share a
 * sign. */
static gdouble reordered_sum_error(const Accumulator *sum, ScalarType type) {
  gdouble total = fabs(sum->total.value.f), additions = sum->terms - 1;
  if (sum->magnitude > float_largest(float_format(type)))
    return INFINITY;
  gboolean is_exact_in_any_order =
      sum->total.error == 0 && sum->magnitude * epsilon(type) < 2 * sum->unit;
  if (!isfinite(total) || sum->magnitude == 0 || is_exact_in_any_order)
    return 0;
  gdouble partial = MIN(sum->magnitude, sum->peak + DEVIATIONS * sqrt(sum->squares));
  gdouble scatter = MIN(additions, DEVIATIONS * sqrt(additions)) * partial;
  gdouble bias = additions * total * (total / sum->magnitude) / 2;
  return MAX(scatter, bias) * epsilon(type);
}

/* In some order, a partial product may overflow or vanish. */
static gdouble reordered_product_error(const Accumulator *product, ScalarType type) {
  gdouble total = product->total.value.f;
  gdouble furthest = (product->magnitude + fabs(log2(MAX(fabs(total), G_MINDOUBLE)))) / 2;
  /* A product of 0 is NaN in an order in which its large factors overflow first. */
  if ((total != 0 ? furthest : product->growth) > log2(float_largest(float_format(type))) - 2)
    return INFINITY;
  return (product->terms - 1) * ulp(type, total);
}

Cell accumulator_finish(Accumulator *accumulator, Op op, ScalarType type) {
  Cell result =
      accumulator->terms > 0 ? accumulator->total : cell_exact(type, arith_identity(op, type));
  if (accumulator->unit > 0)
    result.value = value_from_double(type, result.value.f + accumulator->lost);
  if (accumulator->magnitude > 0 && accumulator->terms > 1 && op == OP_ADD)
    result.error += reordered_sum_error(accumulator, type);
  if (accumulator->magnitude > 0 && accumulator->terms > 1 && op == OP_MUL)
    result.error += reordered_product_error(accumulator, type);
  *accumulator = (Accumulator){0};
  return result;
}
