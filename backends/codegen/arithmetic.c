/* The IR's arithmetic in terms of ops that mean the same on all hardware. */
#include "backends/codegen/builder.h"

static gboolean may_be(Node *node, Wide value) {
  return node->bounds.min <= value && value <= node->bounds.max;
}

static guint scalar_bits(ScalarType type) {
  return scalar_size(type) * 8;
}

/* Bools */

static Operand bool_arithmetic(Builder *builder, Op op, const Operand *operands) {
  Operand a = operands[0];
  Operand b = operands[1];
  switch (op) {
  case OP_ADD:
  case OP_MAX:
  case OP_OR:
    return emit_binary(builder, OP_OR, a, b);
  case OP_MUL:
  case OP_MIN:
  case OP_AND:
    return emit_binary(builder, OP_AND, a, b);
  case OP_XOR:
  case OP_CMPNE:
    return emit_binary(builder, OP_XOR, a, b);
  case OP_CMPEQ:
    return emit_binary_int(builder, OP_XOR, emit_binary(builder, OP_XOR, a, b), TRUE);
  case OP_CMPLT:
    return emit_binary(builder, OP_AND, emit_binary_int(builder, OP_XOR, a, TRUE), b);
  case OP_TRUNC:
    return a;
  case OP_MULACC:
    return emit_binary(builder, OP_OR, emit_binary(builder, OP_AND, a, b), operands[2]);
  default:
    builder_refuse(builder, "%s of bools", op_name(op));
    return a;
  }
}

/* Integers */

static gboolean cannot_wrap(Node *node) {
  ScalarType type = node_scalar(node);
  if (!scalar_is_signed(type))
    return FALSE;
  Bounds a = node->src[0]->bounds;
  Bounds b = node->src[1]->bounds;
  const Wide corners[][2] = {{a.min, b.min}, {a.min, b.max}, {a.max, b.min}, {a.max, b.max}};
  for (guint i = 0; i < G_N_ELEMENTS(corners); i++) {
    Wide x = corners[i][0];
    Wide y = corners[i][1];
    Wide result = node->op == OP_ADD ? x + y : x * y;
    if (result < scalar_min(type) || result > scalar_max(type))
      return FALSE;
  }
  return TRUE;
}

/* Dividing by 1 instead gives the right quotient on overflow, and the right remainder always. */
static Operand divide(Builder *builder, Node *node, Operand a, Operand b) {
  Operand one = constant_like(builder, b, 1);
  Operand by_zero = may_be(node->src[1], 0) ? emit_binary_int(builder, OP_CMPEQ, b, 0) : NULL;
  Operand divisor = by_zero != NULL ? emit_where(builder, by_zero, one, b) : b;
  if (may_be(node->src[1], -1) && may_be(node->src[0], scalar_min(a->type))) {
    Operand is_least = emit_binary_int(builder, OP_CMPEQ, a, scalar_min(a->type));
    Operand overflows = emit_both(builder, is_least, emit_binary_int(builder, OP_CMPEQ, b, -1));
    divisor = emit_where(builder, overflows, one, divisor);
  }
  Instruction *result = emit_binary(builder, node->op, a, divisor);
  result->non_negative = node->src[0]->bounds.min >= 0 && node->src[1]->bounds.min >= 0;
  if (by_zero == NULL || node->op == OP_CMOD)
    return result;
  return emit_where(builder, by_zero, constant_like(builder, a, 0), result);
}

static Operand shift(Builder *builder, Node *node, Operand a, Operand b) {
  guint last_bit = scalar_bits(a->type) - 1;
  if (node->src[1]->bounds.min >= 0 && node->src[1]->bounds.max <= last_bit)
    return emit_binary(builder, node->op, a, b);
  Operand amount = emit_binary_int(builder, OP_AND, b, last_bit);
  Operand within = emit_binary(builder, OP_CMPEQ, amount, b);
  if (node->op == OP_SHR && scalar_is_signed(a->type))
    return emit_binary(builder, OP_SHR, a,
                       emit_where(builder, within, b, constant_like(builder, b, last_bit)));
  return emit_where(builder, within, emit_binary(builder, node->op, a, amount),
                    constant_like(builder, a, 0));
}

/* Only 1 and -1 have a whole power for a negative exponent, and its low bit decides that. */
static Operand mend_negative_power(Builder *builder, Operand base, Operand exponent,
                                   Operand power) {
  Operand is_one = emit_binary_int(builder, OP_CMPEQ, base, 1);
  Operand is_unit =
      emit_binary(builder, OP_OR, is_one, emit_binary_int(builder, OP_CMPEQ, base, -1));
  Operand is_whole = emit_binary(builder, OP_OR, is_unit, emit_exceeds(builder, exponent, -1));
  return emit_where(builder, is_whole, power, constant_like(builder, power, 0));
}

/* Squares and multiplies, once for each bit that the exponent may have. */
static Operand integer_power(Builder *builder, Node *node, Operand base, Operand exponent) {
  Bounds range = node->src[1]->bounds;
  Operand power = constant_like(builder, base, 1);
  Operand square = base;
  for (Wide bit = 1; bit <= MAX(range.max, 1); bit *= 2) {
    if (bit > 1)
      square = emit_binary(builder, OP_MUL, square, square);
    Operand masked = emit_binary_int(builder, OP_AND, exponent, bit);
    Operand is_set = emit_binary_int(builder, OP_CMPNE, masked, 0);
    power = emit_where(builder, is_set, emit_binary(builder, OP_MUL, power, square), power);
  }
  return range.min < 0 ? mend_negative_power(builder, base, exponent, power) : power;
}

static Operand integer_arithmetic(Builder *builder, Node *node, const Operand *operands) {
  Operand a = operands[0];
  Operand b = operands[1];
  switch (node->op) {
  case OP_CDIV:
  case OP_CMOD:
    return divide(builder, node, a, b);
  case OP_SHL:
  case OP_SHR:
    return shift(builder, node, a, b);
  case OP_POW:
    return integer_power(builder, node, a, b);
  case OP_MULACC:
    return emit_binary(builder, OP_ADD, emit_binary(builder, OP_MUL, a, b), operands[2]);
  case OP_TRUNC:
    return a;
  default:
    break;
  }
  Instruction *result = emit_binary(builder, node->op, a, b);
  result->no_wrap = node_is(node, OPS(ADD) | OPS(MUL)) && cannot_wrap(node);
  return result;
}

/* Floats */

static Operand float_arithmetic(Builder *builder, Op op, const Operand *operands) {
  if (op_in(op, OPS_TRANSCENDENTAL & ~builder->capabilities->functions))
    builder_refuse(builder, "%s; add --decompose", op_name(op));
  if (op == OP_RECIPROCAL)
    return emit_binary(builder, OP_FDIV, constant_like(builder, operands[0], 1), operands[0]);
  return emit_alu(builder, op, operands[0], operands[1], operands[2]);
}

/* float32 has bits enough that rounding twice does no harm, except after a fused product. */
static Operand widened_half_arithmetic(Builder *builder, Node *node, const Operand *operands) {
  ScalarType wider = node->op == OP_MULACC ? TYPE_FLOAT64 : TYPE_FLOAT32;
  Operand widened[MAX_OPERANDS] = {0};
  for (guint i = 0; i < node->n_src; i++)
    widened[i] = emit_conversion(builder, OP_CAST, operands[i], wider);
  return emit_conversion(builder, OP_CAST, float_arithmetic(builder, node->op, widened),
                         node_scalar(node));
}

/* Casts */

/* `type` is int32, int64 or uint64. Its least value, and its greatest plus one, are exact floats.
 */
static Operand saturate(Builder *builder, Operand x, ScalarType type) {
  Operand zero = constant_like(builder, x, 0);
  Operand below_top = emit_binary_int(builder, OP_CMPLT, x, scalar_max(type) + 1);
  Operand fits = emit_both(builder, below_top, emit_exceeds(builder, x, scalar_min(type)));
  Operand result = emit_conversion(builder, OP_CAST, emit_where(builder, fits, x, zero), type);
  /* What does not fit is too high, too low or NaN. */
  Operand low = emit_where(builder, below_top, constant_like(builder, result, scalar_min(type)),
                           constant_like(builder, result, 0));
  Operand limit = emit_where(builder, emit_exceeds(builder, x, 0),
                             constant_like(builder, result, scalar_max(type)), low);
  return emit_where(builder, fits, result, limit);
}

static Operand float_to_integer(Builder *builder, Operand x, ScalarType type) {
  ScalarType limits = scalar_max(type) <= G_MAXINT32 ? TYPE_INT32 : TYPE_INT64;
  Operand wrapped = emit_conversion(builder, OP_CAST, saturate(builder, x, limits), type);
  if (type != TYPE_UINT64)
    return wrapped;
  Operand is_positive = emit_exceeds(builder, x, 0);
  return emit_where(builder, is_positive, saturate(builder, x, TYPE_UINT64), wrapped);
}

static Operand cast(Builder *builder, Operand a, ScalarType type) {
  if (a->type == type)
    return a;
  /* Any integer that a float32 would round is infinite as a half. */
  if (a->type == TYPE_FLOAT16 || (type == TYPE_FLOAT16 && !scalar_is_float(a->type)))
    a = emit_conversion(builder, OP_CAST, a, TYPE_FLOAT32);
  if (type == TYPE_BOOL)
    return emit_binary_int(builder, OP_CMPNE, a, 0);
  if (scalar_is_float(a->type) && !scalar_is_float(type))
    return float_to_integer(builder, a, type);
  return emit_conversion(builder, OP_CAST, a, type);
}

static Operand bitcast(Builder *builder, Operand a, ScalarType type) {
  if (a->type == TYPE_BOOL || type == TYPE_BOOL)
    return cast(builder, a, type);
  return emit_conversion(builder, OP_BITCAST, a, type);
}

Operand translate_elementwise(Builder *builder, Node *node, const Operand *operands) {
  ScalarType from = node_scalar(node->src[0]);
  ScalarType to = node_scalar(node);
  if (node->op == OP_WHERE)
    return emit_where(builder, operands[0], operands[1], operands[2]);
  if (node->op == OP_BITCAST || (node->op == OP_CAST && from == to))
    return bitcast(builder, operands[0], plain_type(to));
  if (plain_type(from) != from || plain_type(to) != to)
    builder_refuse(builder, "%s of %s, which rules must first decompose", op_name(node->op),
                   scalar_name(plain_type(from) != from ? from : to));
  if (node->op == OP_CAST)
    return cast(builder, operands[0], plain_type(to));
  if (from == TYPE_BOOL)
    return bool_arithmetic(builder, node->op, operands);
  if (scalar_is_integer(from))
    return integer_arithmetic(builder, node, operands);
  if (from == TYPE_FLOAT16 && !node_is(node, builder->capabilities->half_ops))
    return widened_half_arithmetic(builder, node, operands);
  return float_arithmetic(builder, node->op, operands);
}
