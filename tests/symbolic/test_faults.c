/* Inputs on which other simplifiers of this family give a wrong value. */
#include <math.h>

#include "core/compiler/symbolic/gate.h"
#include "core/ir/graph.h"
#include "tests/symbolic/harness.h"

#define XY "x = Variable('x', -20, 20); y = Variable('y', -20, 20); "

static gdouble value_at(Node *root, gint64 x, gint64 y) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  Assignment point = {0};
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op != OP_DEFINE_VAR)
      continue;
    point.leaves[point.count] = node;
    point.values[point.count++].i = g_str_equal(node->name, "x") ? x : y;
  }
  return value_to_double(node_scalar(root), value_of(root, 0, &point, NULL));
}

TEST("/symbolic/faults/expressions") {
  static const struct {
    const char *kernel;
    gint64 x, y;
    gdouble expected;
  } cases[] = {
      {"x = Variable('x', 0, 9); cmod(x - 1, 4)", 0, 0, -1},
      {"x = Variable('x', 0, 9); y = Variable('y', -5, 5); cmod(cmod(x, 8) + y, 4)", 8, -5, -1},
      {XY "cdiv(x, 2) + cdiv(x + 1, 2)", -6, 0, -5},
      {XY "cdiv(x, 4) < 0", -3, 0, FALSE},
      {XY "cdiv(cdiv(x, 2) + 3, 2)", -5, 0, 0},
      {"Variable('x', 0, 255).cast(dtypes.uint8) + 5 < 10", 251, 0, TRUE},
      {"Variable('x', 0, 2**54) * 2 < 2**54 + 1", G_GINT64_CONSTANT(1) << 53, 0, TRUE},
      {XY "(x.cast(dtypes.float32) / 2) * 4 + 3 < 4", 1, 0, FALSE},
      {"Variable('x', 0, 200).cast(dtypes.int8) < 0", 130, 0, TRUE},
      {XY "a = x.cast(dtypes.float32) / 2; b = y.cast(dtypes.float32) / 2\n"
          "where(a + b >= 1, (a < 1) & (b < 1), False)",
       1, 1, TRUE},
      {"(Variable('x', 200, 200).cast(dtypes.uint8) + 100) // 2", 200, 0, 22},
      {"x = Variable('x', 0, 2**33).cast(dtypes.uint64)\n"
       "y = Variable('y', 0, 9).cast(dtypes.uint32).cast(dtypes.uint64); (x * 2**32 | y) // 2**32",
       G_GINT64_CONSTANT(1) << 32, 0, 0},
      {XY "(-1 / x.cast(dtypes.float32)) ** 0.5", 0, 0, INFINITY},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(Simplified) simplified = simplify_kernel(cases[i].kernel, "", "full");
    g_test_message("%s", cases[i].kernel);
    g_assert_cmpfloat(value_at(simplified.result, cases[i].x, cases[i].y), ==, cases[i].expected);
  }
}

TEST("/symbolic/faults/float-identities-wait-for-fast-math") {
  static const char *const identities[] = {"f * 0",     "f / f",      "f + 0",
                                           "f * 3 * 5", "f / g / g2", "f * (f + 1).reciprocal()"};
  for (gsize i = 0; i < G_N_ELEMENTS(identities); i++) {
    g_autofree char *kernel =
        g_strconcat(XY "f = x.cast(dtypes.float32); g = y.cast(dtypes.float32); g2 = g.sin(); ",
                    identities[i], NULL);
    g_auto(Simplified) exact = simplify_kernel(kernel, "", "full");
    g_auto(Simplified) fast = simplify_kernel(kernel, "--fast-math", "full");
    g_assert_cmpuint(exact.compilation->n_firings, ==, 0);
    g_assert_cmpuint(fast.compilation->n_firings, >, 0);
  }
}

/* Loops */

static Node *reduce_loop(Bench *bench, Op op, Node *body, Node *counter) {
  Node *after = bench_rewrite(bench, "full", build_reduce(bench->store, op, body, &counter, 1));
  g_assert_cmpuint(count_op(after, OP_REDUCE), ==, 0);
  return after;
}

static Node *new_counter(Bench *bench, gint64 count) {
  return build_range(bench->store, build_size(bench->store, count), 0, AXIS_REDUCE);
}

TEST("/symbolic/faults/count-with-a-step") {
  g_autoptr(Bench) bench = bench_new();
  Store *store = bench->store;
  Node *x = build_variable(store, "x", TYPE_INDEX, 0, 9), *i = new_counter(bench, 4);
  Node *line = build_binary(store, OP_ADD, x, build_binary_int(store, OP_MUL, i, 2));
  Node *reached = build_invert(store, build_binary_int(store, OP_CMPLT, line, 5));
  Node *count = reduce_loop(bench, OP_ADD, build_cast(store, reached, TYPE_INT32), i);
  g_assert_cmpfloat(value_at(count, 0, 0), ==, 1);
}

TEST("/symbolic/faults/unused-loops") {
  g_autoptr(Bench) bench = bench_new();
  Store *store = bench->store;
  Node *x = build_variable(store, "x", TYPE_INT32, 0, 99);
  g_assert_cmpfloat(value_at(reduce_loop(bench, OP_MUL, x, new_counter(bench, 3)), 2, 0), ==, 8);
  g_assert_cmpfloat(value_at(reduce_loop(bench, OP_MAX, x, new_counter(bench, 3)), 2, 0), ==, 2);
  /* What a sum starts from is added once, however many turns there are. */
  Node *ones = build_int(store, x->dtype, 1), *counter = new_counter(bench, 4);
  Node *total = build_binary(store, OP_ADD, x, build_reduce(store, OP_ADD, ones, &counter, 1));
  g_assert_cmpfloat(value_at(bench_rewrite(bench, "full", total), 10, 0), ==, 14);
}

TEST("/symbolic/faults/no-turns-of-infinity") {
  g_autoptr(Bench) bench = bench_new();
  Store *store = bench->store;
  Node *counter = build_range(store, build_variable(store, "x", TYPE_INDEX, 0, 9), 0, AXIS_REDUCE);
  Node *sum =
      reduce_loop(bench, OP_ADD, build_float(store, dtype_scalar(TYPE_FLOAT32), INFINITY), counter);
  g_assert_cmpfloat(value_at(sum, 0, 0), ==, 0);
  g_assert_cmpfloat(value_at(sum, 2, 0), ==, INFINITY);
}

/* Gates */

TEST("/symbolic/faults/gates-that-are-no-simplex") {
  g_autoptr(Bench) bench = bench_new();
  Store *store = bench->store;
  Node *x = build_variable(store, "x", TYPE_INDEX, 0, 2);
  Node *y = build_variable(store, "y", TYPE_INDEX, 0, 2);
  Node *sum = build_binary(store, OP_ADD, x, y);
  Node *offset = build_binary_int(store, OP_FLOORMOD, build_binary_int(store, OP_ADD, sum, 5), 6);
  Node *const gates[] = {build_binary_int(store, OP_CMPLT, sum, 3),
                         build_binary(store, OP_CMPNE, x, y)};
  Node *buffer = build_global(store, TYPE_FLOAT32, 0, 8);
  for (gsize i = 0; i < G_N_ELEMENTS(gates); i++) {
    Node *address = bench_rewrite(bench, "full", build_index(store, buffer, offset, gates[i]));
    g_assert_cmpuint(address->n_src, ==, 3);
    g_assert_cmpfloat(value_at(address->src[1], 0, (gint64)i), ==, i == 0 ? 5 : 0);
  }
}

TEST("/symbolic/faults/a-store-keeps-its-gate") {
  g_autoptr(Bench) bench = bench_new();
  Store *store = bench->store;
  Node *g = build_binary_int(store, OP_CMPLT, build_variable(store, "x", TYPE_INDEX, 0, 1), 1);
  Node *h = build_binary_int(store, OP_CMPLT, build_variable(store, "y", TYPE_INDEX, 0, 1), 1);
  Node *address =
      build_index(store, build_global(store, TYPE_INT32, 0, 1), build_size(store, 0), g);
  Node *seven = build_int(store, dtype_scalar(TYPE_INT32), 7);
  Node *value = build_where(store, h, seven, build_load(store, address));
  Node *after = bench_rewrite(bench, "full", build_store(store, address, value));
  g_assert_true(after->src[1] == seven);
  for (gint64 x = 0; x < 2; x++)
    for (gint64 y = 0; y < 2; y++)
      g_assert_cmpfloat(value_at(after->src[0]->src[2], x, y), ==, x == 0 && y == 0);
}
