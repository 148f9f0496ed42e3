/* A node's history between a tensor and its kernel. An op that a program has only once, and that no
 * rule changes, must be the same op at both ends. */
#include "core/debug/history/history.h"
#include "tests/debug/recorded.h"
#include "tests/support/test.h"

static TraceId only_node(const Trace *trace, TraceId root, const char *op) {
  g_autoptr(GArray) nodes = trace_toposort(trace, root);
  TraceId found = TRACE_NONE;
  for (guint i = 0; i < nodes->len; i++) {
    if (g_str_equal(trace_node(trace, ids_at(nodes, i))->op, op)) {
      g_assert_cmpuint(found, ==, TRACE_NONE);
      found = ids_at(nodes, i);
    }
  }
  g_assert_cmpuint(found, !=, TRACE_NONE);
  return found;
}

static guint32 kernel_entered(const Trace *trace, const GArray *events) {
  for (guint i = 0; i < events->len; i++) {
    const HistoryEvent *event = &g_array_index(events, HistoryEvent, i);
    if (event->how == HOW_ENTERS)
      return trace_group(trace, trace_pass(trace, event->pass)->group)->kernel;
  }
  return TRACE_NONE;
}

static guint32 last_step_of_kernel(const Trace *trace, guint32 kernel) {
  const TraceGroup *group = group_of_kernel(trace, kernel);
  guint32 pass = group->first_pass;
  while (trace_pass(trace, pass)->output != last_graph_of_kernel(trace, kernel))
    pass++;
  return trace_pass(trace, pass)->end_step - 1;
}

/* Returns what the tensor is in the kernel's last graph. */
static TraceId check_future(Trace *trace, TraceId tensor, guint32 kernel) {
  g_autoptr(History) history = history_of(trace, tensor, TRACE_NONE, NULL);
  g_assert_cmpuint(kernel_entered(trace, history->becomes), ==, kernel);
  TraceId last = g_array_index(history->becomes, HistoryEvent, history->becomes->len - 1).node;
  g_autoptr(IdMap) graph = id_map_of_graph(trace, last_graph_of_kernel(trace, kernel));
  g_assert_true(id_map_has(graph, last));
  return last;
}

static void check_both_ways(Trace *trace, const char *op, guint32 kernel) {
  TraceId tensor = only_node(trace, trace_pass(trace, 0)->input, op);
  TraceId last = check_future(trace, tensor, kernel);
  guint32 end = last_step_of_kernel(trace, kernel);
  g_assert_cmpuint(history_follow(trace, tensor, 0, end), ==, last);
  if (g_str_equal(trace_node(trace, last)->op, "VECTORIZE"))
    last = trace_node(trace, last)->src[0];
  g_assert_cmpstr(trace_node(trace, last)->op, ==, op);
  g_autoptr(History) history = history_of(trace, last, end, NULL);
  g_assert_cmpuint(kernel_entered(trace, history->made), ==, kernel);
  g_assert_cmpuint(history->ancestor, ==, tensor);
  g_assert_cmpuint(history_follow(trace, last, end, 0), ==, tensor);
}

TEST("/debug/stages/tinygrad") {
  g_autoptr(Trace) product = recorded_trace("product-0.12");
  check_both_ways(product, "MUL", 0);
  g_autoptr(Trace) sigmoid = recorded_trace("sigmoid-gradient-2026-08");
  check_both_ways(sigmoid, "EXP2", 0);
}

/* The sum goes to a temporary, which a second kernel copies back. */
TEST("/debug/stages/the-kernel-that-computes-it") {
  g_autoptr(Trace) trace = recorded_trace("assign-2026-08");
  check_future(trace, only_node(trace, trace_pass(trace, 0)->input, "ADD"), 0);
}

TEST("/debug/stages/a-reduction-goes-on") {
  g_autoptr(Trace) trace = recorded_trace("product-0.12");
  TraceId tensors = trace_pass(trace, 0)->input;
  TraceId sum = check_future(trace, only_node(trace, tensors, "REDUCE_AXIS"), 0);
  g_assert_cmpstr(trace_node(trace, sum)->op, ==, "ADD");
}

TEST("/debug/stages/our-own") {
  const char *kernel = "a = Tensor.empty(8, 16)\n"
                       "b = a.sqrt().sum(1, keepdim=True)\n"
                       "out = (a - b).trunc()\n";
  const char *const options[] = {"--opt none", "--target cpu-avx2",
                                 "--target cpu-avx2 --scalarize"};
  for (guint i = 0; i < G_N_ELEMENTS(options); i++) {
    g_autoptr(Trace) trace = compiled_trace(kernel, NULL, options[i]);
    check_both_ways(trace, "SQRT", 0);
    check_both_ways(trace, "TRUNC", 1);
    check_future(trace, only_node(trace, trace_pass(trace, 0)->input, "REDUCE_AXIS"), 0);
  }
}

TEST("/debug/stages/what-is-folded-away-enters-no-kernel") {
  g_autoptr(Trace) trace = compiled_trace("a = Tensor.empty(8)\nout = a.sqrt().sin() + a\n",
                                          "drop: SIN(_) => 0.5\n", "");
  TraceId root = only_node(trace, trace_pass(trace, 0)->input, "SQRT");
  g_autoptr(History) history = history_of(trace, root, TRACE_NONE, NULL);
  g_assert_cmpuint(history->becomes->len, ==, 1);
  g_assert_cmpint(g_array_index(history->becomes, HistoryEvent, 0).how, ==, HOW_REMOVED);
}

/* As the window does it: one step at a time, and waiting while a pass shows something else. */
TEST("/debug/stages/a-selection-survives-each-step") {
  g_autoptr(Trace) trace = recorded_trace("sigmoid-gradient-2026-08");
  TraceId node = only_node(trace, trace_pass(trace, 0)->input, "EXP2");
  guint32 seen = 0, end = last_step_of_kernel(trace, 0);
  for (guint32 step = 1; step <= end; step++) {
    TraceId next = history_follow(trace, node, seen, step);
    node = next != TRACE_NONE ? next : node;
    seen = next != TRACE_NONE ? step : seen;
  }
  g_assert_cmpuint(seen, ==, end);
  g_assert_cmpstr(trace_node(trace, node)->op, ==, "EXP2");
}
