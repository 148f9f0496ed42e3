#include "core/compiler/symbolic/linear.h"

#include <string.h>

#include "core/ir/build.h"

/* Sharing can make a sum's tree exponentially larger than its graph. */
enum { MAX_VISITS = 5 * MAX_TERMS, MAX_DIVISOR_DEPTH = 6 };

/* Bounds */

static const Bounds unbounded = {-UNBOUNDED, UNBOUNDED};

static gboolean is_bounded(Bounds bounds) {
  return bounds.min > -UNBOUNDED && bounds.max < UNBOUNDED;
}

Bounds bounds_add_scaled(Bounds sum, Bounds part, gint64 factor) {
  Bounds scaled;
  if (!is_bounded(sum) || !is_bounded(part) ||
      __builtin_mul_overflow(factor < 0 ? part.max : part.min, factor, &scaled.min) ||
      __builtin_mul_overflow(factor < 0 ? part.min : part.max, factor, &scaled.max) ||
      !is_bounded(scaled))
    return unbounded;
  Bounds total = {sum.min + scaled.min, sum.max + scaled.max};
  return is_bounded(total) ? total : unbounded;
}

gboolean bounds_fit_type(Bounds bounds, ScalarType type) {
  return bounds.min >= scalar_min(type) && bounds.max <= scalar_max(type);
}

Bounds linear_bounds(const Linear *form) {
  Bounds sum = form->failed ? unbounded : (Bounds){form->constant, form->constant};
  for (guint i = 0; i < form->count; i++)
    sum = bounds_add_scaled(sum, form->terms[i].node->bounds, form->terms[i].factor);
  return sum;
}

static gboolean product_fits(Bounds a, Wide b, ScalarType type) {
  return wide_fits_int64(b) &&
         bounds_fit_type(bounds_add_scaled((Bounds){0, 0}, a, (gint64)b), type);
}

gboolean cannot_wrap(Node *node) {
  ScalarType type = node_scalar(node);
  if (type == TYPE_INDEX)
    return TRUE;
  Bounds a = node->src[0]->bounds, b = node->src[1]->bounds;
  if (node->op == OP_ADD)
    return bounds_fit_type(bounds_add_scaled(a, b, 1), type);
  return product_fits(a, b.min, type) && product_fits(a, b.max, type);
}

/* Arithmetic on forms */

/* The least int64 is left out, so that any number in a form can be negated. */
static gint64 narrow(Linear *form, Wide number) {
  if (wide_abs(number) <= G_MAXINT64)
    return (gint64)number;
  form->failed = TRUE;
  return 1;
}

void linear_init(Linear *form, DType dtype) {
  form->dtype = dtype;
  form->failed = FALSE;
  form->count = 0;
  form->constant = 0;
}

void linear_copy(Linear *to, const Linear *from) {
  memcpy(to, from, G_STRUCT_OFFSET(Linear, terms) + from->count * sizeof(Summand));
}

void linear_add_constant(Linear *form, Wide number) {
  form->constant = narrow(form, form->constant + number);
}

static void insert_term(Linear *form, Summand term) {
  if (form->count == MAX_TERMS) {
    form->failed = TRUE;
    return;
  }
  guint at = form->count++;
  for (; at > 0 && node_compare(form->terms[at - 1].node, term.node) > 0; at--)
    form->terms[at] = form->terms[at - 1];
  form->terms[at] = term;
}

void linear_add_term(Linear *form, Node *node, Wide factor) {
  for (guint i = 0; i < form->count; i++) {
    Summand *term = &form->terms[i];
    if (term->node != node)
      continue;
    term->factor = narrow(form, term->factor + factor);
    if (term->factor == 0)
      memmove(term, term + 1, (--form->count - i) * sizeof(Summand));
    return;
  }
  if (factor != 0)
    insert_term(form, (Summand){node, narrow(form, factor)});
}

static Wide times(Linear *form, Wide a, Wide b) {
  return (Wide)narrow(form, a) * narrow(form, b);
}

static void take_apart(Linear *form, Node *node, Wide factor, guint *visits) {
  if (form->failed || ++*visits > MAX_VISITS) {
    form->failed = TRUE;
  } else if (node->op == OP_CONST) {
    linear_add_constant(form, times(form, node_integer(node), factor));
  } else if (node->op == OP_ADD && cannot_wrap(node)) {
    take_apart(form, node->src[0], factor, visits);
    take_apart(form, node->src[1], factor, visits);
  } else if (is_by_constant(node, OP_MUL) && cannot_wrap(node)) {
    take_apart(form, node->src[0], times(form, node_integer(node->src[1]), factor), visits);
  } else {
    linear_add_term(form, node, factor);
  }
}

void linear_add_node(Linear *form, Node *node, Wide factor) {
  guint visits = 0;
  if (node == NULL || !is_plain_integer(node))
    form->failed = TRUE;
  else
    take_apart(form, node, factor, &visits);
}

gboolean linear_read(Linear *form, Node *node) {
  linear_init(form, node->dtype);
  linear_add_node(form, node, 1);
  return !form->failed;
}

void linear_add(Linear *form, const Linear *other, Wide factor) {
  form->failed |= other->failed;
  for (guint i = 0; i < other->count; i++)
    linear_add_term(form, other->terms[i].node, times(form, other->terms[i].factor, factor));
  linear_add_constant(form, times(form, other->constant, factor));
}

void linear_scale(Linear *form, Wide factor) {
  if (factor == 0)
    form->count = 0;
  for (guint i = 0; i < form->count; i++)
    form->terms[i].factor = narrow(form, times(form, form->terms[i].factor, factor));
  form->constant = narrow(form, times(form, form->constant, factor));
}

/* Questions */

gint64 linear_factor_of(const Linear *form, Node *node) {
  for (guint i = 0; i < form->count; i++)
    if (form->terms[i].node == node)
      return form->terms[i].factor;
  return 0;
}

gint64 linear_multiple_of(const Linear *form, const Linear *part) {
  if (part->failed || part->count == 0)
    return 0;
  gint64 multiple = linear_factor_of(form, part->terms[0].node) / part->terms[0].factor;
  for (guint i = 0; i < part->count && multiple != 0; i++)
    if (linear_factor_of(form, part->terms[i].node) != (Wide)multiple * part->terms[i].factor)
      return 0;
  return multiple;
}

gint64 linear_gcd(const Linear *form) {
  Wide divisor = 0;
  for (guint i = 0; i < form->count && divisor != 1; i++)
    divisor = wide_gcd(divisor, form->terms[i].factor);
  return (gint64)divisor;
}

gboolean linear_is_negated(const Linear *form) {
  for (guint i = 0; i < form->count; i++)
    if (form->terms[i].factor > 0)
      return FALSE;
  return form->count > 0;
}

guint linear_cost(const Linear *form) {
  if (form->count == 0)
    return 0;
  guint cost = form->count - (form->constant == 0);
  for (guint i = 0; i < form->count; i++)
    cost += form->terms[i].factor != 1;
  return cost;
}

static Wide divisor_within(Node *node, guint depth) {
  Wide divisor = 0;
  if (node_is(node, OPS_CONSTANT)) {
    for (guint lane = 0; lane < node->n_arg; lane++)
      divisor = wide_gcd(divisor, value_to_wide(node_scalar(node), node_lane_value(node, lane)));
  } else if (depth == 0) {
    return 1;
  } else if (node->op == OP_MUL && cannot_wrap(node)) {
    divisor = divisor_within(node->src[0], depth - 1) * divisor_within(node->src[1], depth - 1);
  } else if (node->op == OP_ADD && cannot_wrap(node)) {
    Linear form;
    divisor = linear_read(&form, node) ? wide_abs(form.constant) : 1;
    for (guint i = 0; i < form.count && divisor != 1; i++)
      divisor = wide_gcd(divisor, form.terms[i].factor * divisor_within(form.terms[i].node, 1));
  } else if (node->op == OP_VECTORIZE || node->op == OP_WHERE) {
    for (guint i = node->op == OP_WHERE; i < node->n_src && divisor != 1; i++)
      divisor = wide_gcd(divisor, divisor_within(node->src[i], depth - 1));
  } else {
    divisor = 1;
  }
  return wide_fits_int64(divisor) ? divisor : 1;
}

gint64 known_divisor(Node *node) {
  return is_plain_integer(node) ? (gint64)divisor_within(node, MAX_DIVISOR_DEPTH) : 1;
}

/* Building */

Node *build_summand(Store *store, Node *sum, Summand term) {
  Node *scaled =
      term.factor == 1 ? term.node : build_binary_int(store, OP_MUL, term.node, term.factor);
  return build_chain(store, OP_ADD, sum, scaled);
}

Node *linear_build(Store *store, const Linear *form) {
  if (form->failed)
    return NULL;
  Node *sum = NULL;
  for (guint i = 0; i < form->count; i++)
    sum = build_summand(store, sum, form->terms[i]);
  if (sum == NULL)
    return build_int(store, form->dtype, form->constant);
  return form->constant == 0 ? sum : build_binary_int(store, OP_ADD, sum, form->constant);
}

Node *linear_build_exact(Store *store, const Linear *form) {
  gboolean fits = bounds_fit_type(linear_bounds(form), (ScalarType)form->dtype.scalar);
  return fits ? linear_build(store, form) : NULL;
}
