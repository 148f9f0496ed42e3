#include "core/debug/dialects.h"
#include "tests/support/test.h"

static TraceId leaf(Trace *trace, const char *op, const char *dtype, const char *arg) {
  return trace_intern_node(trace, &(TraceNode){op, dtype, arg});
}

static TraceId binary(Trace *trace, const char *op, const char *dtype, TraceId a, TraceId b) {
  return trace_intern_node(trace, &(TraceNode){op, dtype, NULL, 2, (const TraceId[]){a, b}});
}

static void assert_text(const Trace *trace, TraceId id, const char *expected) {
  g_autofree char *text = trace_infix(trace, id, 80);
  g_assert_cmpstr(text, ==, expected);
}

TEST("/formulas/negations-read-as-people-write-them") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  TraceId x = leaf(trace, "DEFINE_VAR", "index", "name=\"x\""),
          one = leaf(trace, "CONST", "index", "1"), yes = leaf(trace, "CONST", "bool", "True"),
          real = leaf(trace, "DEFINE_VAR", "float32", "name=\"r\"");
  assert_text(trace, binary(trace, "ADD", "index", x, leaf(trace, "CONST", "index", "-33")),
              "x - 33");
  const struct {
    TraceId compared;
    const char *text;
  } cases[] = {{binary(trace, "CMPLT", "bool", x, one), "x >= 1"},
               {binary(trace, "CMPLT", "bool", one, x), "x <= 1"},
               {binary(trace, "CMPNE", "bool", x, one), "x == 1"},
               {binary(trace, "CMPLT", "bool", real, real), "(r < r) != True"}};
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_text(trace, binary(trace, "CMPNE", "bool", cases[i].compared, yes), cases[i].text);
}

TEST("/formulas/a-change-leaves-out-what-is-shared") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  TraceId x = leaf(trace, "DEFINE_VAR", "index", "name=\"x\""), shared = x;
  for (guint i = 0; i < 5; i++)
    shared = binary(trace, "MAX", "index", shared, x);
  TraceId square = binary(trace, "MUL", "index", x, x);
  g_auto(InfixChange) change =
      infix_change(&own_ops, trace, binary(trace, "ADD", "index", shared, square),
                   binary(trace, "ADD", "index", square, shared), 80);
  g_assert_cmpstr(change.before, ==, "α + x * x");
  g_assert_cmpstr(change.after, ==, "x * x + α");
  g_assert_cmpuint(g_array_index(change.elided, TraceId, 0), ==, shared);
}
