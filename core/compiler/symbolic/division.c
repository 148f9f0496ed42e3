/* Division and remainder by a constant. The dividend is read as a Linear, and each method is an
 * identity of floor division on that. Most split it into a multiple of some base and a rest whose
 * bounds lie inside one multiple: for `0 <= j < 4`, `(4 * i + j) // 4` is `i`. A truncating
 * division takes part when the sign of its dividend is known. */
#include "core/compiler/symbolic/algebra.h"
#include "core/ir/build.h"
#include "core/rewrite/helper.h"

/* The node is `sign * (dividend // divisor)`, or the same with `%`. */
typedef struct {
  Store *store;
  const Gate *gate;
  gboolean is_remainder;
  gint64 sign, divisor;
  Linear dividend;
} Division;

/* Adds an equal form, without the sign, to the empty `result`. */
typedef gboolean (*Method)(const Division *division, Linear *result);

static gboolean mirror_truncation(Division *division) {
  Bounds bounds = gate_linear_bounds(division->gate, &division->dividend);
  if (bounds.min < 0 && bounds.max > 0)
    return FALSE;
  if (bounds.min < 0) {
    linear_scale(&division->dividend, -1);
    division->sign = -1;
  }
  if (division->divisor < 0 && !division->is_remainder)
    division->sign = -division->sign;
  division->divisor = ABS(division->divisor);
  return TRUE;
}

static gboolean read_division(Division *division, Store *store, const Gate *gate, Node *node) {
  if (!is_plain_integer(node) || node->src[1]->op != OP_CONST)
    return FALSE;
  Wide divisor = node_integer(node->src[1]);
  if (wide_abs(divisor) < 2 || wide_abs(divisor) > G_MAXINT64)
    return FALSE;
  division->store = store;
  division->gate = gate;
  division->is_remainder = node->op == OP_FLOORMOD || node->op == OP_CMOD;
  division->sign = 1;
  division->divisor = (gint64)divisor;
  return linear_read(&division->dividend, node->src[0]) &&
         (node->op == OP_FLOORDIV || node->op == OP_FLOORMOD || mirror_truncation(division));
}

/* The same kind of division, of other operands. NULL if the type cannot hold them. */
static Node *divide(const Division *division, const Linear *dividend, gint64 divisor) {
  Node *top = linear_build_exact(division->store, dividend);
  if (top == NULL || !bounds_fit_type((Bounds){divisor, divisor}, node_scalar(top)))
    return NULL;
  return build_binary_int(division->store, division->is_remainder ? OP_FLOORMOD : OP_FLOORDIV, top,
                          divisor);
}

/* Splitting a dividend */

/* `dividend = high * base + low`, where `low // base` is 0. */
typedef struct {
  Linear high, low;
} Digits;

static gint64 least_residue(gint64 factor, gint64 base) {
  gint64 modulus = ABS(base), residue = factor % modulus;
  if (residue < 0)
    residue += modulus;
  return residue > modulus - residue ? residue - modulus : residue;
}

/* Each factor leaves its smallest residue in `low`, except that the term `flipped` leaves the one
 * of the other sign. */
static gboolean try_split(const Division *division, gint64 base, guint flipped, Digits *digits) {
  const Linear *dividend = &division->dividend;
  linear_init(&digits->low, dividend->dtype);
  for (guint i = 0; i < dividend->count; i++) {
    gint64 residue = least_residue(dividend->terms[i].factor, base);
    if (i == flipped)
      residue += residue > 0 ? -ABS(base) : ABS(base);
    linear_add_term(&digits->low, dividend->terms[i].node, residue);
  }
  linear_add_constant(&digits->low, dividend->constant);
  Bounds bounds = gate_linear_bounds(division->gate, &digits->low);
  if (bounds.max - bounds.min >= ABS(base))
    return FALSE;
  Wide carry = floor_div(bounds.min, base);
  if (carry != floor_div(bounds.max, base))
    return FALSE;
  linear_init(&digits->high, dividend->dtype);
  for (guint i = 0; i < dividend->count; i++) {
    Summand term = dividend->terms[i];
    Wide residue = linear_factor_of(&digits->low, term.node);
    linear_add_term(&digits->high, term.node, (term.factor - residue) / base);
  }
  linear_add_constant(&digits->high, carry);
  linear_add_constant(&digits->low, -carry * base);
  return TRUE;
}

/* A residue above half the base fits only on a term of two values, and on one term at most. */
static gboolean split(const Division *division, gint64 base, Digits *digits) {
  if (try_split(division, base, MAX_TERMS, digits))
    return TRUE;
  for (guint i = 0; i < division->dividend.count; i++) {
    Summand term = division->dividend.terms[i];
    Bounds bounds = gate_bounds(division->gate, term.node);
    if (bounds.max - bounds.min == 1 && term.factor % base != 0 &&
        try_split(division, base, i, digits))
      return TRUE;
  }
  return FALSE;
}

/* Methods */

static gboolean by_congruence(const Division *division, Linear *result) {
  Digits digits;
  if (!split(division, division->divisor, &digits))
    return FALSE;
  linear_add(result, division->is_remainder ? &digits.low : &digits.high, 1);
  return TRUE;
}

static gboolean without_inner_remainder(const Division *division, Linear *result) {
  if (!division->is_remainder)
    return FALSE;
  gboolean found = FALSE;
  Linear dividend;
  linear_copy(&dividend, &division->dividend);
  for (guint i = 0; i < division->dividend.count; i++) {
    Summand term = division->dividend.terms[i];
    if ((is_by_constant(term.node, OP_FLOORMOD) || is_by_constant(term.node, OP_CMOD)) &&
        node_integer(term.node->src[1]) * term.factor % division->divisor == 0) {
      linear_add_term(&dividend, term.node, -term.factor);
      linear_add_node(&dividend, term.node->src[0], term.factor);
      found = TRUE;
    }
  }
  if (found)
    linear_add_node(result, divide(division, &dividend, division->divisor), 1);
  return found;
}

/* What stays of a factor. Moving only part of it out of a quotient would cost operations. */
static gint64 kept_factor(const Division *division, gint64 factor) {
  gint64 modulus = ABS(division->divisor), residue = (gint64)floor_mod(factor, modulus);
  if (residue == 0 || (division->is_remainder && (residue == 1 || ABS(factor) > modulus)))
    return residue;
  return factor;
}

static gboolean without_multiples(const Division *division, Linear *result) {
  const Linear *dividend = &division->dividend;
  Linear kept;
  linear_init(&kept, dividend->dtype);
  linear_add_constant(&kept, floor_mod(dividend->constant, division->divisor));
  gboolean found = kept.constant != dividend->constant;
  for (guint i = 0; i < dividend->count; i++) {
    Summand term = dividend->terms[i];
    gint64 factor = kept_factor(division, term.factor);
    linear_add_term(&kept, term.node, factor);
    found |= factor != term.factor;
    if (factor == 0 && !division->is_remainder)
      linear_add_term(result, term.node, term.factor / division->divisor);
  }
  if (!found)
    return FALSE;
  if (!division->is_remainder)
    linear_add_constant(result, floor_div(dividend->constant, division->divisor));
  linear_add_node(result, divide(division, &kept, division->divisor), 1);
  return TRUE;
}

/* The largest proper divisor of the divisor that splits the dividend, with the divisor's sign; or
 * 0. It tries what the divisor shares with each factor, and with all the factors from it up. */
static gint64 find_stage(const Division *division, Digits *digits) {
  const Linear *dividend = &division->dividend;
  gint64 best = 1, sign = division->divisor < 0 ? -1 : 1;
  for (guint i = 0; i < dividend->count; i++) {
    Wide own = wide_gcd(dividend->terms[i].factor, division->divisor), shared = own;
    for (guint j = 0; j < dividend->count && shared > best; j++)
      if (ABS(dividend->terms[j].factor) > ABS(dividend->terms[i].factor))
        shared = wide_gcd(shared, dividend->terms[j].factor);
    const gint64 bases[] = {(gint64)own, (gint64)shared};
    for (guint k = 0; k < (own == shared ? 1U : 2U); k++)
      if (bases[k] > best && bases[k] < ABS(division->divisor) &&
          split(division, sign * bases[k], digits))
        best = bases[k];
  }
  gint64 common = (gint64)wide_gcd(linear_gcd(dividend), division->divisor);
  if (common < ABS(division->divisor))
    best = MAX(best, common);
  return best > 1 && split(division, sign * best, digits) ? sign * best : 0;
}

static gboolean in_stages(const Division *division, Linear *result) {
  Digits digits;
  gint64 base = find_stage(division, &digits);
  if (base == 0)
    return FALSE;
  gint64 sign = base < 0 && linear_is_negated(&digits.high) ? -1 : 1;
  linear_scale(&digits.high, sign);
  Node *rest = divide(division, &digits.high, sign * (division->divisor / base));
  linear_add_node(result, rest, division->is_remainder ? sign * base : 1);
  if (division->is_remainder)
    linear_add(result, &digits.low, 1);
  return TRUE;
}

static gboolean with_signs_flipped(const Division *division, Linear *result) {
  if (division->divisor > 0 || !linear_is_negated(&division->dividend))
    return FALSE;
  Linear dividend;
  linear_copy(&dividend, &division->dividend);
  linear_scale(&dividend, -1);
  linear_add_node(result, divide(division, &dividend, -division->divisor),
                  division->is_remainder ? -1 : 1);
  return TRUE;
}

static Node *try_method(const Division *division, Method method) {
  Linear result;
  linear_init(&result, division->dividend.dtype);
  if (!method(division, &result))
    return NULL;
  linear_scale(&result, division->sign);
  return linear_build(division->store, &result);
}

Node *division_under(Store *store, const Gate *gate, Node *node) {
  Division division;
  if (!read_division(&division, store, gate, node))
    return NULL;
  Node *folded = try_method(&division, by_congruence);
  return folded != NULL ? folded : try_method(&division, in_stages);
}

/* Helpers */

static Node *fold_division(Rewriter *rewriter, Node *node, Method method, const char *reason) {
  Division division;
  if (!read_division(&division, rewriter_store(rewriter), NULL, node))
    return decline(rewriter,
                   "it needs a constant divisor and, to truncate, a dividend of one sign");
  return changed_or_decline(rewriter, node, try_method(&division, method), reason);
}

HELPER(fold_by_congruence, OPS_DIVISION) {
  return fold_division(rewriter, arguments[0], by_congruence,
                       "the residues of the terms can add up past a multiple of the divisor");
}

HELPER(drop_inner_remainder, OPS_DIVISION) {
  return fold_division(rewriter, arguments[0], without_inner_remainder,
                       "no term is a remainder by a multiple of the divisor");
}

HELPER(extract_multiples, OPS_DIVISION) {
  return fold_division(rewriter, arguments[0], without_multiples,
                       "no term holds a multiple of the divisor");
}

HELPER(divide_in_stages, OPS_DIVISION) {
  return fold_division(rewriter, arguments[0], in_stages,
                       "no factor of the divisor divides the dividend with a known remainder");
}

HELPER(flip_division_signs, OPS_DIVISION) {
  return fold_division(rewriter, arguments[0], with_signs_flipped,
                       "the divisor or one of the factors is positive");
}
