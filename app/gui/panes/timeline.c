/* The whole trace on one line: passes as bands, the size of the graph as a curve, bookmarks and the
 * position. Dragging scrubs. */
#include <math.h>

#include "app/gui/model/stepping.h"
#include "app/gui/panes/panes.h"
#include "core/trace/replay.h"

enum { MAX_SAMPLES = 200, INSET = 6, KNOB = 10, MIN_LABELLED_BAND = 40, NAME_HEIGHT = 14 };

struct _UopvizTimeline {
  UopvizPane parent;
  UopvizJob *counter;
  GArray *sizes;        /* guint32: the number of nodes at evenly spaced steps, or NULL */
  GdkTexture *backdrop; /* all but the position; NULL when out of date */
  gdouble drag_start;
};

G_DEFINE_FINAL_TYPE(UopvizTimeline, uopviz_timeline, UOPVIZ_TYPE_PANE)

static gdouble x_of(UopvizTimeline *self, gdouble step) {
  gdouble span = gtk_widget_get_width(GTK_WIDGET(self)) - 2 * INSET;
  return INSET + span * step / MAX(uopviz_state_last_step(uopviz_pane_state(self)), 1);
}

static gdouble fraction_at(UopvizTimeline *self, gdouble x) {
  return CLAMP((x - INSET) / MAX(gtk_widget_get_width(GTK_WIDGET(self)) - 2 * INSET, 1), 0, 1);
}

static guint32 step_at(UopvizTimeline *self, gdouble x) {
  return (guint32)lround(fraction_at(self, x) * uopviz_state_last_step(uopviz_pane_state(self)));
}

/* Counting nodes */

typedef struct {
  Trace *trace;
  GArray *sizes;
} Census;

static gboolean count_nodes(gpointer data, const Call *call, GError **error) {
  Census *census = data;
  guint64 last = trace_n_steps(census->trace);
  guint64 intervals = MIN(last, MAX_SAMPLES);
  for (guint64 i = 0; i <= intervals && last > 0; i++) {
    if (g_cancellable_set_error_if_cancelled(call->cancellable, error))
      return FALSE;
    TraceId root = replay_step(census->trace, (guint32)(last * i / intervals));
    g_autoptr(GArray) nodes = trace_toposort(census->trace, root);
    g_array_append_val(census->sizes, nodes->len);
  }
  return TRUE;
}

static void census_free(gpointer data) {
  Census *census = data;
  trace_unref(census->trace);
  g_array_unref(census->sizes);
  g_free(census);
}

static void redraw_backdrop(UopvizTimeline *self) {
  g_clear_object(&self->backdrop);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_counted(gpointer owner, gpointer data, const GError *error) {
  UopvizTimeline *self = owner;
  Census *census = data;
  self->sizes = census->sizes->len > 1 ? g_array_ref(census->sizes) : NULL;
  redraw_backdrop(self);
}

/* Drawing */

static GdkRGBA named_colour(UopvizTimeline *self, const char *name, float alpha) {
  GdkRGBA colour = {0};
  gtk_style_context_lookup_color(gtk_widget_get_style_context(GTK_WIDGET(self)), name, &colour);
  colour.alpha *= alpha;
  return colour;
}

static void use_colour(UopvizTimeline *self, cairo_t *cairo, const char *name, float alpha) {
  GdkRGBA colour = named_colour(self, name, alpha);
  gdk_cairo_set_source_rgba(cairo, &colour);
}

static void draw_name(UopvizTimeline *self, cairo_t *cairo, const char *name, gdouble left,
                      gdouble right) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), name);
  int width = 0;
  pango_layout_get_pixel_size(layout, &width, NULL);
  if (width + 8 > right - left)
    return;
  use_colour(self, cairo, "window_fg_color", 0.9f);
  cairo_move_to(cairo, left + 4, 0);
  pango_cairo_show_layout(cairo, layout);
}

/* Passes too short to see are merged into one band, which bounds the work by the width. */
static void draw_bands(UopvizTimeline *self, cairo_t *cairo, Trace *trace, int height) {
  gdouble left = INSET;
  gboolean darker = FALSE;
  for (guint32 i = 0; i < trace_n_passes(trace); i++) {
    const TracePass *pass = trace_pass(trace, i);
    gdouble right = round(x_of(self, pass->end_step - 1));
    if (pass->depth > 0 || right - left < 3)
      continue;
    use_colour(self, cairo, "window_fg_color", darker ? 0.14f : 0.06f);
    cairo_rectangle(cairo, left, 0, right - left, height);
    cairo_fill(cairo);
    gdouble start = x_of(self, pass->first_step - 1);
    if (right - start >= MIN_LABELLED_BAND)
      draw_name(self, cairo, pass->name, start, right);
    left = right;
    darker = !darker;
  }
}

static void draw_curve(UopvizTimeline *self, cairo_t *cairo, int width, int height) {
  cairo_new_path(cairo);
  guint32 largest = 1;
  for (guint i = 0; i < self->sizes->len; i++)
    largest = MAX(largest, g_array_index(self->sizes, guint32, i));
  for (guint i = 0; i < self->sizes->len; i++)
    cairo_line_to(cairo, INSET + (width - 2.0 * INSET) * i / (self->sizes->len - 1),
                  height - 1 - height * 0.55 * g_array_index(self->sizes, guint32, i) / largest);
  use_colour(self, cairo, "accent_color", 1);
  cairo_set_line_width(cairo, 1.25);
  cairo_stroke_preserve(cairo);
  cairo_line_to(cairo, width - INSET, height);
  cairo_line_to(cairo, INSET, height);
  use_colour(self, cairo, "accent_color", 0.2f);
  cairo_fill(cairo);
}

static void draw_bookmarks(UopvizTimeline *self, cairo_t *cairo, int height) {
  GArray *bookmarks = uopviz_state_marks(uopviz_pane_state(self))->bookmarks;
  for (guint i = 0; i < bookmarks->len; i++) {
    cairo_move_to(cairo, x_of(self, g_array_index(bookmarks, Bookmark, i).step), height - KNOB);
    cairo_rel_line_to(cairo, KNOB / 2.0, KNOB);
    cairo_rel_line_to(cairo, -KNOB, 0);
  }
  use_colour(self, cairo, "warning_color", 1);
  cairo_fill(cairo);
}

static GdkTexture *draw_backdrop(UopvizTimeline *self, int width, int height, int scale) {
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width * scale, height * scale);
  cairo_surface_set_device_scale(surface, scale, scale);
  cairo_t *cairo = cairo_create(surface);
  draw_bands(self, cairo, uopviz_state_trace(uopviz_pane_state(self)), height);
  if (self->sizes != NULL)
    draw_curve(self, cairo, width, height);
  draw_bookmarks(self, cairo, height);
  cairo_destroy(cairo);
  cairo_surface_flush(surface);
  gsize stride = (gsize)cairo_image_surface_get_stride(surface);
  g_autoptr(GBytes) pixels =
      g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * height * scale,
                                 (GDestroyNotify)cairo_surface_destroy, surface);
  return gdk_memory_texture_new(width * scale, height * scale, GDK_MEMORY_DEFAULT, pixels, stride);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *picture) {
  UopvizTimeline *self = UOPVIZ_TIMELINE(widget);
  UopvizState *state = uopviz_pane_state(self);
  int width = gtk_widget_get_width(widget);
  int height = gtk_widget_get_height(widget);
  int scale = gtk_widget_get_scale_factor(widget);
  if (uopviz_state_trace(state) == NULL)
    return;
  if (self->backdrop != NULL && gdk_texture_get_width(self->backdrop) != width * scale)
    g_clear_object(&self->backdrop);
  if (self->backdrop == NULL)
    self->backdrop = draw_backdrop(self, width, height, scale);
  gtk_snapshot_append_texture(picture, self->backdrop, &GRAPHENE_RECT_INIT(0, 0, width, height));
  GdkRGBA colour = named_colour(self, "accent_bg_color", 1);
  float x = roundf((float)x_of(self, uopviz_state_step(state)));
  /* The line skips the passes' names, which it would cut through. */
  gtk_snapshot_append_color(picture, &colour,
                            &GRAPHENE_RECT_INIT(x - 1, NAME_HEIGHT, 3, height - NAME_HEIGHT + 2));
  gtk_snapshot_append_color(picture, &colour, &GRAPHENE_RECT_INIT(x - 4, -4, KNOB - 1, 4));
}

static void css_changed(GtkWidget *widget, GtkCssStyleChange *change) {
  GTK_WIDGET_CLASS(uopviz_timeline_parent_class)->css_changed(widget, change);
  redraw_backdrop(UOPVIZ_TIMELINE(widget));
}

/* Input */

static void on_drag_begin(UopvizTimeline *self, gdouble x) {
  self->drag_start = x;
  uopviz_state_jump(uopviz_pane_state(self), step_at(self, x));
}

static void on_drag_update(UopvizTimeline *self, gdouble dx) {
  uopviz_state_move(uopviz_pane_state(self), step_at(self, self->drag_start + dx));
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tip) {
  UopvizTimeline *self = UOPVIZ_TIMELINE(widget);
  Trace *trace = uopviz_state_trace(uopviz_pane_state(self));
  if (self->sizes == NULL || keyboard)
    return FALSE;
  guint32 step = step_at(self, x);
  glong sample = lround(fraction_at(self, x) * (self->sizes->len - 1));
  g_autofree char *text =
      g_strdup_printf("Step %u · %s · %s\nAbout %u nodes", step, stepping_group(trace, step)->name,
                      trace_pass(trace, stepping_pass(trace, step))->name,
                      g_array_index(self->sizes, guint32, sample));
  gtk_tooltip_set_text(tip, text);
  return TRUE;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  static const JobKind kind = {count_nodes, census_free};
  UopvizTimeline *self = UOPVIZ_TIMELINE(pane);
  if ((changes & CHANGED_DOCUMENT) && uopviz_state_trace(state) != NULL) {
    Census census = {trace_ref(uopviz_state_trace(state)),
                     g_array_new(FALSE, FALSE, sizeof(guint32))};
    g_clear_pointer(&self->sizes, g_array_unref);
    uopviz_job_start(self->counter, &kind, g_memdup2(&census, sizeof census), on_counted);
  }
  if (changes & CHANGED_MARKS)
    redraw_backdrop(self);
  if (!(changes & CHANGED_STEP))
    return;
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_VALUE_MAX,
                                 (gdouble)uopviz_state_last_step(state),
                                 GTK_ACCESSIBLE_PROPERTY_VALUE_NOW,
                                 (gdouble)uopviz_state_step(state), -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_TIMELINE(pane)->counter = uopviz_state_new_job(state, pane, JOB_INTERRUPTS);
}

static void finalize(GObject *object) {
  UopvizTimeline *self = UOPVIZ_TIMELINE(object);
  g_clear_pointer(&self->sizes, g_array_unref);
  g_clear_object(&self->backdrop);
  G_OBJECT_CLASS(uopviz_timeline_parent_class)->finalize(object);
}

static void uopviz_timeline_class_init(UopvizTimelineClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->snapshot = snapshot;
  widget->css_changed = css_changed;
  widget->query_tooltip = query_tooltip;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  gtk_widget_class_set_css_name(widget, "timeline");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_SLIDER);
  TEMPLATE(class, UopvizTimeline, "timeline", HANDLER(on_drag_begin), HANDLER(on_drag_update));
}

static void uopviz_timeline_init(UopvizTimeline *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
