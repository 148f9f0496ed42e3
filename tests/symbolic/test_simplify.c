/* --simplify, and the text that it prints. */
#include <string.h>

#include "core/compiler/symbolic/print.h"
#include "core/ir/graph.h"
#include "tests/support/sandbox.h"
#include "tests/symbolic/generator.h"

#define VARIABLES \
  "i = Variable(\"i\", 0, 99)\nj = Variable(\"j\", 0, 3)\nk = Variable(\"k\", -9, 9)\nn = Variable(\"n\", 1, 9)\n"

static char *printed(const Program *program, Node *root, gboolean factor_out) {
  g_autoptr(GError) error = NULL;
  PrintedKernel kernel = {NULL};
  print_scalar_kernel(program, arrange_for_printing(program->store, root, factor_out), &kernel,
                      &error);
  g_assert_no_error(error);
  return g_string_free(kernel.text, FALSE);
}

TEST("/symbolic/simplify/results") {
  static const char *const cases[][2] = {
      {"3 + k + i * 2 - k - 5", "i * 2 - 2"},
      {"k * i - i * k", "0"},
      {"(i * 4 + j) // 8", "i // 2"},
      {"(i * 4 + j) % 12", "j + i % 3 * 4"},
      {"(k * 6 + 2) // -4", "(k * 3 - 1) // -2 - 1"},
      {"k // 5 % 3 * 5 + k % 5 + k // 15 * 15", "k"},
      {"(i * 15 + k) // 10 * 10 + (i * 15 + k) % 10", "i * 15 + k"},
      {"k - k // 4 * 4", "k % 4"},
      {"k // 4 + (k + 1) // 4 + (k + 2) // 4 + (k + 3) // 4", "k"},
      {"(i * n * 6 + k) // (n * 2)", "i * 3 + k // (n * 2)"},
      {"cdiv(k * 6, 4)", "cdiv(k * 3, 2)"},
      {"cmod(i * -8 - j, 4)", "-j"},
      {"i * 4 + j >= 12", "i >= 3"},
      {"5 - i < k - i", "k > 5"},
      {"i * 6 == 15", "False"},
      {"(i < 9) & (i < 5) & (k > 0)", "(i < 5) & (k > 0)"},
      {"(i < 9) | (i > 5)", "True"},
      {"where(i < 8, i % 8, min(i, 3))", "where(i < 8, i, 3)"},
      {"j * 7 - k * 7", "(j - k) * 7"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *kernel = g_strconcat(VARIABLES, cases[i][0], NULL);
    g_autofree char *expected = g_strconcat(VARIABLES "out = ", cases[i][1], "\n", NULL);
    g_auto(Simplified) simplified = simplify_kernel(kernel, "", "full");
    g_autofree char *text = printed(simplified.compilation->program, simplified.result, TRUE);
    g_assert_cmpstr(text, ==, expected);
  }
}

static Assignment same_point_in(Node *root, const Assignment *point) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  Assignment twin = *point;
  for (guint i = 0; i < nodes->len; i++)
    for (guint j = 0; j < twin.count; j++)
      if (g_strcmp0(nodes_at(nodes, i)->name, point->leaves[j]->name) == 0)
        twin.leaves[j] = nodes_at(nodes, i);
  return twin;
}

static void assert_reads_back(Generator *generator, const Program *program, Node *root) {
  g_autofree char *text = printed(program, root, generator_below(generator, 2) == 0);
  g_auto(Simplified) read = simplify_kernel(text, "", "");
  for (guint i = 0; i < 10; i++) {
    gboolean undefined = FALSE;
    random_point(generator);
    Assignment twin = same_point_in(read.result, &generator->point);
    Value expected = value_of(root, 0, &generator->point, &undefined);
    if (!undefined && expected.i != value_of(read.result, 0, &twin, NULL).i)
      g_error("this reads back as another value:\n%s", text);
  }
}

TEST("/symbolic/simplify/the-text-reads-back") {
  g_autoptr(GRand) random = test_random();
  g_autoptr(RuleBook) book = recipe_load_rules(NULL, NULL);
  for (guint round = 0; round < test_rounds(150); round++) {
    g_autoptr(Program) program = program_new();
    g_autoptr(Rewriter) rewriter = rewriter_new(program->store, book, NULL);
    Generator generator;
    generator_init(&generator, program->store, random, TYPE_INDEX);
    for (guint i = 0; i < N_VARIABLES; i++) {
      Node *variable = generator.point.leaves[i];
      program_add_variable(program, variable->name, variable->arg[0], variable->arg[1]);
    }
    Node *root = round % 3 == 0 ? random_condition(&generator, 3) : random_number(&generator, 3);
    if (stays_in_int64(root))
      assert_reads_back(&generator, program,
                        rewriter_run(rewriter, "test", "full", ORDER_POST, root, NULL));
  }
}

TEST("/symbolic/simplify/command") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop",
                "a = Variable('my \"size\"', 0, 9).bind(4); b = Variable('max', 0, 9)\n"
                "s = (a + b + 1) // 3\nout = s * s + (b + 1) * 3\n");
  sandbox_run(sandbox, 0, "uopviz --simplify k.uop | tee once.uop");
  assert_contains(sandbox->out, "t0 = Variable(\"my \\\"size\\\"\", 0, 9).bind(4)\n"
                                "t1 = Variable(\"max\", 0, 9)\nt2 = ");
  g_autofree char *once = g_strdup(sandbox->out);
  sandbox_run(sandbox, 0, "uopviz --simplify once.uop");
  g_assert_cmpstr(sandbox->out, ==, once);

  sandbox_write(sandbox, "tensor.uop", "Tensor.empty(4) + 1\n");
  sandbox_run(sandbox, 2, "uopviz --simplify tensor.uop");
  assert_contains(sandbox->err, "only arithmetic on Variables");
}
