#include "viz/compose/loader.h"
#include "tests/viz/fixtures.h"

/* Stands in for the widget. */
typedef struct {
  Trace *trace;
  Loader *loader;
  Interest interest;
  guint n_shots;
  guint32 step; /* of the latest */
  gboolean shows_selection;
} Viewer;

static void on_ready(const Shot *shot, gpointer data) {
  Viewer *viewer = data;
  interest_assign(&viewer->interest, &shot->interest);
  viewer->n_shots++;
  viewer->step = shot->key.step;
  viewer->shows_selection = scene_find_box(shot->scene, shot->interest.selection) != NO_INDEX;
}

static void viewer_start(Viewer *viewer, Trace *trace, TraceId selection) {
  g_autoptr(TraceCache) cache = trace_cache_new(trace);
  *viewer = (Viewer){trace,
                     loader_new(cache, layout_worker(), on_ready, viewer),
                     {0, selection, g_array_new(FALSE, FALSE, sizeof(Opening))}};
}

static void viewer_ask(Viewer *viewer, guint32 step) {
  loader_request(viewer->loader, (ShotKey){.step = step}, &viewer->interest, NULL);
}

static void viewer_wait(Viewer *viewer) {
  while (!loader_is_idle(viewer->loader))
    g_main_context_iteration(NULL, TRUE);
}

static void viewer_stop(Viewer *viewer) {
  viewer_wait(viewer);
  loader_close(viewer->loader);
  g_array_unref(viewer->interest.openings);
  trace_unref(viewer->trace);
}

TEST("/viz/loader/only-the-latest-request-is-answered-and-its-neighbours-are-ready") {
  Viewer viewer;
  viewer_start(&viewer, example_trace("conv"), TRACE_NONE);
  viewer_ask(&viewer, 3);
  viewer_ask(&viewer, 10);
  viewer_ask(&viewer, 20);
  g_assert_cmpuint(viewer.n_shots, ==, 0);
  viewer_wait(&viewer);
  g_assert_cmpuint(viewer.n_shots, ==, 1);
  g_assert_cmpuint(viewer.step, ==, 20);
  for (guint32 step = 19; step <= 24; step++) {
    viewer_ask(&viewer, step);
    g_assert_cmpuint(viewer.step, ==, step);
  }
  loader_forget(viewer.loader);
  viewer_ask(&viewer, 20);
  g_assert_cmpuint(viewer.step, ==, 24);
  viewer_wait(&viewer);
  g_assert_cmpuint(viewer.step, ==, 20);
  viewer_stop(&viewer);
}

TEST("/viz/loader/the-selection-follows-a-rebuild-and-waits-out-a-nested-pass") {
  Trace *trace = trace_new("uopviz");
  TraceId x = make_buffer_node(trace, 0), old = NODE(trace, "SIN", "float32", NULL, x);
  TraceId root = NODE(trace, "SQRT", "float32", NULL, old);
  TraceId new = NODE(trace, "EXP2", "float32", NULL, x);
  guint32 rule = trace_add_rule(trace, &(TraceRule){"rule", "a.rules", 1, "", ""});
  trace_begin_group(trace, "kernel", 0);
  trace_begin_pass(trace, "outer", "", ORDER_POST, root);
  trace_begin_pass(trace, "inner", "", ORDER_POST, old);
  trace_add_firing(trace, rule, old, new);
  trace_end_pass(trace, new, 0);
  trace_add_firing(trace, rule, old, new);
  trace_finish(trace);
  Viewer viewer;
  viewer_start(&viewer, trace, root);
  for (guint32 step = 0; step <= 2; step++) {
    viewer_ask(&viewer, step);
    viewer_wait(&viewer);
    g_assert_cmpint(viewer.shows_selection, ==, step != 1);
  }
  const TraceNode *rebuilt = trace_node(trace, viewer.interest.selection);
  g_assert_cmpstr(rebuilt->op, ==, "SQRT");
  g_assert_cmpuint(rebuilt->src[0], ==, new);
  viewer_stop(&viewer);
}
