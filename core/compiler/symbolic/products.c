/* Products of `index` values, and division by something other than a constant. */
#include "core/compiler/shape/monomial.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/graph.h"
#include "core/rewrite/helper.h"

static gboolean is_index(Node *node) {
  return is_plain_integer(node) && node_scalar(node) == TYPE_INDEX;
}

static gboolean read_product(Monomial *product, Node *node, gint64 coefficient) {
  Node *leaves[MAX_FACTORS];
  guint count = 0;
  if (!graph_split(node, OP_MUL, leaves, G_N_ELEMENTS(leaves), &count))
    return FALSE;
  product->coefficient = coefficient;
  product->n_factors = 0;
  for (guint i = 0; i < count; i++) {
    if (leaves[i]->op != OP_CONST) {
      monomial_add_factor(product, leaves[i]);
      continue;
    }
    Wide scaled = product->coefficient * node_integer(leaves[i]);
    if (wide_abs(scaled) > G_MAXINT64)
      return FALSE;
    product->coefficient = (gint64)scaled;
  }
  return product->coefficient != 0;
}

/* `factor * node / divisor`, or NULL if that does not divide exactly. */
static Node *divide_exactly(Store *store, Node *node, gint64 factor, const Monomial *divisor) {
  Monomial product;
  if (!read_product(&product, node, factor) || product.coefficient % divisor->coefficient != 0 ||
      !monomial_remove_factors(&product, divisor))
    return NULL;
  product.coefficient /= divisor->coefficient;
  return monomial_build(store, &product, node->dtype);
}

HELPER(sort_product, OPS(MUL)) {
  Node *node = arguments[0];
  Monomial product;
  if (node->src[1]->op == OP_CONST || !is_index(node) || !read_product(&product, node, 1))
    return decline(rewriter, "it is not a short product of variable indices");
  return changed_or_decline(rewriter, node,
                            monomial_build(rewriter_store(rewriter), &product, node->dtype),
                            "the factors are in order");
}

/* Division */

static gboolean is_remainder(Node *division) {
  return division->op == OP_FLOORMOD || division->op == OP_CMOD;
}

static gboolean floors(Node *division) {
  return division->op == OP_FLOORDIV || division->op == OP_FLOORMOD;
}

/* Moves the multiples of `divisor` out of `rest`, and says whether there were any. */
static gboolean move_multiples(Store *store, Linear *rest, Node *divisor, Linear *quotient) {
  Linear terms;
  Monomial product;
  linear_read(&terms, divisor);
  gint64 multiple = linear_multiple_of(rest, &terms);
  linear_add(rest, &terms, -multiple);
  linear_add_constant(quotient, multiple);
  gboolean found = multiple != 0;
  if (!read_product(&product, divisor, 1))
    return found;
  linear_copy(&terms, rest);
  for (guint i = 0; i < terms.count; i++) {
    Node *part = divide_exactly(store, terms.terms[i].node, terms.terms[i].factor, &product);
    if (part == NULL)
      continue;
    linear_add_term(rest, terms.terms[i].node, -terms.terms[i].factor);
    linear_add_node(quotient, part, 1);
    found = TRUE;
  }
  return found;
}

static gboolean is_zero(const Linear *form) {
  return !form->failed && form->count == 0 && form->constant == 0;
}

HELPER(extract_divisor_multiples, OPS_DIVISION) {
  Store *store = rewriter_store(rewriter);
  Node *division = arguments[0], *divisor = division->src[1];
  Linear rest, quotient;
  linear_init(&quotient, division->dtype);
  if (!is_index(division) || !linear_read(&rest, division->src[0]) ||
      !move_multiples(store, &rest, divisor, &quotient))
    return decline(rewriter, "no term of an index is a multiple of the divisor");
  if (!floors(division) && !is_zero(&rest))
    return decline(rewriter, "the terms that are left may round the other way");
  Node *dividend = linear_build_exact(store, &rest);
  if (dividend == NULL)
    return decline(rewriter, "the numbers grow too large");
  Node *left = is_zero(&rest) ? dividend : build_with_source(store, division, 0, dividend);
  linear_add_node(&quotient, left, 1);
  return changed_or_decline(rewriter, division,
                            is_remainder(division) ? left : linear_build(store, &quotient),
                            "the numbers grow too large");
}

static void keep_shared_factors(Monomial *common, const Linear *form) {
  common->coefficient =
      (gint64)wide_gcd(wide_gcd(common->coefficient, linear_gcd(form)), form->constant);
  if (form->constant != 0)
    common->n_factors = 0;
  for (guint i = 0; i < form->count && common->n_factors > 0; i++) {
    Monomial term;
    guint kept = 0;
    gboolean readable = read_product(&term, form->terms[i].node, 1);
    for (guint j = 0; j < common->n_factors && readable; j++)
      if (monomial_remove_factor(&term, common->factors[j]))
        common->factors[kept++] = common->factors[j];
    common->n_factors = kept;
  }
}

static Node *divide_sum(Store *store, const Linear *form, const Monomial *common) {
  Linear result;
  linear_init(&result, form->dtype);
  linear_add_constant(&result, form->constant / common->coefficient);
  for (guint i = 0; i < form->count; i++)
    linear_add_node(&result,
                    divide_exactly(store, form->terms[i].node, form->terms[i].factor, common), 1);
  return linear_build_exact(store, &result);
}

static gboolean find_common_factor(Monomial *common, const Linear *dividend,
                                   const Linear *divisor) {
  common->n_factors = 0;
  if (is_zero(divisor) || (divisor->count > 0 && !read_product(common, divisor->terms[0].node, 1)))
    return FALSE;
  common->coefficient = 0;
  keep_shared_factors(common, divisor);
  keep_shared_factors(common, dividend);
  return common->coefficient > 1 || common->n_factors > 0;
}

HELPER(cancel_common_factor, OPS_DIVISION) {
  Store *store = rewriter_store(rewriter);
  Node *division = arguments[0];
  Linear dividend, divisor;
  Monomial common;
  if (!is_index(division) || !linear_read(&dividend, division->src[0]) ||
      !linear_read(&divisor, division->src[1]) || !find_common_factor(&common, &dividend, &divisor))
    return decline(rewriter, "the operands are not indices with a factor in common");
  Node *top = divide_sum(store, &dividend, &common), *bottom = divide_sum(store, &divisor, &common);
  if (top == NULL || bottom == NULL)
    return decline(rewriter, "the numbers grow too large");
  Node *reduced = build_binary(store, division->op, top, bottom);
  if (!is_remainder(division))
    return reduced;
  return build_binary(store, OP_MUL, reduced, monomial_build(store, &common, division->dtype));
}
