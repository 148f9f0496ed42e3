/* Sums of `index` terms: their normal order, and the divisions in them that cancel. Sorted terms
 * make equal sums one node. Splitting and joining loops leaves pairs such as `x % 4 + (x // 4) *
 * 4`, which is `x`; they are sought among the terms of the sum's Linear, wherever in it they
 * stand. */
#include "core/compiler/symbolic/linear.h"
#include "core/ir/build.h"
#include "core/rewrite/helper.h"

enum { MAX_QUOTIENT_NESTING = 4 };

/* A term without its constant factor. */
static Node *unscaled(Node *term) {
  return is_by_constant(term, OP_MUL) ? term->src[0] : term;
}

static Node *last_term(Node *sum) {
  return sum->op == OP_ADD ? sum->src[1] : sum;
}

/* The normal order */

/* Looks at the last two terms only, since every shorter sum is a node with a turn of its own. */
static gboolean ends_in_order(Node *sum) {
  Node *before = last_term(sum->src[0]), *last = sum->src[1];
  if (before->op == OP_CONST || last->op == OP_ADD)
    return FALSE;
  return last->op == OP_CONST || node_compare(unscaled(before), unscaled(last)) < 0;
}

/* Unlike linear_add_node(), keeps a scaled sum whole. */
static void add_written_terms(Linear *form, Node *node, guint *visits) {
  if (++*visits > 2 * MAX_TERMS) {
    form->failed = TRUE;
  } else if (node->op == OP_ADD) {
    add_written_terms(form, node->src[0], visits);
    add_written_terms(form, node->src[1], visits);
  } else if (is_by_constant(node, OP_MUL) && node->src[0]->op == OP_ADD) {
    linear_add_term(form, node->src[0], node_integer(node->src[1]));
  } else {
    linear_add_node(form, node, 1);
  }
}

HELPER(sort_sum, OPS(ADD)) {
  Node *sum = arguments[0];
  if (!is_plain_integer(sum) || ends_in_order(sum))
    return decline(rewriter, "it is not an integer sum out of order");
  Linear form;
  guint visits = 0;
  linear_init(&form, sum->dtype);
  add_written_terms(&form, sum, &visits);
  return changed_or_decline(rewriter, sum, linear_build(rewriter_store(rewriter), &form),
                            "the sum has too many terms, or its numbers are too large");
}

HELPER(distribute_factor, OPS(MUL)) {
  Linear form;
  linear_read(&form, arguments[0]);
  return changed_or_decline(rewriter, arguments[0], linear_build(rewriter_store(rewriter), &form),
                            "it is not a constant times a short sum that cannot wrap");
}

/* Divisions that cancel */

static gboolean is_floor_by_constant(Node *node, Op op) {
  return is_by_constant(node, op) && !node_is_number(node->src[1], 0) &&
         wide_abs(node_integer(node->src[1])) <= G_MAXINT64;
}

static gint64 divisor_of(Node *division) {
  return (gint64)node_integer(division->src[1]);
}

/* Reads the sum, if at least `count` of its terms are `op`. Most have none, and cost no more than
 * a walk down their side. */
static gboolean read_sum_with(Linear *form, Node *sum, Op op, guint count) {
  Node *rest = sum;
  for (guint i = 0; i < MAX_TERMS && count > 0; i++) {
    count -= unscaled(last_term(rest))->op == op;
    if (rest->op != OP_ADD)
      break;
    rest = rest->src[0];
  }
  return count == 0 && linear_read(form, sum);
}

static Node *unit_quotient_in(const Linear *form) {
  for (guint i = 0; i < form->count; i++)
    if (form->terms[i].factor == 1 && is_floor_by_constant(form->terms[i].node, OP_FLOORDIV))
      return form->terms[i].node;
  return NULL;
}

/* Makes `(a // d + b) // divisor` into `(a + b * d) // (d * divisor)`. Returns the new divisor. */
static Wide merge_inner_quotients(Linear *dividend, Wide divisor) {
  for (guint i = 0; i < MAX_QUOTIENT_NESTING && divisor > 0 && wide_fits_int64(divisor); i++) {
    Node *inner = unit_quotient_in(dividend);
    if (inner == NULL)
      break;
    linear_add_term(dividend, inner, -1);
    linear_scale(dividend, divisor_of(inner));
    linear_add_node(dividend, inner->src[0], 1);
    divisor *= divisor_of(inner);
  }
  return divisor;
}

static gboolean divide_exactly(Linear *form, Wide divisor) {
  if (form->failed || form->constant % divisor != 0 || linear_gcd(form) % divisor != 0)
    return FALSE;
  for (guint i = 0; i < form->count; i++)
    form->terms[i].factor = (gint64)(form->terms[i].factor / divisor);
  form->constant = (gint64)(form->constant / divisor);
  return TRUE;
}

static gboolean is_congruent(const Linear *form, Node *other, gint64 modulus) {
  Linear difference;
  linear_copy(&difference, form);
  for (guint i = 0; i < form->count; i++) {
    Summand term = form->terms[i];
    if (is_floor_by_constant(term.node, OP_FLOORMOD) &&
        (Wide)divisor_of(term.node) * term.factor % modulus == 0) {
      linear_add_term(&difference, term.node, -term.factor);
      linear_add_node(&difference, term.node->src[0], term.factor);
    }
  }
  linear_add_node(&difference, other, -1);
  return divide_exactly(&difference, modulus);
}

/* Finds the `whole` whose quotient and remainder, by the remainder's divisor, are these two. They
 * were simplified apart, so their dividends need not look alike. */
static gboolean find_whole(Node *quotient, Node *remainder, Linear *whole) {
  gint64 divisor = divisor_of(remainder);
  if (!is_floor_by_constant(quotient, OP_FLOORDIV) || !linear_read(whole, quotient->src[0]))
    return FALSE;
  if (divisor_of(quotient) == divisor && is_congruent(whole, remainder->src[0], divisor))
    return TRUE;
  Linear own;
  linear_read(&own, remainder->src[0]);
  Wide merged = merge_inner_quotients(whole, divisor_of(quotient));
  if (merged != merge_inner_quotients(&own, divisor))
    return FALSE;
  linear_add(whole, &own, -1);
  if (!divide_exactly(whole, merged))
    return FALSE;
  linear_scale(whole, divisor);
  linear_add_node(whole, remainder->src[0], 1);
  return TRUE;
}

/* `x % c + ((x // c + y) % d) * c` is `(x + y * c) % (c * d)`, for a positive `d`. */
static Node *wider_remainder(Store *store, Node *digit, Node *remainder) {
  Linear inner, whole;
  if (!is_floor_by_constant(digit, OP_FLOORMOD) || divisor_of(digit) < 0 ||
      !linear_read(&inner, digit->src[0]))
    return NULL;
  Wide divisor = (Wide)divisor_of(digit) * divisor_of(remainder);
  for (guint i = 0; i < inner.count; i++) {
    Node *quotient = inner.terms[i].node;
    if (inner.terms[i].factor != 1 || !find_whole(quotient, remainder, &whole))
      continue;
    linear_add_term(&inner, quotient, -1);
    linear_add(&whole, &inner, divisor_of(remainder));
    Node *dividend = linear_build_exact(store, &whole);
    gboolean fits = bounds_fit_type((Bounds){divisor, divisor}, node_scalar(digit));
    return dividend != NULL && fits ? build_binary_int(store, OP_FLOORMOD, dividend, divisor)
                                    : NULL;
  }
  return NULL;
}

static gboolean recombine_pair(Store *store, Linear *sum, Summand low, Summand high) {
  if (!is_floor_by_constant(low.node, OP_FLOORMOD) || low.node == high.node ||
      high.factor != (Wide)low.factor * divisor_of(low.node))
    return FALSE;
  Linear whole;
  if (!find_whole(high.node, low.node, &whole)) {
    Node *wider = wider_remainder(store, high.node, low.node);
    if (wider == NULL)
      return FALSE;
    linear_read(&whole, wider);
  }
  linear_add_term(sum, low.node, -low.factor);
  linear_add_term(sum, high.node, -high.factor);
  linear_add(sum, &whole, low.factor);
  return TRUE;
}

HELPER(recombine_division, OPS(ADD)) {
  Store *store = rewriter_store(rewriter);
  Linear sum;
  if (!read_sum_with(&sum, arguments[0], OP_FLOORMOD, 1))
    return decline(rewriter, "no term is a remainder");
  for (guint i = 0; i < sum.count; i++)
    for (guint j = 0; j < sum.count; j++)
      if (recombine_pair(store, &sum, sum.terms[i], sum.terms[j]))
        return changed_or_decline(rewriter, arguments[0], linear_build(store, &sum),
                                  "the numbers grow too large");
  return decline(rewriter, "no remainder has its quotient beside it, scaled by the divisor");
}

static Node *with_remainder_restored(Store *store, Linear *sum, Summand term) {
  Linear dividend;
  if (!is_floor_by_constant(term.node, OP_FLOORDIV) || !linear_read(&dividend, term.node->src[0]))
    return NULL;
  gint64 multiple = linear_multiple_of(sum, &dividend);
  if (term.factor != -(Wide)multiple * divisor_of(term.node))
    return NULL;
  linear_add_term(sum, term.node, -term.factor);
  linear_add(sum, &dividend, -multiple);
  linear_add_term(sum, build_binary(store, OP_FLOORMOD, term.node->src[0], term.node->src[1]),
                  multiple);
  return linear_build(store, sum);
}

HELPER(restore_remainder, OPS(ADD)) {
  Linear sum;
  if (!read_sum_with(&sum, arguments[0], OP_FLOORDIV, 1))
    return decline(rewriter, "no term is a quotient");
  for (guint i = 0; i < sum.count && !sum.failed; i++) {
    Node *restored = with_remainder_restored(rewriter_store(rewriter), &sum, sum.terms[i]);
    if (restored != NULL)
      return restored;
  }
  return decline(rewriter, "no quotient is subtracted from its own dividend");
}

/* The term of `sum` that is `(base + offset) // divisor`, scaled like `first`. */
static Node *shifted_quotient(const Linear *sum, Summand first, Node *base, gint64 offset) {
  for (guint i = 0; i < sum->count; i++) {
    Node *node = sum->terms[i].node;
    if (sum->terms[i].factor != first.factor || node->op != OP_FLOORDIV ||
        node->src[1] != first.node->src[1])
      continue;
    Node *dividend = node->src[0];
    if (offset == 0 ? dividend == base
                    : dividend->op == OP_ADD && dividend->src[0] == base &&
                          node_is_number(dividend->src[1], offset) && cannot_wrap(dividend))
      return node;
  }
  return NULL;
}

/* A quotient that is absent may have been folded to a constant already. */
static Node *with_quotients_summed(Store *store, const Linear *sum, Summand first) {
  Node *dividend = first.node->src[0];
  Node *base = is_by_constant(dividend, OP_ADD) ? dividend->src[0] : dividend;
  gint64 divisor = divisor_of(first.node);
  Linear result;
  linear_copy(&result, sum);
  for (gint64 offset = 0; offset < divisor; offset++) {
    Node *quotient = shifted_quotient(sum, first, base, offset);
    Wide least = floor_div(base->bounds.min + offset, divisor);
    if (quotient != NULL)
      linear_add_term(&result, quotient, -first.factor);
    else if (wide_fits_int64(least) && least == floor_div(base->bounds.max + offset, divisor))
      linear_add_constant(&result, -least * first.factor);
    else
      return NULL;
  }
  linear_add_node(&result, base, first.factor);
  return linear_factor_of(&result, first.node) == 0 ? linear_build(store, &result) : NULL;
}

HELPER(sum_unrolled_divisions, OPS(ADD)) {
  Linear sum;
  if (!read_sum_with(&sum, arguments[0], OP_FLOORDIV, 2))
    return decline(rewriter, "fewer than two terms are quotients");
  for (guint i = 0; i < sum.count; i++) {
    Node *node = sum.terms[i].node;
    if (!is_floor_by_constant(node, OP_FLOORDIV) || divisor_of(node) < 2 ||
        divisor_of(node) > MAX_TERMS)
      continue;
    Node *summed = with_quotients_summed(rewriter_store(rewriter), &sum, sum.terms[i]);
    if (summed != NULL)
      return summed;
  }
  return decline(rewriter, "the dividends do not cover every offset below the divisor");
}
