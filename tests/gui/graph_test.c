/* The graph is one drawing, so these tests read its scene to know where to click. */
#include <math.h>

#include "app/gui/graph/private.h"
#include "tests/gui/desk.h"

/* Too long for a neighbourhood, and for the window. */
static Desk *desk_with_chain(void) {
  g_autoptr(GString) kernel = g_string_new("a = Tensor.empty(4)\n");
  for (guint i = 0; i < 30; i++)
    g_string_append(kernel, "a = (a * 3).sqrt()\n");
  return desk_with_kernel(kernel->str, NULL);
}

static UopvizGraphView *await_graph(void) {
  AWAIT(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW) != NULL);
  UopvizGraphView *view = UOPVIZ_GRAPH_VIEW(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW));
  AWAIT(graph_view_is_current(view));
  driver_settle();
  return view;
}

static void point_at(UopvizGraphView *view, Point point) {
  GtkWidget *widget = GTK_WIDGET(view);
  driver_point_at(widget, point.x / gtk_widget_get_width(widget),
                  point.y / gtk_widget_get_height(widget));
}

static void click_in_scene(UopvizGraphView *view, Point point) {
  point_at(view, camera_to_viewport(view->camera, point));
  driver_xdotool("click 1");
}

static const Box *box_from_root(UopvizGraphView *view, guint distance) {
  return &view->scene->boxes[view->scene->n_boxes - 1 - distance];
}

static TraceId click_box(UopvizGraphView *view, const Box *box) {
  TraceId node = box->node;
  click_in_scene(view, (Point){rect_centre(box->rect).x, box->rect.y + HEADER_HEIGHT / 2.0});
  AWAIT(uopviz_graph_view_get_selection(view) == node);
  return node;
}

TEST("/gui/graph/select-and-unfold") {
  g_autoptr(Desk) desk = desk_with_chain();
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  guint folded = view->scene->n_boxes;
  TraceId node = click_box(view, box_from_root(view, 1));
  AWAIT(uopviz_state_node(desk_state(desk)) == node);
  driver_press("ctrl+Up Return");
  AWAIT(view->scene->n_boxes == folded + 1);
  g_assert_cmpuint(uopviz_state_node(desk_state(desk)), ==,
                   trace_node(desk_trace(desk), node)->src[0]);
  driver_press("BackSpace");
  AWAIT(view->scene->n_boxes == folded);

  driver_press("Escape");
  AWAIT(uopviz_graph_view_get_selection(view) == TRACE_NONE);
  point_at(view, rect_centre(view->viewport));
  driver_xdotool("click --repeat 10 --delay 1 4");
  AWAIT(view->camera.y > view->viewport.y);
  driver_settle();
  const Box *top = &view->scene->boxes[0];
  g_assert_true(row_is_stub(&top->rows[0]));
  click_in_scene(view, rect_centre(box_row_rect(top, 0)));
  AWAIT(view->scene->n_boxes > folded);
}

TEST("/gui/graph/pan-zoom-and-minimap") {
  g_autoptr(Desk) desk = desk_with_chain();
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  Camera start = view->camera;
  point_at(view, (Point){30, 200});
  driver_xdotool("mousedown 1 mousemove_relative 20 30 mousemove_relative 20 30 mouseup 1");
  AWAIT(hypot(view->camera.x - start.x - 40, view->camera.y - start.y - 60) < 1);
  driver_press("shift+Up");
  AWAIT(view->camera.y > start.y + 100);
  driver_xdotool("keydown ctrl click 4 keyup ctrl");
  AWAIT(view->camera.scale > 1);
  driver_press("0");
  AWAIT(view->camera.scale == 1 && fabs(view->camera.y - start.y) < 1);

  Rect map;
  driver_press("w");
  AWAIT(graph_view_minimap_rect(view, &map));
  point_at(view, rect_centre(map));
  driver_xdotool("click 1");
  Rect middle = rect_grown((Rect){view->scene->width / 2, view->scene->height / 2}, 100);
  AWAIT(rect_holds(middle, camera_to_scene(view->camera, rect_centre(view->viewport))));
  driver_press("space");
  AWAIT(view->scene->height * view->camera.scale <= view->viewport.height);
}

TEST("/gui/graph/a-step-glides-and-keeps-the-selection") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  UopvizGraphView *view = await_graph();
  TraceId sum = click_box(view, box_from_root(view, 1));
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", TRUE, NULL);
  AWAIT(g_get_monotonic_time() - view->arrival > TRANSITION_US);
  driver_press("Right");
  AWAIT(view->shown.step == 1 && view->transition == NULL);
  g_assert_cmpfloat(view->progress, ==, 1);
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  g_assert_cmpuint(box_from_root(view, 1)->node, !=, sum);
  g_assert_cmpuint(uopviz_graph_view_get_selection(view), ==, box_from_root(view, 1)->node);
}
