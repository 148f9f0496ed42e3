/* Whole runs: listing kernels, narrowing to one, and JSON as an input. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static Sandbox *sandbox_with_two_kernels(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop",
                "a = Tensor.empty(4, 8)\ns = (a * 2).sum(1).contiguous()\nout = s.sqrt() + 3\n");
  sandbox_write(sandbox, "wrong.rules", "twice: x * 2 => x + 2\n");
  return sandbox;
}

static void assert_answer(const Sandbox *sandbox, const char *path, const char *expected) {
  g_autoptr(JsonNode) root = json_from_string(sandbox->out, NULL);
  g_autoptr(JsonNode) found = json_path_query(path, root, NULL);
  g_autofree char *text = json_to_string(found, FALSE);
  g_assert_cmpstr(text, ==, expected);
}

static gint64 first_number(const Sandbox *sandbox, const char *path) {
  g_autoptr(JsonNode) root = json_from_string(sandbox->out, NULL);
  g_autoptr(JsonNode) found = json_path_query(path, root, NULL);
  return json_array_get_int_element(json_node_get_array(found), 0);
}

/* Its times would be the emulator's own, and say nothing of the target. */
TEST("/cli/runs/an-emulated-run-leaves-no-profile") {
  g_autoptr(Sandbox) sandbox = sandbox_with_two_kernels();
  sandbox_run(
      sandbox, 0,
      "uopviz --run k.uop --backend interp -o r.uoptrace > counts && uopviz --list kernels r.uoptrace --json");
  assert_answer(sandbox, "$.kernels[*].calls", "[null,null]");
}

TEST("/cli/runs/a-run-leaves-a-profile") {
  g_autoptr(Sandbox) sandbox = sandbox_with_two_kernels();
  sandbox_run(sandbox, 0, "uopviz --list kernels k.uop --json");
  assert_answer(sandbox, "$.kernels[*].calls", "[null,null]");
  assert_answer(sandbox, "$.kernels[*].where", "[\"k.uop:2\",\"k.uop:3\"]");
  const char *const backends[] = {"llvm", "c"};
  for (guint i = 0; i < G_N_ELEMENTS(backends); i++) {
    sandbox_run(sandbox, 0, "uopviz --run k.uop --backend %s --repeat 3 -o r.uoptrace --json",
                backends[i]);
    gint64 bytes = first_number(sandbox, "$.bytes");
    sandbox_run(sandbox, 0, "uopviz --list kernels r.uoptrace --json");
    assert_answer(sandbox, "$.kernels[*].calls", "[1,1]");
    sandbox_run(sandbox, 0, "uopviz --trace r.uoptrace --format chrome --kernel 0");
    /* It reads 32 floats and writes 4, and the other reads and writes 4. */
    assert_contains(sandbox->out, "\"bytes\":144}");
    g_assert_cmpint(bytes, ==, 144 + 32);
    assert_answer(sandbox, "$.traceEvents[*].args.kernel", "[0]");
  }
}

TEST("/cli/runs/a-kernel-narrows-reports-and-keeps-their-steps") {
  g_autoptr(Sandbox) sandbox = sandbox_with_two_kernels();
  sandbox_run(sandbox, 0, "uopviz --trace k.uop --json");
  gint64 first = first_number(sandbox, "$.groups[2].passes[*].firings[*].step");
  gint64 last = first_number(sandbox, "$.groups[2].passes[0].first_step") - 1;
  sandbox_run(sandbox, 0, "uopviz --find 'rule:*' k.uop --kernel E_4 --json");
  g_assert_cmpint(first_number(sandbox, "$.steps[*].step"), ==, first);
  sandbox_run(sandbox, 0, "uopviz --find 'rule:*' k.uop --kernel 0 --json");
  g_autoptr(JsonObject) found = sandbox_json(sandbox);
  g_assert_cmpint(first_number(sandbox, "$.steps[*].step") +
                      json_array_get_length(json_object_get_array_member(found, "steps")) - 1,
                  ==, last);
  sandbox_run(sandbox, 0, "uopviz --stats k.uop --kernel 1 --json");
  g_assert_cmpint(first_number(sandbox, "$.rules[*].first_step"), >=, first);
  sandbox_run(sandbox, 0, "uopviz --run k.uop --kernel E_4 --repeat 1 --json");
  assert_answer(sandbox, "$.kernels[*].name", "[\"E_4\"]");
  sandbox_run(sandbox, 0, "uopviz --emit source k.uop --kernel 1 --json");
  assert_answer(sandbox, "$.kernels[*].kernel", "[1]");
  sandbox_run(sandbox, 2, "uopviz --values k.uop --kernel 1 --step 1");
  assert_contains(sandbox->err, "step 1 is not in kernel 1");
}

TEST("/cli/runs/a-file-of-one-kernel-holds-no-other") {
  g_autoptr(Sandbox) sandbox = sandbox_with_two_kernels();
  sandbox_run(
      sandbox, 0,
      "uopviz --trace k.uop -o all.uoptrace && for kind in uoptrace json html; do"
      "  uopviz --trace all.uoptrace --kernel 0 -o one.$kind || exit; done;"
      "uopviz --trace one.uoptrace --json | cmp - one.json && uopviz --bisect one.uoptrace &&"
      "! grep -e E_4 -e SQRT one.json && ! grep E_4 one.html &&"
      "uopviz --trace all.uoptrace --json | grep -q SQRT");
  sandbox_run(sandbox, 2, "uopviz --trace all.uoptrace --kernel 0 -o all.uoptrace");
  assert_contains(sandbox->err, "would overwrite the input");
}

TEST("/cli/runs/json-opens-again") {
  g_autoptr(Sandbox) sandbox = sandbox_with_two_kernels();
  g_autofree char *path = test_source_path("tests/tinygrad/traces/wrong-padding-2026-08.pkl.gz");
  g_autofree char *quoted = g_shell_quote(path);
  const char *const files[] = {"k.uop --rules wrong.rules", quoted};
  for (guint i = 0; i < G_N_ELEMENTS(files); i++) {
    sandbox_run(
        sandbox, 0,
        "uopviz --trace %s --timings -o a.json && uopviz --trace a.json --timings -o b.json &&"
        "cmp a.json b.json && uopviz --diff %s a.json",
        files[i], files[i]);
    sandbox_run(sandbox, 1, "uopviz --bisect %s --json", files[i]);
    gint64 step = first_number(sandbox, "$.step");
    sandbox_run(sandbox, 1, "uopviz --bisect a.json --json");
    g_assert_cmpint(first_number(sandbox, "$.step"), ==, step);
  }
}

TEST("/cli/runs/a-file-of-one-of-our-kernels-runs") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop",
                "a = Tensor.empty(4).contiguous()\n"
                "out = (Tensor.arange(3) * 7).contiguous().sum() + a.sum()\n");
  sandbox_run(sandbox, 0, "uopviz --run k.uop --kernel 0 --repeat 1 | head -1");
  g_autofree char *result = g_strdup(sandbox->out);
  sandbox_run(sandbox, 0,
              "uopviz --trace k.uop --kernel 0 -o cut.uoptrace &&"
              "uopviz --run cut.uoptrace --check --repeat 1");
  assert_contains(result, "[0, 7, 14]");
  assert_contains(sandbox->out, result);
  assert_contains(sandbox->err, "without its rules and options");
}
