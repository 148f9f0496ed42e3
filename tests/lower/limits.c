/* IR text that is too large to write out. */
#include "core/base/error.h"
#include "tests/lower/check.h"

static void assert_refused(const char *text, const char *reason) {
  g_autoptr(Recipe) recipe = test_recipe(text, "");
  g_autoptr(GError) error = NULL;
  g_autoptr(Compilation) compilation = compile(recipe, NULL, &error);
  g_assert_error(error, UOPVIZ_ERROR, ERROR_INPUT);
  assert_contains(error->message, reason);
}

TEST("/lower/ir text/too many variables or loops are refused") {
  g_autoptr(GString) declared = g_string_new(NULL);
  g_autoptr(GString) used = g_string_new(NULL);
  g_autoptr(GString) sink = g_string_new("%0 = SINK(");
  g_autoptr(GString) loops = g_string_new("%0 = CONST : index 2\n");
  for (guint i = 1; i <= MAX_VARIABLES + 1; i++) {
    g_string_append_printf(declared, "variable \"v%u\" 0 1\n", i);
    g_string_append_printf(used, "%%%u = DEFINE_VAR : index name=\"v%u\" min=0 max=1\n", i, i);
    g_string_append_printf(sink, "%s%%%u", i > 1 ? ", " : "", i);
    g_string_append_printf(loops, "%%%u = RANGE(%%%u) : index id=%u axis=loop\n", i, i - 1, i);
  }
  g_string_append_printf(used, "%s) : void", sink->str);
  assert_refused(declared->str, "the limit is 4096");
  assert_refused(used->str, "too many variables");
  assert_refused(loops->str, "too many loops");
}
