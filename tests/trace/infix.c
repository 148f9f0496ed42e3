#include "core/debug/dialects.h"

#include "tests/support/test.h"
#include "tests/trace/sample.h"

#define NODE(op, dtype, arg, ...)                                                           \
  trace_intern_node(trace, &(TraceNode){op, dtype, arg,                                     \
                                        sizeof((TraceId[]){__VA_ARGS__}) / sizeof(TraceId), \
                                        (const TraceId[]){__VA_ARGS__}})

TEST("/trace/infix/brackets-follow-python") {
  g_autoptr(Trace) trace = sample_new();
  TraceId x = sample_variable(trace, "x"), four = sample_number(trace, 4);
  TraceId sum = sample_binary(trace, "ADD", x, four), less = sample_binary(trace, "CMPLT", sum, x);
  assert_infix(trace, sample_binary(trace, "FLOORDIV", sum, four), "(x + 4) // 4");
  assert_infix(trace, sample_binary(trace, "ADD", sum, sum), "x + 4 + (x + 4)");
  assert_infix(trace, sample_binary(trace, "AND", less, less), "(x + 4 < x) & (x + 4 < x)");
  assert_infix(trace, sample_binary(trace, "CMPNE", less, x), "(x + 4 < x) != x");
  assert_infix(trace, sample_binary(trace, "CDIV", sum, x), "cdiv(x + 4, x)");
  TraceId power = sample_binary(trace, "POW", sample_number(trace, -2), x);
  assert_infix(trace, sample_binary(trace, "POW", power, sum), "((-2) ** x) ** (x + 4)");
}

TEST("/trace/infix/each-producer-has-its-own-ops") {
  static const char *const CASES[][2] = {{"tinygrad", "data1 - (data1 + 2)"},
                                         {"uopviz", "sub(param(slot=1), param(slot=1) + 2)"},
                                         {"another", "sub(param(slot=1), param(slot=1) + 2)"}};
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Trace) trace = trace_new(CASES[i][0]);
    TraceId given = trace_intern_node(trace, &(TraceNode){"PARAM", "index", "slot=1"});
    TraceId sum = sample_binary(trace, "ADD", given, sample_number(trace, 2));
    assert_infix(trace, sample_binary(trace, "SUB", given, sum), CASES[i][1]);
  }
}

TEST("/trace/traits/every-op-of-the-ir-has-a-family") {
  for (Op op = 0; op < N_OPS; op++)
    if ((op_traits(&own_ops, op_name(op))->family == FAMILY_OTHER) != (op == OP_UNKNOWN))
      g_error("%s has the wrong family in own_ops", op_name(op));
}

TEST("/trace/infix/memory-and-lanes") {
  g_autoptr(Trace) trace = sample_new();
  TraceId loop = NODE("RANGE", "index", "id=1 axis=reduce", sample_number(trace, 4));
  TraceId buffer =
      trace_intern_node(trace, &(TraceNode){"DEFINE_GLOBAL", "global<float32>", "slot=2 size=4"});
  TraceId address =
      NODE("INDEX", "global<float32>", NULL, buffer, loop, NODE("CMPLT", "bool", NULL, loop, loop));
  assert_infix(trace, address, "&data2[R1 if R1 < R1]");
  assert_infix(trace, NODE("CAST", "int8", NULL, NODE("LOAD", "float32", NULL, address)),
               "int8(data2[R1 if R1 < R1])");
  assert_infix(trace, NODE("VECTORIZE", "indexx4", NULL, loop, loop, loop, buffer),
               "vectorize(R1 ×3, data2)");
}

TEST("/trace/infix/keeps-to-its-limit") {
  g_autoptr(Trace) trace = sample_new();
  TraceId doubled = sample_variable(trace, "x");
  for (guint i = 0; i < 1000; i++)
    doubled = sample_binary(trace, "MUL", doubled, doubled);
  g_autofree char *text = trace_infix(trace, doubled, 40);
  g_assert_cmpstr(text, ==, "%998 * %998 * (%998 * %998)");
}

TEST("/trace/infix/fields") {
  const char *arg = "name=\"a min=1\\042\" axes=(0, 1) min=-3";
  g_autofree char *name = trace_arg_field(arg, "name"), *min = trace_arg_field(arg, "min");
  g_assert_cmpstr(name, ==, "a min=1\"");
  g_assert_cmpstr(min, ==, "-3");
  g_assert_null(trace_arg_field(arg, "max"));
}

TEST("/trace/infix/firing-diff") {
  g_autoptr(Trace) trace = sample_new();
  TraceId x = sample_variable(trace, "x"),
          before = sample_binary(trace, "MUL", x, sample_number(trace, 2));
  trace_begin_pass(trace, "pass", "", ORDER_POST, before);
  trace_add_firing(trace, 0, before, sample_binary(trace, "ADD", x, x));
  g_autofree char *lines = trace_firing_diff(trace, 1);
  g_assert_cmpstr(
      lines, ==,
      "- %1 = CONST : index 2\n- %2 = MUL(%0, %1) : index\n+ %3 = ADD(%0, %0) : index\n");
}
