/* The kernel language's results, against those in values.txt. */
#include "tests/frontend/run.h"
#include "tests/support/test.h"

static char *shape_text(const Array *array) {
  GString *text = g_string_new("(");
  for (guint axis = 0; axis < array->rank; axis++)
    g_string_append_printf(text, "%s%" G_GINT64_FORMAT, axis > 0 ? "," : "", array->shape[axis]);
  return g_string_free(g_string_append(text, array->rank == 1 ? ",)" : ")"), FALSE);
}

static void check_case(const char *given, const char *kernel, const char *expected) {
  g_autofree char *text = g_strconcat(given, "\n", kernel, NULL);
  g_autoptr(Array) result = run_kernel(text, "--opt none");
  g_auto(GStrv) fields = g_strsplit(expected, " ", 3);
  g_autofree char *shape = shape_text(result);
  if (!g_pattern_match_simple(fields[0], scalar_name(result->type)) ||
      !g_str_equal(fields[1], shape))
    g_error("%s\ngives %s %s, not %s", kernel, scalar_name(result->type), shape, expected);
  /* `s` holds the special values, whose results must be right however small they are. */
  gboolean is_special = g_regex_match_simple("\\bs\\b", kernel, 0, 0);
  assert_ends_with(kernel, result, fields[2] != NULL ? fields[2] : "",
                   result->type == TYPE_FLOAT16 ? 4e-3 : 2e-5, is_special ? 0 : 1);
}

TEST("/frontend/values") {
  g_autofree char *path = test_source_path("tests/frontend/values.txt");
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_auto(GStrv) parts = g_strsplit(g_strchomp(text), "\n\n", 2);
  g_auto(GStrv) lines = g_strsplit(parts[1], "\n", -1);
  for (guint i = 0; lines[i] != NULL; i += 2)
    check_case(parts[0], lines[i], g_strchug(lines[i + 1]));
}

static gdouble scalar_result(const char *kernel, const char *options) {
  g_autoptr(Array) result = run_kernel(kernel, options);
  return element_at(result, 0);
}

TEST("/frontend/random") {
  g_assert_cmpfloat_with_epsilon(scalar_result("Tensor.rand(40, 50).mean()", ""), 0.5, 0.03);
  g_assert_cmpfloat_with_epsilon(scalar_result("Tensor.randn(2000).std()", ""), 1, 0.06);
  g_assert_cmpfloat(scalar_result("Tensor.rand(2000, dtype=dtypes.half).max()", ""), <, 1);
  g_assert_cmpfloat(scalar_result("(Tensor.rand(9) == Tensor.rand(9)).sum()", ""), ==, 0);
  g_assert_cmpfloat(
      scalar_result("Tensor.manual_seed(3); a = Tensor.rand(9); Tensor.manual_seed(3)\n"
                    "(a == Tensor.rand(9)).sum()",
                    ""),
      ==, 9);
  g_assert_cmpfloat(scalar_result("Tensor.rand()", "--seed 1"), !=,
                    scalar_result("Tensor.rand()", "--seed 2"));
}
