#include "app/gui/profile/profile_view.h"

#include <adwaita.h>
#include <math.h>

#include "app/gui/graph/frame_memory.h"
#include "app/gui/widgets/label.h"
#include "viz/scene/units.h"

enum { DRAG_THRESHOLD = 4, WHEEL_PIXELS = 60, KEY_PIXELS = 120 };

#define ZOOM_STEP 1.4

G_DEFINE_FINAL_TYPE(UopvizProfileView, uopviz_profile_view, GTK_TYPE_WIDGET)

/* Where it looks */

void uopviz_profile_view_look(UopvizProfileView *self, ChartView view) {
  self->view = self->chart != NULL ? chart_view_clamped(self->chart, view) : view;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static ChartView whole_view(const UopvizProfileView *self) {
  return chart_view_of(self->view, 0, self->chart != NULL ? self->chart->profile->duration : 0);
}

void uopviz_profile_view_set_chart(UopvizProfileView *self, Chart *chart) {
  g_clear_pointer(&self->chart, chart_free);
  self->chart = chart;
  self->choice = (ChartChoice){.moment = -1};
  uopviz_profile_view_look(self, chart != NULL ? chart_view_opening(chart, self->view)
                                               : whole_view(self));
}

void uopviz_profile_view_choose_buffer(UopvizProfileView *self, const ProfileBuffer *buffer) {
  self->choice.buffer = buffer;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void uopviz_profile_view_fit(UopvizProfileView *self) {
  ChartView chosen = chart_view_of(self->view, self->choice.from, self->choice.to);
  gboolean shows_all =
      self->choice.from >= self->choice.to || chosen.pixel_time == self->view.pixel_time;
  uopviz_profile_view_look(self, shows_all ? whole_view(self) : chosen);
}

static void zoom_about(UopvizProfileView *self, ChartView view, gdouble factor, gdouble x) {
  gdouble fixed = chart_time_at(&view, x);
  view.pixel_time /= factor;
  uopviz_profile_view_look(self, view);
  view = self->view;
  view.start = fixed - x * view.pixel_time;
  uopviz_profile_view_look(self, view);
}

void uopviz_profile_view_zoom(UopvizProfileView *self, gdouble factor) {
  zoom_about(self, self->view, factor, self->view.width / 2);
}

static void pan_from(UopvizProfileView *self, ChartView view, gdouble x, gdouble y) {
  view.start -= x * view.pixel_time;
  view.scroll -= y;
  uopviz_profile_view_look(self, view);
}

/* Input */

static gboolean holds(gpointer controller, GdkModifierType modifier) {
  return (gtk_event_controller_get_current_event_state(controller) & modifier) != 0;
}

static ChartHit hit_at(const UopvizProfileView *self, gdouble x, gdouble y) {
  return self->chart != NULL ? chart_hit(self->chart, &self->view, (Point){x, y}) : (ChartHit){0};
}

static void on_drag_begin(UopvizProfileView *self, gdouble x, gdouble y, GtkGesture *drag) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->gesture_start = self->view;
  self->has_dragged = FALSE;
  self->drags_interval = y < RULER_HEIGHT || holds(drag, GDK_SHIFT_MASK);
}

static void on_drag_update(UopvizProfileView *self, gdouble x, gdouble y, GtkGestureDrag *drag) {
  Point start;
  gtk_gesture_drag_get_start_point(drag, &start.x, &start.y);
  self->has_dragged |= hypot(x, y) > DRAG_THRESHOLD;
  if (self->has_dragged && !self->drags_interval)
    pan_from(self, self->gesture_start, x, y);
  if (self->has_dragged && self->drags_interval) {
    self->choice.from = hit_at(self, start.x + MIN(x, 0), 0).time;
    self->choice.to = hit_at(self, start.x + MAX(x, 0), 0).time;
    gtk_widget_queue_draw(GTK_WIDGET(self));
  }
}

static void on_drag_end(UopvizProfileView *self, gdouble x, gdouble y, GtkGestureDrag *drag) {
  gtk_gesture_drag_get_start_point(drag, &x, &y);
  ChartHit hit = self->has_dragged ? (ChartHit){0} : hit_at(self, x, y);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (self->drags_interval) {
    if (!self->has_dragged)
      self->choice.from = self->choice.to = 0;
    g_signal_emit_by_name(self, "interval-chosen");
  } else if (hit.span != NULL) {
    g_signal_emit_by_name(self, "span-activated", hit.span);
  } else if (hit.is_memory) {
    self->choice.moment = hit.time;
    g_signal_emit_by_name(self, "moment-chosen");
  }
}

static void on_motion(UopvizProfileView *self, gdouble x, gdouble y) {
  self->pointer = (Point){x, y};
}

static gboolean on_scroll(UopvizProfileView *self, gdouble x, gdouble y,
                          GtkEventControllerScroll *scroll) {
  gdouble unit =
      gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_PIXELS : 2;
  if (holds(scroll, GDK_CONTROL_MASK))
    zoom_about(self, self->view, pow(ZOOM_STEP, -y * unit / WHEEL_PIXELS), self->pointer.x);
  else if (holds(scroll, GDK_SHIFT_MASK))
    pan_from(self, self->view, -(x + y) * unit, 0);
  else
    pan_from(self, self->view, -x * unit, -y * unit);
  return GDK_EVENT_STOP;
}

static void on_pinch_begin(UopvizProfileView *self) {
  self->gesture_start = self->view;
}

static void on_pinch(UopvizProfileView *self, gdouble factor) {
  zoom_about(self, self->gesture_start, factor, self->pointer.x);
}

/* Plain arrows are left to the window, which steps with them. */
static gboolean on_key(UopvizProfileView *self, guint key, guint code, GdkModifierType held) {
  if (key < GDK_KEY_Left || key > GDK_KEY_Down || !(held & GDK_SHIFT_MASK))
    return GDK_EVENT_PROPAGATE;
  pan_from(self, self->view, KEY_PIXELS * ((key == GDK_KEY_Left) - (key == GDK_KEY_Right)),
           KEY_PIXELS * ((key == GDK_KEY_Up) - (key == GDK_KEY_Down)));
  return GDK_EVENT_STOP;
}

/* Tooltips */

static void append_rate(GString *text, guint64 amount, gint64 nanoseconds, const char *unit) {
  g_autofree char *rate = format_number((gdouble)amount / (gdouble)MAX(nanoseconds, 1));
  if (amount > 0 && nanoseconds > 0)
    g_string_append_printf(text, " · %s %s", rate, unit);
}

static void describe_span(GString *text, const ProfileSpan *span) {
  g_autofree char *name = text_shortened(span->name, 200);
  g_autofree char *time = format_milliseconds((gdouble)(span->end - span->start) / 1e6);
  g_string_printf(text, "%s\n%s · %s", name, span_kind_name(span->kind),
                  span->kind == SPAN_UNTIMED ? "not timed" : time);
  append_rate(text, span->flops, span->end - span->start, "GFLOP/s");
  append_rate(text, span->bytes, span->end - span->start, "GB/s");
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                              GtkTooltip *tooltip) {
  UopvizProfileView *self = UOPVIZ_PROFILE_VIEW(widget);
  ChartHit hit = by_keyboard ? (ChartHit){0} : hit_at(self, x, y);
  g_autoptr(GString) text = g_string_new(hit.marker != NULL ? hit.marker->name : NULL);
  if (hit.span != NULL)
    describe_span(text, hit.span);
  if (hit.is_memory) {
    g_autofree char *size = g_format_size(chart_memory_at(self->chart, hit.time));
    g_string_printf(text, "%s in use. Click to list the buffers", size);
  }
  gtk_tooltip_set_text(tooltip, text->str);
  return text->len > 0;
}

/* The widget */

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  UopvizProfileView *self = UOPVIZ_PROFILE_VIEW(widget);
  if (self->chart == NULL)
    return;
  frame_memory_keep(widget);
  graphene_rect_t all = GRAPHENE_RECT_INIT(0, 0, (float)self->view.width, (float)self->view.height);
  Pen pen = {gtk_snapshot_append_cairo(snapshot, &all), self->typeface,
             theme_get(adw_style_manager_get_dark(adw_style_manager_get_default())), 1};
  paint_chart(&pen, self->chart, &self->view, &self->choice);
  cairo_destroy(pen.cr);
}

/* The same stretch of time stays on view. */
static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizProfileView *self = UOPVIZ_PROFILE_VIEW(widget);
  ChartView view = self->view;
  view.pixel_time = view.pixel_time >= whole_view(self).pixel_time
                        ? INFINITY
                        : view.pixel_time * view.width / MAX(width, 1);
  view.width = width;
  view.height = height;
  if (self->view.width == 0 && self->chart != NULL)
    view = chart_view_opening(self->chart, view);
  uopviz_profile_view_look(self, view);
}

static void finalize(GObject *object) {
  UopvizProfileView *self = UOPVIZ_PROFILE_VIEW(object);
  g_clear_pointer(&self->chart, chart_free);
  typeface_free(self->typeface);
  G_OBJECT_CLASS(uopviz_profile_view_parent_class)->finalize(object);
}

static void uopviz_profile_view_class_init(UopvizProfileViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  GType type = G_TYPE_FROM_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->snapshot = snapshot;
  widget->size_allocate = size_allocate;
  widget->query_tooltip = query_tooltip;
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_IMG);
  g_signal_new("span-activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_POINTER);
  g_signal_new("interval-chosen", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("moment-chosen", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void uopviz_profile_view_init(UopvizProfileView *self) {
  self->typeface = typeface_new();
  g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 "Timeline of the run", -1);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  gpointer drag =
      widget_listen(self, gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_drag_begin));
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  gpointer pinch = widget_listen(self, gtk_gesture_zoom_new(), "begin", G_CALLBACK(on_pinch_begin));
  g_signal_connect_swapped(pinch, "scale-changed", G_CALLBACK(on_pinch), self);
  widget_listen(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
  widget_listen(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                "scroll", G_CALLBACK(on_scroll));
  widget_listen(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
}
