#include "core/debug/history/history.h"

#include "core/trace/walk.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"
#include "tests/trace/sample.h"

static char *summarize(const GArray *events) {
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < events->len; i++) {
    const HistoryEvent *event = &g_array_index(events, HistoryEvent, i);
    g_string_append_printf(out, "%s%u:%s", i > 0 ? " " : "", event->step, how_name(event->how));
  }
  return g_string_free(out, FALSE);
}

static void assert_history(Trace *trace, TraceId node, const char *made, const char *becomes) {
  g_autoptr(History) history = history_of(trace, node, TRACE_NONE, NULL);
  g_autofree char *past = summarize(history->made), *future = summarize(history->becomes);
  g_assert_cmpstr(past, ==, made);
  g_assert_cmpstr(future, ==, becomes);
}

TEST("/trace/history/results-parts-rebuilds-and-nesting") {
  g_autoptr(Trace) trace = sample_new();
  TraceId x = sample_variable(trace, "x"), zero = sample_number(trace, 0),
          one = sample_number(trace, 1);
  TraceId sum = sample_binary(trace, "ADD", x, zero), root = sample_binary(trace, "MUL", sum, sum);
  TraceId square = sample_binary(trace, "MUL", x, x);
  TraceId draft = sample_binary(trace, "SHL", x, one), part = sample_binary(trace, "XOR", x, one);
  TraceId result = sample_binary(trace, "MAX", part, x);
  trace_set_origin(trace, root, (TraceOrigin){4, 1, 1});
  trace_begin_pass(trace, "first", "", ORDER_POST, root);
  trace_add_firing(trace, 0, sum, x);
  trace_end_pass(trace, square, 0);
  trace_begin_group(trace, "kernel", 0);
  trace_begin_pass(trace, "second", "", ORDER_POST, square);
  trace_begin_pass(trace, "nested", "", ORDER_POST, draft);
  trace_add_firing(trace, 0, draft, part);
  trace_end_pass(trace, part, 0);
  trace_add_firing(trace, 1, square, result);
  trace_finish(trace);

  assert_history(trace, result, "1:rebuilt 2:enters 3:result", "");
  assert_history(trace, part, "1:rebuilt 2:enters 2:result 3:inner", "");
  assert_history(trace, root, "", "1:rebuilt 2:enters 3:replaced");
  assert_history(trace, zero, "", "1:removed");
  assert_history(trace, draft, "1:rebuilt 2:enters", "2:replaced");
  g_autoptr(History) history = history_of(trace, part, 2, NULL);
  g_assert_cmpuint(history->written, ==, root);

  g_autoptr(GError) error = NULL;
  g_assert_null(history_of(trace, 1000, TRACE_NONE, &error));
  assert_contains(error->message, "node 1000");
}

TEST("/trace/history/a-loop-ends") {
  g_autoptr(Trace) trace = sample_new();
  TraceId x = sample_variable(trace, "x"), y = sample_variable(trace, "y");
  trace_begin_pass(trace, "cycle", "", ORDER_POST, x);
  trace_add_firing(trace, 0, x, y);
  trace_add_firing(trace, 1, y, x);
  trace_finish(trace);
  assert_history(trace, y, "1:result", "2:replaced");
}

static GArray *final_nodes(const Trace *trace, const TraceGroup *group) {
  guint32 last = group->first_pass + group->n_passes - 1;
  while (trace_pass(trace, last)->depth > 0)
    last--;
  return trace_toposort(trace, trace_pass(trace, last)->output);
}

static void check_reaches_source(Trace *trace, const IdMap *as_written, TraceId node) {
  g_autoptr(History) history = history_of(trace, node, TRACE_NONE, NULL);
  g_assert_true(id_map_has(as_written, history->ancestor));
  g_assert_cmpuint(history->written, !=, TRACE_NONE);
  for (guint i = 1; i < history->made->len; i++)
    g_assert_cmpuint(g_array_index(history->made, HistoryEvent, i - 1).step, <=,
                     g_array_index(history->made, HistoryEvent, i).step);
}

static void check_final_nodes(Trace *trace) {
  g_autoptr(IdMap) as_written = id_map_of_graph(trace, trace_pass(trace, 0)->input);
  guint checked = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    if (trace_group(trace, i)->kernel == TRACE_NONE)
      continue;
    g_autoptr(GArray) nodes = final_nodes(trace, trace_group(trace, i));
    for (guint n = 0; n < nodes->len; n++, checked++)
      check_reaches_source(trace, as_written, ids_at(nodes, n));
  }
  g_assert_cmpuint(checked, >, 0);
}

TEST("/trace/history/examples-reach-the-source") {
  sample_each_example(check_final_nodes);
}

TEST("/trace/history/names-the-line") {
  g_autoptr(Compilation) compilation = test_compile("a = Tensor.empty(8)\n"
                                                    "b = a.sqrt()\n"
                                                    "c = b.sin()\n"
                                                    "out = c + 1\n",
                                                    "--opt none");
  Trace *trace = compilation->trace;
  g_autoptr(GArray) nodes = final_nodes(trace, trace_group(trace, trace_n_groups(trace) - 1));
  guint found = 0;
  for (guint i = 0; i < nodes->len; i++) {
    if (!g_str_equal(trace_node(trace, ids_at(nodes, i))->op, "SQRT"))
      continue;
    g_autoptr(History) history = history_of(trace, ids_at(nodes, i), TRACE_NONE, NULL);
    g_assert_cmpuint(trace_origin(trace, history->written)->line, ==, 2);
    found++;
  }
  g_assert_cmpuint(found, ==, 1);
}

static TraceId find_user_of(const Trace *trace, const GArray *nodes, const char *op,
                            const char *source_op) {
  for (guint i = 0; i < nodes->len; i++) {
    const TraceNode *node = trace_node(trace, ids_at(nodes, i));
    for (guint32 j = 0; g_str_equal(node->op, op) && j < node->n_src; j++)
      if (g_str_equal(trace_node(trace, node->src[j])->op, source_op))
        return ids_at(nodes, i);
  }
  g_assert_not_reached();
}

/* Splitting a loop rebuilds every ADD in one firing. */
TEST("/trace/history/tells-apart-nodes-of-one-op") {
  g_autoptr(Compilation) compilation = test_compile("a = Tensor.empty(8, 16)\n"
                                                    "b = Tensor.empty(8, 16)\n"
                                                    "out = (a.sqrt() + b).relu().sum(0) + 7\n",
                                                    "--target cpu-avx2 --opt split:0:4");
  Trace *trace = compilation->trace;
  g_autoptr(GArray) first = trace_toposort(trace, trace_pass(trace, 0)->input);
  g_autoptr(GArray) last = final_nodes(trace, trace_group(trace, trace_n_groups(trace) - 1));
  g_autoptr(History) history =
      history_of(trace, find_user_of(trace, first, "ADD", "SQRT"), 0, NULL);
  const GArray *events = history->becomes;
  g_assert_cmpuint(g_array_index(events, HistoryEvent, events->len - 1).node, ==,
                   find_user_of(trace, last, "ADD", "SQRT"));
}
