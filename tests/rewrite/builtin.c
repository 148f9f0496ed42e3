/* The built-in rules as a whole. */
#include "core/compiler/pipeline/vocabulary.h"
#include "core/debug/bisect/bisect.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"

static gboolean has_rule_in(const RuleBook *book, const char *set) {
  for (guint i = 0; i < rule_book_size(book); i++)
    if (rule_book_sets_hold(book, set, rule_book_rule(book, i)))
      return TRUE;
  return FALSE;
}

TEST("/rewrite/builtin/every-pass-is-described-and-runs-sets-that-have-rules") {
  g_autoptr(RuleBook) book = recipe_load_rules(NULL, NULL);
  guint count = 0;
  const Pass *passes = rule_book_passes(book, &count);
  g_assert_cmpuint(count, >, 0);
  for (const Pass *pass = passes; pass < passes + count; pass++) {
    g_assert_true(g_str_has_suffix(pass->description, "."));
    g_auto(GStrv) sets = g_strsplit(pass->rule_sets, " ", -1);
    for (GStrv set = sets; *set != NULL; set++)
      if (!g_str_equal(*set, "user") && !has_rule_in(book, *set))
        g_test_fail_printf("pass %s runs the set %s, which has no rule", pass->name, *set);
  }
}

TEST("/rewrite/builtin/every-helper-is-called-and-has-its-source") {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)text_file_free);
  builtin_rule_files(files);
  g_autoptr(GString) rules = g_string_new(NULL);
  for (guint i = 0; i < files->len; i++)
    g_string_append(rules, ((const TextFile *)files->pdata[i])->text);
  for (const Helper *const *helper = compiler_helpers; *helper != NULL; helper++) {
    g_autofree char *call = g_strdup_printf(" %s(", (*helper)->name);
    g_autofree char *head = g_strdup_printf("\nHELPER(%s,", (*helper)->name);
    g_autofree char *source = helper_source_for(call);
    assert_contains(rules->str, call);
    assert_contains(source, head);
    g_assert_true(g_str_has_prefix(source, "/* core/compiler/") &&
                  g_str_has_suffix(source, "\n}\n"));
  }
  g_autofree char *with_callees = helper_source_for("r: x // C => divide_in_stages(root)");
  assert_contains(with_callees, "static gint64 find_stage(");
  g_assert_null(strstr(with_callees, "with_signs_flipped"));
}

/* A transform's firings may have names of their own. */
static gboolean is_firing_of(const Trace *trace, guint32 step, const Rule *rule) {
  const TraceRule *fired = trace_rule(trace, trace_firing(trace, step)->rule);
  return fired->line == rule->line && g_str_equal(fired->file, rule->source->name);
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
  g_autoptr(Bisection) bisection = bisect_trace(trace, &(BisectOptions){compilation->program});
  if (bisection_first(bisection) != NULL)
    return g_strdup_printf("step %u changes a value", bisection_first(bisection)->step);
  for (guint32 step = 1; step <= trace_n_steps(trace); step++)
    if (is_firing_of(trace, step, rule) &&
        (bisection->judgements[step] == JUDGED_RIGHT || rule->promise == PROMISE_FAST_MATH))
      return NULL;
  return g_strdup("it does not fire, or none of its firings could be judged");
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
