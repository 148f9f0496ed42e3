/* Passes and their transforms, as a trace and the commands show them. */
#include "core/debug/bisect/bisect.h"
#include "core/trace/file.h"
#include "tests/support/kernel.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define KERNEL "out = Tensor.empty(8, 64, dtype=dtypes.int32) * 3"
#define OWN_PASS \
  "# Shifts for products.\npass mine after symbolic\nr: (x:int32) * 3 => (x << 1) + x\n"

static Compilation *compile_with(const char *rules, const char *options) {
  g_autoptr(Recipe) recipe = test_recipe(KERNEL, options);
  g_ptr_array_add(recipe->user_rules, text_file_new("mine.rules", rules));
  g_autoptr(GError) error = NULL;
  Compilation *compilation = compile(recipe, &(CompileHooks){.keep_trace = TRUE}, &error);
  g_assert_no_error(error);
  return compilation;
}

static const char *rule_at(const Trace *trace, guint32 step) {
  return trace_rule(trace, trace_firing(trace, step)->rule)->name;
}

TEST("/rewrite/passes/every-pass-of-a-trace-is-described") {
  g_autoptr(Compilation) compilation = compile_with(OWN_PASS, "--target opencl --opt upcast:1:4");
  g_autoptr(GHashTable) descriptions = trace_pass_descriptions(compilation->trace);
  for (guint32 i = 0; i < trace_n_passes(compilation->trace); i++)
    g_assert_nonnull(g_hash_table_lookup(descriptions, trace_pass(compilation->trace, i)->name));
  g_assert_cmpstr(g_hash_table_lookup(descriptions, "mine"), ==, "Shifts for products.");
}

TEST("/rewrite/passes/an-option-names-its-firings") {
  g_autoptr(Compilation) compilation = compile_with("", "--opt upcast:1:16,swap:0:1");
  const Trace *trace = compilation->trace;
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TracePass *pass = trace_pass(trace, trace_firing(trace, step)->pass);
    if (g_str_equal(pass->name, "optimise"))
      g_string_append_printf(names, "%s ", rule_at(trace, step));
    else if (pass->depth > 0 && g_str_equal(trace_pass(trace, pass->parent)->name, "optimise"))
      g_assert_cmpstr(pass->name, ==, rule_at(trace, step));
  }
  g_assert_cmpstr(names->str, ==, "upcast:1:16 swap:0:1 ");
  g_assert_cmpstr(rule_at(trace, trace_n_steps(trace)), ==, "linearize");
}

TEST("/rewrite/passes/a-transform-is-found-and-disabled-by-either-name") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", KERNEL);
  sandbox_run(sandbox, 0, "uopviz --find rule:upcast k.uop --opt upcast:1:16");
  assert_contains(sandbox->out, "upcast:1:16");
  for (guint i = 0; i < 2; i++) {
    sandbox_run(sandbox, 0, "uopviz --trace k.uop --opt upcast:1:16 --disable %s",
                i == 0 ? "upcast" : "upcast:1:16");
    g_assert_null(strstr(sandbox->out, "axis=upcast"));
  }
}

TEST("/rewrite/passes/a-pipeline-that-cannot-work-says-where") {
  const char *const cases[][2] = {{"drop indices", "after pass symbolic"},
                                  {"drop linearize", "no pass linearized"},
                                  {"drop index_types", "after pass linearize"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Compilation) compilation = compile_with(cases[i][0], "--opt none");
    g_autoptr(GError) error = NULL;
    g_assert_false(compilation_is_runnable(compilation, &error));
    assert_contains(error->message, cases[i][1]);
  }
}

TEST("/rewrite/passes/without-any-one-pass-a-kernel-is-right-or-refused") {
  g_autoptr(RuleBook) book = recipe_load_rules(NULL, NULL);
  guint count = 0, n_runnable = 0;
  const Pass *passes = rule_book_passes(book, &count);
  for (guint i = 0; i < count; i++) {
    g_autofree char *rules = g_strconcat("drop ", passes[i].name, NULL);
    g_autoptr(Recipe) recipe = test_recipe(
        "a = Tensor.empty(4, 8); out = a.flip(0) - a.max(1, keepdim=True)", "--target cpu-sse");
    g_ptr_array_add(recipe->user_rules, text_file_new("mine.rules", rules));
    g_autoptr(Compilation) compilation = compile(recipe, &(CompileHooks){.keep_trace = TRUE}, NULL);
    g_assert_nonnull(compilation);
    if (!compilation_is_runnable(compilation, NULL))
      continue;
    n_runnable++;
    g_autoptr(Bisection) bisection =
        bisect_trace(compilation->trace, &(BisectOptions){compilation->program});
    if (bisection_first(bisection) != NULL)
      g_test_fail_printf("%s changes the result", rules);
  }
  g_assert_true(n_runnable > 0 && n_runnable < count);
}

/* A trace whose built-in rules call a helper that this release lacks. */
static void write_old_trace(Sandbox *sandbox) {
  g_autoptr(Compilation) compilation =
      compile_with("mine: (x:int32) * 3 => (x << 1) + x", "--opt none");
  Recipe *recipe = compilation->recipe;
  g_ptr_array_add(recipe->builtin_rules,
                  text_file_new("old.rules", "gone: GEP => no_longer(root)"));
  g_ptr_array_add(recipe->disabled, g_strdup("gone"));
  g_autoptr(GBytes) encoded = recipe_encode(recipe);
  trace_set_attachment(compilation->trace, "recipe", encoded);
  g_autoptr(GBytes) bytes = trace_file_encode(compilation->trace);
  g_autofree char *path = sandbox_path(sandbox, "old.uoptrace");
  g_assert_true(g_file_set_contents(path, g_bytes_get_data(bytes, NULL),
                                    (gssize)g_bytes_get_size(bytes), NULL));
}

TEST("/rewrite/passes/an-old-trace-reruns-with-todays-rules-and-the-users") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  write_old_trace(sandbox);
  sandbox_run(sandbox, 0, "uopviz --stats old.uoptrace");
  g_assert_cmpstr(sandbox->err, ==, "");
  const char *const reruns[] = {"--run --backend interp --check --repeat 1", "--why-not mine",
                                "--find rule:mine --opt upcast:1:4"};
  for (gsize i = 0; i < G_N_ELEMENTS(reruns); i++) {
    sandbox_run(sandbox, 0, "uopviz old.uoptrace %s", reruns[i]);
    assert_contains(sandbox->err, "whose own are used instead, with the user's rules");
    assert_contains(sandbox->err, "no longer a rule gone");
  }
  assert_contains(sandbox->out, "mine");
}
