/* --simplify, and the text that it prints. */
#include <string.h>

#include "core/compiler/symbolic/print.h"
#include "core/ir/graph.h"
#include "tests/support/sandbox.h"
#include "tests/symbolic/generator.h"

static char *printed(const Program *program, Node *root, gboolean factor_out) {
  g_autoptr(GError) error = NULL;
  PrintedKernel kernel = {NULL};
  print_scalar_kernel(program, arrange_for_printing(program->store, root, factor_out), &kernel,
                      &error);
  g_assert_no_error(error);
  return g_string_free(kernel.text, FALSE);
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
