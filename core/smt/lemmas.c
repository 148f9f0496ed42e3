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

static Z3_ast size_of(Z3_context z3, Z3_ast a) {
  return Z3_mk_ite(z3, Z3_mk_lt(z3, a, number(z3, 0)), Z3_mk_unary_minus(z3, a), a);
}

static void add_size_lemma(Z3_context z3, GPtrArray *lemmas, const QuotientTerms *own) {
  g_ptr_array_add(lemmas,
                  z3_or(z3, Z3_mk_eq(z3, own->divisor, number(z3, 0)),
                        Z3_mk_le(z3, size_of(z3, own->quotient), size_of(z3, own->dividend))));
}

/* The two ways to round one division are at most a step apart. */
static void add_rounding_lemma(Z3_context z3, GPtrArray *lemmas, const QuotientTerms *a,
                               const QuotientTerms *b) {
  Z3_ast lemma = Z3_mk_eq(z3, a->divisor, number(z3, 0));
  for (gint step = -1; step <= 1; step++) {
    Z3_ast moved = Z3_mk_mul(z3, 2, (Z3_ast[]){number(z3, step), a->divisor});
    lemma = z3_or(z3, lemma,
                  z3_and(z3, Z3_mk_eq(z3, gap(z3, a->quotient, b->quotient, -step), number(z3, 0)),
                         Z3_mk_eq(z3, gap(z3, b->rest, a->rest, 0), moved)));
  }
  g_ptr_array_add(lemmas, lemma);
}

static void add_pair_lemmas(Z3_context z3, GPtrArray *lemmas, const QuotientTerms *own,
                            const QuotientTerms *other) {
  if (own->dividend == other->dividend && own->divisor == other->divisor) {
    add_rounding_lemma(z3, lemmas, own, other);
    return;
  }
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
    /* A division that is used again is listed again. */
    guint first = 0;
    while (quotients[first].quotient != quotients[i].quotient)
      first++;
    if (first < i)
      continue;
    add_step_lemmas(z3, lemmas, &quotients[i], number(z3, 0));
    if (formula->encoding == ENCODING_INTEGERS)
      add_size_lemma(z3, lemmas, &quotients[i]);
    if (quotients[i].dividend == quotients[i].divisor)
      add_step_lemmas(z3, lemmas, &quotients[i], number(z3, 1));
    for (guint j = 0; j < others->len; j++)
      add_step_lemmas(z3, lemmas, &quotients[i], g_ptr_array_index(others, j));
    for (guint j = 0; j < count; j++)
      if (quotients[j].quotient != quotients[i].quotient)
        add_pair_lemmas(z3, lemmas, &quotients[i], &quotients[j]);
  }
  return Z3_mk_and(z3, lemmas->len, (Z3_ast *)lemmas->pdata);
}
