/* The built-in rules as a whole. */
#include "core/debug/bisect/bisect.h"
#include "core/program/pass.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"

static void assert_sets_exist(const RuleBook *book, const Pass *table) {
  for (const Pass *pass = table; pass->name != NULL; pass++) {
    g_auto(GStrv) sets = g_strsplit(pass->rule_sets, " ", -1);
    for (GStrv set = sets; *set != NULL; set++)
      if (!rule_book_has_set(book, *set))
        g_test_fail_printf("pass %s runs the set %s, which no file defines", pass->name, *set);
  }
}

TEST("/rewrite/builtin/every-pass-runs-sets-that-exist") {
  g_autoptr(RuleBook) book = recipe_load_rules(NULL, NULL);
  assert_sets_exist(book, schedule_passes);
  assert_sets_exist(book, kernel_passes);
}

/* What is wrong with an example, or NULL. */
static char *example_problem(const Rule *rule, const Example *example) {
  g_autoptr(Recipe) recipe = test_recipe(example->kernel, example->options);
  recipe->fast_math |= rule->promise == PROMISE_FAST_MATH;
  g_autoptr(GError) error = NULL;
  g_autoptr(Compilation) compilation = compile(recipe, &(CompileHooks){.keep_trace = TRUE}, &error);
  if (compilation == NULL || compilation->failure != NULL)
    return g_strdup((compilation == NULL ? error : compilation->failure)->message);
  Trace *trace = compilation->trace;
  if (test_count_firings(trace, rule->name) == 0)
    return g_strdup("it does not fire");
  g_autoptr(Bisection) bisection = bisect_trace(trace, &(BisectOptions){compilation->program});
  if (bisection_first(bisection) != NULL)
    return g_strdup_printf("step %u changes a value", bisection_first(bisection)->step);
  for (guint32 step = 1; step <= trace_n_steps(trace); step++)
    if (trace_firing(trace, step)->rule == rule->index &&
        (bisection->judgements[step] == JUDGED_RIGHT || rule->promise == PROMISE_FAST_MATH))
      return NULL;
  return g_strdup("none of its firings could be judged");
}

TEST("/rewrite/builtin/every-rule-fires-on-its-example-and-keeps-the-value") {
  g_autoptr(RuleBook) book = recipe_load_rules(NULL, NULL);
  g_autoptr(GString) problems = g_string_new(NULL);
  for (guint i = 0; i < rule_book_size(book); i++) {
    const Rule *rule = rule_book_rule(book, i);
    if (rule->description[0] == '\0' || rule->n_examples == 0)
      g_string_append_printf(problems, "%s:%u: %s lacks a description or an example\n",
                             rule->source->name, rule->line, rule->name);
    for (guint k = 0; k < rule->n_examples; k++) {
      g_autofree char *problem = example_problem(rule, &rule->examples[k]);
      if (problem != NULL)
        g_string_append_printf(problems, "%s:%u: %s: %s\n", rule->source->name, rule->line,
                               rule->name, problem);
    }
  }
  g_printerr("%s", problems->str);
  g_assert_cmpuint(problems->len, ==, 0);
}
