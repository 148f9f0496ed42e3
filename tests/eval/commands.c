/* --bisect, --values and --reduce as a user runs them. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define CONVOLUTION                                              \
  "x = Tensor.empty(1, 3, 8, 8)\nw = Tensor.empty(4, 3, 3, 3)\n" \
  "out = x.conv2d(w, padding=1).maximum(0).max_pool2d(kernel_size=2)\n"

static Sandbox *sandbox_with(const char *kernel, const char *rules) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", kernel);
  sandbox_write(sandbox, "r.rules", rules);
  return sandbox;
}

TEST("/commands/bisect/reports the same of a kernel and of its saved trace") {
  g_autoptr(Sandbox) sandbox = sandbox_with("x = Variable('x', -8, 7)\nout = cmod(x, 8)\n",
                                            "\nmask: cmod((x:index), 8) => x & 7\n");
  sandbox_run(sandbox, 1, "uopviz --bisect k.uop --rules r.rules --json");
  g_autofree char *live = g_strdup(sandbox->out);
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpstr(json_object_get_string_member(json, "verdict"), ==, "wrong");
  g_assert_cmpstr(json_object_get_string_member(json, "pass"), ==, "user");
  g_assert_cmpstr(json_object_get_string_member(json, "where"), ==, "r.rules:2");
  JsonObject *values = json_object_get_object_member(json, "counterexample");
  gint64 x = g_ascii_strtoll(json_object_get_string_member(values, "x"), NULL, 10);
  g_assert_cmpint(g_ascii_strtoll(json_object_get_string_member(json, "before_value"), NULL, 10),
                  ==, x % 8);
  g_assert_cmpint(g_ascii_strtoll(json_object_get_string_member(json, "after_value"), NULL, 10), ==,
                  x & 7);

  sandbox_run(
      sandbox, 1,
      "uopviz --trace k.uop --rules r.rules -o t.uoptrace && uopviz --bisect t.uoptrace --json");
  g_assert_cmpstr(sandbox->out, ==, live);
  sandbox_run(sandbox, 0, "uopviz --bisect k.uop");
  assert_contains(sandbox->out, "the result is right");
}

TEST("/commands/bisect/a trace that lost its end is not clean, even when saved again") {
  g_autoptr(Sandbox) sandbox = sandbox_with("out = Tensor.empty(4) + 1\n", "");
  sandbox_run(sandbox, 4,
              "uopviz --trace k.uop -o t.uoptrace && head -c -9 t.uoptrace > short &&"
              "uopviz --bisect short");
  assert_contains(sandbox->out, "damaged");
  sandbox_run(sandbox, 4, "uopviz --trace short -o u.uoptrace 2>&1 && uopviz --bisect u.uoptrace");
  assert_contains(sandbox->err, "incomplete");
  sandbox_run(sandbox, 4, "uopviz --trace short -o u.json 2>&1 && uopviz --bisect u.json");
  assert_contains(sandbox->out, "damaged");
}

TEST("/commands/bisect/reports on another engine that names no place") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "e.json",
                "{\"nodes\": [{\"id\": 1, \"op\": \"CONST\", \"dtype\": \"int32\", \"arg\": \"1\"},"
                "{\"id\": 2, \"op\": \"ADD\", \"dtype\": \"int32\", \"src\": [1, 1]}],"
                "\"groups\": [{\"passes\": [{\"input\": 2,"
                "\"firings\": [{\"rule\": \"drop\", \"before\": 2, \"after\": 1}]}]}]}");
  sandbox_run(sandbox, 1, "uopviz --bisect e.json");
  assert_contains(sandbox->out, "step 1, rule drop, in pass rewrite of program\n");
}

TEST("/commands/values/show a sum part of the way, and what an earlier kernel left") {
  g_autoptr(Sandbox) sandbox = sandbox_with(
      "a = (Tensor([[1, 2, 3], [40, 50, 60]]) * 10).contiguous()\nout = a.sum(1)\n", "");
  sandbox_run(sandbox, 0, "uopviz --values k.uop --step 0 --at element=3");
  assert_contains(sandbox->out, "is  [400, 500, 600]");
  sandbox_run(sandbox, 0, "uopviz --values k.uop --opt none --at L0=1 --at R1=1");
  assert_contains(sandbox->out, "is  500\n");
  assert_contains(sandbox->out, "is  900\n");
  assert_contains(sandbox->out, "is  1500\n");
}

/* Reduces k.uop into small.uop, which bisect must fail on with `status` and `words`. */
static void assert_reduces(Sandbox *sandbox, gint64 most_nodes, int status, const char *words) {
  sandbox_run(sandbox, 0, "uopviz --reduce k.uop --rules r.rules -o small.uop --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpint(json_object_get_int_member(json, "nodes_before"), >, most_nodes);
  g_assert_cmpint(json_object_get_int_member(json, "nodes_after"), <=, most_nodes);
  sandbox_run(sandbox, status, "uopviz --bisect small.uop --rules r.rules 2>&1");
  assert_contains(sandbox->out, words);
}

TEST("/commands/reduce/keeps a wrong rule of tensors") {
  g_autoptr(Sandbox) sandbox = sandbox_with(CONVOLUTION, "no_relu: max((x:floating), 0) => x\n");
  assert_reduces(sandbox, 5, 1, "rule no_relu");
}

TEST("/commands/reduce/keeps a wrong rule of indices") {
  g_autoptr(Sandbox) sandbox = sandbox_with(CONVOLUTION, "late: (x:index) < 9 => x < 10\n");
  assert_reduces(sandbox, 15, 1, "rule late");
}

TEST("/commands/reduce/keeps a loop") {
  g_autoptr(Sandbox) sandbox = sandbox_with(
      CONVOLUTION,
      "there: max((x:floating), 0) => min(x, 0)\nback: min((x:floating), 0) => max(x, 0)\n");
  sandbox_run(
      sandbox, 3,
      "uopviz --reduce k.uop --rules r.rules -o small.uop && uopviz --trace small.uop --rules r.rules -o t.json");
  assert_contains(sandbox->out, "nodes to 4 ");
  assert_contains(sandbox->err, "rewrite loop");
}

TEST("/commands/reduce/shrinks IR text") {
  g_autoptr(Sandbox) sandbox = sandbox_with("a = Tensor.empty(4, 4)\nout = (a.T * 3 + a).exp2()\n",
                                            "triple: (x:floating) * 3 => x + x\n");
  sandbox_run(sandbox, 0, "uopviz --emit uops k.uop --stop-after indices -o ir && mv ir k.uop");
  assert_reduces(sandbox, 12, 1, "rule triple");
}

TEST("/commands/reduce/refuses a kernel that does not fail") {
  g_autoptr(Sandbox) sandbox = sandbox_with("out = Tensor.empty(4) + 1\n", "");
  sandbox_run(sandbox, 2, "uopviz --reduce k.uop -o small.uop");
  assert_contains(sandbox->err, "no failure to keep");
}
