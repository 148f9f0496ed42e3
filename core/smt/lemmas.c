/* A proof about division by hand multiplies the limits of one remainder by another divisor, and
 * argues that two quotients cannot be a whole step apart. Z3 rarely finds those products itself. */
#include "core/smt/formula.h"

/* The number of lemmas grows as the square of this. */
enum { MAX_LEMMA_QUOTIENTS = 8 };

static Z3_ast number(Z3_context z3, gint value) {
  return Z3_mk_int(z3, value, Z3_mk_int_sort(z3));
}

/* `a - b + offset`. */
static Z3_ast gap(Z3_context z3, Z3_ast a, Z3_ast b, gint offset) {
  return Z3_mk_sub(z3, 3, (Z3_ast[]){a, b, number(z3, -offset)});
}

static void add_sign_lemma(Z3_context z3, GPtrArray *lemmas, Z3_ast a, Z3_ast b) {
  Z3_ast zero = number(z3, 0), product = Z3_mk_mul(z3, 2, (Z3_ast[]){a, b});
  for (guint signs = 0; signs < 4; signs++) {
    Z3_ast first = (signs & 1 ? Z3_mk_ge : Z3_mk_le)(z3, a, zero);
    Z3_ast second = (signs & 2 ? Z3_mk_ge : Z3_mk_le)(z3, b, zero);
    Z3_ast outcome = (signs == 0 || signs == 3 ? Z3_mk_ge : Z3_mk_le)(z3, product, zero);
    g_ptr_array_add(lemmas, Z3_mk_implies(z3, z3_and(z3, first, second), outcome));
  }
}

static void add_step_lemmas(Z3_context z3, GPtrArray *lemmas, const QuotientTerms *own,
                            Z3_ast other) {
  for (gint offset = -1; offset <= 1; offset++)
    add_sign_lemma(z3, lemmas, gap(z3, own->quotient, other, offset), own->divisor);
}

static void add_pair_lemmas(Z3_context z3, GPtrArray *lemmas, const QuotientTerms *own,
                            const QuotientTerms *other) {
  Z3_ast negated = Z3_mk_unary_minus(z3, own->divisor);
  add_sign_lemma(z3, lemmas, own->rest, other->divisor);
  add_sign_lemma(z3, lemmas, own->rest, other->quotient);
  for (gint offset = -1; offset <= 1; offset += 2) {
    add_sign_lemma(z3, lemmas, gap(z3, own->divisor, own->rest, offset), other->divisor);
    add_sign_lemma(z3, lemmas, gap(z3, negated, own->rest, offset), other->divisor);
  }
  add_step_lemmas(z3, lemmas, own, other->quotient);
}

Z3_ast formula_product_lemmas(const Formula *formula, const GPtrArray *others) {
  Z3_context z3 = formula->z3;
  const QuotientTerms *quotients = &g_array_index(formula->quotients, QuotientTerms, 0);
  guint count = MIN(formula->quotients->len, MAX_LEMMA_QUOTIENTS);
  g_autoptr(GPtrArray) lemmas = g_ptr_array_new();
  for (guint i = 0; i < count; i++) {
    add_step_lemmas(z3, lemmas, &quotients[i], number(z3, 0));
    for (guint j = 0; j < others->len; j++)
      add_step_lemmas(z3, lemmas, &quotients[i], g_ptr_array_index(others, j));
    for (guint j = 0; j < count; j++)
      if (quotients[j].quotient != quotients[i].quotient)
        add_pair_lemmas(z3, lemmas, &quotients[i], &quotients[j]);
  }
  return Z3_mk_and(z3, lemmas->len, (Z3_ast *)lemmas->pdata);
}
