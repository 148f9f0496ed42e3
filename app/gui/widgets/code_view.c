#include "app/gui/widgets/code_view.h"

#include "app/gui/widgets/highlight.h"

enum { LINES_AT_ONCE = 400, MAX_LINE_CHARACTERS = 400 };

/* The mark of what to bring into view. */
#define TARGET "target"

struct _UopvizCodeView {
  GtkSourceView parent;
  GtkTextBuffer *buffer;
  GHashTable *buffers;          /* by name, in an editor of several texts */
  GArray *marked[N_MARK_KINDS]; /* lines, or NULL */
  gboolean owes_scroll;         /* to the target, once there is a size */
  guint scroller;
  char *text;
  const char *rest; /* of `text`, still to be inserted */
  guint filler;
  gboolean follows_marks; /* a diff is read from its top instead */
};

static const struct {
  const char *line_tag, *span_tag;
  GdkRGBA colour;
  PangoWeight weight;
  PangoUnderline underline;
} looks[N_MARK_KINDS] = {
    [MARK_LINKED] = {"linked-line", "linked-span", TINT_LINKED, PANGO_WEIGHT_BOLD,
                     PANGO_UNDERLINE_SINGLE},
    [MARK_ADDED] = {"added-line", "added-span", TINT_ADDED, PANGO_WEIGHT_NORMAL,
                    PANGO_UNDERLINE_NONE},
    [MARK_REMOVED] = {"removed-line", "removed-span", TINT_REMOVED, PANGO_WEIGHT_NORMAL,
                      PANGO_UNDERLINE_NONE},
    [MARK_FAULT] = {"fault-line", "fault-span", TINT_FAULT, PANGO_WEIGHT_BOLD,
                    PANGO_UNDERLINE_ERROR},
};

G_DEFINE_FINAL_TYPE(UopvizCodeView, uopviz_code_view, GTK_SOURCE_TYPE_VIEW)

void uopviz_code_view_set_language(UopvizCodeView *self, const char *id) {
  highlight_set_language(GTK_SOURCE_BUFFER(self->buffer), id);
}

/* Marks */

static GtkTextIter iter_at(UopvizCodeView *self, guint line, guint column) {
  GtkTextIter iter;
  gtk_text_buffer_get_iter_at_line_offset(self->buffer, &iter, (int)MIN(line, G_MAXINT),
                                          (int)MIN(column, G_MAXINT));
  return iter;
}

static gboolean scroll_to_target(gpointer data) {
  UopvizCodeView *self = data;
  g_clear_handle_id(&self->scroller, g_source_remove);
  gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(self), gtk_text_buffer_get_mark(self->buffer, TARGET),
                               0.2, FALSE, 0, 0);
  return G_SOURCE_REMOVE;
}

/* A view with no height yet would scroll past the target. One with lines still to measure stops
 * short of it, and it measures them before any ordinary idle handler runs. */
static void bring_into_view(UopvizCodeView *self, const GtkTextIter *iter) {
  gtk_text_buffer_move_mark_by_name(self->buffer, TARGET, iter);
  self->owes_scroll = gtk_widget_get_height(GTK_WIDGET(self)) == 0;
  if (self->owes_scroll)
    return;
  scroll_to_target(self);
  self->scroller = g_idle_add(scroll_to_target, self);
}

static void clear_marks(UopvizCodeView *self, MarkKind kind) {
  GtkTextIter start;
  GtkTextIter end;
  gtk_text_buffer_get_bounds(self->buffer, &start, &end);
  gtk_text_buffer_remove_tag_by_name(self->buffer, looks[kind].line_tag, &start, &end);
  gtk_text_buffer_remove_tag_by_name(self->buffer, looks[kind].span_tag, &start, &end);
  g_clear_pointer(&self->marked[kind], g_array_unref);
}

static void apply_marked_lines(UopvizCodeView *self, MarkKind kind) {
  GArray *lines = self->marked[kind];
  for (guint i = 0; lines != NULL && i < lines->len; i++) {
    GtkTextIter start = iter_at(self, g_array_index(lines, guint, i), 0);
    GtkTextIter end = start;
    /* Short of the newline: GTK 4.8 may miss the background of a line where no tag begins. */
    if (gtk_text_iter_ends_line(&end))
      gtk_text_iter_forward_line(&end);
    else
      gtk_text_iter_forward_to_line_end(&end);
    gtk_text_buffer_apply_tag_by_name(self->buffer, looks[kind].line_tag, &start, &end);
    if (i == 0 && self->follows_marks)
      bring_into_view(self, &start);
  }
}

void uopviz_code_view_mark_lines(UopvizCodeView *self, MarkKind kind, GArray *lines) {
  clear_marks(self, kind);
  self->marked[kind] = lines != NULL ? g_array_ref(lines) : NULL;
  if (self->filler == 0)
    apply_marked_lines(self, kind);
}

void uopviz_code_view_mark_span(UopvizCodeView *self, MarkKind kind, guint line, guint column,
                                guint length) {
  clear_marks(self, kind);
  GtkTextIter start = iter_at(self, line, column);
  GtkTextIter end = start;
  gtk_text_iter_forward_chars(&end, (int)MIN(length, G_MAXINT));
  gtk_text_buffer_apply_tag_by_name(self->buffer, looks[kind].span_tag, &start, &end);
  if (!gtk_widget_has_focus(GTK_WIDGET(self)))
    bring_into_view(self, &start);
}

void uopviz_code_view_place_cursor(UopvizCodeView *self, guint line, guint column) {
  GtkTextIter iter = iter_at(self, line, column);
  gtk_text_buffer_place_cursor(self->buffer, &iter);
  bring_into_view(self, &iter);
}

/* Text */

/* Pango takes seconds over a line of a megabyte. */
static const char *append_line(GString *slice, const char *line) {
  const char *end = strchrnul(line, '\n');
  const char *cut = line;
  for (guint i = 0; i < MAX_LINE_CHARACTERS && cut < end; i++)
    cut = g_utf8_next_char(cut);
  g_string_append_len(slice, line, cut - line);
  if (cut < end)
    g_string_append(slice, " …");
  if (*end == '\0' || end[1] == '\0')
    return strchr(end, '\0');
  g_string_append_c(slice, '\n');
  return end + 1;
}

static gboolean insert_slice(gpointer data) {
  UopvizCodeView *self = data;
  g_autoptr(GString) slice = g_string_new(NULL);
  for (guint i = 0; i < LINES_AT_ONCE && *self->rest != '\0'; i++)
    self->rest = append_line(slice, self->rest);
  GtkTextIter end;
  gtk_text_buffer_get_end_iter(self->buffer, &end);
  gtk_text_buffer_begin_irreversible_action(self->buffer);
  gtk_text_buffer_insert(self->buffer, &end, slice->str, (int)slice->len);
  gtk_text_buffer_end_irreversible_action(self->buffer);
  if (*self->rest != '\0')
    return G_SOURCE_CONTINUE;
  self->filler = 0;
  for (MarkKind kind = N_MARK_KINDS; kind-- > 0;)
    apply_marked_lines(self, kind);
  return G_SOURCE_REMOVE;
}

void uopviz_code_view_set_text(UopvizCodeView *self, const char *text) {
  gboolean editable = gtk_text_view_get_editable(GTK_TEXT_VIEW(self));
  if (!editable && g_strcmp0(text, self->text) == 0)
    return;
  g_clear_handle_id(&self->filler, g_source_remove);
  for (MarkKind kind = 0; kind < N_MARK_KINDS; kind++)
    clear_marks(self, kind);
  g_free(self->text);
  self->text = g_strdup(text);
  self->rest = self->text;
  self->follows_marks = TRUE;
  gtk_text_buffer_begin_irreversible_action(self->buffer);
  gtk_text_buffer_set_text(self->buffer, editable ? self->text : "", -1);
  gtk_text_buffer_end_irreversible_action(self->buffer);
  if (!editable && insert_slice(self) == G_SOURCE_CONTINUE)
    self->filler = g_idle_add(insert_slice, self);
}

void uopviz_code_view_replace_text(UopvizCodeView *self, const char *text) {
  GtkTextIter start;
  GtkTextIter end;
  gtk_text_buffer_get_bounds(self->buffer, &start, &end);
  gtk_text_buffer_begin_user_action(self->buffer);
  gtk_text_buffer_delete(self->buffer, &start, &end);
  gtk_text_buffer_insert(self->buffer, &start, text, -1);
  gtk_text_buffer_end_user_action(self->buffer);
}

static void mark_lines_starting(UopvizCodeView *self, MarkKind kind, char sign) {
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint));
  guint number = 0;
  for (const char *line = self->text; *line != '\0'; number++) {
    if (*line == sign)
      g_array_append_val(lines, number);
    line = strchrnul(line, '\n');
    line += *line != '\0';
  }
  uopviz_code_view_mark_lines(self, kind, lines);
}

void uopviz_code_view_set_diff(UopvizCodeView *self, const char *diff) {
  uopviz_code_view_set_text(self, diff);
  self->follows_marks = FALSE;
  mark_lines_starting(self, MARK_REMOVED, '-');
  mark_lines_starting(self, MARK_ADDED, '+');
}

char *uopviz_code_view_get_text(UopvizCodeView *self) {
  char *text = NULL;
  g_object_get(self->buffer, "text", &text, NULL);
  return text;
}

/* The widget */

/* The text view claims every click for itself, so a gesture would hear of no release. */
static gboolean on_event(UopvizCodeView *self, GdkEvent *event) {
  if (gdk_event_get_event_type(event) != GDK_BUTTON_RELEASE ||
      gdk_button_event_get_button(event) != GDK_BUTTON_PRIMARY ||
      gtk_text_buffer_get_has_selection(self->buffer))
    return GDK_EVENT_PROPAGATE;
  GtkTextIter cursor;
  gtk_text_buffer_get_iter_at_mark(self->buffer, &cursor, gtk_text_buffer_get_insert(self->buffer));
  g_signal_emit_by_name(self, "picked", (guint)gtk_text_iter_get_line(&cursor),
                        (guint)gtk_text_iter_get_line_offset(&cursor));
  return GDK_EVENT_PROPAGATE;
}

static void create_tags(GtkTextBuffer *buffer) {
  for (MarkKind kind = N_MARK_KINDS; kind-- > 0;) {
    gtk_text_buffer_create_tag(buffer, looks[kind].line_tag, "paragraph-background-rgba",
                               &looks[kind].colour, "weight", looks[kind].weight, NULL);
    gtk_text_buffer_create_tag(buffer, looks[kind].span_tag, "background-rgba", &looks[kind].colour,
                               "underline", looks[kind].underline, NULL);
  }
}

static void prepare_buffer(GtkTextBuffer *buffer) {
  GtkTextIter start;
  gtk_text_buffer_get_start_iter(buffer, &start);
  gtk_text_buffer_create_mark(buffer, TARGET, &start, TRUE);
  create_tags(buffer);
  highlight_follow_style(GTK_SOURCE_BUFFER(buffer));
}

gboolean uopviz_code_view_switch_to(UopvizCodeView *self, const char *name) {
  GtkTextBuffer *buffer = g_hash_table_lookup(self->buffers, name);
  gboolean is_new = buffer == NULL;
  if (is_new) {
    buffer = GTK_TEXT_BUFFER(gtk_source_buffer_new(NULL));
    prepare_buffer(buffer);
    g_hash_table_insert(self->buffers, g_strdup(name), buffer);
  }
  if (buffer != self->buffer) {
    gtk_text_view_set_buffer(GTK_TEXT_VIEW(self), self->buffer = buffer);
    GtkTextIter cursor;
    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    bring_into_view(self, &cursor);
  }
  return is_new;
}

static void constructed(GObject *object) {
  UopvizCodeView *self = UOPVIZ_CODE_VIEW(object);
  G_OBJECT_CLASS(uopviz_code_view_parent_class)->constructed(object);
  self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
  g_object_set(self, "monospace", TRUE, "editable", FALSE, "cursor-visible", FALSE, "accepts-tab",
               FALSE, "left-margin", 10, "right-margin", 10, "top-margin", 6, "bottom-margin", 6,
               NULL);
  prepare_buffer(self->buffer);

  GtkEventController *events = gtk_event_controller_legacy_new();
  gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), self);
  gtk_widget_add_controller(GTK_WIDGET(self), events);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizCodeView *self = UOPVIZ_CODE_VIEW(widget);
  GTK_WIDGET_CLASS(uopviz_code_view_parent_class)->size_allocate(widget, width, height, baseline);
  if (self->owes_scroll && self->scroller == 0)
    self->scroller = g_idle_add(scroll_to_target, self);
  self->owes_scroll = FALSE;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  uopviz_code_view_set_language(UOPVIZ_CODE_VIEW(object), g_value_get_string(value));
}

static void dispose(GObject *object) {
  UopvizCodeView *self = UOPVIZ_CODE_VIEW(object);
  g_clear_handle_id(&self->filler, g_source_remove);
  g_clear_handle_id(&self->scroller, g_source_remove);
  g_clear_pointer(&self->text, g_free);
  g_clear_pointer(&self->buffers, g_hash_table_unref);
  for (MarkKind kind = 0; kind < N_MARK_KINDS; kind++)
    g_clear_pointer(&self->marked[kind], g_array_unref);
  G_OBJECT_CLASS(uopviz_code_view_parent_class)->dispose(object);
}

static void uopviz_code_view_class_init(UopvizCodeViewClass *class) {
  G_OBJECT_CLASS(class)->constructed = constructed;
  G_OBJECT_CLASS(class)->set_property = set_property;
  G_OBJECT_CLASS(class)->dispose = dispose;
  GTK_WIDGET_CLASS(class)->size_allocate = size_allocate;
  g_object_class_install_property(
      G_OBJECT_CLASS(class), 1,
      g_param_spec_string("language", NULL, NULL, NULL, G_PARAM_WRITABLE));
  g_signal_new("picked", UOPVIZ_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               2, G_TYPE_UINT, G_TYPE_UINT);
}

static void uopviz_code_view_init(UopvizCodeView *self) {
  self->buffers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
}
