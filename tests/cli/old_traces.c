/* A trace of each format version must open whole, and run, in every release. The files in fixtures/
 * are never written again. */
#include "core/base/file.h"
#include "core/program/recipe.h"
#include "core/trace/file.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static char *fixture_path(guint version, const char *extension) {
  g_autofree char *name = g_strdup_printf("tests/cli/fixtures/v%u.%s", version, extension);
  return test_source_path(name);
}

static void list_nodes(GString *out, const Trace *trace) {
  for (TraceId id = 0; id < trace_n_nodes(trace); id++) {
    const TraceNode *node = trace_node(trace, id);
    g_string_append_printf(out, "node %u %s %s [%s]", id, node->op, node->dtype,
                           node->arg != NULL ? node->arg : "");
    for (guint32 i = 0; i < node->n_src; i++)
      g_string_append_printf(out, " %u", node->src[i]);
    g_string_append_c(out, '\n');
  }
}

static char *list_contents(const Trace *trace) {
  GString *out = g_string_new(NULL);
  list_nodes(out, trace);
  for (guint32 index = 0; index < trace_n_passes(trace); index++) {
    const TracePass *pass = trace_pass(trace, index);
    g_string_append_printf(out, "pass %s/%s %u %u %u\n", trace_group(trace, pass->group)->name,
                           pass->name, pass->depth, pass->input, pass->output);
  }
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    const TraceRule *rule = trace_rule(trace, firing->rule);
    g_string_append_printf(out, "step %u %s %s:%u %u %u\n", step, rule->name, rule->file,
                           rule->line, firing->before, firing->after);
  }
  return g_string_free(out, FALSE);
}

static void assert_keeps_its_recipe(Trace *trace) {
  g_autoptr(GBytes) encoded = trace_get_attachment(trace, "recipe");
  g_autoptr(Recipe) recipe = recipe_decode(encoded, NULL);
  assert_contains(recipe->source->text, "(a * 3).sum(1)");
  g_assert_cmpstr(recipe->target, ==, "cpu-sse");
  g_assert_cmpuint(recipe->seed, ==, 7);
  g_assert_true(g_hash_table_contains(recipe->inputs, "a"));
  g_assert_cmpstr(trace_rule(trace, trace_firing(trace, 1)->rule)->text, ==,
                  "triple: (x:floating) * 3 => x + x * 2");
  g_autoptr(GBytes) code = trace_get_attachment(trace, "code/0");
  g_autoptr(GBytes) run = trace_get_attachment(trace, "run");
  g_assert_true(code != NULL && run != NULL);
}

TEST("/cli/old-traces/open-whole") {
  for (guint version = 1; version <= TRACE_FORMAT_VERSION; version++) {
    g_autofree char *path = fixture_path(version, "uoptrace");
    g_autofree char *expected_path = fixture_path(version, "txt");
    g_autoptr(GBytes) bytes = file_read(path, NULL);
    g_autoptr(GBytes) expected = file_read(expected_path, NULL);
    g_autofree char *warning = NULL;
    g_autoptr(Trace) trace = trace_file_decode(path, bytes, &warning, NULL);
    g_assert_null(warning);
    g_autofree char *contents = list_contents(trace);
    g_assert_cmpstr(contents, ==, g_bytes_get_data(expected, NULL));
    assert_keeps_its_recipe(trace);
  }
}

TEST("/cli/old-traces/run-again") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  for (guint version = 1; version <= TRACE_FORMAT_VERSION; version++) {
    g_autofree char *path = fixture_path(version, "uoptrace");
    g_autofree char *quoted = g_shell_quote(path);
    sandbox_run(sandbox, 0, "uopviz --run %s --backend interp --check --repeat 1", quoted);
    assert_contains(sandbox->out, "[18.0, 45.0]");
  }
}
