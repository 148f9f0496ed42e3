/* Traces that tinygrad itself recorded. traces/README.md says of what. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"
#include "tests/tinygrad/traces.h"

static JsonObject *bisect_recorded(const char *name, int status) {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autofree char *path = recorded_path(name);
  sandbox_run(sandbox, status, "uopviz --bisect %s --json", path);
  return sandbox_json(sandbox);
}

static gint64 count_compared(JsonObject *json, const char *what) {
  return json_object_get_int_member(json_object_get_object_member(json, what), "compared");
}

TEST("/tinygrad/recorded/right-programs-are-clean") {
  const char *const names[] = {"assign-2026-08", "sigmoid-gradient-2026-08",
                               "stack-2026-08",  "shards-0.13",
                               "product-0.12",   "steps-0.12"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(JsonObject) json = bisect_recorded(names[i], 0);
    g_assert_cmpint(count_compared(json, "schedules"), >, 0);
    g_assert_cmpint(count_compared(json, "kernels"), >, 0);
  }
}

TEST("/tinygrad/recorded/a-program-that-needs-no-kernel") {
  g_autoptr(JsonObject) json = bisect_recorded("no-kernel-0.12", 0);
  g_assert_cmpint(count_compared(json, "schedules"), ==, 2);
}

TEST("/tinygrad/recorded/a-rule-in-a-half-finished-graph") {
  g_autoptr(JsonObject) json = bisect_recorded("wrong-padding-2026-08", 1);
  g_assert_true(g_str_has_suffix(json_object_get_string_member(json, "where"), "indexing.py:138"));
  g_assert_cmpstr(json_object_get_string_member(json, "subject"), ==, "the padding");
  g_assert_cmpstr(json_object_get_string_member(json, "after_value"), ==, "1.0");
}

TEST("/tinygrad/recorded/buffers-declared-out-of-order") {
  g_autoptr(JsonObject) json = bisect_recorded("wrong-signature-0.13", 1);
  g_assert_cmpstr(json_object_get_string_member(json, "pass"), ==, "linearize/render");
}

TEST("/tinygrad/recorded/a-change-with-no-firing") {
  g_autoptr(JsonObject) json = bisect_recorded("wrong-flip-0.12", 1);
  g_assert_true(json_object_get_null_member(json, "rule"));
  g_assert_cmpstr(json_object_get_string_member(json, "pass"), ==,
                  "symbolic+reduce_collapse+debuf");
}
