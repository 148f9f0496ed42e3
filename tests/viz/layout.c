#include "core/trace/replay.h"
#include "tests/viz/fixtures.h"
#include "viz/compose/focus.h"
#include "viz/scene/motion.h"

static const Rect VIEWPORT = {0, 0, 900, 700};

static TraceId pick_recent(GRand *random, const GArray *values) {
  guint back = (guint)g_rand_int_range(random, 0, g_rand_boolean(random) ? 3 : (int)values->len);
  return g_array_index(values, TraceId, values->len - 1 - MIN(back, values->len - 1));
}

/* Loops that need not nest, long edges and shared values. */
static TraceId add_random_graph(Trace *trace, GRand *random, guint size) {
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(TraceId));
  TraceId ranges[5], value = make_buffer_node(trace, 0);
  for (guint i = 0; i < G_N_ELEMENTS(ranges); i++)
    ranges[i] = make_range_node(trace, i, 8);
  for (guint i = 1; i < size; i++) {
    g_array_append_val(values, value);
    TraceId a = pick_recent(random, values), b = pick_recent(random, values);
    TraceId range = ranges[g_rand_int_range(random, 0, G_N_ELEMENTS(ranges))];
    int kind = g_rand_int_range(random, 0, 6);
    if (kind == 0)
      value = NODE(trace, "INDEX", "float32", NULL, make_buffer_node(trace, i), range);
    else if (kind == 1)
      value = NODE(trace, "REDUCE", "float32", "ADD", value, range);
    else
      value = NODE(trace, "WHERE", "float32", NULL, a, b, value);
  }
  return value;
}

TEST("/viz/layout/random-graphs-are-tidy") {
  g_autoptr(GRand) random = test_random();
  g_autoptr(Worker) worker = layout_worker();
  for (guint round = 0; round < test_rounds(60); round++) {
    g_autoptr(Trace) trace = trace_new("uopviz");
    TraceId root = add_random_graph(trace, random, (guint)g_rand_int_range(random, 2, 120));
    g_autoptr(GArray) nodes = trace_toposort(trace, root);
    TraceId before = pick_recent(random, nodes);
    finish_with_firing(trace, root, before, make_chain(trace, 1000, 2));
    SceneRequest request = request_for(1, g_rand_boolean(random));
    request.moment = (Moment)g_rand_int_range(random, 0, 4);
    if (moment_is_pass(request.moment))
      request.pass = replay_pass_of_step(trace, request.step);
    request.selection = pick_recent(random, nodes);
    g_autoptr(Scene) scene = scene_for(trace, worker, request);
    g_assert_cmpuint(scene->focus, <, scene->n_boxes);
  }
}

TEST("/viz/layout/the-examples-are-tidy") {
  static const char *const NAMES[] = {"conv", "softmax"};
  g_autoptr(Worker) worker = layout_worker();
  for (guint i = 0; i < G_N_ELEMENTS(NAMES); i++) {
    g_autoptr(Trace) trace = example_trace(NAMES[i]);
    guint32 steps = trace_n_steps(trace);
    for (guint32 part = 0; part <= test_rounds(24); part++) {
      SceneRequest request = request_for(steps * part / test_rounds(24), part % 6 == 0);
      request.moment = (Moment)(part % 4);
      if (moment_is_pass(request.moment))
        request.pass = replay_pass_of_step(trace, request.step);
      scene_unref(scene_for(trace, worker, request));
    }
  }
}

static Trace *trace_of_shared_operand(guint n_users) {
  Trace *trace = trace_new("uopviz");
  TraceId shared = make_chain(trace, 0, 1), sum = shared;
  for (guint i = 0; i < n_users; i++)
    sum = NODE(trace, "ADD", "float32", NULL, sum, shared);
  finish_idle(trace, sum);
  return trace;
}

TEST("/viz/layout/users-of-one-value-share-its-wire") {
  g_autoptr(Trace) trace = trace_of_shared_operand(300);
  g_autoptr(Worker) worker = layout_worker();
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  g_assert_cmpuint(scene->n_boxes, ==, 302);
  g_assert_cmpuint(scene->n_wires, <, 4 * scene->n_boxes);
}

TEST("/viz/layout/a-graph-too-large-for-graphviz-is-still-shown-whole") {
  g_autoptr(GRand) random = test_random();
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = worker_new((const char *const[]){"/bin/false", NULL});
  finish_idle(trace, add_random_graph(trace, random, 500));
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  g_assert_cmpuint(scene->n_wires, >, 2000);
}

/* Failure */

TEST("/viz/layout/a-missed-deadline-gives-a-smaller-view-and-says-so") {
  g_autoptr(Trace) trace = trace_of_shared_operand(500);
  g_autoptr(Worker) worker = worker_new((const char *const[]){"/bin/sleep", "100", NULL});
  SceneRequest request = request_for(0, TRUE);
  request.deadline_ms = 10;
  g_autoptr(Scene) scene = scene_compose(trace, &request, worker, NULL);
  g_assert_cmpuint(scene->n_boxes, ==, FOCUS_BOXES);
  assert_contains(scene->notice, "nearest the change, of 502");
  assert_contains(scene->notice, "did not finish");
  assert_tidy(scene);
}

TEST("/viz/layout/without-graphviz-the-layout-is-plain") {
  g_autoptr(Trace) trace = trace_of_shared_operand(5);
  g_autoptr(Worker) worker = worker_new((const char *const[]){"/bin/false", NULL});
  SceneRequest request = request_for(0, FALSE);
  g_autoptr(Scene) scene = scene_compose(trace, &request, worker, NULL);
  g_assert_cmpuint(scene->n_boxes, ==, 7);
  assert_contains(scene->notice, "plain layout");
  assert_tidy(scene);
}

TEST("/viz/layout/a-cancelled-call-gives-no-scene") {
  g_autoptr(Trace) trace = trace_of_shared_operand(5);
  g_autoptr(Worker) worker = layout_worker();
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  SceneRequest request = request_for(0, TRUE);
  g_assert_null(scene_compose(trace, &request, worker, cancellable));
}

/* Motion */

static Point on_screen(Camera camera, const Box *box) {
  Rect rect = camera_to_viewport_rect(camera, box->rect);
  return (Point){rect_centre(rect).x, rect.y};
}

static void assert_still(Camera old, const Box *was, Camera new, const Box *is) {
  g_assert_cmpfloat_with_epsilon(on_screen(old, was).x, on_screen(new, is).x, 1);
  g_assert_cmpfloat_with_epsilon(on_screen(old, was).y, on_screen(new, is).y, 1);
}

TEST("/viz/motion/the-point-of-change-or-the-selection-stays-still") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  TraceId x = make_buffer_node(trace, 0), old = NODE(trace, "SIN", "float32", NULL, x);
  TraceId new = NODE(trace, "EXP2", "float32", NULL, NODE(trace, "LOG2", "float32", NULL, x));
  finish_with_firing(trace, NODE(trace, "SINK", "void", NULL, old), old, new);
  g_autoptr(Scene) first = scene_for(trace, worker, request_for(0, FALSE));
  g_autoptr(Scene) second = scene_for(trace, worker, request_for(1, FALSE));
  Framing framing = {camera_opening(first, 1, VIEWPORT), VIEWPORT, TRACE_NONE, TRUE, 1};
  g_autoptr(Transition) forward = transition_new(first, second, &framing);
  assert_still(framing.camera, box_with_op(first, "SIN"), forward->camera,
               box_with_op(second, "EXP2"));
  g_assert_true(forward->arrivals[second->n_boxes - 1].survived);
  g_assert_false(forward->arrivals[box_with_op(second, "LOG2") - second->boxes].survived);

  framing.anchor = x;
  g_autoptr(Transition) anchored = transition_new(first, second, &framing);
  assert_still(framing.camera, &first->boxes[0], anchored->camera, &second->boxes[0]);

  g_autoptr(Transition) backward = transition_new(second, first, &framing);
  g_assert_cmpuint(backward->n_departures, ==, 1);
}

TEST("/viz/motion/the-convolution-steps-calmly-with-its-change-in-view") {
  g_autoptr(Trace) trace = example_trace("conv");
  g_autoptr(Worker) worker = layout_worker();
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, FALSE));
  Framing framing = {camera_opening(scene, 1, VIEWPORT), VIEWPORT, TRACE_NONE, TRUE, 1};
  guint calm = 0, wild = 0;
  for (guint32 step = 1; step <= MIN(trace_n_steps(trace), test_rounds(400)); step++) {
    g_autoptr(Scene) earlier = scene;
    scene = scene_for(trace, worker, request_for(step, FALSE));
    g_autoptr(Transition) transition = transition_new(earlier, scene, &framing);
    framing.camera = transition->camera;
    calm += transition->median_move >= 0 && transition->median_move < 1;
    wild += transition->median_move >= 1;
    Rect change = camera_to_viewport_rect(framing.camera, scene->boxes[scene->focus].rect);
    g_assert_true(rect_holds(VIEWPORT, rect_centre(change)));
  }
  g_assert_cmpuint(calm, >, wild);
}
