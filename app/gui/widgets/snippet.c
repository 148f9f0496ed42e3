#include "app/gui/widgets/snippet.h"

#include <adwaita.h>

#include "app/gui/widgets/highlight.h"

enum { SIDE_MARGIN = 10, END_MARGIN = 6, HANGING_INDENT = 16 };
/* Pango takes seconds over a line of a megabyte. The rest is still copied. */
enum { MAX_LINE_CHARACTERS = 400 };

typedef struct {
  gsize start, end;    /* in the text */
  PangoLayout *layout; /* made when the line first comes on view */
  gdouble top;
  gboolean is_linked;
} Line;

struct _UopvizSnippet {
  UopvizScroller parent;
  GtkSourceBuffer *highlighter;
  char *text;
  gboolean is_diff;
  GArray *lines;
  GHashTable *prepared; /* a line's text to its layout */
  int width;            /* that the layouts were made for */
  gsize anchor, caret;  /* the ends of the selection, in the text */
  graphene_point_t drag_start;
};

G_DEFINE_FINAL_TYPE(UopvizSnippet, uopviz_snippet, UOPVIZ_TYPE_SCROLLER)

static Line *line_at(UopvizSnippet *self, guint index) {
  return &g_array_index(self->lines, Line, index);
}

/* Layout */

static void clear_layout(gpointer line) {
  g_clear_object(&((Line *)line)->layout);
}

static char *shown_part(const char *line) {
  const char *end = strchrnul(line, '\n'), *cut = line;
  for (guint i = 0; i < MAX_LINE_CHARACTERS && cut < end; i++)
    cut = g_utf8_next_char(cut);
  return g_strdup_printf("%.*s%s", (int)(cut - line), line, cut < end ? "…" : "");
}

/* The line that starts at `line`. */
static PangoLayout *lay_out(UopvizSnippet *self, const char *line) {
  g_autofree char *text = shown_part(line);
  PangoLayout *prepared = g_hash_table_lookup(self->prepared, text);
  if (prepared != NULL)
    return g_object_ref(prepared);
  g_autoptr(PangoAttrList) colours = highlight_line(self->highlighter, text);
  pango_attr_list_insert(colours, pango_attr_insert_hyphens_new(FALSE));
  PangoLayout *layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
  pango_layout_set_attributes(layout, colours);
  pango_layout_set_auto_dir(layout, FALSE);
  pango_layout_set_width(layout, MAX(self->width - 2 * SIDE_MARGIN, 1) * PANGO_SCALE);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  PangoRectangle first;
  pango_layout_index_to_pos(layout, (int)strspn(text, "+- "), &first);
  pango_layout_set_indent(
      layout, -MIN(first.x + HANGING_INDENT * PANGO_SCALE, pango_layout_get_width(layout) / 2));
  return layout;
}

static int height_of(const Line *line) {
  int height = 0;
  pango_layout_get_pixel_size(line->layout, NULL, &height);
  return height;
}

/* A line that has never been on view is taken not to wrap. */
static void place_lines(UopvizSnippet *self, gdouble offset, int view_height) {
  gdouble y = END_MARGIN;
  int row_height = 0;
  for (guint i = 0; i < self->lines->len && view_height > 0; i++) {
    Line *line = line_at(self, i);
    if (line->layout == NULL && (i == 0 || (y + row_height > offset && y < offset + view_height)))
      line->layout = lay_out(self, self->text + line->start);
    if (i == 0)
      row_height = height_of(line) / pango_layout_get_line_count(line->layout);
    line->top = y;
    y += line->layout != NULL ? height_of(line) : row_height;
  }
  uopviz_scroller_configure(self, offset, y + END_MARGIN, view_height);
  if (uopviz_scroller_offset(self) < offset)
    place_lines(self, uopviz_scroller_offset(self), view_height);
}

static void scroll_to(UopvizSnippet *self, gdouble offset) {
  place_lines(self, offset, gtk_widget_get_height(GTK_WIDGET(self)));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void scrolled(UopvizScroller *scroller) {
  scroll_to(UOPVIZ_SNIPPET(scroller), uopviz_scroller_offset(scroller));
}

static void forget_layouts(UopvizSnippet *self) {
  g_hash_table_remove_all(self->prepared);
  for (guint i = 0; i < self->lines->len; i++)
    clear_layout(line_at(self, i));
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizSnippet *self = UOPVIZ_SNIPPET(widget);
  if (width != self->width)
    forget_layouts(self);
  self->width = width;
  place_lines(self, uopviz_scroller_offset(self), height);
}

static void on_style_changed(UopvizSnippet *self) {
  forget_layouts(self);
  gtk_widget_queue_allocate(GTK_WIDGET(self));
}

/* Text */

static void set_text(UopvizSnippet *self, const char *language, const char *text, gboolean is_diff,
                     gdouble offset) {
  if (g_str_equal(text, self->text))
    return;
  highlight_set_language(self->highlighter, language);
  g_free(self->text);
  self->text = g_strdup(text);
  self->is_diff = is_diff;
  self->anchor = self->caret = 0;
  g_array_set_size(self->lines, 0);
  for (gsize start = 0; self->text[start] != '\0';) {
    Line line = {start, start + strcspn(self->text + start, "\n")};
    g_array_append_val(self->lines, line);
    start = line.end + (self->text[line.end] != '\0');
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 self->text, -1);
  scroll_to(self, offset);
}

void uopviz_snippet_show(UopvizSnippet *self, const char *language, const char *text) {
  set_text(self, language, text, FALSE, 0);
}

void uopviz_snippet_show_diff(UopvizSnippet *self, const char *language, const char *text) {
  set_text(self, language, text, TRUE, 0);
}

void uopviz_snippet_revise_diff(UopvizSnippet *self, const char *language, const char *text) {
  g_hash_table_remove_all(self->prepared);
  for (guint i = 0; i < self->lines->len; i++) {
    PangoLayout *layout = line_at(self, i)->layout;
    if (layout != NULL)
      g_hash_table_replace(self->prepared, (gpointer)pango_layout_get_text(layout),
                           g_object_ref(layout));
  }
  set_text(self, language, text, TRUE, uopviz_scroller_offset(self));
}

void uopviz_snippet_link_lines(UopvizSnippet *self, const GArray *lines) {
  for (guint i = 0; i < self->lines->len; i++)
    line_at(self, i)->is_linked = FALSE;
  for (guint i = 0; i < lines->len; i++)
    if (g_array_index(lines, guint, i) < self->lines->len)
      line_at(self, g_array_index(lines, guint, i))->is_linked = TRUE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void uopviz_snippet_reveal(UopvizSnippet *self, guint line) {
  gdouble height = gtk_widget_get_height(GTK_WIDGET(self));
  gdouble offset = uopviz_scroller_offset(self);
  gdouble top = line < self->lines->len ? line_at(self, line)->top : offset;
  if (top < offset || top > offset + 0.8 * height)
    scroll_to(self, MAX(top - height / 3, 0));
}

void uopviz_snippet_prepare(UopvizSnippet *self, const char *text) {
  g_hash_table_remove_all(self->prepared);
  const char *start = text;
  for (int y = 0; *start != '\0' && y < gtk_widget_get_height(GTK_WIDGET(self));) {
    Line line = {.layout = lay_out(self, start)};
    y += height_of(&line);
    g_hash_table_replace(self->prepared, (gpointer)pango_layout_get_text(line.layout), line.layout);
    start = strchrnul(start, '\n');
    start += *start != '\0';
  }
}

const char *uopviz_snippet_get_text(UopvizSnippet *self) {
  return self->text;
}

/* Drawing */

static void snapshot_selection(UopvizSnippet *self, GtkSnapshot *snapshot, const Line *line) {
  gsize start = CLAMP(MIN(self->anchor, self->caret), line->start, line->end) - line->start;
  gsize end = CLAMP(MAX(self->anchor, self->caret), line->start, line->end) - line->start;
  if (start == end)
    return;
  cairo_region_t *region = gdk_pango_layout_get_clip_region(
      line->layout, SIDE_MARGIN, 0, (const int[]){(int)start, (int)MIN(end, G_MAXINT)}, 1);
  for (int i = 0; i < cairo_region_num_rectangles(region); i++) {
    cairo_rectangle_int_t part;
    cairo_region_get_rectangle(region, i, &part);
    gtk_snapshot_append_color(snapshot, &TINT_LINKED,
                              &GRAPHENE_RECT_INIT(part.x, part.y, part.width, part.height));
  }
  cairo_region_destroy(region);
}

static void snapshot_line(UopvizSnippet *self, GtkSnapshot *snapshot, const Line *line) {
  char sign = self->text[line->start];
  if (self->is_diff && (sign == '+' || sign == '-'))
    gtk_snapshot_append_color(snapshot, sign == '+' ? &TINT_ADDED : &TINT_REMOVED,
                              &GRAPHENE_RECT_INIT(0, 0, self->width, height_of(line)));
  if (line->is_linked)
    gtk_snapshot_append_color(snapshot, &TINT_LINKED,
                              &GRAPHENE_RECT_INIT(0, 0, self->width, height_of(line)));
  snapshot_selection(self, snapshot, line);
  gtk_snapshot_render_layout(snapshot, gtk_widget_get_style_context(GTK_WIDGET(self)), SIDE_MARGIN,
                             0, line->layout);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  UopvizSnippet *self = UOPVIZ_SNIPPET(widget);
  for (guint i = 0; i < self->lines->len; i++) {
    const Line *line = line_at(self, i);
    gdouble y = line->top - uopviz_scroller_offset(self);
    if (line->layout == NULL || y + height_of(line) <= 0 || y >= gtk_widget_get_height(widget))
      continue;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(0, (float)y));
    snapshot_line(self, snapshot, line);
    gtk_snapshot_restore(snapshot);
  }
}

/* Selecting */

static gsize position_at(UopvizSnippet *self, gdouble x, gdouble y) {
  y += uopviz_scroller_offset(self);
  guint count = 0;
  while (count < self->lines->len && line_at(self, count)->top <= y)
    count++;
  if (count == 0)
    return 0;
  const Line *line = line_at(self, count - 1);
  if (line->layout == NULL || y >= line->top + height_of(line))
    return line->end;
  int index = 0, trailing = 0;
  pango_layout_xy_to_index(line->layout, pango_units_from_double(x - SIDE_MARGIN),
                           pango_units_from_double(y - line->top), &index, &trailing);
  const char *at = g_utf8_offset_to_pointer(self->text + line->start + index, trailing);
  return MIN((gsize)(at - self->text), line->end);
}

static void select_range(UopvizSnippet *self, gsize anchor, gsize caret) {
  self->anchor = anchor;
  self->caret = caret;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static guint line_holding(UopvizSnippet *self, gsize position) {
  guint line = 0;
  while (line < self->lines->len && line_at(self, line)->end < position)
    line++;
  return line;
}

gsize uopviz_snippet_get_selection_start(UopvizSnippet *self) {
  return MIN(self->anchor, self->caret);
}

void uopviz_snippet_select(UopvizSnippet *self, gsize start, gsize end) {
  select_range(self, start, end);
  uopviz_snippet_reveal(self, line_holding(self, start));
}

/* All of the text, if none is selected. */
static void copy_to(UopvizSnippet *self, GdkClipboard *clipboard) {
  gsize start = MIN(self->anchor, self->caret), end = MAX(self->anchor, self->caret);
  g_autofree char *selection = g_strndup(self->text + start, end - start);
  gdk_clipboard_set_text(clipboard, start < end ? selection : self->text);
}

static void on_drag_begin(UopvizSnippet *self, gdouble x, gdouble y) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->drag_start = GRAPHENE_POINT_INIT((float)x, (float)y);
  select_range(self, position_at(self, x, y), position_at(self, x, y));
}

static void on_drag_update(UopvizSnippet *self, gdouble dx, gdouble dy) {
  select_range(self, self->anchor,
               position_at(self, self->drag_start.x + dx, self->drag_start.y + dy));
}

static void on_drag_end(UopvizSnippet *self) {
  guint line = line_holding(self, self->caret);
  if (self->anchor != self->caret)
    copy_to(self, gtk_widget_get_primary_clipboard(GTK_WIDGET(self)));
  else if (line < self->lines->len)
    g_signal_emit_by_name(self, "picked", line);
}

static gboolean copy(GtkWidget *widget, GVariant *unused, gpointer data) {
  copy_to(UOPVIZ_SNIPPET(widget), gtk_widget_get_clipboard(widget));
  return TRUE;
}

static gboolean select_all(GtkWidget *widget, GVariant *unused, gpointer data) {
  select_range(UOPVIZ_SNIPPET(widget), 0, strlen(UOPVIZ_SNIPPET(widget)->text));
  return TRUE;
}

/* The object */

static void finalize(GObject *object) {
  UopvizSnippet *self = UOPVIZ_SNIPPET(object);
  g_array_unref(self->lines);
  g_hash_table_unref(self->prepared);
  g_object_unref(self->highlighter);
  g_free(self->text);
  G_OBJECT_CLASS(uopviz_snippet_parent_class)->finalize(object);
}

static void uopviz_snippet_class_init(UopvizSnippetClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_SCROLLER_CLASS(class)->scrolled = scrolled;
  widget->size_allocate = size_allocate;
  widget->snapshot = snapshot;
  g_signal_new("picked", UOPVIZ_TYPE_SNIPPET, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_UINT);
  gtk_widget_class_set_css_name(widget, "snippet");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_LABEL);
  gtk_widget_class_add_binding(widget, GDK_KEY_c, GDK_CONTROL_MASK, copy, NULL);
  gtk_widget_class_add_binding(widget, GDK_KEY_a, GDK_CONTROL_MASK, select_all, NULL);
}

static void uopviz_snippet_init(UopvizSnippet *self) {
  self->text = g_strdup("");
  self->lines = g_array_new(FALSE, FALSE, sizeof(Line));
  self->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_object_unref);
  g_array_set_clear_func(self->lines, clear_layout);
  self->highlighter = g_object_new(GTK_SOURCE_TYPE_BUFFER, "enable-undo", FALSE, NULL);
  highlight_follow_style(self->highlighter);
  g_signal_connect_object(self->highlighter, "notify::style-scheme", G_CALLBACK(on_style_changed),
                          self, G_CONNECT_SWAPPED);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "text");
  GtkGesture *drag = gtk_gesture_drag_new();
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}
