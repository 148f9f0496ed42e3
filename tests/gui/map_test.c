/* The kernel map, and passes as places. */
#include "app/gui/graph/graph_view.h"
#include "app/gui/graph/map_view.h"
#include "core/debug/dialects.h"
#include "tests/gui/desk.h"

#define TWO_KERNELS                \
  "x = Tensor.empty(4, 8)\n"       \
  "top = x.max(1, keepdim=True)\n" \
  "out = (x - top) * 3\n"

#define LAYERS                                                                           \
  "x = Tensor.empty(8, 8)\nw = Tensor.empty(8, 8)\nx = (x @ w).relu().contiguous()\n"    \
  "x = (x @ w).relu().contiguous()\nx = (x @ w).relu().contiguous()\nx = (x @ w).relu()" \
  ".contiguous()\nout = x.sum()\n"

static UopvizSceneView *await_map(void) {
  GtkWidget *view = NULL;
  AWAIT((view = driver_find_type(UOPVIZ_TYPE_MAP_VIEW)) != NULL &&
        scene_view_is_current(UOPVIZ_SCENE_VIEW(view)));
  driver_settle();
  return UOPVIZ_SCENE_VIEW(view);
}

static void point_at(UopvizSceneView *view, Point in_scene) {
  Point at = camera_to_viewport(view->camera, in_scene);
  driver_point_at(GTK_WIDGET(view), at.x / gtk_widget_get_width(GTK_WIDGET(view)),
                  at.y / gtk_widget_get_height(GTK_WIDGET(view)));
}

static gboolean has_row(const Box *box, const char *part) {
  for (guint i = 0; i < box->n_rows; i++)
    if (strstr(box->rows[i].text, part) != NULL)
      return TRUE;
  return FALSE;
}

TEST("/gui/map/is-the-first-view-and-a-box-opens-its-kernel") {
  g_autoptr(Desk) desk = desk_with_kernel(TWO_KERNELS, NULL);
  if (desk == NULL)
    return;
  UopvizSceneView *view = await_map();
  g_assert_cmpuint(view->scene->n_boxes, ==, 2);
  const Box *first = &view->scene->boxes[0], *second = &view->scene->boxes[1];
  g_assert_true(has_row(first, "max(x)") && has_row(first, "float32 (4, 8)") &&
                has_row(first, "kernel.uop:2"));
  g_assert_true(has_row(second, "* 3") && has_row(second, "kernel.uop:3"));
  g_assert_true(driver_shows("top = x.max(1, keepdim=True)"));
  point_at(view, (Point){rect_centre(second->rect).x, second->rect.y + 8});
  driver_press_button(1);
  AWAIT(driver_shows("x: float32 (4, 8)  # reads it"));
  driver_press("Return");
  AWAIT(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW) != NULL);
  g_assert_cmpuint(uopviz_state_group(desk_state(desk))->kernel, ==, 1);
  g_assert_true(driver_shows("#1 E_"));
}

TEST("/gui/map/a-wire-leads-to-the-firing-that-made-its-buffer") {
  g_autoptr(Desk) desk = desk_with_kernel(TWO_KERNELS, NULL);
  if (desk == NULL)
    return;
  UopvizSceneView *view = await_map();
  const Wire *wire = view->scene->wires;
  point_at(view, (Point){wire->to.x, wire->to.y - 10});
  driver_press_button(1);
  AWAIT(driver_shows("Why There Is a Buffer") && driver_shows("# written by #0"));
  driver_click_within("Go to Step");
  AWAIT(desk_step(desk) > 0 && driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW) != NULL);
  const TraceFiring *firing = trace_firing(desk_trace(desk), desk_step(desk));
  g_assert_cmpstr(trace_pass(desk_trace(desk), firing->pass)->name, ==, "split");
  g_autofree char *before = trace_infix(desk_trace(desk), firing->before, 200);
  assert_contains(before, "MAX");
}

TEST("/gui/map/repeats-fold-and-the-list-filters") {
  g_autoptr(Desk) desk = desk_with_kernel(LAYERS, NULL);
  if (desk == NULL)
    return;
  UopvizSceneView *view = await_map();
  g_assert_cmpuint(view->scene->n_boxes, ==, 2);
  g_assert_cmpstr(view->scene->regions[0].title, ==, "4 times");
  const Box *layer = view->scene->boxes;
  point_at(view, rect_centre(box_row_rect(layer, layer->n_rows - 1)));
  driver_press_button(1);
  AWAIT(view->scene->n_boxes == 5);
  driver_press("BackSpace");
  AWAIT(view->scene->n_boxes == 2);

  AWAIT(driver_find_text("kernel.uop:7") != NULL);
  driver_point_at(driver_find_type(GTK_TYPE_SEARCH_ENTRY), 0.5, 0.5);
  driver_press_button(1);
  driver_type("UOP:5");
  AWAIT(driver_find_text("kernel.uop:7") == NULL);
  driver_click("kernel.uop:5");
  AWAIT(view->selection == 2 && scene_find_box(view->scene, 2) != NO_INDEX);
}

TEST("/gui/map/a-run-gives-each-kernel-its-time") {
  g_autoptr(Desk) desk = desk_with_kernel(TWO_KERNELS, NULL);
  if (desk == NULL)
    return;
  g_assert_cmpstr(await_map()->scene->boxes[0].details, ==, "");
  driver_press("ctrl+r");
  AWAIT(driver_shows("correct"));
  driver_press("ctrl+k");
  UopvizSceneView *view = await_map();
  AWAIT(g_str_has_suffix(view->scene->boxes[0].details, "s"));
  driver_press("ctrl+p");
  AWAIT(driver_shows("Kernels took"));
}

/* The last step before such a pass belongs to another kernel, whose graph must not be shown. */
TEST("/gui/map/a-pass-without-firings-is-a-place") {
  g_autoptr(Desk) desk = desk_with_kernel(TWO_KERNELS, NULL);
  if (desk == NULL)
    return;
  driver_click("Rewrites");
  driver_click("control_flow");
  AWAIT(driver_shows("No rule fired"));
  const TracePass *pass = trace_pass(desk_trace(desk), uopviz_state_pass(desk_state(desk)));
  g_assert_cmpstr(pass->name, ==, "control_flow");
  UopvizSceneView *view = UOPVIZ_SCENE_VIEW(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW));
  AWAIT(scene_view_is_current(view));
  g_assert_cmpuint(view->scene->boxes[view->scene->focus].node, ==, pass->output);
  desk_press_to_reach(desk, "Right", pass->first_step);
  driver_press("alt+Left");
  AWAIT(desk_step(desk) == 0);
}
