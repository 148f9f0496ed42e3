/* A symbolic Dim is a node. To compute with it, it is multiplied out into a polynomial, whose
 * sorted terms are built into a node again; equal polynomials thus give the very same node.
 * Whatever is not a sum or a product, or would pass a limit, is one opaque factor.
 *
 * This is not the Linear of the symbolic rules, which keeps `n * (m + 1)` as it is written and
 * minds sized types. Here products must be multiplied out, or a reshape could not see that two
 * counts of elements are equal. */
#include "core/compiler/shape/dim.h"

#include "core/compiler/shape/monomial.h"
#include "core/ir/arg.h"
#include "core/ir/text.h"

/* An expression that would pass one of these is kept whole, as a single factor. */
enum { MAX_DEGREE = 6, MAX_TERMS = 12, MAX_EXPANDED_HEIGHT = 24, MAX_EXPANDED_NODES = 200 };

/* How many minima and maxima deep a comparison looks. */
enum { MAX_COMPARISON_DEPTH = 4 };

typedef struct {
  guint n_terms;
  Monomial terms[MAX_TERMS]; /* sorted, the constant last; none is zero */
} Polynomial;

static gboolean fits(Wide value) {
  return wide_abs(value) <= MAX_DIM;
}

/* Polynomials. A function that returns FALSE has met a limit. */

static gint compare_terms(const Monomial *a, const Monomial *b) {
  if (a->n_factors != b->n_factors)
    return a->n_factors > b->n_factors ? -1 : 1;
  for (guint i = 0; i < a->n_factors; i++)
    if (a->factors[i] != b->factors[i])
      return node_compare(a->factors[i], b->factors[i]);
  return 0;
}

static gboolean add_term(Polynomial *sum, const Monomial *term) {
  guint at = 0;
  while (at < sum->n_terms && compare_terms(&sum->terms[at], term) < 0)
    at++;
  Monomial *place = &sum->terms[at];
  if (at < sum->n_terms && compare_terms(place, term) == 0) {
    if (!fits((Wide)place->coefficient + term->coefficient))
      return FALSE;
    place->coefficient += term->coefficient;
  } else if (sum->n_terms < MAX_TERMS) {
    memmove(place + 1, place, (sum->n_terms++ - at) * sizeof *place);
    *place = *term;
  } else {
    return FALSE;
  }
  if (place->coefficient == 0)
    memmove(place, place + 1, (--sum->n_terms - at) * sizeof *place);
  return TRUE;
}

static gboolean multiply_term(Monomial *product, const Monomial *by) {
  if (product->n_factors + by->n_factors > MAX_DEGREE ||
      !fits((Wide)product->coefficient * by->coefficient))
    return FALSE;
  product->coefficient *= by->coefficient;
  for (guint i = 0; i < by->n_factors; i++)
    monomial_add_factor(product, by->factors[i]);
  return TRUE;
}

/* FALSE unless it divides exactly, or both are numbers. */
static gboolean divide_term(Monomial *term, const Monomial *by) {
  if ((term->n_factors > 0 && term->coefficient % by->coefficient != 0) ||
      !monomial_remove_factors(term, by))
    return FALSE;
  term->coefficient = (gint64)floor_div(term->coefficient, by->coefficient);
  return TRUE;
}

/* `op` is ADD or MUL. */
static gboolean combine(Op op, const Polynomial *a, const Polynomial *b, Polynomial *result) {
  *result = op == OP_ADD ? *a : (Polynomial){0};
  for (guint j = 0; j < b->n_terms; j++) {
    if (op == OP_ADD && !add_term(result, &b->terms[j]))
      return FALSE;
    for (guint i = 0; op == OP_MUL && i < a->n_terms; i++) {
      Monomial product = a->terms[i];
      if (!multiply_term(&product, &b->terms[j]) || !add_term(result, &product))
        return FALSE;
    }
  }
  return TRUE;
}

static void set_constant(Polynomial *polynomial, gint64 value) {
  polynomial->n_terms = value != 0;
  polynomial->terms[0] = (Monomial){value};
}

static void expand(Node *node, guint *budget, Polynomial *result) {
  if (node->op == OP_CONST && fits(node_integer(node))) {
    set_constant(result, (gint64)node_integer(node));
    return;
  }
  if (node_is(node, OPS(ADD) | OPS(MUL)) && node->height <= MAX_EXPANDED_HEIGHT && *budget > 0) {
    Polynomial operands[2];
    --*budget;
    expand(node->src[0], budget, &operands[0]);
    expand(node->src[1], budget, &operands[1]);
    if (combine(node->op, &operands[0], &operands[1], result))
      return;
  }
  result->n_terms = 1;
  result->terms[0] = (Monomial){1, 1, {node}};
}

static Polynomial polynomial_of(Dim dim) {
  Polynomial result = {0};
  guint budget = MAX_EXPANDED_NODES;
  if (dim.node == NULL)
    set_constant(&result, dim.value);
  else
    expand(dim.node, &budget, &result);
  return result;
}

static Node *term_node(Store *store, const Monomial *term) {
  return monomial_build(store, term, dtype_scalar(TYPE_INDEX));
}

static Dim polynomial_dim(Store *store, const Polynomial *polynomial) {
  if (polynomial->n_terms == 0)
    return dim_number(0);
  if (polynomial->terms[0].n_factors == 0)
    return dim_number(polynomial->terms[0].coefficient);
  Node *sum = term_node(store, &polynomial->terms[0]);
  for (guint i = 1; i < polynomial->n_terms; i++)
    sum = build_binary(store, OP_ADD, sum, term_node(store, &polynomial->terms[i]));
  return (Dim){0, sum};
}

/* Arithmetic */

Dim dim_from_node(Store *store, Node *node) {
  Polynomial polynomial = polynomial_of((Dim){0, node});
  return polynomial_dim(store, &polynomial);
}

Node *dim_to_node(Store *store, Dim dim) {
  return dim.node != NULL ? dim.node : build_size(store, dim.value);
}

static Dim unevaluated(Store *store, Op op, Dim a, Dim b) {
  return (Dim){0, build_binary(store, op, dim_to_node(store, a), dim_to_node(store, b))};
}

static Dim combine_symbolic(Store *store, Op op, Dim a, Dim b) {
  Polynomial left = polynomial_of(a);
  Polynomial right = polynomial_of(b);
  Polynomial result;
  return combine(op, &left, &right, &result) ? polynomial_dim(store, &result)
                                             : unevaluated(store, op, a, b);
}

static gboolean are_numbers(Dim a, Dim b) {
  return a.node == NULL && b.node == NULL;
}

Dim dim_add(Store *store, Dim a, Dim b) {
  return are_numbers(a, b) && fits((Wide)a.value + b.value) ? dim_number(a.value + b.value)
                                                            : combine_symbolic(store, OP_ADD, a, b);
}

Dim dim_multiply(Store *store, Dim a, Dim b) {
  return are_numbers(a, b) && fits((Wide)a.value * b.value) ? dim_number(a.value * b.value)
                                                            : combine_symbolic(store, OP_MUL, a, b);
}

Dim dim_subtract(Store *store, Dim a, Dim b) {
  return dim_equal(a, b) ? dim_number(0)
                         : dim_add(store, a, dim_multiply(store, b, dim_number(-1)));
}

Dim dim_min(Store *store, Dim a, Dim b) {
  if (dim_at_most(store, a, b))
    return a;
  return dim_at_most(store, b, a) ? b : unevaluated(store, OP_MIN, a, b);
}

Dim dim_max(Store *store, Dim a, Dim b) {
  if (dim_at_most(store, b, a))
    return a;
  return dim_at_most(store, a, b) ? b : unevaluated(store, OP_MAX, a, b);
}

static Dim remainder_after(Store *store, Dim a, Dim b, Dim quotient) {
  return dim_subtract(store, a, dim_multiply(store, quotient, b));
}

Dim dim_quotient(Store *store, Dim a, Dim b) {
  if (are_numbers(a, b))
    return dim_number(b.value == 0 ? 0 : (gint64)floor_div(a.value, b.value));
  Polynomial dividend = polynomial_of(a);
  Polynomial divisor = polynomial_of(b);
  Polynomial terms = {0};
  for (guint i = 0; i < dividend.n_terms && divisor.n_terms > 0; i++)
    if (divide_term(&dividend.terms[i], &divisor.terms[0]))
      add_term(&terms, &dividend.terms[i]);
  Dim quotient = polynomial_dim(store, &terms);
  gboolean overshot = dim_bounds(remainder_after(store, a, b, quotient)).max < 0;
  return dim_subtract(store, quotient, dim_number(overshot));
}

Dim dim_floor_divide(Store *store, Dim a, Dim b) {
  Dim quotient = dim_quotient(store, a, b);
  Dim rest = remainder_after(store, a, b, quotient);
  if (are_numbers(a, b) || dim_is(rest, 0) ||
      (dim_bounds(rest).min >= 0 && dim_below(store, rest, b)))
    return quotient;
  return unevaluated(store, OP_FLOORDIV, a, b);
}

/* Comparisons */

gboolean dim_same(Store *store, Dim a, Dim b) {
  return are_numbers(a, b) ? a.value == b.value : dim_is(dim_subtract(store, a, b), 0);
}

static gboolean is_never_positive(Store *store, Dim dim, guint depth);

/* A term `c * min(p, q)` or `c * max(p, q)` of `dim` is one of its two cases. */
static gboolean holds_by_cases(Store *store, Dim dim, const Monomial *term, guint depth) {
  Node *choice = term->factors[0];
  Dim rest = dim_subtract(store, dim, (Dim){0, term_node(store, term)});
  gboolean holds[2];
  for (guint i = 0; i < 2; i++) {
    Dim picked = dim_multiply(store, (Dim){0, choice->src[i]}, dim_number(term->coefficient));
    holds[i] = is_never_positive(store, dim_add(store, rest, picked), depth - 1);
  }
  gboolean takes_lesser = (choice->op == OP_MIN) == (term->coefficient > 0);
  return takes_lesser ? holds[0] || holds[1] : holds[0] && holds[1];
}

static gboolean is_never_positive(Store *store, Dim dim, guint depth) {
  Bounds bounds = dim_bounds(dim);
  if (bounds.max <= 0 || bounds.min > 0 || depth == 0)
    return bounds.max <= 0;
  Polynomial polynomial = polynomial_of(dim);
  for (guint i = 0; i < polynomial.n_terms; i++) {
    const Monomial *term = &polynomial.terms[i];
    if (term->n_factors == 1 && node_is(term->factors[0], OPS(MIN) | OPS(MAX)))
      return holds_by_cases(store, dim, term, depth);
  }
  return FALSE;
}

gboolean dim_at_most(Store *store, Dim a, Dim b) {
  if (dim_bounds(a).max <= dim_bounds(b).min && wide_abs(dim_bounds(a).max) < UNBOUNDED)
    return TRUE;
  return !are_numbers(a, b) &&
         is_never_positive(store, dim_subtract(store, a, b), MAX_COMPARISON_DEPTH);
}

gboolean dim_below(Store *store, Dim a, Dim b) {
  return dim_at_most(store, dim_add(store, a, dim_number(1)), b);
}

/* Shapes */

Dim shape_count(Store *store, const Shape *shape) {
  Dim count = dim_number(1);
  for (guint axis = 0; axis < shape->rank; axis++)
    count = dim_multiply(store, count, shape->dims[axis]);
  return count;
}

static Wide largest_size(Dim dim) {
  return MAX(dim_bounds(dim).max, 0);
}

Wide shape_largest_count(const Shape *shape) {
  const Wide too_many = (Wide)MAX_DIM + 1;
  Wide count = 1;
  for (guint axis = 0; axis < shape->rank; axis++) {
    Wide size = largest_size(shape->dims[axis]);
    count = MIN(count * MIN(size, too_many), too_many);
  }
  return count == too_many ? UNBOUNDED : count;
}

void shape_largest(const Shape *shape, gint64 *sizes) {
  for (guint axis = 0; axis < shape->rank; axis++) {
    Wide size = largest_size(shape->dims[axis]);
    sizes[axis] = (gint64)MIN(size, MAX_DIM);
  }
}

void dim_append(GString *out, Dim dim) {
  if (dim.node == NULL) {
    wide_append(out, dim.value);
    return;
  }
  g_autofree char *text = node_describe(dim.node);
  g_string_append(out, text);
}

void shape_append(GString *out, const Shape *shape) {
  g_string_append_c(out, '(');
  for (guint axis = 0; axis < shape->rank; axis++)
    dim_append(g_string_append(out, axis > 0 ? ", " : ""), shape->dims[axis]);
  g_string_append(out, shape->rank == 1 ? ",)" : ")");
}
