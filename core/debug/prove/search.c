/* The bounded search: random instances, at points that favour edge values. It begins with small
 * numbers and common types, so that a counterexample is easy to read, and ends with vectors. */
#include <math.h>
#include <string.h>

#include "core/debug/prove/fired_rule.h"
#include "core/debug/prove/methods.h"
#include "core/ir/build.h"
#include "core/ir/float_format.h"
#include "core/ir/graph.h"
#include "core/rewrite/instance.h"

enum {
  POINTS_PER_INSTANCE = 6,
  POINTS_PER_MODEL = 200,
  TRIES_PER_INSTANCE = 12, /* most random instances fail a guard */
  MAX_HINTS = 64,
  SHARED_VARIABLES = 3,
  MAX_OPERAND_DEPTH = 3,
};

typedef struct {
  Maker maker;
  GRand *random;
  Promise promise;
  gboolean small, late, compound;
  /* Numbers in the rule, and then those of the instance so far. Faults lie near them. */
  guint n_rule_hints, n_hints;
  Number hints[MAX_HINTS];
  guint n_unnamed;
  Node *shared[N_SCALAR_TYPES][SHARED_VARIABLES];
} Search;

static guint below(Search *search, guint count) {
  return (guint)g_rand_int_range(search->random, 0, (gint32)count);
}

static Wide within(Search *search, gint32 size) {
  return g_rand_int_range(search->random, -size, size + 1);
}

static guint64 random_bits(Search *search) {
  guint64 high = g_rand_int(search->random);
  return high << 32 | g_rand_int(search->random);
}

/* Hints */

static void add_hint(Search *search, Number number) {
  if (search->n_hints < MAX_HINTS)
    search->hints[search->n_hints++] = number;
}

static void add_pattern_hints(Search *search, const Pattern *pattern) {
  if (pattern->kind == PATTERN_LITERAL && search->n_hints < MAX_HINTS / 2)
    add_hint(search, pattern->literal);
  for (guint i = 0; i < pattern->n_sources; i++)
    add_pattern_hints(search, pattern->sources[i]);
}

static void add_term_hints(Search *search, const Term *term) {
  if (term != NULL && term->kind == TERM_NUMBER && search->n_hints < MAX_HINTS / 2)
    add_hint(search, term->number);
  for (guint i = 0; term != NULL && i < term->n_operands; i++)
    add_term_hints(search, term->operands[i]);
}

/* One of the hints, or what two of them make. */
static Number draw_hint(Search *search) {
  static const Op ops[] = {OP_MUL, OP_MUL, OP_ADD, OP_FLOORDIV};
  Number hint = search->hints[below(search, search->n_hints)], other, combined;
  other = below(search, 3) == 0 ? number_from_integer(within(search, 4))
                                : search->hints[below(search, search->n_hints)];
  Op op = ops[below(search, G_N_ELEMENTS(ops))];
  return below(search, 2) == 0 && number_apply(op, hint, other, &combined) ? combined : hint;
}

/* Values */

static Wide draw_whole(Search *search, ScalarType type) {
  guint bits = type == TYPE_INDEX ? (search->late ? 62 : 30) : 8 * scalar_size(type);
  guint kind = below(search, search->small ? 5 : 9);
  Value hinted;
  if (kind < 2 && search->n_hints > 0 && number_to_value(draw_hint(search), type, &hinted))
    return value_to_wide(type, hinted) + (below(search, 2) == 0 ? within(search, 1) : 0);
  if (kind < 5)
    return kind == 2 ? within(search, 9) : 1 + wide_abs(within(search, 7)) - (kind == 3);
  if (kind == 5)
    return within(search, 200);
  if (kind == 6 && type != TYPE_INDEX)
    return (below(search, 2) == 0 ? scalar_min(type) : scalar_max(type)) + within(search, 2);
  Wide size = kind == 7 ? ((Wide)1 << below(search, bits)) + within(search, 1)
                        : random_bits(search) >> (64 - bits);
  return below(search, 3) == 0 ? -size : size;
}

static Value draw_any_float(Search *search, ScalarType type) {
  const gdouble edges[] = {
      0.0, INFINITY, NAN, 1, 0.5, 2, float_largest(float_format(type)), value_from_bits(type, 1).f};
  guint kind = below(search, search->small ? 6 : 7);
  Value value = {.f = (gdouble)within(search, 8)};
  if (kind == 0 && search->n_hints > 0 && number_to_value(draw_hint(search), type, &value))
    return value_from_bits(type, (value_to_bits(type, value) + (guint64)within(search, 1)) &
                                     G_MAXUINT64 >> (64 - 8 * scalar_size(type)));
  if (kind <= 2)
    value.f = edges[below(search, G_N_ELEMENTS(edges))] * (below(search, 2) == 0 ? 1 : -1);
  else if (kind == 3 && !search->small)
    return value_from_bits(type, random_bits(search) >> (64 - 8 * scalar_size(type)));
  else if (kind == 4)
    value.f = (gdouble)within(search, 100) / 10;
  else if (kind == 6)
    value.f = ldexp(g_rand_double_range(search->random, -1, 1), (int)within(search, 24));
  return value_from_double(type, value.f);
}

static Value draw_float(Search *search, ScalarType type) {
  Value value;
  do
    value = draw_any_float(search, type);
  while (!promise_covers(search->promise, value.f));
  return value;
}

static Value draw_constant(Search *search, ScalarType type) {
  if (scalar_is_float(type))
    return draw_float(search, type);
  return value_from_wide(type, type == TYPE_BOOL ? below(search, 2) : draw_whole(search, type));
}

static Value draw_value(gpointer data, ScalarType type, Bounds bounds) {
  Search *search = data;
  Value value = draw_constant(search, type);
  if (scalar_is_float(type))
    return value;
  Wide whole = value_to_wide(type, value);
  guint kind = below(search, 4);
  if (kind == 0)
    whole = below(search, 2) == 0 ? bounds.min : bounds.max;
  else if (kind == 1 || whole < bounds.min || whole > bounds.max)
    whole = bounds.min + random_bits(search) % (bounds.max - bounds.min + 1);
  return value_from_wide(type, whole);
}

/* Leaves */

static Node *new_constant(Search *search, OpSet ops, DType dtype) {
  Value values[MAX_INSTANCE_LANES];
  gboolean varies = op_in(OP_VCONST, ops) && (!op_in(OP_CONST, ops) || below(search, 2) == 0);
  for (guint lane = 0; lane < dtype.lanes; lane++)
    values[lane] = lane == 0 || varies ? draw_constant(search, dtype.scalar) : values[0];
  Node *constant = build_vconst(search->maker.store, dtype, values);
  add_hint(search, number_of_constant(constant));
  return constant;
}

static Node *new_variable(Search *search, const char *name, DType dtype) {
  ScalarType type = dtype.scalar;
  char invented[16];
  if (name == NULL)
    g_snprintf(invented, sizeof invented, "v%u", search->n_unnamed++);
  Bounds bounds = {0, 1};
  if (scalar_is_integer(type)) {
    Wide a = below(search, 3) == 0 ? 0 : value_to_wide(type, draw_constant(search, type));
    Wide b = value_to_wide(type, draw_constant(search, type));
    gboolean is_whole = type != TYPE_INDEX && !search->small && below(search, 3) == 0;
    bounds =
        is_whole ? (Bounds){scalar_min(type), scalar_max(type)} : (Bounds){MIN(a, b), MAX(a, b)};
  }
  return build_unknown(search->maker.store, name != NULL ? name : invented, dtype, bounds);
}

static Node *shared_variable(Search *search, DType dtype) {
  Node **shared = &search->shared[dtype.scalar][below(search, SHARED_VARIABLES)];
  if (*shared == NULL || !dtype_equal((*shared)->dtype, dtype))
    *shared = new_variable(search, NULL, dtype);
  return *shared;
}

/* A helper looks inside its operands, so they are small expressions over a few variables. */
static Node *new_expression(Search *search, DType dtype, guint depth) {
  static const Op ops[] = {OP_ADD,      OP_ADD,      OP_ADD,  OP_MUL, OP_MUL,   OP_MUL, OP_FLOORDIV,
                           OP_FLOORMOD, OP_FLOORMOD, OP_CDIV, OP_MAX, OP_WHERE, OP_CAST};
  Store *store = search->maker.store;
  if (depth == 0 || below(search, 5) == 0)
    return shared_variable(search, dtype);
  DType index = dtype_with_scalar(dtype, TYPE_INDEX);
  Op op = dtype.scalar == TYPE_BOOL ? OP_CMPLT : ops[below(search, G_N_ELEMENTS(ops))];
  Node *a = new_expression(search, op == OP_CMPLT || op == OP_CAST ? index : dtype, depth - 1);
  if (op == OP_CAST)
    return build_cast(store, a, dtype.scalar);
  Node *b = below(search, 4) < (op == OP_ADD ? 1U : 3U)
                ? new_constant(search, OPS(CONST), a->dtype)
                : new_expression(search, a->dtype, depth - 1);
  if (op == OP_WHERE)
    return build_where(store, new_expression(search, dtype_with_scalar(dtype, TYPE_BOOL), 1), a, b);
  gboolean applies = !op_in(op, OPS_DIVISION) || scalar_is_integer(dtype.scalar);
  return build_binary(store, applies ? op : OP_MUL, a, b);
}

static Node *random_leaf(Maker *maker, const char *name, OpSet ops, DType dtype) {
  Search *search = (Search *)maker;
  if (search->small && scalar_is_float(dtype.scalar) && scalar_size(dtype.scalar) < 4)
    return NULL;
  if (!op_in(OP_DEFINE_VAR, ops) || (ops == OPS_ANY && !search->small && below(search, 6) == 0))
    return new_constant(search, ops, dtype);
  if (ops == OPS_ANY && search->compound && below(search, 4) != 0)
    return new_expression(search, dtype, MAX_OPERAND_DEPTH);
  return new_variable(search, name, dtype);
}

static guint random_choice(Maker *maker, guint count) {
  return below((Search *)maker, count);
}

/* The search */

static guint draw_lanes(Search *search, const Rule *rule) {
  guint least = pattern_least_lanes(rule->pattern);
  gboolean counts_lanes = term_has_kind(rule->guard, TERM_LANES, TERM_LANES) ||
                          term_has_kind(rule->result, TERM_LANES, TERM_LANES) ||
                          (!rule->calls_helper && !pattern_is_arithmetic(rule->pattern));
  if (search->small || below(search, 2) == 0)
    return least;
  if (!counts_lanes)
    return search->late ? 4 : least;
  Wide lanes = draw_whole(search, TYPE_INDEX);
  return lanes >= least && lanes <= MAX_INSTANCE_LANES ? (guint)lanes : 4;
}

static Node *next_instance(Search *search, const Rule *rule) {
  search->n_hints = search->n_rule_hints;
  search->n_unnamed = 0;
  memset(search->shared, 0, sizeof search->shared);
  return make_instance(&search->maker, rule, draw_lanes(search, rule));
}

static void try_points(Search *search, const FiredRule *fired, guint count, Proof *proof) {
  gboolean judged = FALSE;
  Point point = {.draw = draw_value, .data = search};
  for (guint i = 0; i < count && proof->verdict != PROOF_REFUTED; i++) {
    point.count = 0;
    judged |= fired_rule_judge(fired, &point, proof) != POINT_EXCUSED;
  }
  proof->instances += judged;
}

static Search search_for(const Rule *rule, Store *store, GRand *random) {
  Search search = {{store, random_choice, random_leaf}, random, rule->promise};
  search.compound = rule->calls_helper && rule->promise != PROMISE_APPROXIMATE;
  add_pattern_hints(&search, rule->pattern);
  add_term_hints(&search, rule->guard);
  add_term_hints(&search, rule->result);
  search.n_rule_hints = search.n_hints;
  return search;
}

void search_points(const FiredRule *fired, Proof *proof) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  Search search = search_for(fired->rule, NULL, random);
  g_autoptr(GPtrArray) nodes = graph_toposort(fired->before);
  for (guint i = 0; i < nodes->len; i++)
    if (nodes_at(nodes, i)->op == OP_CONST)
      add_hint(&search, number_of_constant(nodes_at(nodes, i)));
  try_points(&search, fired, POINTS_PER_MODEL, proof);
}

void search_instances(const Prover *prover, const Rule *rule, Proof *proof) {
  const ProofEffort *effort = prover->effort;
  g_autoptr(Store) store = store_new();
  g_autoptr(Rewriter) rewriter = rewriter_new(store, prover->book, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  Search search = search_for(rule, store, random);
  guint tries = effort->instances * TRIES_PER_INSTANCE;
  for (guint i = 0; i < tries && proof->instances < effort->instances; i++) {
    search.small = i < tries / 4 && proof->instances < effort->instances / 4;
    search.late = i >= tries / 4 * 3 || proof->instances >= effort->instances / 4 * 3;
    Node *instance = next_instance(&search, rule);
    FiredRule fired;
    if (instance != NULL && fired_rule_init(&fired, rewriter, rule, instance))
      try_points(&search, &fired, POINTS_PER_INSTANCE, proof);
    if (proof->verdict == PROOF_REFUTED)
      return;
  }
}
