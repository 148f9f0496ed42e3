/* Statements, names, the graph as written, and errors. */
#include "core/compiler/frontend/frontend.h"
#include "core/ir/graph.h"
#include "core/ir/text.h"
#include "tests/frontend/run.h"
#include "tests/support/test.h"

static Program *try_parse(const char *kernel, GError **error) {
  g_autoptr(Source) source = source_new("k", kernel);
  return frontend_parse(source, error);
}

static Program *parse(const char *kernel) {
  g_autoptr(GError) error = NULL;
  Program *program = try_parse(kernel, &error);
  g_assert_no_error(error);
  return program;
}

TEST("/frontend/statements") {
  static const char *const CASES[][2] = {
      {"'''Doc.'''\nimport numpy as np; from tinygrad import (Tensor as T,\n dtypes)\n"
       "a: T = T([1, 2]); assert a.shape == (2,), {'x': 1}\n\tprint('got', (a * 2).numpy())\nprint('done')",
       "2 4"},
      {"out = Tensor([1]); later = out + 1", "1"},
      {"a, (b, c) = Tensor([1]), [2, 3]; d = e = a + b * c; n = 4", "7"},
      {"a = Tensor([1]); b = a; a += 2; b", "3"},
      {"x = Tensor([3]) + 1\nnp.testing.assert_allclose(x.numpy(), [5])", "4"},
      {"Tensor([7 // -2, -7 % 4, 2 ** -1, 7 / 2, -7.5 // 2, 1 << 4, ~5, cdiv(-7, 2), 1 < 2 <= 2])",
       "-4 1 0.5 3.5 -4 16 -6 -3 1"},
      {"s = Tensor.empty(2, 3, 4).shape; Tensor([*s[::-1], len(s), math.prod(s), max(s), s[-1]] + [0] * 2)",
       "4 3 2 3 24 4 4 0 0"},
      {"Tensor([float('-inf'), math.pi, dtypes.int8.min, math.sqrt(4), int(-2.5)])",
       "-inf 3.14159 -128 2 -2"},
      {"from math import pi, e as E; Tensor([pi, E])", "3.14159 2.71828"},
      {"out = 3", "3"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Array) result = run_kernel(CASES[i][0], "");
    assert_ends_with(CASES[i][0], result, CASES[i][1], 1e-5, 1);
  }
}

TEST("/frontend/as_written") {
  g_autoptr(Program) program = parse("a = Tensor.empty(4)\n(a * 1 / a).maximum(0)");
  Node *result = program->graph->src[0];
  g_autoptr(GPtrArray) nodes = graph_toposort(result);
  const Op expected[] = {OP_BUFFER, OP_CONST, OP_MUL, OP_FDIV, OP_CONST, OP_MAX};
  g_assert_cmpuint(nodes->len, ==, G_N_ELEMENTS(expected));
  for (guint i = 0; i < nodes->len; i++) {
    g_assert_cmpint(nodes_at(nodes, i)->op, ==, expected[i]);
    g_assert_cmpint(node_scalar(nodes_at(nodes, i)), ==, TYPE_FLOAT32);
  }
}

TEST("/frontend/origins") {
  g_autoptr(Program) program = parse("é = Tensor.empty(4); b = é + é\nb.softmax()");
  g_assert_cmpuint(program->origins->len, ==, store_size(program->store));
  for (guint i = 0; i < program->origins->len; i++) {
    const NodeOrigin *entry = &g_array_index(program->origins, NodeOrigin, i);
    if (entry->node->op == OP_ADD && entry->node->src[0] == entry->node->src[1])
      g_assert_cmpmem(&entry->origin, sizeof(TraceOrigin), &((TraceOrigin){1, 28, 1}),
                      sizeof(TraceOrigin));
    if (entry->node->op == OP_EXP2)
      g_assert_cmpmem(&entry->origin, sizeof(TraceOrigin), &((TraceOrigin){2, 3, 7}),
                      sizeof(TraceOrigin));
  }
}

TEST("/frontend/input_names") {
  g_autoptr(Program) program = parse("x, w = Tensor.empty(2), Tensor.empty(4).reshape(2, 2)\n"
                                     "y = x; x = Tensor.empty(2); x @ w + y + Tensor.empty(2)");
  const char *const expected[] = {"x", "w", "x_2", "input", "out"};
  g_assert_cmpuint(program->buffers->len, ==, G_N_ELEMENTS(expected));
  for (guint slot = 0; slot < program->buffers->len; slot++)
    g_assert_cmpstr(program_buffer(program, slot)->name, ==, expected[slot]);
}

TEST("/frontend/index_results") {
  g_autoptr(Array) small = run_kernel("Variable('n', 0, 9).bind(3) * 1000", "");
  g_autoptr(Array) large = run_kernel("Variable('n', 0, 9).bind(3) * 10 ** 9", "");
  g_assert_cmpint(small->type, ==, TYPE_INT32);
  g_assert_cmpint(large->type, ==, TYPE_INT64);
  g_assert_cmpfloat(element_at(large, 0), ==, 3e9);
}

TEST("/frontend/errors") {
  static const char *const CASES[][2] = {
      {"a.summ(1)", "k:2:3: Tensor has no attribute 'summ'; did you mean 'sum'?"},
      {"a.sum(axsi=1)", "sum: there is no argument 'axsi'; did you mean 'axis'?"},
      {"Tensr.empty(1)", "did you mean 'Tensor'?"},
      {"a.cast(dtypes.flaot32)", "did you mean 'float32'?"},
      {"_pad(a, 1)", "is not defined"},
      {"a + Tensor.empty(4, 5)", "k:2:3: the shapes (2, 3) and (4, 5) cannot be broadcast"},
      {"a @ a", "matmul: the shapes (2, 3) and (2, 3) cannot be multiplied"},
      {"a.reshape(4, -1)", "no size in place of -1"},
      {"a.reshape(7)", "different numbers of elements"},
      {"a.expand(4, 3)", "cannot be broadcast"},
      {"a.sum(2)", "axis 2 is out of range for 2 dimensions"},
      {"a.sum(0, 0, None, 0)", "1 argument too many"},
      {"a.sum(0, axis=1)", "given twice"},
      {"a.permute(0, 0)", "repeats"},
      {"a.permute(0)", "does not list all"},
      {"a.gather(0)", "'index' is missing"},
      {"a.shrink(((0, 3), None))", "0 to 3 is not within axis 0"},
      {"a.pad(((1, 1),))", "a pair for each axis"},
      {"a.cat(a.T)", "differ along another axis"},
      {"a.max_pool2d(3)", "does not fit an axis of size 2"},
      {"a[2]", "index 2 is out of range"},
      {"a[0, 0, 0]", "too many indices"},
      {"a[::0]", "step cannot be 0"},
      {"a[a]", "an index holds integers"},
      {"a[:a.int().sum()]", "an integer or a Variable"},
      {"a[[0]] = 1", "only a part of a tensor"},
      {"a & a", "need integers"},
      {"a.int() ** -1", "negative power"},
      {"a.cast(dtypes.uint8) // 300", "300 does not fit uint8"},
      {"a.int().assign(a)", "cast it first"},
      {"a > 0 and a < 1", "neither true nor false"},
      {"a + 'x'", "cannot combine"},
      {"a()", "cannot be called"},
      {"import _libm as f; f('x', 1)", "'f' is not defined"},
      {"x, y = a.shape + (1,)", "expected 2 values"},
      {"a * (1 / 0)", "division by zero"},
      {"a * 9 ** 99", "too large"},
      {"Tensor([[1], [2, 3]])", "differ in length"},
      {"Tensor.empty(-1)", "negative"},
      {"Tensor.empty(10 ** 10, 10 ** 10)", "too large"},
      {"Tensor([0] * 10 ** 9)", "too large"},
      {"Tensor.arange(300, dtype=dtypes.int8)", "do not fit"},
      {"Variable('n', 3, 1)", "above its greatest"},
      {"Variable('n', 0, 1).bind(2)", "outside the range"},
      {"Variable('n', 0, 1) + Variable('n', 0, 2)", "another range"},
      {"Tensor.ones(Variable('n', -1, 1))", "can be negative"},
      {"for i in range(3): a = a + 1", "k:2:1: loops are not supported"},
      {"def f(): pass", "not supported"},
      {"b = a if 1 else a", "conditions ('if') are not supported"},
      {"assert (a\nb = a", "never closed"},
      {"out = (a, a)", "expected a tensor"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *kernel = g_strconcat("a = Tensor.empty(2, 3)\n", CASES[i][0], NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(try_parse(kernel, &error));
    assert_contains(error->message, CASES[i][1]);
    g_assert_true(g_str_has_prefix(error->message, "k:2:"));
  }
}

TEST("/frontend/empty") {
  g_autoptr(GError) error = NULL;
  g_assert_null(try_parse("import math\n# nothing\n", &error));
  assert_contains(error->message, "empty");
}

TEST("/frontend/long_expression") {
  g_autoptr(GString) kernel = g_string_new("a = Tensor.empty(4); a");
  for (guint i = 0; i < 4900; i++)
    g_string_append(kernel, " + a");
  g_autoptr(Program) program = parse(kernel->str);
  g_assert_cmpuint(program->graph->height, ==, 4901);
}
