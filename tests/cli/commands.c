/* The command line, as users' scripts rely on it. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define SUM "a = Tensor([[1.0, 2, 3], [4, 5, 6]])\nout = (a * 2).sum(1)\n"
#define INDEX "x = Variable('x', 0, 23)\nout = (x // 2) // -3\n"

static Sandbox *sandbox_with(const char *kernel) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", kernel);
  return sandbox;
}

TEST("/cli/run/reports-the-fixed-keys-and-the-result") {
  g_autoptr(Sandbox) sandbox = sandbox_with(SUM);
  sandbox_run(sandbox, 0, "uopviz --run - --json --check --repeat 2 --save out.npy < k.uop");
  g_autoptr(JsonObject) report = sandbox_json(sandbox);
  const char *const keys[] = {"rewrite_ms", "compile_ms", "run_ms", "flops", "bytes", "threads"};
  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
    g_assert_cmpfloat(json_object_get_double_member(report, keys[i]), >, 0);
  g_autoptr(GBytes) npy = sandbox_read(sandbox, "out.npy");
  const gfloat expected[] = {12, 30};
  const char *end = (const char *)g_bytes_get_data(npy, NULL) + g_bytes_get_size(npy);
  g_assert_cmpmem(end - sizeof expected, sizeof expected, expected, sizeof expected);
}

TEST("/cli/trace/a-saved-trace-stands-alone") {
  g_autoptr(Sandbox) sandbox = sandbox_with("a = Tensor.empty(2)\nout = a * 3 + Tensor.empty(2)\n");
  sandbox_write(sandbox, "mine.rules", "triple: x * 3 => x + x + x\n");
  sandbox_write(sandbox, "input.uop", "out = Tensor([1.0, 2.0])");
  sandbox_run(
      sandbox, 0,
      "uopviz --run input.uop --save a.npy &&"
      "uopviz --run k.uop --rules mine.rules --input a=a.npy --seed 7 --save first.npy"
      "  -o t.uoptrace &&"
      "uopviz --trace t.uoptrace --no-inputs -o bare.uoptrace &&"
      "uopviz --trace k.uop --rules mine.rules -o first.json && rm k.uop mine.rules a.npy &&"
      "uopviz --run t.uoptrace --save again.npy && cmp first.npy again.npy &&"
      "uopviz --trace t.uoptrace -o again.json && cmp first.json again.json");
  g_assert_cmpstr(sandbox->err, ==, "");
  sandbox_run(sandbox, 2, "uopviz --run bare.uoptrace");
  assert_contains(sandbox->err, "a.npy");
  sandbox_run(sandbox, 1,
              "uopviz --trace t.uoptrace --disable triple -o other.uoptrace &&"
              "uopviz --diff t.uoptrace other.uoptrace");
}

TEST("/cli/emit/ir-text-loads-again-from-any-pass") {
  g_autoptr(Sandbox) sandbox = sandbox_with(
      "n = Variable('n', 1, 5).bind(3)\nout = (Tensor.empty(5, 8)[:n] + Tensor([1.5])).softmax(1)\n");
  sandbox_run(sandbox, 0,
              "uopviz --run k.uop --repeat 1 --save want.npy && uopviz --stats k.uop --json > s");
  sandbox_run(sandbox, 0, "cat s");
  g_autoptr(JsonObject) stats = sandbox_json(sandbox);
  gint64 steps = json_object_get_int_member(stats, "steps");
  for (gint64 part = 0; part <= 6; part++)
    sandbox_run(
        sandbox, 0,
        "uopviz --emit uops k.uop --step %d > ir && uopviz --run ir --repeat 1 --save got.npy"
        " && cmp want.npy got.npy",
        (int)(steps * part * part / 36));
}

TEST("/cli/errors/name-the-place-and-give-status-2") {
  g_autoptr(Sandbox) sandbox = sandbox_with(SUM);
  sandbox_write(sandbox, "typo.uop", "a = Tensor.empty(2)\nout = a.summ()\n");
  sandbox_write(sandbox, "typo.rules", "r: x + 0 => y\n");
  const char *const cases[][2] = {
      {"--run typo.uop", "typo.uop:2:9: "},
      {"--run k.uop --rules typo.rules", "typo.rules:1:13: "},
      {"--run missing.uop", "missing.uop: cannot read"},
      {"--trace k.uop -o no/folder.json", "no/folder.json: cannot write"},
      {"--trace k.uop -o out.xyz", "names no format"},
      {"--trace k.uop --step 99999 -o x.dot", "there is no step 99999"},
      {"--trace k.uop --kernel 7", "there is no kernel 7"},
      {"--trace k.uop --opt 7=none", "kernel 7"},
      {"--run k.uop --disable nothing_like_it", "there is no rule"},
      {"--run k.uop --stop-after nowhere", "there is no pass"},
      {"--run k.uop --target abacus", "abacus"},
      {"--run k.uop --backend abacus", "abacus"},
      {"--run k.uop --repeat 0", "at least 1"},
      {"--run k.uop --set n", "NAME=INTEGER"},
      {"--run --trace k.uop", "cannot be combined"},
      {"--run", "needs a file"},
      {"--frobnicate", "--help"},
      {"--run example:matmull", "did you mean 'matmul'?"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    sandbox_run(sandbox, 2, "uopviz %s", cases[i][0]);
    assert_contains(sandbox->err, cases[i][1]);
    g_assert_cmpstr(sandbox->out, ==, "");
  }
}

TEST("/cli/find/says-where-an-op-was-first-made") {
  g_autoptr(Sandbox) sandbox = sandbox_with("out = Tensor.empty(8) * 2\n");
  sandbox_run(sandbox, 0, "uopviz --find op:mul k.uop");
  assert_contains(sandbox->out, "The first MUL is in the input");
  sandbox_run(sandbox, 0, "uopviz --find RANGE k.uop --json");
  g_autoptr(JsonObject) answer = sandbox_json(sandbox);
  int step =
      (int)json_object_get_int_member(json_object_get_object_member(answer, "first_made"), "step");
  sandbox_run(sandbox, 0, "uopviz --emit uops k.uop --step %d", step);
  assert_contains(sandbox->out, "RANGE");
  sandbox_run(sandbox, 0, "uopviz --emit uops k.uop --step %d", step - 1);
  g_assert_null(strstr(sandbox->out, "RANGE"));
}

TEST("/cli/errors/a-failed-compilation-still-leaves-its-trace") {
  g_autoptr(Sandbox) sandbox = sandbox_with(INDEX);
  sandbox_write(sandbox, "loop.rules", "there: x // 2 => x >> 1\nback: x >> 1 => x // 2\n");
  sandbox_run(sandbox, 3, "uopviz --trace k.uop --rules loop.rules -o t.uoptrace");
  assert_contains(sandbox->err, "there (loop.rules:1)");
  assert_contains(sandbox->err, "back (loop.rules:2)");
  sandbox_run(sandbox, 0, "uopviz --find rule:back t.uoptrace");
  assert_contains(sandbox->out, "x >> 1");
}

TEST("/cli/errors/a-damaged-trace-is-never-read-in-silence") {
  g_autoptr(Sandbox) sandbox = sandbox_with(SUM);
  sandbox_run(sandbox, 0,
              "uopviz --trace k.uop -o t.uoptrace && head -c -9 t.uoptrace > cut &&"
              "uopviz --trace cut -o cut.json");
  assert_contains(sandbox->err, "cut");
  assert_contains(sandbox->err, "truncated");
}

TEST("/cli/faults/a-full-disk-and-a-closed-pipe") {
  g_autoptr(Sandbox) sandbox = sandbox_with(SUM);
  sandbox_run(sandbox, 2, "uopviz --trace k.uop > /dev/full");
  assert_contains(sandbox->err, "No space left");
  sandbox_run(sandbox, 2, "echo kept > t.json; ulimit -f 1; uopviz --trace k.uop -o t.json");
  sandbox_run(sandbox, 0, "cat t.json; ls -A");
  g_assert_cmpstr(sandbox->out, ==, "kept\nk.uop\nt.json\n");
  sandbox_run(sandbox, 0, "(uopviz --trace example:attention --json; echo $? >&2) | true");
  g_assert_cmpstr(sandbox->err, ==, "0\n");
}

#define ENDLESS \
  "out = (Tensor.arange(1000000).reshape(-1, 1).float() + Tensor.empty(1000000)).sin().sum()"

TEST("/cli/faults/a-kernel-that-never-ends-is-stopped") {
  g_autoptr(Sandbox) sandbox = sandbox_with(ENDLESS);
  sandbox_run(sandbox, 3, "uopviz --run k.uop --timeout 1");
  assert_contains(sandbox->err, "did not finish within 1 s");
}

/* Prints the process id of the first child of $1, once it has one. */
#define CHILD_OF                                                                                  \
  "child_of() { until child=$(cat /proc/$1/task/*/children) && [ -n \"$child\" ]; do sleep 0.02;" \
  " done; echo $child; }; "

TEST("/cli/faults/a-killed-worker-is-reported") {
  g_autoptr(Sandbox) sandbox = sandbox_with(ENDLESS);
  sandbox_run(sandbox, 3, CHILD_OF "uopviz --run k.uop & kill -KILL $(child_of $!); wait $!");
  assert_contains(sandbox->err, "was killed");
}

/* A sanitizer cannot start under a limit on memory. */
#ifndef __SANITIZE_ADDRESS__
TEST("/cli/faults/running-out-of-memory-is-no-crash") {
  g_autoptr(Sandbox) sandbox = sandbox_with("a = Tensor.empty(4)\nb = a\n");
  sandbox_run(sandbox, 0, "yes 'b = b * a + a' | head -n 100000 >> k.uop");
  const char *const commands[] = {"--run k.uop", "--run huge", "--run text"};
  sandbox_run(sandbox, 0,
              "truncate -s 2G huge && head -c 25000000 /dev/zero | tr '\\0' '#' > text");
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    sandbox_run(sandbox, 3, "ulimit -d 70000; uopviz %s --json", commands[i]);
    g_autoptr(JsonObject) answer = sandbox_json(sandbox);
    assert_contains(json_object_get_string_member(answer, "error"), "ran out of memory");
    assert_contains(sandbox->err, "ran out of memory");
  }
}
#endif

TEST("/cli/faults/no-worker-outlives-a-killed-uopviz") {
  g_autoptr(Sandbox) sandbox = sandbox_with(ENDLESS);
  /* The worker shares the pipe, so `cat` ends only once it has gone. */
  sandbox_run(sandbox, 0,
              CHILD_OF
              "(uopviz --run k.uop 2>&1 & child_of $! > /dev/null; sleep 0.5; kill -KILL $!)"
              " | timeout 60 cat");
}

TEST("/cli/help/the-manual-has-every-option") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autofree char *root = test_source_path(".");
  g_autofree char *quoted = g_shell_quote(root);
  sandbox_run(
      sandbox, 0,
      "options=$(uopviz --help | grep -oE -- ' --[a-z-]+') || exit 9; for option in $options; do"
      "  grep -qE -e \"$option([^a-z-]|\\$)\" %s/docs/command-line.md || echo $option is missing; done",
      quoted);
  g_assert_cmpstr(sandbox->out, ==, "");
}

TEST("/cli/list/names-what-there-is") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  const char *const lists[] = {"rules", "passes", "targets", "backends", "examples"};
  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
    sandbox_run(sandbox, 0, "uopviz --list %s --json", lists[i]);
    g_autoptr(JsonObject) report = sandbox_json(sandbox);
    JsonArray *items = json_object_get_array_member(report, lists[i]);
    g_assert_cmpuint(json_array_get_length(items), >=, 5);
    for (guint k = 0; k < json_array_get_length(items); k++)
      g_assert_cmpstr(
          json_object_get_string_member(json_array_get_object_element(items, k), "description"), !=,
          "");
  }
}

TEST("/cli/run/warns-of-an-index-that-can-pass-64-bits") {
  g_autoptr(Sandbox) sandbox = sandbox_with("x = Variable('x', 0, 2**32)\nout = x * x // 7\n");
  sandbox_run(sandbox, 0, "uopviz --run k.uop --set x=7 --repeat 1");
  assert_contains(sandbox->err, "k.uop:2:9: the bounds of this index pass 64 bits");
  sandbox_write(sandbox, "k.uop", "x = Variable('x', 0, 2**31)\nout = x * x // 7\n");
  sandbox_run(sandbox, 0, "uopviz --run k.uop --set x=7 --repeat 1");
  g_assert_cmpstr(sandbox->err, ==, "");
}

TEST("/cli/list/passes-as-a-rule-file-changes-them") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "mine.rules", "# Mine.\npass mine after symbolic\ndrop images\n");
  sandbox_run(sandbox, 0, "uopviz --list passes");
  assert_contains(sandbox->out, "\nimages ");
  sandbox_run(sandbox, 0, "uopviz --list passes --rules mine.rules");
  assert_contains(sandbox->out, "Mine.");
  g_assert_null(strstr(sandbox->out, "\nimages "));
}
