/* What the rules do for whole kernels. */
#include "core/compiler/symbolic/gate.h"
#include "core/ir/graph.h"
#include "tests/support/kernel.h"
#include "tests/symbolic/harness.h"

/* Over all kernels, once they are simplified. */
static guint count_after_symbolic(const char *kernel, Op op) {
  g_autoptr(Compilation) compilation = test_compile(kernel, "--stop-after symbolic");
  guint count = 0;
  for (guint i = 0; i < compilation->program->kernels->len; i++)
    count += count_op(program_kernel(compilation->program, i)->graph, op);
  return count;
}

TEST("/symbolic/kernels/no-reduction-loop") {
  static const char *const kernels[] = {
      "Tensor.ones(100000).cumsum(0)",
      "Tensor.ones(5, 7, dtype=dtypes.int32).cumsum(1)",
      "Tensor.arange(3, 1000, 7)",
      "Tensor.empty(1000, 64)[Tensor.empty(16, dtype=dtypes.int32)]",
      "Tensor.empty(6, 9).gather(1, Tensor.empty(6, 2, dtype=dtypes.int64))",
      ("i = Tensor.empty(16, 1, 1, dtype=dtypes.int32)\n"
       "(Tensor.arange(100).reshape(1, 100, 1) == i).where(Tensor.empty(1, 100, 8), 0).sum(1)"),
      "Tensor.empty(4, 1).expand(4, 9).sum(1)",
      "Tensor.empty(4, 1).expand(4, 9).prod(1)",
      "Tensor.empty(4, 1).expand(4, 9).max(1)",
      "Tensor.ones(9, 9).tril().sum(1)",
      "Tensor.eye(9).sum(0)",
      "Tensor.empty(6, 5, dtype=dtypes.bool)[Tensor([1, 2])]",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(kernels); i++) {
    g_test_message("%s", kernels[i]);
    g_assert_cmpuint(count_after_symbolic(kernels[i], OP_REDUCE), ==, 0);
  }
}

TEST("/symbolic/kernels/a-lookup-is-one-gated-load") {
  const char *kernel = "Tensor.empty(1000, 64)[Tensor.empty(16, dtype=dtypes.uint16)]";
  g_assert_cmpuint(count_after_symbolic(kernel, OP_LOAD), ==, 2);
  g_assert_cmpuint(count_after_symbolic(kernel, OP_MIN), ==, 0);
  g_assert_cmpuint(count_after_symbolic(kernel, OP_WHERE), ==, 0);
}

TEST("/symbolic/kernels/a-padded-convolution-has-no-division") {
  const char *kernel = "Tensor.empty(1, 3, 9, 9).conv2d(Tensor.empty(4, 3, 3, 3), padding=1)";
  g_assert_cmpuint(count_after_symbolic(kernel, OP_FLOORDIV), ==, 0);
  g_assert_cmpuint(count_after_symbolic(kernel, OP_FLOORMOD), ==, 0);
  g_assert_cmpuint(count_after_symbolic(kernel, OP_WHERE), ==, 0);
}

TEST("/symbolic/kernels/assigning-what-was-loaded") {
  g_assert_cmpuint(count_after_symbolic("a = Tensor.empty(8); a.assign(a * 1)", OP_STORE), ==, 0);
  const char *masked = "a = Tensor.empty(8); b = Tensor.empty(8); a.assign((b < 0).where(b, a))";
  g_assert_cmpuint(count_after_symbolic(masked, OP_LOAD), ==, 1);
}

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

TEST("/symbolic/memory/a-dropped-store-passes-on-what-it-waited-for") {
  g_autoptr(Bench) bench = bench_new();
  Node *total = bench_parse(bench, "%0 = DEFINE_REG : reg<int32> id=0 size=1\n"
                                   "%1 = CONST : index 0\n"
                                   "%2 = INDEX(%0, %1) : reg<int32>\n"
                                   "%3 = CONST : int32 0\n"
                                   "%4 = STORE(%2, %3) : void\n"
                                   "%5 = CONST : index 9\n"
                                   "%6 = RANGE(%5) : index id=0 axis=reduce\n"
                                   "%7 = AFTER(%0, %4, %6) : reg<int32>\n"
                                   "%8 = INDEX(%7, %1) : reg<int32>\n"
                                   "%9 = LOAD(%8) : int32\n"
                                   "%10 = ADD(%9, %3) : int32\n"
                                   "%11 = STORE(%8, %10) : void\n"
                                   "%12 = END(%11, %6) : void\n"
                                   "%13 = AFTER(%0, %12) : reg<int32>\n"
                                   "%14 = INDEX(%13, %1) : reg<int32>\n"
                                   "%15 = LOAD(%14) : int32\n");
  Node *after = bench_rewrite(bench, "full", total);
  g_assert_cmpuint(count_op(after, OP_RANGE), ==, 0);
  g_assert_cmpuint(count_op(after, OP_STORE), ==, 1);
}
