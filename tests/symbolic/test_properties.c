/* Random graphs, before and after the rules, against the evaluator. */
#include "core/compiler/symbolic/gate.h"
#include "core/ir/arith.h"
#include "core/ir/graph.h"
#include "core/ir/verify.h"
#include "tests/symbolic/generator.h"

enum { POINTS = 10, ROUNDS_PER_STORE = 200 };

typedef void (*Property)(Bench *bench, Generator *generator);

/* Half of the rounds are in `index`; the rest go through the sized types. */
static void check_property(Property property, guint rounds, gboolean every_type) {
  g_autoptr(Bench) bench = bench_new();
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(rounds); round++) {
    if (round % ROUNDS_PER_STORE == 0)
      bench_reset(bench);
    ScalarType type = every_type && round % 2 == 1 ? TYPE_INT8 + round / 2 % 8 : TYPE_INDEX;
    Generator generator;
    generator_init(&generator, bench->store, random, type);
    property(bench, &generator);
  }
}

static Node *random_expression(Generator *generator) {
  for (;;) {
    guint depth = 1 + generator_below(generator, 4);
    Node *node = generator_below(generator, 4) == 0 ? random_condition(generator, depth)
                                                    : random_number(generator, depth);
    if (stays_in_int64(node))
      return node;
    generator->n_made = 0;
  }
}

/* The evaluator forgives a division by zero in a branch that is not taken; a rule need not. */
static gboolean divides_by_zero(Node *root, const Assignment *point) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (!node_is(node, OPS_DIVISION) || node->src[1]->bounds.min > 0 ||
        node->src[1]->bounds.max < 0)
      continue;
    for (guint lane = 0; lane < node->dtype.lanes; lane++)
      if (value_of(node->src[1], lane, point, NULL).i == 0)
        return TRUE;
  }
  return FALSE;
}

static void assert_well_formed(Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    NodeSpec spec = node_spec(nodes_at(nodes, i));
    g_assert_cmpstr(verify_spec(&spec), ==, NULL);
  }
}

/* Where `condition` holds, if there is one. */
static void assert_equal_where(Generator *generator, Node *condition, Node *before, Node *after) {
  const Assignment *point = &generator->point;
  g_assert_true(dtype_equal(before->dtype, after->dtype));
  for (guint i = 0; i < POINTS && before != after; i++) {
    random_point(generator);
    if (divides_by_zero(before, point) ||
        (condition != NULL &&
         (divides_by_zero(condition, point) || value_of(condition, 0, point, NULL).i == 0)))
      continue;
    for (guint lane = 0; lane < before->dtype.lanes; lane++) {
      gboolean undefined = FALSE;
      if (value_of(before, lane, point, NULL).i != value_of(after, lane, point, &undefined).i ||
          undefined)
        fail_on_difference(before, after, point);
    }
  }
}

static void keeps_value(Bench *bench, Generator *generator) {
  static const char *const layers[] = {"full", "full", "full", "flat", "symbolic", "simple"};
  const char *layer = layers[generator_below(generator, G_N_ELEMENTS(layers))];
  Node *before = random_expression(generator);
  Node *after = bench_rewrite(bench, layer, before);
  assert_well_formed(after);
  assert_equal_where(generator, NULL, before, after);
}

TEST("/symbolic/properties/every-layer-keeps-the-value") {
  check_property(keeps_value, 10000, TRUE);
}

static void bounds_hold(Bench *bench, Generator *generator) {
  Node *node = random_expression(generator), *condition = random_condition(generator, 1);
  gint64 divisor = known_divisor(node);
  Gate gate;
  gate_init(&gate);
  gate_assume(&gate, condition, TRUE);
  Bounds narrower = gate_bounds(&gate, node);
  for (guint i = 0; i < POINTS && stays_in_int64(condition); i++) {
    random_point(generator);
    Wide value = value_to_wide(node_scalar(node), value_of(node, 0, &generator->point, NULL));
    g_assert_true(value >= node->bounds.min && value <= node->bounds.max);
    g_assert_true(divisor == 0 ? value == 0 : value % divisor == 0);
    if (value_of(condition, 0, &generator->point, NULL).i != 0)
      g_assert_true(!gate.impossible && value >= narrower.min && value <= narrower.max);
  }
}

TEST("/symbolic/properties/bounds-and-divisors-hold") {
  check_property(bounds_hold, 3000, TRUE);
}

static void keeps_value_under_gate(Bench *bench, Generator *generator) {
  Node *condition = bench_rewrite(bench, "flat", random_condition(generator, 2));
  Node *before = bench_rewrite(bench, "flat", random_number(generator, 2));
  if (stays_in_int64(condition) && stays_in_int64(before))
    assert_equal_where(generator, condition, before,
                       simplify_where(bench->store, condition, TRUE, before));
}

TEST("/symbolic/properties/gates") {
  check_property(keeps_value_under_gate, 4000, TRUE);
}

static void stays_late(Bench *bench, Generator *generator) {
  Node *before = random_expression(generator);
  Node *after = bench_rewrite(bench, "simple", before);
  for (Op op = OP_FLOORDIV; op <= OP_CMOD; op++)
    g_assert_cmpuint(count_op(after, op), <=, count_op(before, op));
}

TEST("/symbolic/properties/simple-adds-no-division") {
  check_property(stays_late, 1000, TRUE);
}

/* Vectors */

static Node *random_vector(Generator *generator, guint lanes, guint depth) {
  static const Op ops[] = {OP_ADD, OP_ADD, OP_MUL, OP_MAX, OP_FLOORMOD};
  Store *store = generator->store;
  guint kind = generator_below(generator, depth == 0 ? 3 : 8);
  Node *parts[8];
  gint64 picked[8];
  for (guint lane = 0; lane < lanes; lane++) {
    picked[lane] = generator_below(generator, 4);
    parts[lane] = kind == 0 ? build_int(store, dtype_scalar(generator->type), picked[lane] + 1)
                            : (kind == 1 && lane > 0 ? parts[0] : random_number(generator, 0));
  }
  if (kind < 3)
    return build_vectorize(store, parts, lanes);
  if (kind == 3 || (kind == 4 && lanes != 4))
    return build_gep(store, random_vector(generator, 4, depth - 1), picked, lanes);
  Node *a = random_vector(generator, kind == 4 ? 2 : lanes, depth - 1);
  Node *b = random_vector(generator, a->dtype.lanes, depth - 1);
  if (kind == 4)
    return BUILD(store, OP_CAT, dtype_with_lanes(a->dtype, 4), a, b);
  return build_binary(store, ops[generator_below(generator, G_N_ELEMENTS(ops))], a, b);
}

static void keeps_lanes(Bench *bench, Generator *generator) {
  Node *before = random_vector(generator, 1U << generator_below(generator, 3), 4);
  Node *after =
      bench_rewrite(bench, generator_below(generator, 2) ? "vectors full" : "lanes full", before);
  assert_well_formed(after);
  if (stays_in_int64(before))
    assert_equal_where(generator, NULL, before, after);
}

TEST("/symbolic/properties/vectors") {
  check_property(keeps_lanes, 2000, TRUE);
}

/* Loops */

/* Mostly bounds on the counter, or an equality with it. */
static Node *random_mask(Generator *generator, Node *counter, Node *outside) {
  static const Op comparisons[] = {OP_CMPLT, OP_CMPLT, OP_CMPLT, OP_CMPEQ, OP_CMPNE};
  Store *store = generator->store;
  Node *line = build_binary_int(store, OP_MUL, counter, (gint)generator_below(generator, 7) - 3);
  line = build_binary(store, OP_ADD, generator_below(generator, 2) ? counter : line, outside);
  Node *limit = build_size(store, generator_below(generator, 12));
  if (generator_below(generator, 4) == 0) {
    line = build_cast(store, line, TYPE_INT8);
    limit = build_cast(store, limit, TYPE_INT8);
  }
  Node *mask = build_binary(store, comparisons[generator_below(generator, 5)], line, limit);
  mask = generator_below(generator, 2) == 0 ? mask : build_invert(store, mask);
  if (generator_below(generator, 3) != 0)
    return mask;
  Node *next = random_mask(generator, counter, random_number(generator, 0));
  return build_binary(store, generator_below(generator, 4) == 0 ? OP_OR : OP_AND, mask, next);
}

static Node *random_body(Generator *generator, Node *counter) {
  Store *store = generator->store;
  Node *zero = build_size(store, 0), *fixed = random_number(generator, 0);
  Node *mask = random_mask(generator, counter, random_number(generator, 0));
  Node *varying = build_binary(store, OP_MUL, counter, fixed);
  Node *const bodies[] = {fixed,
                          build_cast(store, mask, TYPE_INDEX),
                          build_where(store, mask, fixed, zero),
                          build_where(store, mask, build_size(store, 3), fixed),
                          build_where(store, mask, varying, zero),
                          build_where(store, mask, zero, varying)};
  Node *body = bodies[generator_below(generator, G_N_ELEMENTS(bodies))];
  if (generator_below(generator, 4) == 0)
    body = build_binary(store, OP_ADD, body, random_body(generator, counter));
  return body;
}

/* The meaning of a REDUCE of one loop, turn by turn. */
static Value run_loop(Node *reduce, Assignment point) {
  Node *counter = reduce->src[1];
  Op op = (Op)reduce->arg[0];
  gint64 turns = value_of(counter->src[0], 0, &point, NULL).i;
  Value total = arith_identity(op, node_scalar(reduce));
  point.leaves[point.count++] = counter;
  for (gint64 turn = 0; turn < turns; turn++) {
    point.values[point.count - 1].i = turn;
    const Value operands[] = {total, value_of(reduce->src[0], 0, &point, NULL)};
    arith_apply(op, node_scalar(reduce), operands, &total);
  }
  return total;
}

static guint collapsed_loops;

static void keeps_total(Bench *bench, Generator *generator) {
  static const Op ops[] = {OP_ADD, OP_ADD, OP_ADD, OP_ADD, OP_MUL, OP_MAX};
  Store *store = bench->store;
  Node *count = generator_below(generator, 3) == 0
                    ? build_variable(store, "n", TYPE_INDEX, -1, 6)
                    : build_size(store, generator_below(generator, 9));
  if (count->op != OP_CONST)
    generator_add_leaf(generator, count);
  Node *counter = build_range(store, count, 0, AXIS_REDUCE);
  Node *body = build_cast(store, random_body(generator, counter), TYPE_INT32);
  Node *before = build_reduce(store, ops[generator_below(generator, 6)], body, &counter, 1);
  Node *after = bench_rewrite(bench, "full", before);
  if (count_op(after, OP_REDUCE) > 0 && after->op != OP_REDUCE)
    return;
  collapsed_loops += after->op != OP_REDUCE;
  for (guint i = 0; i < POINTS; i++) {
    random_point(generator);
    Value got = after->op == OP_REDUCE ? run_loop(after, generator->point)
                                       : value_of(after, 0, &generator->point, NULL);
    if (got.i != run_loop(before, generator->point).i)
      fail_on_difference(before, after, &generator->point);
  }
}

TEST("/symbolic/properties/loops") {
  check_property(keeps_total, 2000, FALSE);
  g_assert_cmpuint(collapsed_loops, >, test_rounds(2000) / 3);
}
