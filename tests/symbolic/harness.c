#include "tests/symbolic/harness.h"

#include "core/eval/eval.h"
#include "core/ir/graph.h"
#include "core/ir/text.h"
#include "tests/support/kernel.h"

Bench *bench_new(void) {
  g_autoptr(GError) error = NULL;
  Bench *bench = g_new0(Bench, 1);
  bench->book = recipe_load_rules(NULL, &error);
  g_assert_no_error(error);
  bench_reset(bench);
  return bench;
}

void bench_reset(Bench *bench) {
  g_clear_pointer(&bench->rewriter, rewriter_free);
  g_clear_pointer(&bench->store, store_free);
  bench->store = store_new();
  bench->rewriter = rewriter_new(bench->store, bench->book, NULL);
}

void bench_free(Bench *bench) {
  rewriter_free(bench->rewriter);
  store_free(bench->store);
  rule_book_free(bench->book);
  g_free(bench);
}

Node *bench_rewrite(Bench *bench, const char *rule_sets, Node *root) {
  g_autoptr(GError) error = NULL;
  Node *result = rewriter_run(bench->rewriter, "test", rule_sets, ORDER_POST, root, &error);
  if (error != NULL)
    g_printerr("%s", ir_text(root));
  g_assert_no_error(error);
  return result;
}

static Value assigned(Node *leaf, guint lane, gpointer data) {
  const Assignment *assignment = data;
  for (guint i = 0; i < assignment->count; i++)
    if (assignment->leaves[i] == leaf)
      return assignment->values[i];
  g_error("a %s has no value", op_name(leaf->op));
}

Value value_of(Node *node, guint lane, const Assignment *assignment, gboolean *undefined) {
  return eval_expression(node, lane, assigned, (gpointer)assignment, undefined);
}

void fail_on_difference(Node *before, Node *after, const Assignment *assignment) {
  GString *values = g_string_new(NULL);
  for (guint i = 0; i < assignment->count; i++) {
    g_string_append_printf(values, " %s=", node_describe(assignment->leaves[i]));
    value_append(values, node_scalar(assignment->leaves[i]), assignment->values[i]);
  }
  g_error("these differ at%s\n%s\n%s", values->str, ir_text(before), ir_text(after));
}

guint count_op(Node *root, Op op) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  guint count = 0;
  for (guint i = 0; i < nodes->len; i++)
    count += nodes_at(nodes, i)->op == op;
  return count;
}

Simplified simplify_kernel(const char *kernel, const char *options, const char *rule_sets) {
  g_autoptr(Recipe) recipe = test_recipe(kernel, options);
  g_autoptr(GError) error = NULL;
  Compilation *compilation = compile_with_rule_sets(recipe, rule_sets, NULL, &error);
  g_assert_no_error(error);
  g_assert_no_error(compilation->failure);
  return (Simplified){compilation, compilation->program->graph->src[0]};
}

void simplified_clear(Simplified *simplified) {
  compilation_free(simplified->compilation);
}
