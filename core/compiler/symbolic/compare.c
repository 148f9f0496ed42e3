/* Comparisons of integer sums. Both sides are read into one Linear against a limit, from which
 * terms too small to tip the outcome are dropped: for `0 <= j < 4`, `4 * i + j < 8` is `i < 2`.
 * Sums are rearranged only where nothing can wrap. */
#include "core/compiler/symbolic/algebra.h"
#include "core/ir/build.h"
#include "core/rewrite/helper.h"

enum { MAX_LIFT_VISITS = 2 * MAX_TERMS };

/* `terms < limit`, or its negation; or `terms == limit` and `terms != limit`. The terms have no
 * constant, and not only negative factors. */
typedef struct {
  Node *node;
  gboolean negated;
  Wide limit;
  Linear terms;
} Comparison;

static gboolean has_constant_side(Node *node) {
  return node->src[0]->op == OP_CONST || node->src[1]->op == OP_CONST;
}

static void turn_around(Comparison *comparison) {
  linear_scale(&comparison->terms, -1);
  comparison->limit = (comparison->node->op == OP_CMPLT) - comparison->limit;
  comparison->negated = !comparison->negated;
}

static gboolean read_comparison(Comparison *comparison, Node *node) {
  Linear *terms = &comparison->terms;
  if (!linear_read(terms, node->src[0]))
    return FALSE;
  linear_add_node(terms, node->src[1], -1);
  comparison->node = node;
  comparison->negated = FALSE;
  comparison->limit = -terms->constant;
  terms->constant = 0;
  if (node->src[0]->op == OP_CONST)
    turn_around(comparison);
  if (linear_is_negated(terms))
    turn_around(comparison);
  return !terms->failed;
}

static Node *build_truth(Store *store, Node *comparison, gboolean truth) {
  return build_int(store, comparison->dtype, truth);
}

static Node *decide(Store *store, const Comparison *comparison, Bounds bounds) {
  Node *node = comparison->node;
  Wide limit = comparison->limit;
  if (node->op == OP_CMPLT)
    return bounds.max < limit || bounds.min >= limit
               ? build_truth(store, node, (bounds.max < limit) != comparison->negated)
               : NULL;
  gboolean differs = limit < bounds.min || limit > bounds.max;
  return differs || bounds.min == bounds.max
             ? build_truth(store, node, differs == (node->op == OP_CMPNE))
             : NULL;
}

Node *comparison_under(Store *store, const Gate *gate, Node *node) {
  Comparison comparison;
  if (!read_comparison(&comparison, node))
    return NULL;
  return decide(store, &comparison, gate_linear_bounds(gate, &comparison.terms));
}

static Node *build_comparison(Store *store, const Comparison *comparison) {
  Node *decided = decide(store, comparison, linear_bounds(&comparison->terms));
  Node *terms = decided == NULL ? linear_build_exact(store, &comparison->terms) : NULL;
  if (terms == NULL)
    return decided;
  if (comparison->node->op == OP_CMPLT && comparison->negated)
    return build_binary(store, OP_CMPLT, build_int(store, terms->dtype, comparison->limit - 1),
                        terms);
  return build_binary_int(store, comparison->node->op, terms, comparison->limit);
}

/* Balancing */

static gboolean has_negative_factor(const Linear *form) {
  for (guint i = 0; i < form->count; i++)
    if (form->terms[i].factor < 0)
      return TRUE;
  return FALSE;
}

/* Puts each term on the side where it is positive, if that takes fewer operations. */
static Node *build_two_sided(Store *store, const Comparison *comparison) {
  Node *node = comparison->node;
  Linear sides[2], before[2];
  for (guint side = 0; side < 2; side++) {
    linear_init(&sides[side], comparison->terms.dtype);
    linear_read(&before[side], node->src[side]);
  }
  for (guint i = 0; i < comparison->terms.count; i++) {
    Summand term = comparison->terms.terms[i];
    linear_add_term(&sides[term.factor < 0], term.node, ABS(term.factor));
  }
  linear_add_constant(&sides[comparison->limit > 0], wide_abs(comparison->limit));
  if (linear_cost(&sides[0]) + linear_cost(&sides[1]) >=
      linear_cost(&before[0]) + linear_cost(&before[1]))
    return NULL;
  Node *left = linear_build_exact(store, &sides[0]), *right = linear_build_exact(store, &sides[1]);
  return left != NULL && right != NULL ? build_binary(store, node->op, left, right) : NULL;
}

static Node *balance(Store *store, Comparison *comparison) {
  Node *node = comparison->node;
  gint64 common = MAX(linear_gcd(&comparison->terms), 1);
  if (node->op != OP_CMPLT && comparison->limit % common != 0)
    return build_truth(store, node, node->op == OP_CMPNE);
  for (guint i = 0; i < comparison->terms.count; i++)
    comparison->terms.terms[i].factor /= common;
  comparison->limit = ceil_div(comparison->limit, common);
  if (has_constant_side(node) || !has_negative_factor(&comparison->terms))
    return build_comparison(store, comparison);
  Node *decided = decide(store, comparison, linear_bounds(&comparison->terms));
  return decided != NULL ? decided : build_two_sided(store, comparison);
}

/* Whether balancing would only rebuild the node, or flatten the sum in it. */
static gboolean is_balanced(const Comparison *comparison) {
  Node *node = comparison->node;
  if (!has_constant_side(node) || linear_gcd(&comparison->terms) != 1)
    return FALSE;
  guint side = node->src[0]->op == OP_CONST;
  Wide written = node_integer(node->src[1 - side]) + (side == 1 && node->op == OP_CMPLT);
  return comparison->negated == (side == 1) && comparison->limit == written;
}

HELPER(balance_comparison, OPS_COMPARISON) {
  Comparison comparison;
  if (!read_comparison(&comparison, arguments[0]))
    return decline(rewriter, "it does not compare short sums of integers");
  Node *balanced = is_balanced(&comparison) ? NULL : balance(rewriter_store(rewriter), &comparison);
  return changed_or_decline(rewriter, arguments[0], balanced,
                            "nothing cancels or moves, or the result might wrap");
}

/* Terms that cannot change the outcome */

/* Keeps the terms whose factor is at least `least`, if the others never tip the comparison. */
static Node *keep_large_terms(Store *store, const Comparison *comparison, gint64 least) {
  const Linear *terms = &comparison->terms;
  Comparison kept = {comparison->node, comparison->negated};
  Bounds small = {0, 0};
  linear_init(&kept.terms, terms->dtype);
  for (guint i = 0; i < terms->count; i++)
    if (ABS(terms->terms[i].factor) >= least)
      linear_add_term(&kept.terms, terms->terms[i].node, terms->terms[i].factor);
    else
      small = bounds_add_scaled(small, terms->terms[i].node->bounds, terms->terms[i].factor);
  gint64 step = linear_gcd(&kept.terms);
  if (kept.terms.count == terms->count || small.max - small.min >= step ||
      ceil_div(comparison->limit - small.min, step) !=
          ceil_div(comparison->limit - small.max, step))
    return NULL;
  kept.limit = ceil_div(comparison->limit - small.min, step);
  for (guint i = 0; i < kept.terms.count; i++)
    kept.terms.terms[i].factor /= step;
  return build_comparison(store, &kept);
}

HELPER(drop_small_terms, OPS(CMPLT)) {
  Comparison comparison;
  if (!has_constant_side(arguments[0]) || !read_comparison(&comparison, arguments[0]))
    return decline(rewriter, "it does not compare a short sum of integers with a constant");
  for (guint i = 0; i < comparison.terms.count; i++) {
    gint64 least = ABS(comparison.terms.terms[i].factor);
    Node *kept = least > 1 ? keep_large_terms(rewriter_store(rewriter), &comparison, least) : NULL;
    if (kept != NULL)
      return kept;
  }
  return decline(rewriter, "every term can change the outcome");
}

HELPER(simplify_simplex, OPS(CMPLT)) {
  Comparison comparison;
  if (!has_constant_side(arguments[0]) || !read_comparison(&comparison, arguments[0]) ||
      comparison.limit < 1)
    return decline(rewriter, "it does not compare a short sum with a positive constant");
  gboolean scaled = FALSE;
  for (guint i = 0; i < comparison.terms.count; i++) {
    Summand *term = &comparison.terms.terms[i];
    if (term->factor < comparison.limit || term->node->bounds.min < 0)
      return decline(rewriter, "a term can be negative, or positive and still below the limit");
    scaled |= term->factor > 1;
    term->factor = 1;
  }
  comparison.limit = 1;
  return changed_or_decline(rewriter, arguments[0],
                            scaled ? build_comparison(rewriter_store(rewriter), &comparison) : NULL,
                            "every factor is 1 already");
}

/* Sized integers that hold an index */

/* Sets `converted` if some part had to be cast, not having come from an index. */
static Node *lift(Store *store, Node *node, gboolean *converted, guint *visits) {
  gboolean may_enter = ++*visits <= MAX_LIFT_VISITS;
  if (node_scalar(node) == TYPE_INDEX)
    return node;
  if (node->op == OP_CONST)
    return build_int(store, dtype_with_scalar(node->dtype, TYPE_INDEX), node_integer(node));
  if (may_enter && node->op == OP_CAST && is_plain_integer(node->src[0]) &&
      bounds_fit_type(node->src[0]->bounds, node_scalar(node)))
    return lift(store, node->src[0], converted, visits);
  if (may_enter && (node->op == OP_ADD || node->op == OP_MUL) && cannot_wrap(node) &&
      bounds_fit_type(node->src[0]->bounds, TYPE_INDEX) &&
      bounds_fit_type(node->src[1]->bounds, TYPE_INDEX)) {
    Node *left = lift(store, node->src[0], converted, visits);
    return build_binary(store, node->op, left, lift(store, node->src[1], converted, visits));
  }
  *converted = TRUE;
  return build_cast(store, node, TYPE_INDEX);
}

static Node *lift_whole(Store *store, Node *integer, gboolean *converted) {
  guint visits = 0;
  if (!is_plain_integer(integer) || !bounds_fit_type(integer->bounds, TYPE_INDEX))
    return NULL;
  return lift(store, integer, converted, &visits);
}

Node *lift_to_index(Store *store, Node *integer) {
  gboolean converted = FALSE;
  return lift_whole(store, integer, &converted);
}

HELPER(compare_as_index, OPS_COMPARISON) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0], *sides[2];
  for (guint side = 0; side < 2; side++) {
    gboolean converted = !node_is(node->src[side], OPS(CAST) | OPS(ADD) | OPS(MUL) | OPS(CONST));
    sides[side] = converted ? NULL : lift_whole(store, node->src[side], &converted);
    if (sides[side] == NULL || converted)
      return decline(rewriter, "an operand is not an index in a type that holds it");
  }
  return changed_or_decline(rewriter, node, build_binary(store, node->op, sides[0], sides[1]),
                            "it compares indices already");
}
