#include "core/debug/map/map.h"

#include "core/debug/map/repeats.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"
#include "tests/tinygrad/traces.h"

static guint32 find_wire(const KernelMap *map, guint32 from, guint32 to) {
  for (guint32 i = 0; i < map->wires->len; i++)
    if (map_wire(map, i)->from == from && map_wire(map, i)->to == to)
      return i;
  g_error("there is no wire from %d to %d", (gint)from, (gint)to);
}

static void assert_buffer(const KernelMap *map, guint32 wire, const char *expected) {
  const ScheduleBuffer *buffer = map_buffer(map, map_wire(map, wire)->buffer);
  g_autofree char *type = map_buffer_type(buffer), *text = g_strjoin(" ", buffer->name, type, NULL);
  g_assert_cmpstr(text, ==, expected);
}

TEST("/map/ours-has-the-users-names-and-lines") {
  g_autoptr(Compilation) compilation =
      test_compile("x = Tensor.empty(4, 6)\nw = Tensor.empty(6, 8)\nh = (x @ w).relu()\n"
                   "out = h - h.max(1, keepdim=True)\n",
                   NULL);
  g_autoptr(KernelMap) map = kernel_map_new(compilation->trace);
  g_assert_cmpuint(map->boxes->len, ==, 3);
  g_assert_cmpstr(map_box(map, 0)->formula, ==, "relu(sum(x * w))");
  g_assert_true(g_str_has_suffix(map_box(map, 0)->origin, ":3"));
  g_assert_true(g_str_has_suffix(map_box(map, 2)->origin, ":4"));
  g_assert_cmpstr(map_box(map, 2)->options, ==, program_kernel(compilation->program, 2)->options);
  assert_buffer(map, find_wire(map, MAP_OUTSIDE, 0), "x float32 (4, 6)");
  assert_buffer(map, find_wire(map, 2, MAP_OUTSIDE), "out float32 (4, 8)");

  g_auto(BufferCause) cause = kernel_map_explain(map, find_wire(map, 1, 2));
  const TraceFiring *firing = trace_firing(compilation->trace, cause.step);
  g_assert_cmpstr(trace_rule(compilation->trace, firing->rule)->name, ==,
                  "split_repeated_reduction");
  g_assert_cmpstr(trace_node(compilation->trace, cause.node)->op, ==, "CONTIGUOUS");
  assert_contains(cause.reason, "broadcast");
}

TEST("/map/a-buffer-that-the-user-asked-for") {
  g_autoptr(Compilation) compilation =
      test_compile("a = Tensor.empty(4)\nout = (a + 1).contiguous() / a\n", NULL);
  g_autoptr(KernelMap) map = kernel_map_new(compilation->trace);
  g_auto(BufferCause) cause = kernel_map_explain(map, find_wire(map, 0, 1));
  assert_contains(cause.reason, "contiguous()");
}

#define LAYER "h = (h - h.max(1, keepdim=True)).contiguous()\n"

TEST("/map/layers-fold") {
  g_autoptr(Compilation) compilation = test_compile(
      "x = Tensor.empty(4, 4)\nh = (x * 2).contiguous()\n" LAYER LAYER LAYER LAYER LAYER
      "out = h.sum()\n",
      NULL);
  g_autoptr(KernelMap) map = kernel_map_new(compilation->trace);
  g_assert_cmpuint(map->repeats->len, ==, 1);
  g_assert_cmpmem(map_repeat(map, 0), sizeof(MapRepeat), (&(MapRepeat){1, 2, 5}),
                  sizeof(MapRepeat));
}

TEST("/map/repeats-nest-and-do-not-overlap") {
  const char *text = "xabbbcabbbcabbbcyzyzyq";
  guint64 symbols[32];
  for (guint i = 0; text[i] != '\0'; i++)
    symbols[i] = (guint64)text[i];
  g_autoptr(GArray) repeats = find_repeats(symbols, (guint32)strlen(text));
  const MapRepeat expected[] = {{1, 5, 3, 0}, {2, 1, 3, 1}, {16, 2, 2, 0}};
  g_assert_cmpmem(repeats->data, repeats->len * sizeof(MapRepeat), expected, sizeof expected);
}

TEST("/map/tinygrad-calls-have-their-kernels") {
  static const char *const CASES[][2] = {{"product-0.12", "sum(a * a)"},
                                         {"sigmoid-gradient-2026-08", "exp(-a)"}};
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Trace) trace = recorded_trace(CASES[i][0]);
    g_autoptr(KernelMap) map = kernel_map_new(trace);
    const MapBox *box = map_box(map, 0);
    g_assert_cmpuint(map->boxes->len, ==, 1);
    assert_contains(box->formula, CASES[i][1]);
    assert_buffer(map, find_wire(map, MAP_OUTSIDE, 0), "buffer0 float32 (3, 4)");
    g_autofree char *title =
        schedules_title(map->schedules, schedule_call(map->schedules, box->call)->node);
    g_autofree char *expected =
        g_strdup_printf("%s (kernel 0)", trace_group(trace, box->group)->name);
    g_assert_cmpstr(title, ==, expected);
  }
}

TEST("/map/an-assignment-that-reads-its-own-buffer") {
  g_autoptr(Trace) trace = recorded_trace("assign-2026-08");
  g_autoptr(KernelMap) map = kernel_map_new(trace);
  g_auto(BufferCause) cause = kernel_map_explain(map, find_wire(map, 0, 1));
  assert_contains(cause.reason, "reads the buffer that it is assigned to");
  g_assert_cmpstr(trace_node(trace, trace_firing(trace, cause.step)->before)->op, ==, "STORE");
}

TEST("/map/a-loop-of-schedules") {
  const char *const names[] = {"steps-2026-08", "steps-0.12"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(Trace) trace = recorded_trace(names[i]);
    g_autoptr(KernelMap) map = kernel_map_new(trace);
    g_assert_cmpmem(map->repeats->data, map->repeats->len * sizeof(MapRepeat),
                    (&(MapRepeat){2, 3, 2}), sizeof(MapRepeat));
    g_assert_cmpuint(map_box(map, 0)->kind, ==, CALL_COPY);
    g_assert_cmpuint(map_box(map, 6)->kernel, ==, map_box(map, 3)->kernel);
    g_assert_cmpstr(map_box(map, 6)->formula, ==, "(a - b) * sum(c)");
    g_assert_cmpuint(map_box(map, 12)->n_devices, ==, 2);
    /* The second turn's schedule came from the cache, so its cause is in the first. */
    g_auto(BufferCause) first = kernel_map_explain(map, find_wire(map, 2, 3));
    g_auto(BufferCause) again = kernel_map_explain(map, find_wire(map, 5, 6));
    g_auto(BufferCause) between = kernel_map_explain(map, find_wire(map, 4, 6));
    g_assert_cmpstr(trace_pass(trace, first.pass)->name, ==, "apply rangeify");
    assert_contains(first.reason, "It is broadcast");
    g_assert_cmpuint(again.step, ==, first.step);
    assert_contains(between.reason, "realizes it");
  }
}

TEST("/map/the-librarys-functions-keep-their-names") {
  g_autoptr(Compilation) compilation =
      test_compile("x = Tensor.empty(4)\nout = (x.exp() - x.T.tanh()).sigmoid() / x.erf()\n", NULL);
  g_autoptr(KernelMap) map = kernel_map_new(compilation->trace);
  g_assert_cmpstr(map_box(map, 0)->formula, ==, "sigmoid(exp(x) - tanh(x)) / erf(x)");
}

TEST("/map/a-kernel-that-nothing-calls-has-a-box") {
  g_autoptr(Trace) trace = trace_new("tinygrad");
  trace_begin_group(trace, "alone", 0);
  trace_begin_pass(trace, "pass", "", ORDER_POST,
                   trace_add_node(trace, &(TraceNode){"SINK", "void"}));
  trace_finish(trace);
  g_autoptr(KernelMap) map = kernel_map_new(trace);
  g_assert_cmpuint(map->boxes->len, ==, 1);
  g_assert_cmpstr(map_box(map, 0)->name, ==, "alone");
  g_assert_cmpuint(map_box(map, 0)->call, ==, TRACE_NONE);
}
