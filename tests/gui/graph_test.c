/* The graph is one drawing, so these tests read its scene to know where to click. */
#include <math.h>
#include <signal.h>

#include "app/gui/graph/graph_view.h"
#include "core/trace/replay.h"
#include "core/trace/walk.h"
#include "tests/gui/desk.h"

/* Too long for a neighbourhood, and for the window. One of 160 does not even open whole. */
static Desk *desk_with_chain(guint length) {
  g_autoptr(GString) kernel = g_string_new("a = Tensor.empty(4)\n");
  for (guint i = 0; i < length; i++)
    g_string_append(kernel, "a = (a * 3).sqrt()\n");
  return desk_with_kernel(kernel->str, NULL);
}

static UopvizGraphView *await_graph(void) {
  AWAIT(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW) != NULL);
  UopvizGraphView *view = UOPVIZ_GRAPH_VIEW(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW));
  AWAIT(scene_view_is_current(&view->base));
  driver_settle();
  return view;
}

static void point_at(UopvizGraphView *view, Point point) {
  GtkWidget *widget = GTK_WIDGET(view);
  driver_point_at(widget, point.x / gtk_widget_get_width(widget),
                  point.y / gtk_widget_get_height(widget));
}

static void click_in_scene(UopvizGraphView *view, Point point) {
  point_at(view, camera_to_viewport(view->base.camera, point));
  driver_press_button(GDK_BUTTON_PRIMARY);
}

static const Box *box_from_root(UopvizGraphView *view, guint distance) {
  return &view->base.scene->boxes[view->base.scene->n_boxes - 1 - distance];
}

static Point header_of(const Box *box) {
  return (Point){rect_centre(box->rect).x, box->rect.y + HEADER_HEIGHT / 2.0};
}

static TraceId click_box(UopvizGraphView *view, const Box *box) {
  TraceId node = box->node;
  click_in_scene(view, header_of(box));
  AWAIT(view->base.selection == node);
  return node;
}

TEST("/gui/graph/select-and-unfold") {
  g_autoptr(Desk) desk = desk_with_chain(160);
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  guint folded = view->base.scene->n_boxes;
  TraceId node = click_box(view, box_from_root(view, 1));
  AWAIT(uopviz_state_node(desk_state(desk)) == node);
  driver_press("ctrl+Up Return");
  AWAIT(view->base.scene->n_boxes == folded + 1);
  g_assert_cmpuint(uopviz_state_node(desk_state(desk)), ==,
                   trace_node(desk_trace(desk), node)->src[0]);
  driver_press("BackSpace");
  AWAIT(view->base.scene->n_boxes == folded);

  driver_press("Escape");
  AWAIT(view->base.selection == TRACE_NONE);
  point_at(view, rect_centre(view->base.viewport));
  driver_xdotool("click --repeat 10 --delay 1 4");
  AWAIT(view->base.camera.y > view->base.viewport.y);
  driver_settle();
  const Box *top = &view->base.scene->boxes[0];
  g_assert_true(row_is_stub(&top->rows[0]));
  click_in_scene(view, rect_centre(box_row_rect(top, 0)));
  AWAIT(view->base.scene->n_boxes > folded);
}

TEST("/gui/graph/pan-zoom-and-minimap") {
  g_autoptr(Desk) desk = desk_with_chain(30);
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  Camera start = view->base.camera;
  point_at(view, (Point){30, 200});
  driver_xdotool("mousedown 1 mousemove_relative 20 30 mousemove_relative 20 30 mouseup 1");
  AWAIT(hypot(view->base.camera.x - start.x - 40, view->base.camera.y - start.y - 60) < 1);
  driver_press("shift+Up");
  AWAIT(view->base.camera.y > start.y + 100);
  driver_xdotool("keydown ctrl click 4 keyup ctrl");
  AWAIT(view->base.camera.scale > 1);
  driver_press("0 plus plus minus");
  AWAIT(fabs(view->base.camera.scale - 1.25) < 1e-9);
  driver_press("0");
  AWAIT(view->base.camera.scale == 1 && fabs(view->base.camera.y - start.y) < 1);

  Rect map;
  driver_press("w");
  AWAIT(scene_view_minimap_rect(&view->base, &map));
  point_at(view, rect_centre(map));
  driver_press_button(GDK_BUTTON_PRIMARY);
  Rect middle = rect_grown((Rect){view->base.scene->width / 2, view->base.scene->height / 2}, 100);
  AWAIT(rect_holds(middle, camera_to_scene(view->base.camera, rect_centre(view->base.viewport))));
  driver_press("space");
  AWAIT(view->base.scene->height * view->base.camera.scale <= view->base.viewport.height);
  driver_press("l");
  AWAIT(view->base.viewport.y > 0);
  driver_click("Legend");
  AWAIT(view->base.viewport.y == 0);
}

TEST("/gui/graph/a-narrow-view-shows-the-whole-changed-box") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  desk_go_to(desk, desk_step_of_rule(desk, "expand_access", 0));
  driver_press("ctrl+2 ctrl+j");
  driver_xdotool("search --onlyvisible --name step windowsize 1024 700");
  AWAIT(gtk_widget_get_width(GTK_WIDGET(desk->window)) <= 1024);
  UopvizGraphView *view = await_graph();
  Rect box = view->base.scene->boxes[view->base.scene->focus].rect;
  Rect seen = camera_to_viewport_rect(view->base.camera, box);
  g_assert_cmpfloat(box.width, >, view->base.viewport.width);
  g_assert_true(seen.x >= 0 && seen.x + seen.width <= view->base.viewport.width);
  g_assert_cmpfloat(view->base.camera.scale, >=, FULL_DETAIL_SCALE);
}

TEST("/gui/graph/a-step-glides-and-keeps-the-selection") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  TraceId sum = click_box(view, box_from_root(view, 1));
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", TRUE, NULL);
  AWAIT(g_get_monotonic_time() - view->base.arrival > TRANSITION_US);
  /* A key's own wait could outlast the glide. */
  uopviz_state_jump(desk_state(desk), 1);
  AWAIT(view->shown.step == 1);
  g_assert_nonnull(view->base.transition);
  AWAIT(view->base.transition == NULL);
  g_assert_cmpfloat(view->base.progress, ==, 1);
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  g_assert_cmpuint(box_from_root(view, 1)->node, !=, sum);
  g_assert_cmpuint(view->base.selection, ==, box_from_root(view, 1)->node);
}

TEST("/gui/graph/node-menu") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  const Box *product = box_from_root(view, 2);
  g_autofree char *stop = g_strdup_printf("Stopped at node:%u", product->node);
  point_at(view, camera_to_viewport(view->base.camera, header_of(product)));
  driver_press_button(GDK_BUTTON_SECONDARY);
  driver_click("Break on This Node");
  g_assert_cmpstr(desk_selected_op(desk), ==, "MUL");
  driver_press("F5");
  AWAIT(desk_step(desk) == 1 && driver_shows(stop));

  await_graph();
  click_box(view, box_from_root(view, 0));
  driver_press("shift+F10");
  driver_click("Break on This Op");
  driver_press("F5");
  AWAIT(driver_shows("Stopped at op:SINK"));

  await_graph();
  driver_press("Menu");
  driver_click("Why Did a Rule Not Fire Here?");
  driver_type("twice_is_plus_two");
  driver_press("Return");
  AWAIT(driver_shows("On SINK("));
}

static gboolean step_has_op(const Desk *desk, guint32 step, const char *op) {
  Trace *trace = desk_trace(desk);
  g_autoptr(GArray) nodes = trace_toposort(trace, replay_step(trace, step));
  for (guint i = 0; i < nodes->len; i++)
    if (g_str_equal(trace_node(trace, ids_at(nodes, i))->op, op))
      return TRUE;
  return FALSE;
}

/* A nested pass sees only a part of the graph. If that lacks the MAX, the selection waits. */
static void await_same_selection(const Desk *desk, UopvizGraphView *view, guint32 step) {
  AWAIT(desk_step(desk) == step && view->shown.step == step);
  if (!step_has_op(desk, step, "MAX")) {
    g_assert_cmpstr(desk_selected_op(desk), ==, "MAX");
    return;
  }
  AWAIT(view->base.selection == uopviz_state_node(desk_state(desk)));
  guint at = scene_find_box(view->base.scene, view->base.selection);
  g_assert_cmpuint(at, !=, NO_INDEX);
  /* By the number that its box has. */
  const Box *box = &view->base.scene->boxes[at];
  g_autofree char *title =
      g_strdup_printf("%s %s", desk_selected_op(desk), strrchr(box->details, '%'));
  AWAIT(driver_find_text(title) != NULL);
}

TEST("/gui/graph/the-inspector-agrees-through-nested-passes") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  guint32 first = desk_pass(desk, "unroll")->first_step - 1;
  g_assert_cmpuint(desk_pass(desk, "unroll counters")->depth, >, 0);
  guint32 last = desk_pass(desk, "unroll")->end_step;
  desk_go_to(desk, first);
  driver_press("ctrl+5");
  driver_click_within("relu()");
  AWAIT(g_str_equal(desk_selected_op(desk), "MAX"));
  driver_press("Escape ctrl+1");
  UopvizGraphView *view = await_graph();
  for (guint32 step = first + 1; step <= last; step++) {
    driver_press("Right");
    await_same_selection(desk, view, step);
  }
  for (guint32 step = last; step-- > first;) {
    driver_press("Left");
    await_same_selection(desk, view, step);
  }
}

/* The child of this process that lays out graphs; 0 while that of a closed window is still ending.
 */
static pid_t find_layout_worker(void) {
  pid_t found = 0;
  guint count = 0;
  g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
  g_autofree char *parent = g_strdup_printf("\nPPid:\t%d\n", getpid());
  for (const char *name; (name = g_dir_read_name(processes)) != NULL;) {
    g_autofree char *status_path = g_build_filename("/proc", name, "status", NULL);
    g_autofree char *command_path = g_build_filename("/proc", name, "cmdline", NULL);
    g_autofree char *status = NULL;
    g_autofree char *command = NULL;
    gsize size = 0;
    if (g_file_get_contents(status_path, &status, NULL, NULL) && strstr(status, parent) != NULL &&
        g_file_get_contents(command_path, &command, &size, NULL) &&
        memmem(command, size, "--worker=layout", strlen("--worker=layout")) != NULL) {
      found = (pid_t)g_ascii_strtoll(name, NULL, 10);
      count++;
    }
  }
  return count == 1 ? found : 0;
}

static void log_notice(GString *log, GParamSpec *unused, GtkLabel *notice) {
  g_string_append_printf(log, "%s\n", gtk_label_get_text(notice));
}

TEST("/gui/graph/a-late-layout-says-so") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  AWAIT(loader_is_idle(view->loader));
  g_autoptr(GString) notices = g_string_new(NULL);
  g_signal_connect_swapped(view->base.notice, "notify::label", G_CALLBACK(log_notice), notices);
  pid_t worker = 0;
  AWAIT((worker = find_layout_worker()) != 0);
  g_assert_no_errno(kill(worker, SIGSTOP));
  driver_press("End");
  AWAIT(driver_shows("Showing a plain layout: the layout did not finish"));
  g_signal_handlers_disconnect_by_data(view->base.notice, notices);
  g_assert_true(g_str_has_prefix(notices->str, "Drawing step "));
  g_assert_cmpuint(view->shown.step, ==, trace_n_steps(desk_trace(desk)));
  driver_press("Left");
  AWAIT(scene_view_is_current(&view->base) && !driver_shows("Showing a plain layout"));
}
