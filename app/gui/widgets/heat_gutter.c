#include "app/gui/widgets/heat_gutter.h"

G_DECLARE_FINAL_TYPE(UopvizHeatGutter, uopviz_heat_gutter, UOPVIZ, HEAT_GUTTER,
                     GtkSourceGutterRendererText)

struct _UopvizHeatGutter {
  GtkSourceGutterRendererText parent;
  GArray *marks;
  gdouble greatest;
};

G_DEFINE_FINAL_TYPE(UopvizHeatGutter, uopviz_heat_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER_TEXT)

enum { PADDING = 4 };

static LineHeat mark_at(const UopvizHeatGutter *self, guint line) {
  return self->marks != NULL && line < self->marks->len ? g_array_index(self->marks, LineHeat, line)
                                                        : (LineHeat){0};
}

static void query_data(GtkSourceGutterRenderer *renderer, GtkSourceGutterLines *lines, guint line) {
  LineHeat mark = mark_at(UOPVIZ_HEAT_GUTTER(renderer), line);
  g_autoptr(GString) text = g_string_new(mark.spills > 0    ? "spill"
                                         : mark.reloads > 0 ? "reload"
                                                            : "");
  if (mark.share >= 0.005)
    g_string_append_printf(text, " %2.0f%%", mark.share * 100);
  else
    g_string_append(text, "    ");
  gtk_source_gutter_renderer_text_set_text(GTK_SOURCE_GUTTER_RENDERER_TEXT(renderer), text->str,
                                           -1);
}

/* The hottest line's bar fills the margin. The tints are translucent, to suit both styles. */
static void snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                          GtkSourceGutterLines *lines, guint line) {
  UopvizHeatGutter *self = UOPVIZ_HEAT_GUTTER(renderer);
  LineHeat mark = mark_at(self, line);
  int y = 0, height = 0;
  gtk_source_gutter_lines_get_line_yrange(
      lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y, &height);
  graphene_rect_t cell =
      GRAPHENE_RECT_INIT(0, (float)y, (float)gtk_widget_get_width(GTK_WIDGET(self)), (float)height);
  if (mark.spills + mark.reloads > 0)
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){0.57f, 0.25f, 0.75f, 0.22f}, &cell);
  if (mark.share > 0) {
    float width = MAX(cell.size.width * (float)(mark.share / self->greatest), 1);
    cell.origin.x = cell.size.width - width;
    cell.size.width = width;
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){1, 0.42f, 0, 0.5f}, &cell);
  }
  GTK_SOURCE_GUTTER_RENDERER_CLASS(uopviz_heat_gutter_parent_class)
      ->snapshot_line(renderer, snapshot, lines, line);
}

static void finalize(GObject *object) {
  g_clear_pointer(&UOPVIZ_HEAT_GUTTER(object)->marks, g_array_unref);
  G_OBJECT_CLASS(uopviz_heat_gutter_parent_class)->finalize(object);
}

static void uopviz_heat_gutter_class_init(UopvizHeatGutterClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->query_data = query_data;
  GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = snapshot_line;
}

static void uopviz_heat_gutter_init(UopvizHeatGutter *self) {
  g_object_set(self, "xalign", 1.0, "xpad", PADDING, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self), "heat");
}

static UopvizHeatGutter *add_gutter(GtkSourceView *view) {
  UopvizHeatGutter *self = g_object_new(uopviz_heat_gutter_get_type(), NULL);
  gtk_source_gutter_insert(gtk_source_view_get_gutter(view, GTK_TEXT_WINDOW_LEFT),
                           GTK_SOURCE_GUTTER_RENDERER(self), 0);
  g_object_set_data(G_OBJECT(view), "heat-gutter", self);
  return self;
}

void heat_gutter_show(gpointer source_view, GArray *marks) {
  UopvizHeatGutter *self = g_object_get_data(source_view, "heat-gutter");
  if (self != NULL)
    gtk_source_gutter_remove(
        gtk_source_view_get_gutter(source_view, GTK_TEXT_WINDOW_LEFT),
        GTK_SOURCE_GUTTER_RENDERER(g_object_steal_data(source_view, "heat-gutter")));
  if (marks == NULL)
    return;
  self = add_gutter(source_view);
  self->marks = g_array_ref(marks);
  gboolean spills = FALSE;
  for (guint i = 0; i < marks->len; i++) {
    self->greatest = MAX(self->greatest, mark_at(self, i).share);
    spills |= mark_at(self, i).spills + mark_at(self, i).reloads > 0;
  }
  int width = 0;
  gtk_source_gutter_renderer_text_measure(GTK_SOURCE_GUTTER_RENDERER_TEXT(self),
                                          spills ? "reload 100%" : "100%", &width, NULL);
  gtk_widget_set_size_request(GTK_WIDGET(self), width + 2 * PADDING, -1);
}
