#include <math.h>

#include "app/gui/graph/scene_view.h"
#include "app/gui/widgets/label.h"

enum { DRAG_THRESHOLD = 4, WHEEL_PIXELS = 60, KEY_PIXELS = 80 };
enum { TOOLTIP_COLUMNS = 60, WIRE_REACH = 6 };

#define ZOOM_STEP 1.2

/* What is under the pointer. */
typedef struct {
  const Box *box;
  const Row *row; /* only one that a click does something to */
  TraceId node;
} Hit;

static gboolean is_on_minimap(UopvizSceneView *self, Point point) {
  Rect map;
  return scene_view_minimap_rect(self, &map) && rect_holds(rect_grown(map, 5), point);
}

static Hit hit_test(UopvizSceneView *self, Point point) {
  Point at = camera_to_scene(self->camera, point);
  gboolean is_on_graph = scene_view_is_current(self) && rect_holds(self->viewport, point) &&
                         !is_on_minimap(self, point);
  guint index = is_on_graph ? scene_box_at(self->scene, at) : NO_INDEX;
  if (index == NO_INDEX)
    return (Hit){.node = is_on_graph
                             ? scene_wire_at(self->scene, at, WIRE_REACH / self->camera.scale)
                             : TRACE_NONE};
  const Box *box = &self->scene->boxes[index];
  const Row *row = self->camera.scale >= FULL_DETAIL_SCALE ? box_row_at(box, at) : NULL;
  if (row != NULL && (row_is_stub(row) || row->kind == ROW_OPERAND))
    return (Hit){box, row, row->node};
  return (Hit){box, NULL, box->node};
}

static void pan_from(UopvizSceneView *self, Camera start, gdouble x, gdouble y) {
  scene_view_move_camera(self, (Camera){start.x + x, start.y + y, start.scale});
}

static void pick(UopvizSceneView *self, TraceId node) {
  UOPVIZ_SCENE_VIEW_GET_CLASS(self)->pick(self, node);
}

static void show_menu(UopvizSceneView *self, TraceId node, Point at) {
  if (UOPVIZ_SCENE_VIEW_GET_CLASS(self)->show_menu != NULL)
    UOPVIZ_SCENE_VIEW_GET_CLASS(self)->show_menu(self, node, at);
}

/* The pointer */

static void on_click(UopvizSceneView *self, int count, gdouble x, gdouble y) {
  if (self->has_dragged || !scene_view_is_current(self))
    return;
  Hit hit = hit_test(self, (Point){x, y});
  gboolean opens = hit.row != NULL ? row_is_stub(hit.row) || count == 2
                                   : hit.box != NULL && count == 2 && hit.node == self->selection;
  if (opens)
    UOPVIZ_SCENE_VIEW_GET_CLASS(self)->open(self, hit.box, hit.row);
  else
    pick(self, hit.node);
}

static void on_menu_click(UopvizSceneView *self, int count, gdouble x, gdouble y) {
  TraceId node = hit_test(self, (Point){x, y}).node;
  if (node == TRACE_NONE)
    return;
  pick(self, node);
  show_menu(self, node, (Point){x, y});
}

static void look_through_minimap(UopvizSceneView *self, Point point) {
  Rect map;
  if (!scene_view_minimap_rect(self, &map))
    return;
  Point at = {(point.x - map.x) / map.width * self->scene->width,
              (point.y - map.y) / map.height * self->scene->height};
  scene_view_move_camera(self, camera_centred(at, self->camera.scale, self->viewport));
}

static void on_drag_begin(UopvizSceneView *self, gdouble x, gdouble y) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->gesture_start = self->camera;
  self->has_dragged = self->drags_minimap = is_on_minimap(self, (Point){x, y});
  if (self->drags_minimap)
    look_through_minimap(self, (Point){x, y});
}

static void on_drag_update(UopvizSceneView *self, gdouble x, gdouble y, GtkGestureDrag *drag) {
  Point start;
  gtk_gesture_drag_get_start_point(drag, &start.x, &start.y);
  self->has_dragged |= hypot(x, y) > DRAG_THRESHOLD;
  if (self->drags_minimap)
    look_through_minimap(self, (Point){start.x + x, start.y + y});
  else if (self->has_dragged)
    pan_from(self, self->gesture_start, x, y);
}

static void hover(UopvizSceneView *self, const Row *row) {
  if (row != self->hovered_row)
    gtk_widget_queue_draw(GTK_WIDGET(self));
  self->hovered_row = row;
  gboolean is_link = row != NULL && row_is_stub(row);
  if (is_link != (gtk_widget_get_cursor(GTK_WIDGET(self)) != NULL))
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), is_link ? "pointer" : NULL);
}

static void on_motion(UopvizSceneView *self, gdouble x, gdouble y) {
  self->pointer = (Point){x, y};
  hover(self, hit_test(self, self->pointer).row);
}

static void on_leave(UopvizSceneView *self) {
  hover(self, NULL);
}

static gboolean on_scroll(UopvizSceneView *self, gdouble x, gdouble y,
                          GtkEventControllerScroll *scroll) {
  GdkModifierType held = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
  gdouble unit =
      gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_PIXELS : 2;
  if (held & GDK_CONTROL_MASK)
    scene_view_zoom_about(self, self->camera.scale * pow(ZOOM_STEP, -y * unit / WHEEL_PIXELS),
                          self->pointer);
  else if (held & GDK_SHIFT_MASK)
    pan_from(self, self->camera, -(x + y) * unit, 0);
  else
    pan_from(self, self->camera, -x * unit, -y * unit);
  return GDK_EVENT_STOP;
}

static void on_pinch_begin(UopvizSceneView *self) {
  self->gesture_start = self->camera;
}

static void on_pinch(UopvizSceneView *self, gdouble factor, GtkGesture *pinch) {
  Point centre = self->pointer;
  gtk_gesture_get_bounding_box_center(pinch, &centre.x, &centre.y);
  scene_view_zoom_about(self, self->gesture_start.scale * factor, centre);
}

/* The keyboard. Plain arrows are left to the window, which steps with them. */

static const Box *selected_box(UopvizSceneView *self) {
  guint box = scene_find_box(self->scene, self->selection);
  return box == NO_INDEX ? NULL : &self->scene->boxes[box];
}

static gboolean are_wired(const Scene *scene, const Box *source, const Box *user) {
  for (guint i = 0; i < user->n_ports; i++)
    if (&scene->boxes[user->ports[i].source] == source)
      return TRUE;
  return FALSE;
}

/* Up is to a source and down to a user, if there is one. Sideways is along the rank. */
static const Box *neighbour(const Scene *scene, const Box *from, Point direction) {
  const Box *best = from;
  gdouble least = INFINITY;
  for (const Box *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++) {
    Point way = {rect_centre(box->rect).x - rect_centre(from->rect).x, box->rect.y - from->rect.y};
    if (way.x * direction.x + way.y * direction.y <= 0 || (direction.x != 0 && way.y != 0))
      continue;
    gboolean is_wired = are_wired(scene, box, from) || are_wired(scene, from, box);
    gdouble cost = hypot(way.x, way.y) + (is_wired ? 0 : scene->width + scene->height);
    if (cost < least) {
      best = box;
      least = cost;
    }
  }
  return best;
}

static void move_selection(UopvizSceneView *self, Point direction) {
  const Box *from = selected_box(self);
  const Box *to = from != NULL ? neighbour(self->scene, from, direction)
                               : &self->scene->boxes[self->scene->focus];
  scene_view_move_camera(self, camera_revealing(self->camera, to->rect, self->viewport));
  pick(self, to->node);
}

static gboolean press_arrow(UopvizSceneView *self, guint key, GdkModifierType held) {
  Point direction = {(key == GDK_KEY_Right) - (key == GDK_KEY_Left),
                     (key == GDK_KEY_Down) - (key == GDK_KEY_Up)};
  if (held == GDK_SHIFT_MASK)
    pan_from(self, self->camera, -KEY_PIXELS * direction.x, -KEY_PIXELS * direction.y);
  else if (held == GDK_CONTROL_MASK)
    move_selection(self, direction);
  return held == GDK_SHIFT_MASK || held == GDK_CONTROL_MASK;
}

static gboolean press_on_selection(UopvizSceneView *self, guint key, GdkModifierType held) {
  const Box *box = selected_box(self);
  if (key == GDK_KEY_Escape && self->selection != TRACE_NONE) {
    pick(self, TRACE_NONE);
  } else if (box != NULL && (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)) {
    UOPVIZ_SCENE_VIEW_GET_CLASS(self)->open(self, box, NULL);
  } else if (box != NULL &&
             (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && held == GDK_SHIFT_MASK))) {
    show_menu(self, box->node, rect_centre(camera_to_viewport_rect(self->camera, box->rect)));
  } else {
    return FALSE;
  }
  return TRUE;
}

static gboolean press_on_view(UopvizSceneView *self, guint key) {
  if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
    scene_view_zoom(self, ZOOM_STEP);
  else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
    scene_view_zoom(self, 1 / ZOOM_STEP);
  else if (key == GDK_KEY_0 || key == GDK_KEY_KP_0)
    scene_view_move_camera(self, camera_near(self->scene, self->chosen_scale = 1, self->viewport));
  else if (key == GDK_KEY_BackSpace)
    UOPVIZ_SCENE_VIEW_GET_CLASS(self)->fold_back(self);
  else
    return FALSE;
  return TRUE;
}

static gboolean on_key(UopvizSceneView *self, guint key, guint code, GdkModifierType state) {
  GdkModifierType held = state & gtk_accelerator_get_default_mod_mask();
  if (!scene_view_is_current(self) || self->scene->n_boxes == 0)
    return GDK_EVENT_PROPAGATE;
  if (key >= GDK_KEY_Left && key <= GDK_KEY_Down)
    return press_arrow(self, key, held);
  return (held & ~GDK_SHIFT_MASK) == 0 &&
         (press_on_selection(self, key, held) || press_on_view(self, key));
}

/* Tooltips */

gboolean scene_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                  GtkTooltip *tooltip) {
  UopvizSceneView *self = UOPVIZ_SCENE_VIEW(widget);
  Hit hit = hit_test(self, (Point){x, y});
  if (by_keyboard || hit.node == TRACE_NONE)
    return FALSE;
  g_autofree char *text = hit.row != NULL && hit.row->kind > ROW_STUB
                              ? g_strdup("Click to show them")
                              : UOPVIZ_SCENE_VIEW_GET_CLASS(self)->describe(self, hit.node);
  if (text == NULL)
    return FALSE;
  gtk_label_set_text(self->tooltip, text);
  gtk_tooltip_set_custom(tooltip, GTK_WIDGET(self->tooltip));
  return TRUE;
}

void scene_view_add_controllers(UopvizSceneView *self) {
  self->tooltip = g_object_ref_sink(g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode",
                                                 PANGO_WRAP_WORD_CHAR, "max-width-chars",
                                                 TOOLTIP_COLUMNS, "xalign", 0.0, NULL));
  widget_listen(self, gtk_gesture_click_new(), "released", G_CALLBACK(on_click));
  gpointer menu =
      widget_listen(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_menu_click));
  gtk_gesture_single_set_button(menu, GDK_BUTTON_SECONDARY);
  gpointer drag =
      widget_listen(self, gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_drag_begin));
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  gpointer pinch = widget_listen(self, gtk_gesture_zoom_new(), "begin", G_CALLBACK(on_pinch_begin));
  g_signal_connect_swapped(pinch, "scale-changed", G_CALLBACK(on_pinch), self);
  gpointer motion =
      widget_listen(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
  widget_listen(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                "scroll", G_CALLBACK(on_scroll));
  widget_listen(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
}
