/* A source view has a search of its own. A snippet's text is searched here. */
#include "app/gui/widgets/text_search.h"

#include "app/gui/widgets/snippet.h"

struct _UopvizTextSearch {
  GObject parent;
  GtkSourceSearchSettings *settings;
  GtkSourceSearchContext *context; /* or NULL */
  GtkTextBuffer *buffer;           /* of that context */
  int position, count;             /* in a snippet; the count is -1 if none is searched */
};

G_DEFINE_FINAL_TYPE(UopvizTextSearch, uopviz_text_search, G_TYPE_OBJECT)

void uopviz_text_search_end(UopvizTextSearch *self) {
  if (self->context != NULL)
    g_signal_handlers_disconnect_by_data(self->context, self);
  g_clear_object(&self->context);
  g_clear_object(&self->buffer);
  self->count = -1;
}

static void on_counted(UopvizTextSearch *self) {
  g_signal_emit_by_name(self, "counted");
}

static void search_in(UopvizTextSearch *self, GtkTextBuffer *buffer) {
  if (buffer == self->buffer)
    return;
  uopviz_text_search_end(self);
  self->buffer = g_object_ref(buffer);
  self->context = gtk_source_search_context_new(GTK_SOURCE_BUFFER(buffer), self->settings);
  g_signal_connect_swapped(self->context, "notify::occurrences-count", G_CALLBACK(on_counted),
                           self);
}

static gboolean seek_in_view(UopvizTextSearch *self, GtkTextView *view, Seek seek) {
  search_in(self, gtk_text_view_get_buffer(view));
  GtkTextIter start, end;
  gtk_text_buffer_get_selection_bounds(self->buffer, &start, &end);
  GtkTextIter from = seek == SEEK_NEXT ? end : start;
  if (!(seek == SEEK_PREVIOUS
            ? gtk_source_search_context_backward
            : gtk_source_search_context_forward)(self->context, &from, &start, &end, NULL))
    return FALSE;
  gtk_text_buffer_select_range(self->buffer, &start, &end);
  gtk_text_view_scroll_to_mark(view, gtk_text_buffer_get_insert(self->buffer), 0.15, FALSE, 0, 0);
  return TRUE;
}

static gboolean seek_in_snippet(UopvizTextSearch *self, UopvizSnippet *snippet, const char *wanted,
                                Seek seek) {
  uopviz_text_search_end(self);
  const char *text = uopviz_snippet_get_text(snippet);
  gsize from = uopviz_snippet_get_selection_start(snippet) + (seek == SEEK_NEXT);
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(gsize));
  guint earlier = 0;
  for (const char *at = text; *wanted != '\0' && (at = strcasestr(at, wanted)) != NULL;
       at += strlen(wanted)) {
    gsize start = (gsize)(at - text);
    g_array_append_val(starts, start);
    earlier += start < from;
  }
  self->count = (int)starts->len;
  self->position = 0;
  if (starts->len == 0)
    return FALSE;
  guint index = (earlier + (seek == SEEK_PREVIOUS ? starts->len - 1 : 0)) % starts->len;
  gsize start = g_array_index(starts, gsize, index);
  uopviz_snippet_select(snippet, start, start + strlen(wanted));
  self->position = (int)index + 1;
  return TRUE;
}

gboolean uopviz_text_search_seek(UopvizTextSearch *self, GtkWidget *view, const char *text,
                                 Seek seek) {
  gtk_source_search_settings_set_search_text(self->settings, text);
  return UOPVIZ_IS_SNIPPET(view) ? seek_in_snippet(self, UOPVIZ_SNIPPET(view), text, seek)
                                 : seek_in_view(self, GTK_TEXT_VIEW(view), seek);
}

char *uopviz_text_search_describe(UopvizTextSearch *self) {
  int count = self->count;
  int position = self->position;
  if (self->context != NULL) {
    GtkTextIter start, end;
    gtk_text_buffer_get_selection_bounds(self->buffer, &start, &end);
    count = gtk_source_search_context_get_occurrences_count(self->context);
    position = gtk_source_search_context_get_occurrence_position(self->context, &start, &end);
  }
  if (count < 0 || gtk_source_search_settings_get_search_text(self->settings) == NULL)
    return NULL;
  if (position > 0)
    return g_strdup_printf("%d of %d", position, count);
  return count > 0 ? g_strdup_printf("%d found", count) : g_strdup("No match");
}

UopvizTextSearch *uopviz_text_search_new(void) {
  return g_object_new(uopviz_text_search_get_type(), NULL);
}

static void finalize(GObject *object) {
  uopviz_text_search_end(UOPVIZ_TEXT_SEARCH(object));
  g_object_unref(UOPVIZ_TEXT_SEARCH(object)->settings);
  G_OBJECT_CLASS(uopviz_text_search_parent_class)->finalize(object);
}

static void uopviz_text_search_class_init(UopvizTextSearchClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("counted", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void uopviz_text_search_init(UopvizTextSearch *self) {
  self->settings = g_object_new(GTK_SOURCE_TYPE_SEARCH_SETTINGS, "wrap-around", TRUE, NULL);
  self->count = -1;
}
