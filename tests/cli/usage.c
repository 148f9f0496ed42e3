/* An option works or is refused, and --json always gets one object. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static Sandbox *sandbox_with_kernel(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "x = Variable('x', 0, 23).bind(5)\nout = x // 2 * 1\n");
  sandbox_write(sandbox, "loop.rules", "there: x // 2 => x >> 1\nback: x >> 1 => x // 2\n");
  return sandbox;
}

TEST("/cli/usage/an-option-without-effect-is-refused") {
  static const char *const cases[][2] = {
      {"--simplify k.uop", "--kernel 0"},
      {"--reduce k.uop", "--kernel=0"},
      {"--find op:ADD k.uop", "--step 1"},
      {"--values k.uop", "--profile k.uop"},
      {"--diff k.uop k.uop", "--check"},
      {"--emit c k.uop", "--step 1"},
      {"--emit c k.uop", "--seed 1"},
      {"--why-not mul_one k.uop", "--step 1"},
      {"--simplify k.uop", "--target metal"},
      {"--prove loop.rules", "--fast-math"},
      {"--list targets", "--rules loop.rules"},
      {"--bisect k.uop", "--save x.npy"},
      {"--bisect k.uop", "--backend all"},
      {"--run k.uop --backend llvm", "--list-values"},
      {"--run k.uop", "--budget 1"},
      {"--run k.uop", "--source ."},
      {"--run k.uop", "--no-inputs"},
      {"--trace k.uop", "--step 1"},
      {"--prove", "--record -- true"},
      {"--trace k.uop -o x.dot", "--dark"},
      {"--trace k.uop -o x.html", "--timings"},
      {"k.uop", "--node 0"},
  };
  g_autoptr(Sandbox) sandbox = sandbox_with_kernel();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    sandbox_run(sandbox, 2, "uopviz %s %s", cases[i][0], cases[i][1]);
    g_autofree char *name = g_strndup(cases[i][1], strcspn(cases[i][1], " ="));
    g_autofree char *start = g_strconcat("uopviz: ", name, " ", NULL);
    assert_contains(sandbox->err, start);
    assert_contains(sandbox->err, "is for ");
  }
  sandbox_run(sandbox, 2, "uopviz --trace k.uop --kernel 0 --step 0 -o x.dot");
  assert_contains(sandbox->err, "step 0 is not in kernel 0");
}

/* --version takes next to nothing, so it says of each option what that is for. */
TEST("/cli/usage/every-option-has-its-commands") {
  g_autoptr(Sandbox) sandbox = sandbox_with_kernel();
  sandbox_run(
      sandbox, 0,
      "touch 1; uopviz --help | grep -v -e --record | sed -nE 's/^ +(--[a-z-]+)(=?)([^ ]*).*/\\1\\2 \\3/p' |"
      "while read option value; do case $value in '') value=;; NAME=*) value=a=1;; *) value=1;; esac;"
      "  uopviz --version $option$value 2>&1 | cat; done");
  assert_contains(sandbox->out, "--seed would have no effect");
  assert_contains(sandbox->out, "--dark would have no effect");
  g_assert_null(strstr(sandbox->out, "no command takes"));
}

TEST("/cli/usage/json-is-one-object-whatever-happens") {
  static const struct {
    const char *words, *key;
    int status;
  } cases[] = {
      {"--version", "version", 0},
      {"--help", "help", 0},
      {"--trace k.uop -o x.dot", "output", 0},
      {"--frobnicate", "error", 2},
      {"--run", "error", 2},
      {"--run missing.uop -o x.json", "error", 2},
      {"--stats k.uop --dark", "error", 2},
      {"--run k.uop --rules loop.rules", "error", 3},
      {"--trace k.uop --rules loop.rules", "failure", 3},
      {"--trace k.uop --rules loop.rules -o x.uoptrace", "error", 3},
  };
  g_autoptr(Sandbox) sandbox = sandbox_with_kernel();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    sandbox_run(sandbox, cases[i].status, "uopviz %s --json", cases[i].words);
    g_autoptr(JsonObject) answer = sandbox_json(sandbox);
    g_assert_cmpuint(strlen(json_object_get_string_member(answer, cases[i].key)), >, 0);
    if (g_str_equal(cases[i].key, "error"))
      g_assert_cmpint(json_object_get_int_member(answer, "status"), ==, cases[i].status);
    /* The parser would read on past a first object. */
    g_assert_null(strstr(sandbox->out, "}\n{"));
  }
}
