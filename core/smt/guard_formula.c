/* Guards as Z3 terms. A guard computes with Python's numbers, which never overflow. If it reads an
 * `index`, its whole numbers are integers. Otherwise they are signed bit-vectors that grow with
 * each operation, since Z3 is slow to reason across the two.
 *
 * What cannot be told to Z3 is left open: a number may then be anything, and a clause true. That
 * can hide a proof but never fake one. */
#include <math.h>

#include "core/ir/graph.h"
#include "core/smt/formula.h"

/* A guard that needs wider numbers than this is left to the search. */
enum {
  MAX_NUMBER_BITS = 512,
  MAX_EXACT_DOUBLE_BITS = 53,
  MAX_EXPONENT = 4,
  MAX_SHIFT = 64,
  OPEN_NUMBER_BITS = 66
};

/* An integer, a signed bit-vector or a double. A guard that cannot be computed is false. */
typedef struct {
  Z3_ast value, computable;
} Quantity;

static Quantity quantity_of(Formula *formula, const Term *term);

static Z3_sort_kind kind_of(const Formula *formula, Z3_ast term) {
  return Z3_get_sort_kind(formula->z3, Z3_get_sort(formula->z3, term));
}

static gboolean is_real(const Formula *formula, Z3_ast term) {
  return kind_of(formula, term) == Z3_FLOATING_POINT_SORT;
}

static guint width_of(const Formula *formula, Z3_ast term) {
  return Z3_get_bv_sort_size(formula->z3, Z3_get_sort(formula->z3, term));
}

static Z3_ast whole(Formula *formula, Wide number) {
  guint bits = 2;
  while (bits < 128 && wide_abs(number) >> (bits - 1) != 0)
    bits++;
  return formula_whole(formula, number,
                       formula->counts_in_bits ? Z3_mk_bv_sort(formula->z3, bits)
                                               : Z3_mk_int_sort(formula->z3));
}

static Z3_ast give_up(Formula *formula) {
  formula->unsupported = TRUE;
  return whole(formula, 0);
}

/* A count, a size, an op or a truth. */
static Z3_ast any_whole(Formula *formula) {
  Z3_context z3 = formula->z3;
  return Z3_mk_fresh_const(z3, "open",
                           formula->counts_in_bits ? Z3_mk_bv_sort(z3, OPEN_NUMBER_BITS)
                                                   : Z3_mk_int_sort(z3));
}

static void model_only_where(Formula *formula, Z3_ast condition) {
  formula->modelled = z3_and(formula->z3, formula->modelled, condition);
}

/* Whether it is one number that is not negative, whatever the unknowns are. */
static gboolean is_fixed(Formula *formula, Z3_ast number, Wide *value) {
  Z3_context z3 = formula->z3;
  if (is_real(formula, number))
    return FALSE;
  Z3_ast simple = Z3_simplify(z3, number);
  guint64 small = 0;
  if (!Z3_is_numeral_ast(z3, simple) || !Z3_get_numeral_uint64(z3, simple, &small))
    return FALSE;
  *value = small;
  return !formula->counts_in_bits || *value >> MIN(width_of(formula, number) - 1, 64) == 0;
}

static Z3_ast real(Formula *formula, gdouble number) {
  return z3_real(formula->z3, number, Z3_mk_fpa_sort_double(formula->z3));
}

static Z3_ast from_truth(Formula *formula, Z3_ast truth) {
  return Z3_mk_ite(formula->z3, truth, whole(formula, 1), whole(formula, 0));
}

/* Making two numbers alike */

static Z3_ast as_real(Formula *formula, Z3_ast number) {
  Z3_context z3 = formula->z3;
  if (is_real(formula, number))
    return number;
  if (formula->counts_in_bits && width_of(formula, number) <= MAX_EXACT_DOUBLE_BITS)
    return Z3_mk_fpa_to_fp_signed(z3, Z3_mk_fpa_rne(z3), number, Z3_mk_fpa_sort_double(z3));
  formula->unsupported = TRUE;
  return real(formula, 0);
}

static Z3_ast widen(Formula *formula, Z3_ast number, guint bits) {
  return Z3_mk_sign_ext(formula->z3, bits - width_of(formula, number), number);
}

/* Gives both one sort, with room for the result of `op`. */
static void align(Formula *formula, Op op, Z3_ast *a, Z3_ast *b) {
  if (is_real(formula, *a) || is_real(formula, *b)) {
    *a = as_real(formula, *a);
    *b = as_real(formula, *b);
  } else if (formula->counts_in_bits) {
    guint left = width_of(formula, *a), right = width_of(formula, *b);
    guint bits =
        op == OP_MUL ? left + right : MAX(left, right) + (op == OP_ADD || op_in(op, OPS_DIVISION));
    if (bits > MAX_NUMBER_BITS) {
      *a = *b = give_up(formula);
      return;
    }
    *a = widen(formula, *a, bits);
    *b = widen(formula, *b, bits);
  }
}

/* NULL if Z3 has no theory of it. */
static Z3_ast compute(Formula *formula, Op op, Z3_ast a, Z3_ast b) {
  align(formula, op, &a, &b);
  ScalarType whole_type = formula->counts_in_bits ? TYPE_INT64 : TYPE_INDEX;
  return formula_apply(formula, op, is_real(formula, a) ? TYPE_FLOAT64 : whole_type, a, b);
}

static Z3_ast is_true(Formula *formula, Z3_ast number) {
  return compute(formula, OP_CMPNE, number, whole(formula, 0));
}

static Z3_ast choose(Formula *formula, Z3_ast condition, Z3_ast a, Z3_ast b) {
  align(formula, OP_WHERE, &a, &b);
  return Z3_mk_ite(formula->z3, condition, a, b);
}

/* Operators */

static Quantity apply(Formula *formula, Op op, Quantity a, Quantity b) {
  Z3_context z3 = formula->z3;
  Z3_ast computable = z3_and(z3, a.computable, b.computable);
  if (op_in(op, OPS_COMPARISON))
    return (Quantity){from_truth(formula, compute(formula, op, a.value, b.value)), computable};
  if (op_in(op, OPS_DIVISION | OPS(FDIV)))
    computable = z3_and(z3, computable, is_true(formula, b.value));
  /* No width has room for every shift to the left. */
  Z3_ast value = op == OP_SHL ? NULL : compute(formula, op, a.value, b.value);
  if (op_in(op, OPS_BETWEEN(AND, SHR)) && kind_of(formula, a.value) == Z3_INT_SORT &&
      kind_of(formula, b.value) == Z3_INT_SORT)
    value = formula_unknown_function(formula, op_name(op), Z3_mk_int_sort(z3),
                                     (Z3_ast[]){a.value, b.value}, 2);
  return (Quantity){value != NULL ? value : give_up(formula), computable};
}

static Quantity known(Formula *formula, Z3_ast value) {
  return (Quantity){value, Z3_mk_true(formula->z3)};
}

/* Some common divisor, which is all that most rules need of the greatest. */
static Quantity common_divisor(Formula *formula, const Term *term) {
  Z3_context z3 = formula->z3;
  if (formula->counts_in_bits)
    return known(formula, give_up(formula));
  Quantity divisor = known(formula, whole(formula, 0));
  for (guint i = 0; i < term->n_operands; i++) {
    Quantity operand = quantity_of(formula, term->operands[i]);
    if (is_real(formula, operand.value))
      return known(formula, give_up(formula));
    const Z3_ast both[] = {divisor.value, operand.value};
    divisor = (Quantity){formula_unknown_function(formula, "gcd", Z3_mk_int_sort(z3), both, 2),
                         z3_and(z3, divisor.computable, operand.computable)};
    g_ptr_array_add(formula->facts, Z3_mk_ge(z3, divisor.value, whole(formula, 0)));
    for (guint j = 0; j < 2; j++) {
      Z3_ast times = Z3_mk_fresh_const(z3, "times", Z3_mk_int_sort(z3));
      g_ptr_array_add(formula->facts,
                      Z3_mk_eq(z3, both[j], Z3_mk_mul(z3, 2, (Z3_ast[]){divisor.value, times})));
    }
  }
  return divisor;
}

/* `and`, `or`, `if` and `where` compute only the operand that they give. */
static Quantity chosen(Formula *formula, const Term *term) {
  Z3_context z3 = formula->z3;
  Quantity first = quantity_of(formula, term->operands[0]);
  Quantity second = quantity_of(formula, term->operands[1]);
  Quantity taken = term->kind == TERM_OR ? first : second;
  Quantity other = term->n_operands == 3 ? quantity_of(formula, term->operands[2])
                                         : (term->kind == TERM_OR ? second : first);
  Z3_ast truth = is_true(formula, first.value);
  return (Quantity){
      choose(formula, truth, taken.value, other.value),
      z3_and(z3, first.computable, Z3_mk_ite(z3, truth, taken.computable, other.computable))};
}

/* Powers, shifts and low masks by a literal are plain arithmetic on whole numbers. */
static Quantity apply_literal(Formula *formula, Op op, Quantity a, Wide b) {
  Wide base = 0;
  if (op == OP_POW && b >= 1 && b <= MAX_EXPONENT)
    return b == 1 ? a : apply(formula, OP_MUL, a, apply_literal(formula, op, a, b - 1));
  if ((op == OP_SHL || (op == OP_SHR && !formula->counts_in_bits)) && b >= 0 && b <= MAX_SHIFT)
    return apply(formula, op == OP_SHL ? OP_MUL : OP_FLOORDIV, a,
                 known(formula, whole(formula, (Wide)1 << b)));
  if (op == OP_POW && b <= MAX_SHIFT && is_fixed(formula, a.value, &base) && base == 2)
    return known(formula, whole(formula, (Wide)1 << b));
  if (op == OP_AND && !formula->counts_in_bits && b >= 0 && b <= G_MAXINT64 && (b & (b + 1)) == 0)
    return apply(formula, OP_FLOORMOD, a, known(formula, whole(formula, b + 1)));
  return apply(formula, op, a, known(formula, whole(formula, b)));
}

/* Functions whose values are few, case by case */

static Z3_ast is_at_least(Formula *formula, Z3_ast number, Wide least) {
  return Z3_mk_not(formula->z3, compute(formula, OP_CMPLT, number, whole(formula, least)));
}

static Z3_ast is_within(Formula *formula, Z3_ast number, Bounds bounds) {
  return z3_and(formula->z3, is_at_least(formula, number, bounds.min),
                Z3_mk_not(formula->z3, is_at_least(formula, number, bounds.max + 1)));
}

static Quantity two_to_the(Formula *formula, Quantity exponent) {
  Z3_ast power = whole(formula, 1);
  for (guint i = 1; i <= MAX_SHIFT; i++)
    power = choose(formula, is_at_least(formula, exponent.value, i), whole(formula, (Wide)1 << i),
                   power);
  model_only_where(formula, is_within(formula, exponent.value, (Bounds){0, MAX_SHIFT}));
  return (Quantity){power, exponent.computable};
}

static Quantity length_in_bits(Formula *formula, Quantity a) {
  Z3_ast size =
      apply(formula, OP_MAX, a, apply(formula, OP_MUL, a, known(formula, whole(formula, -1))))
          .value;
  guint most = formula->counts_in_bits ? MIN(width_of(formula, a.value), MAX_SHIFT) : MAX_SHIFT;
  Z3_ast length = whole(formula, 0);
  for (guint i = 0; i < most; i++)
    length =
        choose(formula, is_at_least(formula, size, (Wide)1 << i), whole(formula, i + 1), length);
  model_only_where(formula, Z3_mk_not(formula->z3, is_at_least(formula, size, (Wide)1 << most)));
  return (Quantity){length, a.computable};
}

/* It is a whole number only of a power of two. */
static Quantity logarithm(Formula *formula, Quantity a) {
  Quantity exponent =
      apply(formula, OP_ADD, length_in_bits(formula, a), known(formula, whole(formula, -1)));
  model_only_where(formula,
                   compute(formula, OP_CMPEQ, two_to_the(formula, exponent).value, a.value));
  return exponent;
}

static Quantity in_set(Formula *formula, Quantity a, OpSet set) {
  Wide member = 0;
  return known(formula, is_fixed(formula, a.value, &member) && member < N_OPS
                            ? whole(formula, (Wide)(set >> member & 1))
                            : any_whole(formula));
}

static Quantity fits(Formula *formula, Quantity a, Quantity type) {
  Wide scalar = 0;
  if (!is_fixed(formula, type.value, &scalar) || scalar == TYPE_VOID ||
      scalar_is_float((ScalarType)scalar))
    return known(formula, give_up(formula));
  Z3_ast within = is_within(formula, a.value, type_room((ScalarType)scalar, FIT_VALUE));
  return (Quantity){from_truth(formula, within), a.computable};
}

/* Of a first operand that is whole. Its value is NULL if the term is none of these. */
static Quantity whole_function(Formula *formula, const Term *term, Quantity a, Quantity b) {
  Wide fixed = 0;
  if (term->kind == TERM_BIT_LENGTH)
    return length_in_bits(formula, a);
  if (term->kind == TERM_IN_SET)
    return in_set(formula, a, term->set);
  if (term->kind == TERM_FITS)
    return fits(formula, a, b);
  if (term->kind != TERM_OP || is_real(formula, b.value))
    return (Quantity){NULL};
  if (term->op == OP_LOG2)
    return logarithm(formula, a);
  if (term->n_operands == 2 && is_fixed(formula, b.value, &fixed)) {
    Quantity result = apply_literal(formula, term->op, a, fixed);
    return (Quantity){result.value, z3_and(formula->z3, result.computable, b.computable)};
  }
  if (term->op == OP_SHL || term->op == OP_SHR)
    return apply(formula, term->op == OP_SHL ? OP_MUL : OP_FLOORDIV, a, two_to_the(formula, b));
  gboolean doubles = term->op == OP_POW && is_fixed(formula, a.value, &fixed) && fixed == 2;
  return doubles ? two_to_the(formula, b) : (Quantity){NULL};
}

static Quantity operator_quantity(Formula *formula, const Term *term) {
  Quantity a = quantity_of(formula, term->operands[0]);
  Quantity b = term->n_operands == 2 ? quantity_of(formula, term->operands[1])
                                     : known(formula, whole(formula, -1));
  Quantity result =
      is_real(formula, a.value) ? (Quantity){NULL} : whole_function(formula, term, a, b);
  if (result.value != NULL)
    return result;
  switch (term->kind) {
  case TERM_NOT:
    return apply(formula, OP_CMPEQ, a, known(formula, whole(formula, 0)));
  case TERM_NEGATE:
    return apply(formula, OP_MUL, a, b);
  case TERM_INVERT:
    return apply(formula, OP_ADD, apply(formula, OP_MUL, a, b), b);
  case TERM_ABS:
    return apply(formula, OP_MAX, a, apply(formula, OP_MUL, a, b));
  case TERM_LESS_EQUAL:
    return apply(formula, OP_MAX, apply(formula, OP_CMPLT, a, b), apply(formula, OP_CMPEQ, a, b));
  default:
    return term->kind == TERM_OP && term->n_operands == 2 ? apply(formula, term->op, a, b)
                                                          : known(formula, give_up(formula));
  }
}

/* What a guard can ask of a node */

static Z3_ast number_of(Formula *formula, ScalarType type, Z3_ast value) {
  Z3_context z3 = formula->z3;
  if (type == TYPE_BOOL)
    return from_truth(formula, value);
  if (scalar_is_float(type))
    return Z3_mk_fpa_to_fp_float(z3, Z3_mk_fpa_rne(z3), value, Z3_mk_fpa_sort_double(z3));
  if (kind_of(formula, value) == Z3_INT_SORT)
    return formula->counts_in_bits ? give_up(formula) : value;
  if (!formula->counts_in_bits)
    return Z3_mk_bv2int(z3, value, scalar_is_signed(type));
  return scalar_is_signed(type) ? value : Z3_mk_zero_ext(z3, 1, value);
}

/* Any bound that the value respects. A float has its own value as a bound if it is a constant. */
static Z3_ast bound_of(Formula *formula, Node *node, gboolean upper) {
  Z3_context z3 = formula->z3;
  ScalarType type = node_scalar(node);
  Z3_ast value = formula_of_node(formula, node);
  if (node->op == OP_CONST || g_hash_table_contains(formula->constants, node))
    return number_of(formula, type, value);
  if (scalar_is_float(type)) {
    Z3_ast is_constant = Z3_mk_const(z3, Z3_mk_int_symbol(z3, (int)node->id), Z3_mk_bool_sort(z3));
    return Z3_mk_ite(z3, is_constant, number_of(formula, type, value),
                     real(formula, upper ? INFINITY : -INFINITY));
  }
  Z3_ast bound = g_hash_table_lookup(formula->bounds[upper], node);
  if (bound == NULL) {
    bound = Z3_mk_fresh_const(z3, "bound", Z3_get_sort(z3, value));
    formula_confine(formula, type, bound);
    g_hash_table_insert(formula->bounds[upper], node_key(node), bound);
    g_ptr_array_add(formula->facts,
                    Z3_mk_not(z3, formula_apply(formula, OP_CMPLT, type, upper ? bound : value,
                                                upper ? value : bound)));
  }
  return number_of(formula, type, bound);
}

/* One node has one value, but two nodes may have one too. */
static Z3_ast is_same_node(Formula *formula, Node *a, Node *b) {
  Z3_context z3 = formula->z3;
  if (a == b || !dtype_equal(a->dtype, b->dtype))
    return a == b ? Z3_mk_true(z3) : Z3_mk_false(z3);
  return z3_and(z3, Z3_mk_fresh_const(z3, "same", Z3_mk_bool_sort(z3)),
                Z3_mk_eq(z3, formula_of_node(formula, a), formula_of_node(formula, b)));
}

static Z3_ast any_lanes(Formula *formula) {
  Z3_sort sort = Z3_get_sort(formula->z3, whole(formula, MAX_LANES));
  if (formula->lanes == NULL || Z3_get_sort(formula->z3, formula->lanes) != sort) {
    formula->lanes = Z3_mk_fresh_const(formula->z3, "lanes", sort);
    g_ptr_array_add(formula->facts, compute(formula, OP_CMPLT, whole(formula, 0), formula->lanes));
  }
  return formula->lanes;
}

static Z3_ast keeps_values(Formula *formula, Node *node, const Term *type_term) {
  Wide scalar = 0;
  ScalarType own = node_scalar(node);
  if (!is_fixed(formula, quantity_of(formula, type_term).value, &scalar) || scalar == TYPE_VOID)
    return any_whole(formula);
  ScalarType type = (ScalarType)scalar;
  if (scalar_is_float(own))
    return whole(formula, scalar_is_float(type) && float_holds_float(type, own));
  Bounds room = type_room(type, FIT_VALUE);
  return from_truth(formula,
                    z3_and(formula->z3, is_within(formula, bound_of(formula, node, FALSE), room),
                           is_within(formula, bound_of(formula, node, TRUE), room)));
}

/* NULL for an item of a list. */
static Node *subject_of(const Formula *formula, const Term *term) {
  return term->kind == TERM_BINDING ? formula->bindings[term->binding] : NULL;
}

static Z3_ast property_of(Formula *formula, const Term *term) {
  Node *node = subject_of(formula, term->operands[0]), *other = NULL;
  if (node == NULL)
    return term->kind == TERM_VMIN || term->kind == TERM_VMAX ? give_up(formula)
                                                              : any_whole(formula);
  switch (term->kind) {
  case TERM_VMIN:
  case TERM_VMAX:
    return bound_of(formula, node, term->kind == TERM_VMAX);
  case TERM_LANES:
    return any_lanes(formula);
  case TERM_BITS:
    return whole(formula, (Wide)8 * scalar_size(node_scalar(node)));
  case TERM_DTYPE:
    return whole(formula, node_scalar(node));
  case TERM_OP_OF:
    /* An unknown stands for a node of any op. */
    return node->op != OP_DEFINE_VAR ? whole(formula, node->op) : any_whole(formula);
  case TERM_SAME_NODE:
    other = subject_of(formula, term->operands[1]);
    return other != NULL ? from_truth(formula, is_same_node(formula, node, other))
                         : any_whole(formula);
  case TERM_KEEPS:
    return keeps_values(formula, node, term->operands[1]);
  default:
    return any_whole(formula);
  }
}

static Quantity quantity_of(Formula *formula, const Term *term) {
  Node *node = subject_of(formula, term);
  if (term->kind == TERM_NUMBER)
    return known(formula, term->number.is_float ? real(formula, term->number.real)
                                                : whole(formula, term->number.integer));
  if (node != NULL)
    return known(formula, number_of(formula, node_scalar(node), formula_of_node(formula, node)));
  if (term->kind == TERM_VARIABLE || term->kind == TERM_ITEM)
    return known(formula, give_up(formula));
  if (term->kind >= TERM_USES && term->kind <= TERM_KEEPS)
    return known(formula, property_of(formula, term));
  if (term->kind == TERM_HELPER || term->kind == TERM_FACT || term->kind >= TERM_IN_LIST)
    return known(formula, any_whole(formula));
  if (term->kind == TERM_GCD)
    return common_divisor(formula, term);
  if (term->kind == TERM_AND || term->kind == TERM_OR || term->n_operands == 3)
    return chosen(formula, term);
  return operator_quantity(formula, term);
}

/* Whether it takes a number from an `index`, or needs a gcd: either calls for true integers. */
static gboolean needs_integers(const Formula *formula, const Term *term) {
  if (term->kind == TERM_GCD)
    return TRUE;
  if (term->kind == TERM_BINDING)
    return node_scalar(formula->bindings[term->binding]) == TYPE_INDEX;
  gboolean reads_values = term->kind < TERM_HELPER || term->kind == TERM_VMIN ||
                          term->kind == TERM_VMAX ||
                          (term->kind >= TERM_KEEPS && term->kind < TERM_IN_LIST);
  for (guint i = 0; reads_values && i < term->n_operands; i++)
    if (needs_integers(formula, term->operands[i]))
      return TRUE;
  return FALSE;
}

static void choose_numbers(Formula *formula, const Term *term, gboolean wants_integers) {
  formula->counts_in_bits =
      !wants_integers && formula->encoding != ENCODING_INTEGERS && !needs_integers(formula, term);
  formula->has_integers |= !formula->counts_in_bits;
}

/* Leaves in `formula->modelled` where the answer can be relied on. */
static Quantity translate_term(Formula *formula, const Term *term) {
  gboolean was_unsupported = formula->unsupported;
  formula->modelled = Z3_mk_true(formula->z3);
  formula->unsupported = FALSE;
  Quantity quantity = quantity_of(formula, term);
  if (formula->unsupported)
    formula->modelled = Z3_mk_false(formula->z3);
  formula->unsupported = was_unsupported;
  return quantity;
}

static Z3_ast clauses_hold(Formula *formula, const Term *guard) {
  Z3_context z3 = formula->z3;
  if (guard->kind == TERM_AND) {
    Z3_ast first = clauses_hold(formula, guard->operands[0]);
    return z3_and(z3, first, clauses_hold(formula, guard->operands[1]));
  }
  Quantity truth = translate_term(formula, guard);
  return Z3_mk_implies(z3, formula->modelled,
                       z3_and(z3, truth.computable, is_true(formula, truth.value)));
}

Z3_ast formula_of_guard(Formula *formula, const Term *guard) {
  if (guard == NULL)
    return Z3_mk_true(formula->z3);
  choose_numbers(formula, guard, FALSE);
  return clauses_hold(formula, guard);
}

static Z3_ast as_type(Formula *formula, Z3_ast number, ScalarType type) {
  if (type == TYPE_BOOL)
    return is_true(formula, number);
  if (!formula->counts_in_bits)
    return formula_cast(formula, type, TYPE_INDEX, number);
  guint bits = 8 * scalar_size(type);
  return Z3_mk_extract(formula->z3, bits - 1, 0,
                       widen(formula, number, MAX(bits, width_of(formula, number))));
}

Z3_ast formula_of_number(Formula *formula, const Term *term, ScalarType type, Fit fit,
                         Z3_ast *has_room) {
  Z3_context z3 = formula->z3;
  choose_numbers(formula, term, type == TYPE_INDEX);
  Quantity number = translate_term(formula, term);
  if (is_real(formula, number.value) && type != TYPE_BOOL) {
    formula->modelled = Z3_mk_false(z3);
    number.value = whole(formula, 0);
  }
  /* That an index is within int64 would only burden the solver. */
  if (type != TYPE_BOOL && type != TYPE_INDEX)
    number.computable =
        z3_and(z3, number.computable, is_within(formula, number.value, type_room(type, fit)));
  *has_room = Z3_mk_implies(z3, formula->modelled, number.computable);
  Z3_ast value = as_type(formula, number.value, type),
         open = Z3_mk_fresh_const(z3, "open", Z3_get_sort(z3, value));
  formula_confine(formula, type, open);
  return Z3_simplify(z3, Z3_mk_ite(z3, formula->modelled, value, open));
}
