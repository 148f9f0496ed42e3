#include "core/smt/formula.h"

#include <math.h>

#include "core/ir/float_format.h"
#include "core/ir/graph.h"

/* FP8 is not IEEE, so it is held in a sort that is precise enough for a second rounding to be
 * harmless, and each result is rounded to the format by hand. */
enum { FP8_CARRIER_EXPONENT = 8, FP8_CARRIER_PRECISION = 11 };

void formula_init(Formula *formula, Z3_context z3, Encoding encoding) {
  *formula = (Formula){
      .z3 = z3,
      .encoding = encoding,
      .values = g_hash_table_new(NULL, NULL),
      .facts = g_ptr_array_new(),
      .defined = g_hash_table_new(NULL, NULL),
      .bits = g_hash_table_new(NULL, NULL),
      .quotients = g_array_new(FALSE, FALSE, sizeof(QuotientTerms)),
      .bounds = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
  };
}

void formula_clear(Formula *formula) {
  g_hash_table_unref(formula->values);
  g_ptr_array_unref(formula->facts);
  g_hash_table_unref(formula->defined);
  g_hash_table_unref(formula->bits);
  g_array_unref(formula->quotients);
  g_hash_table_unref(formula->bounds[0]);
  g_hash_table_unref(formula->bounds[1]);
}

/* Sorts and constants */

/* The type whose sort holds a value of `type`. Where that is INDEX, the sort is Z3's integers. */
static ScalarType held_as(const Formula *formula, ScalarType type) {
  if (formula->encoding == ENCODING_INTEGERS && scalar_is_integer(type))
    return TYPE_INDEX;
  return formula->encoding == ENCODING_BITS && type == TYPE_INDEX ? TYPE_INT64 : type;
}

static gboolean is_fp8(ScalarType type) {
  return type == TYPE_FP8E4M3 || type == TYPE_FP8E5M2;
}

static guint bits_of(ScalarType type) {
  return 8 * scalar_size(type);
}

static Z3_sort sort_of(Z3_context z3, ScalarType type) {
  if (type == TYPE_BOOL)
    return Z3_mk_bool_sort(z3);
  if (type == TYPE_INDEX)
    return Z3_mk_int_sort(z3);
  if (!scalar_is_float(type))
    return Z3_mk_bv_sort(z3, bits_of(type));
  if (is_fp8(type))
    return Z3_mk_fpa_sort(z3, FP8_CARRIER_EXPONENT, FP8_CARRIER_PRECISION);
  return Z3_mk_fpa_sort(z3, float_format(type)->exponent_bits,
                        float_format(type)->mantissa_bits + 1);
}

Z3_ast formula_whole(Formula *formula, Wide number, Z3_sort sort) {
  g_autoptr(GString) text = g_string_new(NULL);
  wide_append(text, number);
  return Z3_mk_numeral(formula->z3, text->str, sort);
}

static Z3_ast to_sort(Z3_context z3, Z3_ast real, Z3_sort sort) {
  return Z3_mk_fpa_to_fp_float(z3, Z3_mk_fpa_rne(z3), real, sort);
}

Z3_ast z3_real(Z3_context z3, gdouble number, Z3_sort sort) {
  Z3_ast bits = Z3_mk_unsigned_int64(z3, ((Value){.f = number}).u, Z3_mk_bv_sort(z3, 64));
  return to_sort(z3, Z3_mk_fpa_to_fp_bv(z3, bits, Z3_mk_fpa_sort_double(z3)), sort);
}

static Z3_ast constant(Formula *formula, ScalarType type, Value value) {
  Z3_context z3 = formula->z3;
  if (type == TYPE_BOOL)
    return value.i != 0 ? Z3_mk_true(z3) : Z3_mk_false(z3);
  Z3_sort sort = sort_of(z3, held_as(formula, type));
  return scalar_is_float(type) ? z3_real(z3, value.f, sort)
                               : formula_whole(formula, value_to_wide(type, value), sort);
}

Z3_ast formula_unknown_function(Formula *formula, const char *name, Z3_sort result,
                                const Z3_ast *operands, guint count) {
  Z3_context z3 = formula->z3;
  Z3_sort sorts[3];
  for (guint i = 0; i < count; i++)
    sorts[i] = Z3_get_sort(z3, operands[i]);
  Z3_func_decl function = Z3_mk_func_decl(z3, Z3_mk_string_symbol(z3, name), count, sorts, result);
  return Z3_mk_app(z3, function, count, operands);
}

/* Floats */

static Z3_ast round_to_type(Z3_context z3, Z3_ast real, ScalarType type) {
  Z3_sort sort = sort_of(z3, type), own = Z3_get_sort(z3, real);
  if (!is_fp8(type))
    return Z3_is_eq_sort(z3, sort, own) ? real : to_sort(z3, real, sort);
  const FloatFormat *format = float_format(type);
  guint precision = format->mantissa_bits + 1;
  Z3_ast is_small = Z3_mk_fpa_lt(z3, Z3_mk_fpa_abs(z3, real), z3_real(z3, 1, own));
  Z3_ast small = to_sort(z3, real, Z3_mk_fpa_sort(z3, format->exponent_bits, precision));
  Z3_ast large = to_sort(z3, real, Z3_mk_fpa_sort(z3, FP8_CARRIER_EXPONENT, precision));
  Z3_ast rounded = Z3_mk_ite(z3, is_small, to_sort(z3, small, sort), to_sort(z3, large, sort));
  Z3_ast top = z3_real(z3, float_largest(format), sort);
  Z3_ast limit = Z3_mk_ite(z3, Z3_mk_fpa_is_negative(z3, real), Z3_mk_fpa_neg(z3, top), top);
  Z3_ast finite = Z3_mk_ite(z3, Z3_mk_fpa_gt(z3, Z3_mk_fpa_abs(z3, rounded), top), limit, rounded);
  return Z3_mk_ite(z3, Z3_mk_fpa_is_infinite(z3, real),
                   format->has_infinity ? rounded : Z3_mk_fpa_nan(z3, sort), finite);
}

/* Z3's own maximum drops NaN and leaves the zeros open. */
static Z3_ast float_extreme(Z3_context z3, gboolean greater, Z3_ast a, Z3_ast b) {
  Z3_ast beats = greater ? Z3_mk_fpa_gt(z3, a, b) : Z3_mk_fpa_lt(z3, a, b);
  Z3_ast sign = greater ? Z3_mk_fpa_is_positive(z3, a) : Z3_mk_fpa_is_negative(z3, a);
  Z3_ast wins = z3_or(z3, beats, z3_and(z3, Z3_mk_fpa_eq(z3, a, b), sign));
  return Z3_mk_ite(z3, z3_or(z3, Z3_mk_fpa_is_nan(z3, a), wins), a, b);
}

static Z3_ast float_op(Z3_context z3, Op op, const Z3_ast *x) {
  Z3_ast even = Z3_mk_fpa_rne(z3);
  switch (op) {
  case OP_ADD:
    return Z3_mk_fpa_add(z3, even, x[0], x[1]);
  case OP_MUL:
    return Z3_mk_fpa_mul(z3, even, x[0], x[1]);
  case OP_FDIV:
    return Z3_mk_fpa_div(z3, even, x[0], x[1]);
  case OP_RECIPROCAL:
    return Z3_mk_fpa_div(z3, even, z3_real(z3, 1, Z3_get_sort(z3, x[0])), x[0]);
  case OP_SQRT:
    return Z3_mk_fpa_sqrt(z3, even, x[0]);
  case OP_TRUNC:
    return Z3_mk_fpa_round_to_integral(z3, Z3_mk_fpa_rtz(z3), x[0]);
  case OP_MAX:
  case OP_MIN:
    return float_extreme(z3, op == OP_MAX, x[0], x[1]);
  default:
    return NULL;
  }
}

/* Integers */

/* Brings an integer into the range of a sized type, as dropping its high bits would. */
static Z3_ast wrap(Formula *formula, ScalarType type, Z3_ast a) {
  if (type == TYPE_INDEX || held_as(formula, type) != TYPE_INDEX)
    return a;
  Z3_context z3 = formula->z3;
  Z3_sort sort = Z3_mk_int_sort(z3);
  Z3_ast least = formula_whole(formula, scalar_min(type), sort);
  Z3_ast above = Z3_mk_mod(z3, Z3_mk_sub(z3, 2, (Z3_ast[]){a, least}),
                           formula_whole(formula, (Wide)1 << bits_of(type), sort));
  return Z3_mk_add(z3, 2, (Z3_ast[]){above, least});
}

/* The same for one that is at most a turn outside it, which needs no division. */
static Z3_ast wrap_once(Formula *formula, ScalarType type, Z3_ast a) {
  if (type == TYPE_INDEX || held_as(formula, type) != TYPE_INDEX)
    return a;
  Z3_context z3 = formula->z3;
  Z3_sort sort = Z3_mk_int_sort(z3);
  Z3_ast turn = formula_whole(formula, (Wide)1 << bits_of(type), sort);
  Z3_ast is_low = Z3_mk_lt(z3, a, formula_whole(formula, scalar_min(type), sort));
  Z3_ast is_high = Z3_mk_gt(z3, a, formula_whole(formula, scalar_max(type), sort));
  return Z3_mk_ite(z3, is_low, Z3_mk_add(z3, 2, (Z3_ast[]){a, turn}),
                   Z3_mk_ite(z3, is_high, Z3_mk_sub(z3, 2, (Z3_ast[]){a, turn}), a));
}

void formula_confine(Formula *formula, ScalarType type, Z3_ast term) {
  Z3_context z3 = formula->z3;
  if (type == TYPE_INDEX || held_as(formula, type) != TYPE_INDEX)
    return;
  Z3_sort sort = Z3_mk_int_sort(z3);
  g_ptr_array_add(formula->facts,
                  z3_and(z3, Z3_mk_ge(z3, term, formula_whole(formula, scalar_min(type), sort)),
                         Z3_mk_le(z3, term, formula_whole(formula, scalar_max(type), sort))));
}

/* The quotient is an unknown, named after its operands, that the size and the sign of the remainder
 * pin down. Z3 gets much further with that than with its own division by a variable. */
static Z3_ast divide_integers(Formula *formula, Op op, Z3_ast a, Z3_ast b) {
  Z3_context z3 = formula->z3;
  gboolean floors = op == OP_FLOORDIV || op == OP_FLOORMOD;
  g_autofree char *name =
      g_strdup_printf("quotient %d %u %u", floors, Z3_get_ast_id(z3, a), Z3_get_ast_id(z3, b));
  Z3_ast quotient = Z3_mk_const(z3, Z3_mk_string_symbol(z3, name), Z3_mk_int_sort(z3));
  Z3_ast rest = Z3_mk_sub(z3, 2, (Z3_ast[]){a, Z3_mk_mul(z3, 2, (Z3_ast[]){b, quotient})});
  Z3_ast zero = Z3_mk_int(z3, 0, Z3_mk_int_sort(z3)), minus_b = Z3_mk_unary_minus(z3, b);
  Z3_ast is_smaller = Z3_mk_ite(z3, Z3_mk_gt(z3, b, zero),
                                z3_and(z3, Z3_mk_lt(z3, minus_b, rest), Z3_mk_lt(z3, rest, b)),
                                z3_and(z3, Z3_mk_lt(z3, b, rest), Z3_mk_lt(z3, rest, minus_b)));
  Z3_ast has_sign = Z3_mk_ite(z3, Z3_mk_ge(z3, floors ? b : a, zero), Z3_mk_ge(z3, rest, zero),
                              Z3_mk_le(z3, rest, zero));
  g_ptr_array_add(formula->facts,
                  z3_or(z3, Z3_mk_eq(z3, b, zero), z3_and(z3, is_smaller, has_sign)));
  QuotientTerms terms = {b, quotient, rest, a};
  g_array_append_val(formula->quotients, terms);
  return op == OP_FLOORDIV || op == OP_CDIV ? quotient : rest;
}

static Z3_ast divide_bit_vectors(Z3_context z3, Op op, ScalarType type, Z3_ast a, Z3_ast b) {
  if (!scalar_is_signed(type))
    return op == OP_FLOORDIV || op == OP_CDIV ? Z3_mk_bvudiv(z3, a, b) : Z3_mk_bvurem(z3, a, b);
  if (op == OP_CDIV)
    return Z3_mk_bvsdiv(z3, a, b);
  if (op != OP_FLOORDIV)
    return op == OP_CMOD ? Z3_mk_bvsrem(z3, a, b) : Z3_mk_bvsmod(z3, a, b);
  Z3_ast quotient = Z3_mk_bvsdiv(z3, a, b), one = Z3_mk_int(z3, 1, Z3_get_sort(z3, a));
  return Z3_mk_ite(z3, Z3_mk_eq(z3, Z3_mk_bvsrem(z3, a, b), Z3_mk_bvsmod(z3, a, b)), quotient,
                   Z3_mk_bvsub(z3, quotient, one));
}

/* Z3 reads a shift's amount as unsigned, so a negative one shifts every bit out, as it should. */
static Z3_ast bit_vector_op(Z3_context z3, Op op, ScalarType type, const Z3_ast *x) {
  switch (op) {
  case OP_ADD:
    return Z3_mk_bvadd(z3, x[0], x[1]);
  case OP_MUL:
    return Z3_mk_bvmul(z3, x[0], x[1]);
  case OP_AND:
    return Z3_mk_bvand(z3, x[0], x[1]);
  case OP_OR:
    return Z3_mk_bvor(z3, x[0], x[1]);
  case OP_XOR:
    return Z3_mk_bvxor(z3, x[0], x[1]);
  case OP_SHL:
    return Z3_mk_bvshl(z3, x[0], x[1]);
  case OP_SHR:
    return scalar_is_signed(type) ? Z3_mk_bvashr(z3, x[0], x[1]) : Z3_mk_bvlshr(z3, x[0], x[1]);
  default:
    return op_in(op, OPS_DIVISION) ? divide_bit_vectors(z3, op, type, x[0], x[1]) : NULL;
  }
}

/* Integers have no bits, but shifts and low masks by a literal are arithmetic. */
static Z3_ast index_bit_op(Formula *formula, Node *node, Z3_ast a) {
  Z3_context z3 = formula->z3;
  Z3_sort sort = Z3_mk_int_sort(z3);
  if (node_is(node, OPS_BETWEEN(AND, XOR)) && node->src[0] == node->src[1])
    return node->op == OP_XOR ? formula_whole(formula, 0, sort) : a;
  if (node->src[1]->op != OP_CONST)
    return NULL;
  Wide b = node_integer(node->src[1]);
  if ((node->op == OP_SHL || node->op == OP_SHR) && b >= 0 && b < 64) {
    Z3_ast scale = formula_whole(formula, (Wide)1 << b, sort);
    return node->op == OP_SHL ? Z3_mk_mul(z3, 2, (Z3_ast[]){a, scale}) : Z3_mk_div(z3, a, scale);
  }
  if (node->op == OP_AND && (b & (b + 1)) == 0)
    return b < 0 ? a : Z3_mk_mod(z3, a, formula_whole(formula, b + 1, sort));
  if (node->op == OP_XOR && b == -1)
    return Z3_mk_sub(z3, 2, (Z3_ast[]){formula_whole(formula, -1, sort), a});
  return (node->op == OP_XOR || node->op == OP_OR) && b == 0 ? a : NULL;
}

static Z3_ast index_op(Formula *formula, Op op, const Z3_ast *x) {
  if (op == OP_ADD || op == OP_MUL)
    return (op == OP_ADD ? Z3_mk_add : Z3_mk_mul)(formula->z3, 2, x);
  return op_in(op, OPS_DIVISION) ? divide_integers(formula, op, x[0], x[1]) : NULL;
}

static Z3_ast bool_op(Z3_context z3, Op op, const Z3_ast *x) {
  if (op == OP_ADD || op == OP_OR)
    return Z3_mk_or(z3, 2, x);
  if (op == OP_MUL || op == OP_AND)
    return Z3_mk_and(z3, 2, x);
  return op == OP_XOR ? Z3_mk_xor(z3, x[0], x[1]) : NULL;
}

/* Comparisons and casts */

static Z3_ast less(Z3_context z3, ScalarType type, Z3_ast a, Z3_ast b) {
  if (type == TYPE_BOOL)
    return z3_and(z3, Z3_mk_not(z3, a), b);
  if (type == TYPE_INDEX)
    return Z3_mk_lt(z3, a, b);
  if (scalar_is_float(type))
    return Z3_mk_fpa_lt(z3, a, b);
  return scalar_is_signed(type) ? Z3_mk_bvslt(z3, a, b) : Z3_mk_bvult(z3, a, b);
}

Z3_ast formula_apply(Formula *formula, Op op, ScalarType type, Z3_ast a, Z3_ast b) {
  Z3_context z3 = formula->z3;
  const Z3_ast x[] = {a, b};
  type = held_as(formula, type);
  if (op == OP_CMPLT)
    return less(z3, type, a, b);
  if (op_in(op, OPS_COMPARISON)) {
    Z3_ast equal = scalar_is_float(type) ? Z3_mk_fpa_eq(z3, a, b) : Z3_mk_eq(z3, a, b);
    return op == OP_CMPEQ ? equal : Z3_mk_not(z3, equal);
  }
  if (scalar_is_float(type))
    return float_op(z3, op, x);
  if (op == OP_MAX || op == OP_MIN)
    return Z3_mk_ite(z3, less(z3, type, a, b), x[op == OP_MAX], x[op == OP_MIN]);
  if (type == TYPE_INDEX)
    return index_op(formula, op, x);
  if (formula->encoding == ENCODING_RING && (op == OP_FLOORMOD || op == OP_CMOD))
    return Z3_mk_bvsub(
        z3, a,
        Z3_mk_bvmul(z3, b, bit_vector_op(z3, op == OP_CMOD ? OP_CDIV : OP_FLOORDIV, type, x)));
  return type == TYPE_BOOL ? bool_op(z3, op, x) : bit_vector_op(z3, op, type, x);
}

static Z3_ast integer_cast(Z3_context z3, ScalarType to, ScalarType from, Z3_ast a) {
  if (to == from)
    return a;
  if (from == TYPE_INDEX)
    return Z3_mk_int2bv(z3, bits_of(to), a);
  if (to == TYPE_INDEX)
    return Z3_mk_bv2int(z3, a, scalar_is_signed(from) || from == TYPE_UINT64);
  if (bits_of(to) <= bits_of(from))
    return Z3_mk_extract(z3, bits_of(to) - 1, 0, a);
  return (scalar_is_signed(from) ? Z3_mk_sign_ext : Z3_mk_zero_ext)(z3, bits_of(to) - bits_of(from),
                                                                    a);
}

Z3_ast formula_cast(Formula *formula, ScalarType to, ScalarType from, Z3_ast a) {
  Z3_context z3 = formula->z3;
  if (to == from)
    return a;
  if (to == TYPE_BOOL)
    return formula_apply(formula, OP_CMPNE, from, a, constant(formula, from, (Value){0}));
  if (from == TYPE_BOOL)
    return Z3_mk_ite(z3, a, constant(formula, to, value_from_wide(to, 1)),
                     constant(formula, to, (Value){0}));
  if (scalar_is_float(from))
    return scalar_is_float(to) ? round_to_type(z3, a, to) : NULL;
  from = held_as(formula, from);
  if (!scalar_is_float(to))
    return wrap(formula, to, integer_cast(z3, held_as(formula, to), from, a));
  if (from == TYPE_INDEX || is_fp8(to))
    return NULL;
  return (scalar_is_signed(from) ? Z3_mk_fpa_to_fp_signed : Z3_mk_fpa_to_fp_unsigned)(
      z3, Z3_mk_fpa_rne(z3), a, sort_of(z3, to));
}

/* A condition that is known leaves no trace, so that equal operands stay one term. */
static Z3_ast choose(Z3_context z3, Z3_ast condition, Z3_ast a, Z3_ast b) {
  Z3_lbool truth = Z3_get_bool_value(z3, condition);
  return truth == Z3_L_UNDEF ? Z3_mk_ite(z3, condition, a, b) : truth == Z3_L_TRUE ? a : b;
}

static Z3_ast float_bits(Formula *formula, ScalarType type, Z3_ast real) {
  Z3_context z3 = formula->z3;
  Z3_sort sort = Z3_mk_bv_sort(z3, bits_of(type));
  /* Z3 has one NaN, and no theory of FP8's bits. */
  Z3_ast any = Z3_mk_fresh_const(z3, "payload", sort);
  return is_fp8(type)
             ? any
             : Z3_mk_ite(z3, Z3_mk_fpa_is_nan(z3, real), any, Z3_mk_fpa_to_ieee_bv(z3, real));
}

/* A value's form in memory. A BITCAST keeps it, unless it makes a bool. */
static Z3_ast node_bits(Formula *formula, Node *node) {
  ScalarType type = node_scalar(node);
  if (node->op == OP_BITCAST && type != TYPE_BOOL)
    return node_bits(formula, node->src[0]);
  if (node->op == OP_WHERE)
    return choose(formula->z3, formula_of_node(formula, node->src[0]),
                  node_bits(formula, node->src[1]), node_bits(formula, node->src[2]));
  Z3_ast value = formula_of_node(formula, node), bits = g_hash_table_lookup(formula->bits, node);
  if (!scalar_is_float(type))
    return type == TYPE_BOOL ? formula_cast(formula, TYPE_UINT8, type, value) : value;
  if (bits == NULL)
    g_hash_table_insert(formula->bits, node_key(node), bits = float_bits(formula, type, value));
  return bits;
}

static Z3_ast bitcast(Formula *formula, Node *node) {
  Z3_context z3 = formula->z3;
  ScalarType type = node_scalar(node);
  if (formula->encoding == ENCODING_INTEGERS)
    return NULL;
  Node *source = node->src[0];
  while (source->op == OP_BITCAST && node_scalar(source) != TYPE_BOOL)
    source = source->src[0];
  if (node_scalar(source) == type)
    return formula_of_node(formula, source);
  Z3_ast bits = node_bits(formula, source);
  if (is_fp8(type))
    return formula_unknown_function(formula, scalar_name(type), sort_of(z3, type), &bits, 1);
  if (scalar_is_float(type))
    return Z3_mk_fpa_to_fp_bv(z3, bits, sort_of(z3, type));
  return type == TYPE_BOOL ? formula_cast(formula, type, TYPE_UINT8, bits) : bits;
}

/* Nodes */

static Z3_ast float_operation(Formula *formula, Node *node, const Z3_ast *x) {
  Op op = node->op;
  /* Subtraction is written with a factor of -1, and a multiplier is dear to reason about. */
  if ((op == OP_MUL || op == OP_FDIV) &&
      (node_is_number(node->src[1], 1) || node_is_number(node->src[1], -1)))
    return node_is_number(node->src[1], 1) ? x[0] : Z3_mk_fpa_neg(formula->z3, x[0]);
  Z3_ast result = float_op(formula->z3, op, x);
  if (result == NULL || op == OP_MAX || op == OP_MIN)
    return result;
  return round_to_type(formula->z3, result, node_scalar(node));
}

static Z3_ast integer_operation(Formula *formula, Node *node, const Z3_ast *x) {
  ScalarType type = node_scalar(node);
  Z3_ast result = NULL;
  if (node->op == OP_MULACC && type != TYPE_BOOL)
    result = formula_apply(formula, OP_ADD, type, formula_apply(formula, OP_MUL, type, x[0], x[1]),
                           x[2]);
  else if (held_as(formula, type) == TYPE_INDEX && node_is(node, OPS_BETWEEN(AND, SHR)))
    result = index_bit_op(formula, node, x[0]);
  else if (node->n_src == 2)
    result = formula_apply(formula, node->op, type, x[0], x[1]);
  if (result == NULL || node_is(node, OPS(MAX) | OPS(MIN) | OPS(FLOORMOD) | OPS(CMOD)))
    return result;
  /* Only the least integer, divided by -1, leaves its type. */
  gboolean is_near = node_is(node, OPS(ADD) | OPS_DIVISION) ||
                     (node->op == OP_MUL && node_is_number(node->src[1], -1));
  return (is_near ? wrap_once : wrap)(formula, type, result);
}

/* Only the powers that are exact by definition, in every type. */
static Z3_ast power(Formula *formula, Node *node, const Z3_ast *x) {
  ScalarType type = node_scalar(node);
  if (node_is_number(node->src[1], 0) || node_is_number(node->src[0], 1))
    return constant(formula, type, value_from_wide(type, 1));
  return node_is_number(node->src[1], 1) ? x[0] : NULL;
}

/* NULL for an op that Z3 has no theory of. */
static Z3_ast operation(Formula *formula, Node *node, const Z3_ast *x) {
  ScalarType type = node_scalar(node->src[node->n_src - 1]), to = node_scalar(node);
  if (node->op == OP_WHERE)
    return choose(formula->z3, x[0], x[1], x[2]);
  if (node_is(node, OPS(CAST) | OPS(BITCAST)))
    return node->op == OP_CAST || to == type ? formula_cast(formula, to, type, x[0])
                                             : bitcast(formula, node);
  if (node->op == OP_POW)
    return power(formula, node, x);
  if (node_is(node, OPS_COMPARISON))
    return formula_apply(formula, node->op, type, x[0], x[1]);
  return (scalar_is_float(type) ? float_operation : integer_operation)(formula, node, x);
}

/* A value of the IEEE format with the same fields; where that has infinity, a format without one
 * has its largest values instead. */
static Z3_ast unknown_fp8(Z3_context z3, ScalarType type) {
  const FloatFormat *format = float_format(type);
  Z3_sort sort = sort_of(z3, type);
  Z3_ast ieee = Z3_mk_fresh_const(
      z3, "leaf", Z3_mk_fpa_sort(z3, format->exponent_bits, format->mantissa_bits + 1));
  if (format->has_infinity)
    return to_sort(z3, ieee, sort);
  guint64 largest = float_encode(format, float_largest(format));
  Z3_ast top = z3_real(z3, float_largest(format), sort);
  for (guint64 bits = largest >> format->mantissa_bits << format->mantissa_bits; bits < largest;
       bits++)
    top = Z3_mk_ite(z3, Z3_mk_fresh_const(z3, "pick", Z3_mk_bool_sort(z3)),
                    z3_real(z3, float_decode(format, bits), sort), top);
  top = Z3_mk_ite(z3, Z3_mk_fpa_is_negative(z3, ieee), Z3_mk_fpa_neg(z3, top), top);
  return Z3_mk_ite(z3, Z3_mk_fpa_is_infinite(z3, ieee), top, to_sort(z3, ieee, sort));
}

/* A loop's counter is below its count. Any other leaf but a variable has a meaning that is lost. */
static Z3_ast leaf(Formula *formula, Node *node) {
  Z3_context z3 = formula->z3;
  ScalarType type = node_scalar(node);
  formula->unsupported |= !node_is(node, OPS(DEFINE_VAR) | OPS(RANGE));
  if (is_fp8(type))
    return unknown_fp8(z3, type);
  Z3_ast term = Z3_mk_fresh_const(z3, "leaf", sort_of(z3, held_as(formula, type)));
  formula_confine(formula, type, term);
  if (node->op == OP_RANGE) {
    Z3_ast is_negative =
        formula_apply(formula, OP_CMPLT, type, term, constant(formula, type, (Value){0}));
    Z3_ast is_below =
        formula_apply(formula, OP_CMPLT, type, term, formula_of_node(formula, node->src[0]));
    g_ptr_array_add(formula->facts, z3_and(z3, Z3_mk_not(z3, is_negative), is_below));
  }
  return term;
}

static Z3_ast translate(Formula *formula, Node *node) {
  Z3_context z3 = formula->z3;
  ScalarType type = node_scalar(node), held = held_as(formula, type);
  formula->has_integers |= held == TYPE_INDEX;
  if (node->op == OP_CONST)
    return constant(formula, type, node_value(node));
  if (!node_is(node, OPS_ELEMENTWISE))
    return leaf(formula, node);
  Z3_ast operands[3];
  for (guint i = 0; i < node->n_src; i++)
    operands[i] = formula_of_node(formula, node->src[i]);
  /* Z3 cannot see for itself that a float's op, or an unknown one, commutes. */
  if (node_is(node, OPS_COMMUTATIVE) && node->src[0]->op != OP_CONST &&
      node->src[1]->op != OP_CONST &&
      Z3_get_ast_id(z3, operands[0]) > Z3_get_ast_id(z3, operands[1])) {
    operands[2] = operands[0];
    operands[0] = operands[1];
    operands[1] = operands[2];
  }
  Z3_ast term = operation(formula, node, operands);
  if (term != NULL)
    return term;
  g_autofree char *name = g_strjoin(" ", op_name(node->op), scalar_name(node_scalar(node->src[0])),
                                    scalar_name(type), NULL);
  return formula_unknown_function(formula, name, sort_of(z3, held), operands, node->n_src);
}

/* The recursion is as deep as the graph, which callers keep small. */
Z3_ast formula_of_node(Formula *formula, Node *node) {
  Z3_ast term = g_hash_table_lookup(formula->values, node);
  if (term == NULL)
    g_hash_table_insert(formula->values, node_key(node), term = translate(formula, node));
  return term;
}

void formula_bind(Formula *formula, Node *node, Z3_ast term, Node *source) {
  g_hash_table_insert(formula->values, node_key(node), term);
  g_hash_table_insert(formula->defined, node_key(node),
                      source != NULL ? formula_is_defined(formula, source)
                                     : Z3_mk_true(formula->z3));
}

Z3_ast formula_named(Formula *formula, const char *name, ScalarType type, Bounds bounds) {
  Z3_context z3 = formula->z3;
  ScalarType widest = held_as(formula, type == TYPE_UINT64 ? type : TYPE_INDEX);
  Z3_sort sort = sort_of(z3, widest);
  Z3_ast term = Z3_mk_const(z3, Z3_mk_string_symbol(z3, name), sort);
  Z3_ast outside = z3_or(z3, less(z3, widest, term, formula_whole(formula, bounds.min, sort)),
                         less(z3, widest, formula_whole(formula, bounds.max, sort), term));
  g_ptr_array_add(formula->facts, Z3_mk_not(z3, outside));
  return held_as(formula, type) == widest ? term : formula_cast(formula, type, widest, term);
}

Z3_ast formula_facts(const Formula *formula) {
  return formula->facts->len == 0
             ? Z3_mk_true(formula->z3)
             : Z3_mk_and(formula->z3, formula->facts->len, (Z3_ast *)formula->facts->pdata);
}

static Z3_ast definedness(Formula *formula, Node *node) {
  Z3_context z3 = formula->z3;
  if (node->op == OP_WHERE)
    return z3_and(z3, formula_is_defined(formula, node->src[0]),
                  Z3_mk_ite(z3, formula_of_node(formula, node->src[0]),
                            formula_is_defined(formula, node->src[1]),
                            formula_is_defined(formula, node->src[2])));
  Z3_ast defined = node_is(node, OPS_DIVISION)
                       ? formula_cast(formula, TYPE_BOOL, node_scalar(node),
                                      formula_of_node(formula, node->src[1]))
                       : Z3_mk_true(z3);
  for (guint i = 0; i < node->n_src; i++)
    defined = z3_and(z3, defined, formula_is_defined(formula, node->src[i]));
  return defined;
}

/* Z3 takes a conjunction apart as a tree, past any limit, so one that shares parts is flattened. */
Z3_ast formula_is_defined(Formula *formula, Node *node) {
  Z3_ast term = g_hash_table_lookup(formula->defined, node);
  if (term == NULL)
    g_hash_table_insert(formula->defined, node_key(node),
                        term = Z3_simplify(formula->z3, definedness(formula, node)));
  return term;
}

Z3_ast formula_differs(Formula *formula, Node *before, Node *after) {
  Z3_context z3 = formula->z3;
  Z3_ast same = Z3_mk_eq(z3, formula_of_node(formula, before), formula_of_node(formula, after));
  return Z3_mk_not(z3, z3_and(z3, same, formula_is_defined(formula, after)));
}

gboolean formula_read(Formula *formula, Z3_model model, Z3_ast term, ScalarType type,
                      Value *value) {
  Z3_context z3 = formula->z3;
  Z3_ast found = NULL;
  if (scalar_is_float(type)) {
    if (Z3_model_eval(z3, model, Z3_mk_fpa_is_nan(z3, term), TRUE, &found) &&
        Z3_get_bool_value(z3, found) == Z3_L_TRUE)
      term = Z3_mk_unsigned_int64(z3, ((Value){.f = NAN}).u, Z3_mk_bv_sort(z3, 64));
    else
      term = Z3_mk_fpa_to_ieee_bv(z3, to_sort(z3, term, Z3_mk_fpa_sort_double(z3)));
  }
  if (!Z3_model_eval(z3, model, term, TRUE, &found))
    return FALSE;
  if (type == TYPE_BOOL) {
    value->i = Z3_get_bool_value(z3, found) == Z3_L_TRUE;
    return TRUE;
  }
  gboolean has_sign = held_as(formula, type) == TYPE_INDEX && scalar_is_signed(type);
  if (!Z3_is_numeral_ast(z3, found) || !(has_sign ? Z3_get_numeral_int64(z3, found, &value->i)
                                                  : Z3_get_numeral_uint64(z3, found, &value->u)))
    return FALSE;
  if (type != TYPE_INDEX && !scalar_is_float(type))
    *value = value_from_wide(type, value->u);
  return TRUE;
}
