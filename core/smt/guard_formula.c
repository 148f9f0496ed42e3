/* Guards as Z3 terms. A guard computes with Python's numbers, which never overflow. If it reads an
 * `index`, its whole numbers are integers. Otherwise they are signed bit-vectors that grow with
 * each operation, since Z3 is slow to reason across the two. */
#include <math.h>

#include "core/ir/graph.h"
#include "core/smt/formula.h"

/* A guard that needs wider numbers than this is left to the search. */
enum { MAX_NUMBER_BITS = 512, MAX_EXACT_DOUBLE_BITS = 53, MAX_EXPONENT = 4, MAX_SHIFT = 64 };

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

/* `and`, `or` and `where` compute only the operand that they give. */
static Quantity chosen(Formula *formula, const Term *term) {
  Z3_context z3 = formula->z3;
  Quantity first = quantity_of(formula, term->operands[0]);
  Quantity second = quantity_of(formula, term->operands[1]);
  Quantity taken = term->kind == TERM_OR ? first : second;
  Quantity other = term->kind == TERM_OP ? quantity_of(formula, term->operands[2])
                                         : (term->kind == TERM_OR ? second : first);
  Z3_ast truth = is_true(formula, first.value);
  return (Quantity){
      choose(formula, truth, taken.value, other.value),
      z3_and(z3, first.computable, Z3_mk_ite(z3, truth, taken.computable, other.computable))};
}

/* Powers, shifts and low masks by a literal are plain arithmetic on whole numbers. */
static Quantity apply_literal(Formula *formula, Op op, Quantity a, Wide b) {
  if (op == OP_POW && b >= 1 && b <= MAX_EXPONENT)
    return b == 1 ? a : apply(formula, OP_MUL, a, apply_literal(formula, op, a, b - 1));
  if ((op == OP_SHL || (op == OP_SHR && !formula->counts_in_bits)) && b >= 0 && b <= MAX_SHIFT)
    return apply(formula, op == OP_SHL ? OP_MUL : OP_FLOORDIV, a,
                 known(formula, whole(formula, (Wide)1 << b)));
  if (op == OP_AND && !formula->counts_in_bits && b >= 0 && b <= G_MAXINT64 && (b & (b + 1)) == 0)
    return apply(formula, OP_FLOORMOD, a, known(formula, whole(formula, b + 1)));
  return apply(formula, op, a, known(formula, whole(formula, b)));
}

static Quantity operator_quantity(Formula *formula, const Term *term) {
  Quantity a = quantity_of(formula, term->operands[0]);
  const Term *last = term->operands[term->n_operands - 1];
  if (term->kind == TERM_OP && term->n_operands == 2 && last->kind == TERM_NUMBER &&
      !last->number.is_float && !is_real(formula, a.value))
    return apply_literal(formula, term->op, a, last->number.integer);
  Quantity b = term->n_operands == 2 ? quantity_of(formula, term->operands[1])
                                     : known(formula, whole(formula, -1));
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
  if (type == TYPE_INDEX)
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

static Z3_ast property_of(Formula *formula, Node *node, TermKind kind) {
  if (kind == TERM_LANES)
    return any_lanes(formula);
  if (kind == TERM_BITS || kind == TERM_DTYPE)
    return whole(formula,
                 kind == TERM_BITS ? 8 * scalar_size(node_scalar(node)) : node_scalar(node));
  if (kind == TERM_BINDING)
    return number_of(formula, node_scalar(node), formula_of_node(formula, node));
  return bound_of(formula, node, kind == TERM_VMAX);
}

static Quantity quantity_of(Formula *formula, const Term *term) {
  Node *const *bindings = formula->bindings;
  if (term->kind == TERM_NUMBER)
    return known(formula, term->number.is_float ? real(formula, term->number.real)
                                                : whole(formula, term->number.integer));
  if (term->binding != NO_BINDING)
    return known(formula, property_of(formula, bindings[term->binding], term->kind));
  if (term->kind == TERM_SAME_NODE)
    return known(formula,
                 from_truth(formula, is_same_node(formula, bindings[term->operands[0]->binding],
                                                  bindings[term->operands[1]->binding])));
  if (term->kind == TERM_GCD)
    return common_divisor(formula, term);
  if (term->kind == TERM_AND || term->kind == TERM_OR || term->n_operands == 3)
    return chosen(formula, term);
  return operator_quantity(formula, term);
}

/* Whether it takes a number from an `index`, or needs a gcd: either calls for true integers. */
static gboolean needs_integers(const Formula *formula, const Term *term) {
  gboolean reads_value =
      term->kind == TERM_BINDING || term->kind == TERM_VMIN || term->kind == TERM_VMAX;
  if (term->kind == TERM_GCD ||
      (reads_value && node_scalar(formula->bindings[term->binding]) == TYPE_INDEX))
    return TRUE;
  for (guint i = 0; i < term->n_operands; i++)
    if (needs_integers(formula, term->operands[i]))
      return TRUE;
  return FALSE;
}

static Quantity whole_term(Formula *formula, const Term *term) {
  formula->counts_in_bits = !needs_integers(formula, term);
  formula->has_integers |= !formula->counts_in_bits;
  return quantity_of(formula, term);
}

Z3_ast formula_of_guard(Formula *formula, const Term *guard) {
  gboolean calls_helper = term_has_kind(guard, TERM_HELPER, TERM_HELPER);
  if (calls_helper && guard->kind == TERM_AND)
    return z3_and(formula->z3, formula_of_guard(formula, guard->operands[0]),
                  formula_of_guard(formula, guard->operands[1]));
  if (guard == NULL || calls_helper)
    return Z3_mk_true(formula->z3);
  Quantity truth = whole_term(formula, guard);
  return z3_and(formula->z3, truth.computable, is_true(formula, truth.value));
}

Z3_ast formula_of_number(Formula *formula, const Term *term) {
  Quantity number = whole_term(formula, term);
  formula->has_integers = TRUE;
  g_ptr_array_add(formula->facts, number.computable);
  if (is_real(formula, number.value))
    number.value = give_up(formula);
  return formula->counts_in_bits ? Z3_mk_bv2int(formula->z3, number.value, TRUE) : number.value;
}
