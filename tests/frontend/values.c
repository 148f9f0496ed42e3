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

TEST("/frontend/library/refuses what it would otherwise ignore or wrap") {
  static const char *const CASES[][2] = {
      {"a.to(dtypes.int32)", "expected a device"},
      {"a.to('float16')", "expected a device"},
      {"Tensor.ones(2, device=dtypes.int8)", "expected a device"},
      {"Tensor.uniform(2, high=1000, dtype=dtypes.uint8)", "does not fit uint8"},
      {"a.to(a)", "expected a device"},
      {"Tensor([1, 2], dtypes.int8)", "expected a device"},
      {"a.scaled_dot_product_attention(a, a, a, is_causal=True)", "attn_mask cannot"},
      {"a.scaled_dot_product_attention(a, a, None, True)", "dropout_p"},
      {"Tensor.full((2,), 256, dtypes.uint8)", "256 does not fit uint8"},
      {"Tensor.full((2,), 1e10, dtypes.int32)", "does not fit int32"},
      {"Tensor.full((2,), Variable('n', 0, 300), dtypes.uint8)", "fit uint8"},
      {"a.int().full_like(nan)", "does not fit int32"},
      {"Tensor(-1, dtype=dtypes.uint32)", "does not fit uint32"},
      {"Tensor.randint(2, high=300, dtype=dtypes.uint8)", "299 does not fit uint8"},
      {"Tensor.linspace(0, 300, 4, dtypes.int8)", "does not fit int8"},
      {"Tensor.arange(0.0, 300.0, dtype=dtypes.int8)", "does not fit int8"},
      {"Tensor.arange(0, 5, 0.5, dtypes.int32)", "a step of 0.5"},
      {"x = Variable('x', 0, 2**40).bind(2**40); x * x > 5", "64 bits"},
      {"x = Variable('x', 0, 2**40).bind(2**32); x * x // 7", "64 bits"},
      {"x = Variable('x', -90, 90).bind(-80); x ** 11", "64 bits"},
      {"x = Variable('x', 0, 90).bind(63); 1 << x", "64 bits"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *kernel = g_strconcat("a = Tensor.empty(2, 2)\n", CASES[i][0], NULL);
    g_autoptr(Recipe) recipe = test_recipe(kernel, "");
    g_autoptr(GError) error = NULL;
    g_autoptr(Compilation) compilation = compile(recipe, NULL, &error);
    if (error == NULL || !g_regex_match_simple(":2:\\d+: ", error->message, 0, 0) ||
        strstr(error->message, CASES[i][1]) == NULL)
      g_error("%s\n%s", CASES[i][0], error != NULL ? error->message : "is accepted");
  }
}
