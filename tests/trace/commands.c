/* --history, --diff and --stats as a user meets them. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static Sandbox *sandbox_with_kernel(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "x = Variable(\"x\", 0, 9)\nout = x * 7\n");
  sandbox_write(sandbox, "a.rules", "mine: x * 7 => x * 9\nidle: x * 11 => x\n");
  sandbox_write(sandbox, "b.rules", "mine: x * 7 => x * 5\n");
  sandbox_write(sandbox, "c.rules", "other: x * 7 => x * 9\n");
  sandbox_run(
      sandbox, 0,
      "for r in a b c; do uopviz --trace k.uop --rules $r.rules -o $r.uoptrace || exit 9; done");
  return sandbox;
}

TEST("/trace/commands/diff") {
  g_autoptr(Sandbox) sandbox = sandbox_with_kernel();
  sandbox_run(sandbox, 0, "uopviz --diff a.uoptrace a.uoptrace");
  assert_contains(sandbox->out, "the same");
  sandbox_run(sandbox, 1, "uopviz --diff a.uoptrace b.uoptrace");
  assert_contains(sandbox->out, "part at step 1: one rule gives different results");
  assert_contains(sandbox->out, "=> x * 9");
  assert_contains(sandbox->out, "=> x * 5");
  sandbox_run(sandbox, 1, "uopviz --diff a.uoptrace c.uoptrace --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpstr(json_object_get_string_member(json_object_get_object_member(json, "b"), "rule"),
                  ==, "other");

  sandbox_write(sandbox, "l.uop", "x = Variable(\"x\", 0, 9)\nout = x * 8\n");
  sandbox_run(sandbox, 1, "uopviz --diff k.uop l.uop");
  assert_contains(sandbox->out, "start from different graphs");
  assert_contains(sandbox->out, "CONST : index 8");
}

static JsonObject *find_named(JsonObject *json, const char *key, const char *name) {
  JsonArray *list = json_object_get_array_member(json, key);
  for (guint i = 0; i < json_array_get_length(list); i++)
    if (g_str_equal(json_object_get_string_member(json_array_get_object_element(list, i), "name"),
                    name))
      return json_array_get_object_element(list, i);
  return NULL;
}

TEST("/trace/commands/stats") {
  g_autoptr(Sandbox) sandbox = sandbox_with_kernel();
  sandbox_run(sandbox, 0, "uopviz --stats a.uoptrace --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpint(json_object_get_int_member(find_named(json, "rules", "mine"), "firings"), ==, 1);
  g_assert_cmpint(json_object_get_int_member(find_named(json, "rules", "mine"), "attempts"), >, 1);
  g_assert_cmpint(json_object_get_int_member(find_named(json, "passes", "user"), "firings"), ==, 1);
  g_assert_nonnull(find_named(json, "never_fired", "idle"));
  g_assert_null(find_named(json, "never_fired", "mine"));
}

TEST("/trace/commands/history") {
  g_autoptr(Sandbox) sandbox = sandbox_with_kernel();
  sandbox_run(sandbox, 1, "uopviz --diff a.uoptrace b.uoptrace --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  const char *lines =
      json_object_get_string_member(json_object_get_object_member(json, "a"), "diff");
  guint64 product = g_ascii_strtoull(g_strrstr(lines, "+ %") + 3, NULL, 10);
  sandbox_run(sandbox, 0, "uopviz --history %u a.uoptrace", (guint)product);
  assert_contains(sandbox->out, "out = x * 7");
  assert_contains(sandbox->out, "result   mine, in user");
  sandbox_run(sandbox, 2, "uopviz --history 99999 a.uoptrace");
  assert_contains(sandbox->err, "node 99999");
}
