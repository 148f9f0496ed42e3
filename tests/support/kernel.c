#include "tests/support/kernel.h"

#include "core/compiler/pipeline/options.h"

Recipe *test_recipe(const char *kernel, const char *options) {
  g_autoptr(GError) error = NULL;
  Recipe *recipe = recipe_new();
  recipe_set_source(recipe, "test.uop", kernel);
  recipe_parse_options(recipe, options, &error);
  g_assert_no_error(error);
  return recipe;
}

Compilation *test_compile_recipe(const Recipe *recipe) {
  g_autoptr(GError) error = NULL;
  Compilation *compilation = compile(recipe, &(CompileHooks){.keep_trace = TRUE}, &error);
  g_assert_no_error(error);
  if (compilation->failure != NULL)
    g_error("%s\nin:\n%s", compilation->failure->message, recipe->source->text);
  return compilation;
}

Compilation *test_compile(const char *kernel, const char *options) {
  g_autoptr(Recipe) recipe = test_recipe(kernel, options);
  return test_compile_recipe(recipe);
}

guint test_count_firings(const Trace *trace, const char *rule) {
  guint count = 0;
  for (guint32 step = 1; step <= trace_n_steps(trace); step++)
    count += g_str_equal(trace_rule(trace, trace_firing(trace, step)->rule)->name, rule);
  return count;
}
