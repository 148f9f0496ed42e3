#include "core/debug/explain/pattern_search.h"

#include "tests/support/kernel.h"
#include "tests/support/test.h"

/* The steps of the first pass that match, as digits. */
static void assert_finds(Trace *trace, const char *text, const char *expected) {
  g_autoptr(GError) error = NULL;
  g_autoptr(StepQuery) query = step_query_new(trace, text, &error);
  g_assert_no_error(error);
  g_autoptr(GString) found = g_string_new(NULL);
  for (guint32 step = 0; (step = step_query_next(query, step, TRUE)) <= 3;)
    g_string_append_printf(found, "%u", step);
  g_assert_cmpstr(found->str, ==, expected);
  guint32 last = step_query_next(query, 4, FALSE);
  g_assert_cmpuint(last, ==,
                   found->len > 0 ? (guint32)(found->str[found->len - 1] - '0') : TRACE_NONE);
}

TEST("/debug/search/each-kind-of-term") {
  g_autoptr(Recipe) recipe =
      test_recipe("x = Variable('x', 0, 9)\nout = (x * 2 // 8 + x * 5).float()", "");
  g_ptr_array_add(recipe->user_rules,
                  text_file_new("mine",
                                "to_sum: (x:index) * 2 => x + x\nto_shift: x // 8 => x >> 3\n"
                                "five: x * 5 => (x << 2) + x\n"));
  recipe->stop_after = g_strdup("user");
  g_autoptr(Compilation) compilation = test_compile_recipe(recipe);
  Trace *trace = compilation->trace;
  assert_finds(trace, "rule:to_*", "12");
  assert_finds(trace, "pass:user", "123");
  assert_finds(trace, "enter:user", "1");
  assert_finds(trace, "op:shr", "2");
  assert_finds(trace, "op:MUL rule:five type:index", "3");
  assert_finds(trace, "type:float32", "");
  assert_finds(trace, "pattern:x * C if C > 2", "3");
  assert_finds(trace, "SHIFT", "2");
  g_autofree char *node = g_strdup_printf("node:%u", trace_firing(trace, 1)->after);
  assert_finds(trace, node, "12");

  g_autoptr(GError) error = NULL;
  g_assert_null(step_query_new(trace, "pattern:x +", &error));
  assert_contains(error->message, "pattern:1:");
}
