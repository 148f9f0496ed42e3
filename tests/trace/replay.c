#include "core/trace/replay.h"

#include "core/debug/dialects.h"
#include "core/trace/walk.h"
#include "tests/support/test.h"
#include "tests/trace/sample.h"

/* One pass over (x + 0) * 2 with the rules x + 0 => x and x * 2 => x << 1. */
typedef struct {
  Trace *trace;
  TraceId x, y, sum, root, product, shift;
} Scene;

static Scene scene_new(PassOrder order) {
  Scene scene = {sample_new()};
  Trace *trace = scene.trace;
  scene.x = sample_variable(trace, "x");
  scene.y = sample_variable(trace, "y");
  scene.sum = sample_binary(trace, "ADD", scene.x, sample_number(trace, 0));
  scene.root = sample_binary(trace, "MUL", scene.sum, sample_number(trace, 2));
  scene.product = sample_binary(trace, "MUL", scene.x, sample_number(trace, 2));
  scene.shift = sample_binary(trace, "SHL", scene.x, sample_number(trace, 1));
  trace_begin_pass(trace, "pass", "", order, scene.root);
  trace_add_firing(trace, 0, scene.sum, scene.x);
  trace_add_firing(trace, 1, scene.product, scene.shift);
  return scene;
}

TEST("/trace/replay/each-order") {
  const char *const expected[] = {[ORDER_POST] = "x << y",
                                  [ORDER_PRE] = "x << y",
                                  [ORDER_POST_ONCE] = "x << 1",
                                  [ORDER_PRE_ONCE] = "x * 2"};
  for (PassOrder order = 0; order < G_N_ELEMENTS(expected); order++) {
    Scene scene = scene_new(order);
    g_autoptr(Trace) trace = scene.trace;
    trace_add_firing(trace, 0, sample_number(trace, 1), scene.y);
    trace_finish(trace);
    assert_infix(trace, replay_step(trace, 0), "(x + 0) * 2");
    assert_infix(trace, replay_step(trace, 1), "x * 2");
    assert_infix(trace, replay_step(trace, 2), order == ORDER_PRE_ONCE ? "x * 2" : "x << 1");
    assert_infix(trace, replay_step(trace, 3), expected[order]);
    g_assert_cmpuint(trace_pass(trace, 0)->output, ==, replay_step(trace, 3));
    g_assert_cmpuint(trace_pass(trace, 0)->output, <, trace_n_nodes(trace));
  }
}

TEST("/trace/replay/change-and-follow") {
  Scene scene = scene_new(ORDER_POST);
  g_autoptr(Trace) trace = scene.trace;
  trace_finish(trace);
  g_autoptr(Change) change = replay_change(trace, 1);
  g_assert_cmpuint(change->old_node, ==, scene.sum);
  g_assert_cmpuint(change->new_node, ==, scene.x);
  guint n_renamed = 0;
  for (TraceId id = 0; trace_has_node(scene.trace, id); id++)
    n_renamed += id_map_has(change->renamed, id);
  g_assert_cmpuint(n_renamed, ==, 2);
  g_assert_cmpuint(id_map_get(change->renamed, scene.root), ==, scene.product);

  g_assert_cmpuint(replay_follow(trace, scene.root, 0, 2), ==, scene.shift);
  g_assert_cmpuint(replay_follow(trace, scene.shift, 2, 0), ==, scene.root);
  g_assert_cmpuint(replay_follow(trace, scene.x, 2, 0), ==, scene.x);
  g_assert_cmpuint(replay_follow(trace, sample_number(trace, 0), 0, 1), ==, TRACE_NONE);
}

TEST("/trace/replay/loops") {
  g_autoptr(Trace) trace = sample_new();
  TraceId x = sample_variable(trace, "x"), y = sample_variable(trace, "y");
  trace_begin_pass(trace, "cycle", "", ORDER_POST, x);
  trace_add_firing(trace, 0, x, y);
  trace_add_firing(trace, 1, y, x);
  trace_end_pass(trace, x, 0);
  trace_begin_pass(trace, "growth", "", ORDER_PRE, x);
  trace_add_firing(trace, 0, x, sample_binary(trace, "ADD", x, y));
  trace_finish(trace);
  assert_infix(trace, replay_step(trace, 1), "y");
  assert_infix(trace, replay_step(trace, 2), "x");
  assert_infix(trace, replay_step(trace, 3), "x + y");
}

TEST("/trace/replay/long-chain") {
  g_autoptr(Trace) trace = sample_new();
  TraceId x = sample_variable(trace, "x"), y = sample_variable(trace, "y"), root = x;
  for (guint i = 0; i < 100000; i++)
    root = sample_binary(trace, "ADD", root, y);
  trace_begin_pass(trace, "pass", "", ORDER_POST, root);
  trace_add_firing(trace, 0, x, y);
  trace_end_pass(trace, root, 0);
  trace_finish(trace);
  g_autoptr(GArray) nodes = trace_toposort(trace, replay_step(trace, 1));
  g_assert_cmpuint(nodes->len, ==, 100001);
  g_assert_cmpuint(ids_at(nodes, 0), ==, y);
}

static void check_outputs(Trace *trace) {
  for (guint32 i = 0; i < trace_n_passes(trace); i++)
    g_assert_cmpuint(replay_pass(trace, i, trace_n_steps(trace)), ==, trace_pass(trace, i)->output);
}

TEST("/trace/replay/examples-reach-their-outputs") {
  sample_each_example(check_outputs);
}

/* Each step's graph, renamed as the step says, is the next. */
static void check_changes(Trace *trace) {
  for (guint32 step = 1; step <= trace_n_steps(trace); step += 1 + trace_n_steps(trace) / 40) {
    g_autoptr(Change) change = replay_change(trace, step);
    g_autoptr(IdMap) old = id_map_of_graph(trace, change->old_root);
    g_assert_true(id_map_has(old, change->old_node));
    g_assert_cmpuint(change->new_root, ==, replay_step(trace, step));
    TraceId renamed = id_map_get(change->renamed, change->old_root);
    g_assert_cmpuint(renamed != TRACE_NONE ? renamed : change->old_root, ==, change->new_root);
  }
}

TEST("/trace/replay/examples-change-as-told") {
  sample_each_example(check_changes);
}

static gpointer replay_everything(gpointer trace) {
  GArray *roots = ids_new();
  for (guint32 step = 0; step <= trace_n_steps(trace); step++)
    ids_add(roots, replay_step(trace, step));
  return roots;
}

TEST("/trace/replay/threads-agree") {
  g_autoptr(Trace) trace = sample_new();
  TraceId root = sample_variable(trace, "x");
  for (int i = 0; i < 300; i++)
    root = sample_binary(trace, "ADD", root, sample_number(trace, i));
  trace_begin_pass(trace, "pass", "", ORDER_POST, root);
  for (int i = 0; i < 300; i++)
    trace_add_firing(trace, 0, sample_number(trace, i), sample_number(trace, -1 - i));
  trace_finish(trace);
  GThread *thread = g_thread_new("replay", replay_everything, trace);
  g_autoptr(GArray) mine = replay_everything(trace);
  g_autoptr(GArray) its = g_thread_join(thread);
  g_assert_cmpmem(mine->data, mine->len * sizeof(TraceId), its->data, its->len * sizeof(TraceId));
}
