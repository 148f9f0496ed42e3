#include "core/dialect/shapes.h"

#include "core/debug/dialects.h"
#include "core/trace/replay.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"
#include "tests/tinygrad/traces.h"

/* A line for each recorded node, such as "PAD (3, 5)". */
static char *list_shapes(Trace *trace) {
  g_autoptr(Shapes) shapes = shapes_new(dialect_of(trace), trace);
  GString *lines = g_string_new("\n");
  for (TraceId id = trace_n_nodes(trace); id-- > 0;) {
    const TraceShape *shape = shapes_of(shapes, id);
    g_autofree char *text = shape != NULL ? trace_shape_text(shape) : g_strdup("none");
    g_string_append_printf(lines, "%s %s\n", trace_node(trace, id)->op, text);
  }
  return g_string_free(lines, FALSE);
}

TEST("/shapes/as-each-version-of-tinygrad-gives-them") {
  static const char *const CASES[][5] = {
      {"assign-2026-08", "\nPAD (3, 5)\n", "\nSHRINK (3, 4)\n", "\nBUFFER (12)\n", "\nRANGE ()\n"},
      {"stack-2026-08", "\nSTACK (2, 3, 4)\n", "\nPERMUTE (3, 2, 4)\n", "\nREDUCE (2, 4)\n",
       "\nSINK none\n"},
      {"product-0.12", "\nEXPAND (3, 3, 4)\n", "\nREDUCE_AXIS (3, 3, 1)\n", "\nDEFINE_GLOBAL (9)\n",
       "\nRANGE none\n"},
      {"shards-0.13", "\nMULTI (2)\n", "\nSHRINK (1)\n", "\nCONST ()\n", "\nCALL none\n"}};
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Trace) trace = recorded_trace(CASES[i][0]);
    g_autofree char *lines = list_shapes(trace);
    for (guint j = 1; j < G_N_ELEMENTS(CASES[i]); j++)
      assert_contains(lines, CASES[i][j]);
  }
}

TEST("/shapes/symbolic-sizes-are-formulas") {
  g_autoptr(Compilation) compilation = test_compile(
      "n = Variable(\"n\", 1, 4).bind(3)\na = Tensor.empty(8, 6)\nout = a[:n * 2 - 1].T + 1", NULL);
  g_autofree char *lines = list_shapes(compilation->trace);
  assert_contains(lines, "\nPERMUTE (6, n * 2 - 1)\n");
}

TEST("/shapes/ours-are-those-of-the-ir-at-every-step") {
  g_autoptr(Compilation) compilation = test_compile(
      "a = Tensor.empty(4, 6)\nout = (a.pad((1, 2)).flip(0) @ a.reshape(8, 3).pad((0, 0, 1, 0)))"
      ".softmax(1)[1:].T",
      NULL);
  Trace *trace = compilation->trace;
  g_autoptr(Shapes) shapes = shapes_new(dialect_of(trace), trace);
  g_autoptr(Translator) translator = translator_for(trace);
  guint n_axes = 0;
  for (guint32 step = 0; step < trace_pass(trace, trace_group(trace, 1)->first_pass)->first_step;
       step++) {
    g_autoptr(GArray) order = trace_toposort(trace, replay_step(trace, step));
    for (guint i = 0; i + 1 < order->len; i++) {
      const TraceShape *shape = shapes_of(shapes, ids_at(order, i));
      const Shape *truth = translate_node(translator, ids_at(order, i), NULL)->shape;
      g_assert_cmpuint(shape->rank, ==, truth->rank);
      for (guint axis = 0; axis < shape->rank; axis++, n_axes++)
        g_assert_cmpint(shape->sizes[axis].number, ==, truth->dims[axis].value);
    }
  }
  g_assert_cmpuint(n_axes, >, 100);
}
