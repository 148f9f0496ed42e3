#include "app/gui/graph/scene_view.h"

#include <adwaita.h>
#include <math.h>

#include "app/gui/graph/frame_memory.h"

enum { MAX_ANIMATED_BOXES = 600, NOTICE_MARGIN = 8 };

G_DEFINE_ABSTRACT_TYPE(UopvizSceneView, uopviz_scene_view, GTK_TYPE_WIDGET)

/* Animation */

static void end_transition(UopvizSceneView *self) {
  if (self->ticker != 0)
    gtk_widget_remove_tick_callback(GTK_WIDGET(self), self->ticker);
  self->ticker = 0;
  g_clear_pointer(&self->transition, transition_free);
}

/* Quick at first, and under way from the first frame. */
static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  UopvizSceneView *self = UOPVIZ_SCENE_VIEW(widget);
  gdouble time = 0.1 + (gdouble)(g_get_monotonic_time() - self->arrival) / TRANSITION_US;
  self->progress = 1 - pow(1 - MIN(time, 1), 3);
  gtk_widget_queue_draw(widget);
  if (time < 1)
    return G_SOURCE_CONTINUE;
  self->ticker = 0;
  end_transition(self);
  return G_SOURCE_REMOVE;
}

/* Scenes that come faster than they could glide are shown at once, each as a clean picture. */
static void turn_from(UopvizSceneView *self, const Scene *earlier, const Framing *framing) {
  g_autoptr(Transition) transition = transition_new(earlier, self->scene, framing);
  gint64 now = g_get_monotonic_time();
  gboolean is_hurried = now - self->arrival < TRANSITION_US;
  self->arrival = now;
  self->camera = transition->camera;
  self->median_move = transition->median_move;
  if (is_hurried || transition->median_move < 0 || self->scene->n_boxes > MAX_ANIMATED_BOXES ||
      !adw_get_enable_animations(GTK_WIDGET(self)))
    return;
  self->transition = g_steal_pointer(&transition);
  self->progress = 0;
  self->ticker = gtk_widget_add_tick_callback(GTK_WIDGET(self), on_tick, NULL, NULL);
}

/* Scenes */

void scene_view_clear(UopvizSceneView *self) {
  end_transition(self);
  g_clear_pointer(&self->scene, scene_unref);
  g_clear_pointer(&self->minimap, cairo_surface_destroy);
  self->hovered_row = NULL;
  self->median_move = -1;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void scene_view_show(UopvizSceneView *self, Scene *scene, TraceId anchor, gboolean reveal_change) {
  g_autoptr(Scene) earlier = g_steal_pointer(&self->scene);
  scene_view_clear(self);
  self->scene = scene_ref(scene);
  if (earlier != NULL)
    turn_from(self, earlier,
              &(Framing){self->camera, self->viewport,
                         anchor != TRACE_NONE ? anchor : self->selection, reveal_change,
                         scene_view_preferred_scale(self)});
  else
    self->camera = camera_opening(scene, scene_view_preferred_scale(self), self->viewport);
  self->is_camera_free = earlier != NULL && !reveal_change;
}

void scene_view_reveal_selection(UopvizSceneView *self) {
  guint box = scene_find_box(self->scene, self->selection);
  if (box != NO_INDEX)
    self->camera = camera_revealing(self->camera, self->scene->boxes[box].rect, self->viewport);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void scene_view_say(UopvizSceneView *self, const char *notice) {
  if (notice != NULL)
    gtk_label_set_text(self->notice, notice);
  gtk_widget_set_visible(GTK_WIDGET(self->notice), notice != NULL);
}

void scene_view_set_legend(UopvizSceneView *self, gboolean shown) {
  self->shows_legend = shown;
  gtk_widget_queue_allocate(GTK_WIDGET(self));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The widget */

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  UopvizSceneView *self = UOPVIZ_SCENE_VIEW(widget);
  frame_memory_keep(widget);
  scene_view_snapshot(self, snapshot);
  gtk_widget_snapshot_child(widget, GTK_WIDGET(self->notice), snapshot);
}

static void allocate_notice(GtkWidget *notice, int room, int top) {
  int least = 0, width = 0, height = 0;
  gtk_widget_measure(notice, GTK_ORIENTATION_HORIZONTAL, -1, &least, &width, NULL, NULL);
  width = MAX(least, MIN(width, room - 2 * NOTICE_MARGIN));
  gtk_widget_measure(notice, GTK_ORIENTATION_VERTICAL, width, NULL, &height, NULL, NULL);
  gtk_widget_size_allocate(
      notice, &(GtkAllocation){(room - width) / 2, top + NOTICE_MARGIN, width, height}, -1);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizSceneView *self = UOPVIZ_SCENE_VIEW(widget);
  int top = (int)scene_view_legend_height(self, width);
  int beside_minimap = width - (self->has_minimap ? scene_view_minimap_room(width) : 0);
  if (gtk_widget_get_visible(GTK_WIDGET(self->notice)))
    allocate_notice(GTK_WIDGET(self->notice), beside_minimap, top);
  Rect viewport = {0, top, width, MAX(1, height - top - MIN(self->covered, height / 3))};
  if (viewport.width == self->viewport.width && viewport.height == self->viewport.height)
    return;
  Point centre = camera_to_scene(self->camera, rect_centre(self->viewport));
  self->viewport = viewport;
  g_clear_pointer(&self->minimap, cairo_surface_destroy);
  self->camera = self->scene != NULL && !self->is_camera_free
                     ? camera_opening(self->scene, scene_view_preferred_scale(self), viewport)
                     : camera_centred(centre, self->camera.scale, viewport);
}

static void on_appearance_changed(UopvizSceneView *self) {
  g_clear_pointer(&self->minimap, cairo_surface_destroy);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void dispose(GObject *object) {
  UopvizSceneView *self = UOPVIZ_SCENE_VIEW(object);
  scene_view_clear(self);
  if (self->notice != NULL)
    gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&self->notice)));
  G_OBJECT_CLASS(uopviz_scene_view_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  UopvizSceneView *self = UOPVIZ_SCENE_VIEW(object);
  typeface_free(self->typeface);
  g_object_unref(self->tooltip);
  G_OBJECT_CLASS(uopviz_scene_view_parent_class)->finalize(object);
}

static void uopviz_scene_view_class_init(UopvizSceneViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->snapshot = snapshot;
  widget->size_allocate = size_allocate;
  widget->query_tooltip = scene_view_query_tooltip;
  gtk_widget_class_set_css_name(widget, "graphview");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_IMG);
}

static void uopviz_scene_view_init(UopvizSceneView *self) {
  self->selection = TRACE_NONE;
  self->camera.scale = 1;
  self->median_move = -1;
  self->typeface = typeface_new();
  self->notice = g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "visible", FALSE, "can-target", FALSE,
                              "css-classes", (const char *[]){"osd", "toolbar", NULL}, NULL);
  gtk_widget_set_parent(GTK_WIDGET(self->notice), GTK_WIDGET(self));
  g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(on_appearance_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(on_appearance_changed), NULL);
  g_signal_connect(self, "notify::has-focus", G_CALLBACK(gtk_widget_queue_draw), NULL);
  scene_view_add_controllers(self);
}
