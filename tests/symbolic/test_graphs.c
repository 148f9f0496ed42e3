/* Graphs that only a program can build: very large ones, and a gate apart from its access. */
#include "core/compiler/symbolic/gate.h"
#include "core/ir/graph.h"
#include "tests/symbolic/harness.h"

TEST("/symbolic/gates/a-sum-that-is-positive-has-a-positive-term") {
  g_autoptr(Bench) bench = bench_new();
  Store *store = bench->store;
  Node *x = build_variable(store, "x", TYPE_INDEX, 0, 2);
  Node *y = build_variable(store, "y", TYPE_INDEX, 0, 2);
  Node *gate =
      build_invert(store, build_binary_int(store, OP_CMPLT, build_binary(store, OP_ADD, x, y), 1));
  Node *offset = build_binary(store, OP_ADD, x, build_binary_int(store, OP_MUL, y, 3));
  Node *wrapped =
      build_binary_int(store, OP_FLOORMOD, build_binary_int(store, OP_ADD, offset, 8), 9);
  g_assert_true(simplify_where(store, gate, TRUE, wrapped) ==
                build_binary_int(store, OP_ADD, offset, -1));
}

/* A chain that was sorted again at each link would make a number of nodes that grows as the square
 * of its length. */
TEST("/symbolic/sums/a-long-chain-makes-few-nodes") {
  enum { LENGTH = 20000 };
  g_autoptr(Bench) bench = bench_new();
  Node *sum = build_size(bench->store, 1);
  for (guint i = LENGTH; i > 0; i--) {
    g_autofree char *name = g_strdup_printf("v%05u", i);
    sum = build_binary(bench->store, OP_ADD, sum,
                       build_variable(bench->store, name, TYPE_INDEX, 0, 9));
  }
  Node *after = bench_rewrite(bench, "full", sum);
  g_assert_true(after->bounds.min == 1 && after->bounds.max == 9 * LENGTH + 1);
  g_assert_cmpuint(store_size(bench->store), <, 4 * LENGTH);
}

TEST("/symbolic/sums/sharing-does-not-explode") {
  g_autoptr(Bench) bench = bench_new();
  Store *store = bench->store;
  Node *x = build_variable(store, "x", TYPE_INDEX, 0, 99), *value = x;
  for (guint i = 0; i < 500; i++) {
    Node *mixed = build_binary_int(store, OP_FLOORMOD, build_binary(store, OP_ADD, value, x), 97);
    Node *low = build_binary_int(store, OP_CMPLT, x, i % 90 + 1);
    value = build_where(store, low, mixed, build_binary(store, OP_XOR, mixed, value));
  }
  Node *after = bench_rewrite(bench, "full", value);
  g_autoptr(GPtrArray) nodes = graph_toposort(after);
  g_assert_cmpuint(nodes->len, <, 10000);
  Assignment point = {1, {x}, {{.i = 42}}};
  g_assert_cmpint(value_of(after, 0, &point, NULL).i, ==, value_of(value, 0, &point, NULL).i);
}
