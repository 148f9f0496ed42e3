/* No command harms its inputs, loses an output, or misnames one. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define FINGERPRINT "ls -A; cat * 2> /dev/null | cksum"

static Sandbox *sandbox_with_inputs(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "a = Tensor.empty(4)\nout = a * 2\n");
  sandbox_write(sandbox, "r.rules", "double: (x:index) * 2 => x + x\n");
  sandbox_run(
      sandbox, 0,
      "uopviz --run k.uop --repeat 1 --save a.npy -o ran.uoptrace &&"
      "uopviz --trace k.uop --input a=a.npy -o t.uoptrace && head -c -9 t.uoptrace > cut.uoptrace &&"
      "ln -s k.uop soft && ln k.uop hard && ln -s . here && ln -s new dangling");
  return sandbox;
}

static void assert_all_refused(const char *const cases[][2], gsize count) {
  g_autoptr(Sandbox) sandbox = sandbox_with_inputs();
  sandbox_run(sandbox, 0, FINGERPRINT);
  g_autofree char *before = g_strdup(sandbox->out);
  for (gsize i = 0; i < count; i++) {
    sandbox_run(sandbox, 2, "uopviz %s", cases[i][0]);
    assert_contains(sandbox->err, cases[i][1]);
    sandbox_run(sandbox, 0, FINGERPRINT);
    g_assert_cmpstr(sandbox->out, ==, before);
  }
}

TEST("/cli/outputs/never-over-an-input") {
  static const char *const cases[][2] = {
      {"--emit c k.uop -o k.uop", "the input k.uop"},
      {"--emit uops k.uop --output=here/k.uop", "the input k.uop"},
      {"--stats k.uop -o soft", "the input k.uop"},
      {"--stats soft -o hard", "the input soft"},
      {"--emit uops - -o k.uop < k.uop", "the input <stdin>"},
      {"--emit uops k.uop >> k.uop", "the input k.uop"},
      {"--reduce k.uop -o k.uop", "the input k.uop"},
      {"--prove r.rules -o r.rules", "the input r.rules"},
      {"--run k.uop --rules=r.rules --save r.rules", "the input r.rules"},
      {"--run k.uop --input a=a.npy --save a.npy", "the input a.npy"},
      {"--diff k.uop t.uoptrace -o t.uoptrace", "the input t.uoptrace"},
      {"--trace k.uop --format uoptrace -o hard", "the input k.uop"},
      {"--trace t.uoptrace --no-inputs -o t.uoptrace", "the input t.uoptrace"},
      {"--trace t.uoptrace --opt none -o t.uoptrace", "the input t.uoptrace"},
      {"--trace cut.uoptrace -o cut.uoptrace", "the input cut.uoptrace"},
      {"--run ran.uoptrace -o ran.uoptrace", "the input ran.uoptrace"},
  };
  assert_all_refused(cases, G_N_ELEMENTS(cases));
}

TEST("/cli/outputs/never-two-to-one-place") {
  static const char *const cases[][2] = {
      {"--run k.uop --save x.uoptrace -o x.uoptrace", "x.uoptrace: two outputs"},
      {"--run k.uop --save new -o here/new", "new: two outputs"},
      {"--run k.uop --save new -o dangling", "new: two outputs"},
      {"--run k.uop --save a.npy >> a.npy", "a.npy: two outputs"},
      {"--run k.uop --save -", "two outputs"},
      {"--trace k.uop --format svg --json", "two outputs"},
      {"--trace k.uop -o x.svg -o x.png", "only once"},
  };
  assert_all_refused(cases, G_N_ELEMENTS(cases));
}

TEST("/cli/outputs/never-under-another-kinds-name") {
  static const char *const cases[][2] = {
      {"--bisect k.uop -o x.svg", "x.svg: the name says an SVG picture"},
      {"--stats k.uop -o x.uoptrace", "x.uoptrace: the name says"},
      {"--run k.uop -o x.NPY", "x.NPY: the name says"},
      {"--run k.uop --save x.txt", "end the name in .npy"},
      {"--run k.uop --save x.csv", "end the name in .npy"},
      {"--emit c k.uop -o x.ptx", "end the name in .c"},
      {"--emit c k.uop --json -o x.c", "end the name in .json"},
      {"--reduce k.uop -o x.json", "end the name in .uop"},
      {"--trace k.uop --format svg -o x.png", "end the name in .svg"},
      {"--trace k.uop --format html -o x.txt", "x.txt: the name says"},
  };
  assert_all_refused(cases, G_N_ELEMENTS(cases));
}

TEST("/cli/outputs/what-loses-nothing-is-written") {
  g_autoptr(Sandbox) sandbox = sandbox_with_inputs();
  sandbox_run(
      sandbox, 0,
      "uopviz --trace t.uoptrace -o first.json && uopviz --trace t.uoptrace --step 2 -o t.uoptrace &&"
      "uopviz --run t.uoptrace --repeat 1 -o t.uoptrace &&"
      "uopviz --trace t.uoptrace -o again.json && cmp first.json again.json &&"
      "uopviz --run k.uop --repeat 1 --save /dev/null -o /dev/null &&"
      "uopviz --run k.uop --repeat 1 --save - -o x.json | cmp - a.npy");
  sandbox_run(sandbox, 0, "cat x.json");
  g_autoptr(JsonObject) report = sandbox_json(sandbox);
  g_assert_cmpint(json_object_get_int_member(report, "repeats"), ==, 1);
}
