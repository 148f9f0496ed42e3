#include "core/compiler/symbolic/gate.h"

enum { MAX_CONDITION_VISITS = 4 * MAX_CLAUSES, MAX_BOUNDS_DEPTH = 3 };

static Bounds intersect(Bounds a, Bounds b) {
  return (Bounds){MAX(a.min, b.min), MIN(a.max, b.max)};
}

Node *negated_condition(Node *node) {
  gboolean negates = node->op == OP_CMPNE && node_scalar(node->src[0]) == TYPE_BOOL &&
                     node_is_number(node->src[1], 1);
  return negates ? node->src[0] : NULL;
}

/* Reading a condition */

void gate_init(Gate *gate) {
  gate->impossible = FALSE;
  gate->n_clauses = gate->n_limits = 0;
}

static gint limit_position(const Gate *gate, Node *value) {
  for (guint i = 0; i < gate->n_limits; i++)
    if (gate->limits[i].value == value)
      return (gint)i;
  return -1;
}

void gate_limit(Gate *gate, Node *value, Bounds bounds) {
  gint position = limit_position(gate, value);
  Bounds before = position < 0 ? value->bounds : gate->limits[position].bounds;
  Bounds after = intersect(before, bounds);
  if (after.min > after.max)
    gate->impossible = TRUE;
  else if (position >= 0)
    gate->limits[position].bounds = after;
  else if ((after.min > before.min || after.max < before.max) && gate->n_limits < MAX_CLAUSES)
    gate->limits[gate->n_limits++] = (Limit){value, after};
}

static gboolean compares_integers(Node *node) {
  return node_is(node, OPS_COMPARISON) && is_plain_integer(node->src[0]) &&
         is_plain_integer(node->src[1]) && bounds_fit_type(node->src[0]->bounds, TYPE_INDEX) &&
         bounds_fit_type(node->src[1]->bounds, TYPE_INDEX);
}

/* The bounds that a comparison puts on one of its operands. */
static Bounds operand_bounds(Node *comparison, gboolean holds, guint side) {
  Bounds own = comparison->src[side]->bounds, other = comparison->src[1 - side]->bounds;
  if (comparison->op != OP_CMPLT)
    return holds == (comparison->op == OP_CMPEQ) ? other : own;
  Wide gap = holds ? 1 : 0;
  gboolean is_lesser = holds == (side == 0);
  return is_lesser ? (Bounds){own.min, other.max - gap} : (Bounds){other.min + gap, own.max};
}

static const Clause *find_clause(const Gate *gate, Node *condition) {
  for (guint i = 0; i < gate->n_clauses; i++)
    if (gate->clauses[i].condition == condition)
      return &gate->clauses[i];
  return NULL;
}

static void add_clause(Gate *gate, Node *condition, gboolean holds) {
  const Clause *known = find_clause(gate, condition);
  if (known != NULL)
    gate->impossible |= known->holds != holds;
  else if (gate->n_clauses < MAX_CLAUSES)
    gate->clauses[gate->n_clauses++] = (Clause){condition, holds};
  if (known == NULL && compares_integers(condition))
    for (guint side = 0; side < 2; side++)
      gate_limit(gate, condition->src[side], operand_bounds(condition, holds, side));
}

/* Whether saying that `condition` is `holds` says the same of both of its operands. */
static gboolean splits(Node *condition, gboolean holds) {
  return condition->op == (holds ? OP_AND : OP_OR);
}

static void assume_within(Gate *gate, Node *condition, gboolean holds, guint *visits) {
  if (++*visits > MAX_CONDITION_VISITS)
    return;
  if (negated_condition(condition) != NULL) {
    assume_within(gate, condition->src[0], !holds, visits);
  } else if (splits(condition, holds)) {
    assume_within(gate, condition->src[0], holds, visits);
    assume_within(gate, condition->src[1], holds, visits);
  } else {
    add_clause(gate, condition, holds);
  }
}

void gate_assume(Gate *gate, Node *condition, gboolean holds) {
  guint visits = 0;
  if (node_scalar(condition) == TYPE_BOOL && !dtype_is_pointer(condition->dtype))
    assume_within(gate, condition, holds, &visits);
}

static gboolean states_within(const Gate *gate, Node *condition, gboolean holds, guint *visits) {
  if (++*visits > MAX_CONDITION_VISITS)
    return FALSE;
  if (negated_condition(condition) != NULL)
    return states_within(gate, condition->src[0], !holds, visits);
  if (splits(condition, holds))
    return states_within(gate, condition->src[0], holds, visits) &&
           states_within(gate, condition->src[1], holds, visits);
  const Clause *known = find_clause(gate, condition);
  return known != NULL && known->holds == holds;
}

gboolean gate_states(const Gate *gate, Node *condition, gboolean holds) {
  guint visits = 0;
  return states_within(gate, condition, holds, &visits);
}

/* Bounds under a gate */

static Bounds node_bounds_within(const Gate *gate, Node *node, guint depth);

static Bounds terms_bounds(const Gate *gate, const Linear *form, guint depth) {
  Bounds sum = {form->constant, form->constant};
  for (guint i = 0; i < form->count; i++)
    sum = bounds_add_scaled(sum, node_bounds_within(gate, form->terms[i].node, depth),
                            form->terms[i].factor);
  return sum;
}

/* A limited sum need not be a node under the form: sorting may have mixed it with other terms. */
static Bounds form_bounds_within(const Gate *gate, const Linear *form, guint depth) {
  Linear rest, part;
  Bounds limited = {0, 0};
  linear_copy(&rest, form);
  for (guint i = 0; i < gate->n_limits; i++) {
    const Limit *limit = &gate->limits[i];
    if (limit->value->op != OP_ADD || !linear_read(&part, limit->value))
      continue;
    gint64 multiple = linear_multiple_of(&rest, &part);
    linear_add(&rest, &part, -multiple);
    limited = bounds_add_scaled(limited, limit->bounds, multiple);
  }
  Bounds plain = terms_bounds(gate, form, depth);
  if (rest.failed || rest.count == form->count)
    return plain;
  Bounds both = intersect(plain, bounds_add_scaled(limited, terms_bounds(gate, &rest, depth), 1));
  return both.min <= both.max ? both : plain;
}

static Bounds derived_bounds(const Gate *gate, Node *node, guint depth) {
  Linear form;
  if (is_by_constant(node, OP_FLOORDIV) && node_integer(node->src[1]) > 0) {
    Bounds dividend = node_bounds_within(gate, node->src[0], depth);
    Wide divisor = node_integer(node->src[1]);
    if (bounds_fit_type(dividend, TYPE_INDEX))
      return (Bounds){floor_div(dividend.min, divisor), floor_div(dividend.max, divisor)};
  } else if ((node->op == OP_ADD || is_by_constant(node, OP_MUL)) && cannot_wrap(node) &&
             linear_read(&form, node)) {
    return form_bounds_within(gate, &form, depth);
  }
  return node->bounds;
}

static Bounds node_bounds_within(const Gate *gate, Node *node, guint depth) {
  gint position = limit_position(gate, node);
  Bounds bounds = position < 0 ? node->bounds : gate->limits[position].bounds;
  if (depth == 0 || node->n_src == 0)
    return bounds;
  Bounds both = intersect(bounds, derived_bounds(gate, node, depth - 1));
  return both.min <= both.max ? both : bounds;
}

Bounds gate_bounds(const Gate *gate, Node *node) {
  if (gate == NULL || gate->n_limits == 0 || !is_plain_integer(node))
    return node->bounds;
  return node_bounds_within(gate, node, MAX_BOUNDS_DEPTH);
}

Bounds gate_linear_bounds(const Gate *gate, const Linear *form) {
  if (gate == NULL || gate->n_limits == 0 || form->failed)
    return linear_bounds(form);
  return form_bounds_within(gate, form, MAX_BOUNDS_DEPTH);
}
