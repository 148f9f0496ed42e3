/* Where programs are split into kernels, and what those kernels read. */
#include "core/ir/graph.h"
#include "tests/frontend/run.h"
#include "tests/support/test.h"

#define GIVEN "a = Tensor.empty(8, 8); b = Tensor.empty(8, 8)\n"

static guint count_op(const Program *program, Op op) {
  guint count = 0;
  for (guint number = 0; number < program->kernels->len; number++) {
    g_autoptr(GPtrArray) nodes = graph_toposort(program_kernel(program, number)->graph);
    for (guint i = 0; i < nodes->len; i++)
      count += nodes_at(nodes, i)->op == op;
  }
  return count;
}

TEST("/frontend/schedule/kernels") {
  static const struct {
    const char *kernel;
    guint count;
  } CASES[] = {
      {GIVEN "(a @ b + a).relu().T", 1},
      {GIVEN "a.sum(1) + a.max(1)", 1},
      {GIVEN "a.half() @ b.half()", 1},
      {GIVEN "(a * Tensor.eye(8)).tril() @ b", 2},
      {GIVEN "a.softmax()", 3},
      {GIVEN "a.layernorm()", 3},
      {GIVEN "(a @ b * 0.5).softmax() @ a", 5},
      {GIVEN "(a @ b).sum()", 2},
      {GIVEN "a.T.contiguous()", 1},
      {GIVEN "a.T.contiguous() + 1", 2},
      {GIVEN "a[Tensor([1, -1])]", 1},
      {GIVEN "a.assign(a * b)", 1},
      {GIVEN "a.assign(a.T)", 2},
      {"Tensor.empty(512, 512).sum()", 2},
      {"Tensor.arange(9).sin().sum() * Tensor.empty(4)", 2},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Compilation) compilation = test_compile(CASES[i].kernel, "--stop-after indices");
    if (compilation->program->kernels->len != CASES[i].count)
      g_error("%s\nhas %u kernels", CASES[i].kernel, compilation->program->kernels->len);
  }
}

TEST("/frontend/schedule/loops_fold_away") {
  static const char *const KERNELS[] = {
      "Tensor.ones(100000).cumsum(0)",
      "Tensor.arange(5, 100000, 3)",
      "Tensor.empty(50000, 8)[Tensor.empty(4, dtype=dtypes.int32)]",
      "Tensor.empty(9, 8).gather(1, Tensor.empty(9, 3, dtype=dtypes.int64))",
      "Tensor.empty(9, 8)[[1, 2], [3, 4]]",
      "Tensor.empty(9, 9).tril() + Tensor.eye(9) + Tensor.rand(9, 9)",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(KERNELS); i++) {
    g_autoptr(Compilation) compilation = test_compile(KERNELS[i], "--stop-after symbolic");
    if (count_op(compilation->program, OP_REDUCE) > 0)
      g_error("%s\nkeeps a reduction", KERNELS[i]);
  }
}

TEST("/frontend/schedule/windows_need_no_division") {
  g_autoptr(Compilation) compilation = test_compile(
      "Tensor.empty(2, 3, 9, 9).relu().conv2d(Tensor.empty(4, 3, 3, 3), stride=2, padding=1)",
      "--stop-after indices");
  g_assert_cmpuint(count_op(compilation->program, OP_FLOORDIV), ==, 0);
}

/* Inlined, each step would double the kernel. The result is the last row of Pascal's triangle. */
TEST("/frontend/schedule/stencil") {
  g_autoptr(GString) kernel = g_string_new("x = Tensor([1]).long()\n");
  for (guint step = 0; step < 40; step++)
    g_string_append(kernel, "x = x.pad((1, 0)) + x.pad((0, 1))\n");
  g_autoptr(Array) result = run_kernel(kernel->str, "--opt none");
  assert_ends_with("stencil", result, "91390 9880 780 40 1", 0, 1);
  g_assert_cmpfloat(element_at(result, 20), ==, 137846528820.0);
}

/* Past 2^31, both the offset and the comparisons of its mask need 64 bits; its condition stays a
 * bool. */
TEST("/frontend/schedule/indices_past_int32") {
  const char *kernel =
      "x = Tensor([1, 2]).reshape(2, 1, 1).expand(2, 50000, 50000).flatten().pad((0, 9))\n"
      "n = Variable('n', 0, 4999999999).bind(4999999998)\n"
      "x[2499999999:2500000001].cat(x[n:n + 4])";
  g_autoptr(Array) result = run_kernel(kernel, "");
  assert_ends_with(kernel, result, "1 2 2 2 0 0", 0, 1);
}

/* Random programs of assignments, against the same steps on plain arrays. */

enum { N_NAMES = 4, N_BUFFERS = 2, LENGTH = 3 };

static void add_step(GRand *random, GString *kernel, gint64 values[N_NAMES][LENGTH]) {
  guint target = (guint)g_rand_int_range(random, 0, N_NAMES);
  guint a = (guint)g_rand_int_range(random, 0, N_NAMES);
  guint b = (guint)g_rand_int_range(random, 0, N_NAMES);
  guint form = (guint)g_rand_int_range(random, 0, 3);
  static const char *const FORMS[] = {"", ".flip(0)", ".sum()"};
  g_string_append_printf(kernel, "x%u%s(x%u * 2 + x%u%s)\n", target,
                         target < N_BUFFERS ? ".assign" : " = ", a, b, FORMS[form]);
  gint64 result[LENGTH];
  for (guint i = 0; i < LENGTH; i++)
    result[i] = values[a][i] * 2 + (form == 2 ? values[b][0] + values[b][1] + values[b][2]
                                              : values[b][form == 1 ? LENGTH - 1 - i : i]);
  memcpy(values[target], result, sizeof result);
}

TEST("/frontend/schedule/assignments") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(60); round++) {
    gint64 values[N_NAMES][LENGTH] = {{1, 2, 3}, {5, 7, 11}, {-1, -2, -3}, {11, 7, 5}};
    g_autoptr(GString) kernel = g_string_new(
        "x0 = Tensor([1, 2, 3]); x1 = Tensor([5, 7, 11]); x2 = -x0; x3 = x1.flip(0) * 1\n");
    for (gint step = g_rand_int_range(random, 1, 8); step > 0; step--)
      add_step(random, kernel, values);
    g_autoptr(Array) result =
        run_kernel(g_string_append(kernel, "x0.stack(x1, x2, x3)")->str, "--opt none");
    for (guint i = 0; i < N_NAMES * LENGTH; i++) {
      guint name = i / LENGTH;
      if (element_at(result, i) != (gdouble)values[name][i % LENGTH])
        g_error("%s\nelement %u is %g", kernel->str, i, element_at(result, i));
    }
  }
}
