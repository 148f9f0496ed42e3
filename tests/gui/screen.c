#include "tests/gui/screen.h"

#include "app/gui/widgets/snippet.h"
#include "tests/gui/driver.h"

GtkWindow *screen_newest_window(void) {
  GListModel *windows = gtk_window_get_toplevels();
  for (guint i = g_list_model_get_n_items(windows); i-- > 0;) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);
    if (gtk_widget_get_mapped(GTK_WIDGET(window)))
      return window;
  }
  return NULL;
}

static GtkWidget *find_under(GtkWidget *widget, WidgetTest *test, gconstpointer data) {
  if (widget == NULL || !gtk_widget_get_mapped(widget))
    return NULL;
  if (test(widget, data))
    return widget;
  GtkWidget *found = NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = find_under(child, test, data);
  return found;
}

static gboolean is_of_type(GtkWidget *widget, gconstpointer type) {
  return G_TYPE_CHECK_INSTANCE_TYPE(widget, *(const GType *)type);
}

GtkWidget *screen_find(WidgetTest *test, gconstpointer data) {
  GtkWidget *window = GTK_WIDGET(screen_newest_window());
  GtkWidget *found =
      find_under(find_under(window, is_of_type, &(GType){GTK_TYPE_POPOVER}), test, data);
  return found != NULL ? found : find_under(window, test, data);
}

char *screen_text_of(GtkWidget *widget) {
  char *text = NULL;
  if (GTK_IS_LABEL(widget))
    text = g_strdup(gtk_label_get_text(GTK_LABEL(widget)));
  else if (GTK_IS_INSCRIPTION(widget) || GTK_IS_TEXT(widget))
    g_object_get(widget, "text", &text, NULL);
  else if (GTK_IS_TEXT_VIEW(widget))
    g_object_get(gtk_text_view_get_buffer(GTK_TEXT_VIEW(widget)), "text", &text, NULL);
  else if (UOPVIZ_IS_SNIPPET(widget))
    text = g_strdup(uopviz_snippet_get_text(UOPVIZ_SNIPPET(widget)));
  return text;
}

gboolean screen_has_text(GtkWidget *widget, gconstpointer wanted) {
  g_autofree char *text = screen_text_of(widget);
  return g_strcmp0(text, wanted) == 0 ||
         g_strcmp0(gtk_widget_get_tooltip_text(widget), wanted) == 0;
}

gboolean screen_has_part(GtkWidget *widget, gconstpointer part) {
  g_autofree char *text = screen_text_of(widget);
  return text != NULL && strstr(text, part) != NULL;
}

typedef struct {
  const char *tag, *part;
} Marked;

static gboolean has_marked(GtkWidget *widget, gconstpointer data) {
  const Marked *marked = data;
  if (!GTK_IS_TEXT_VIEW(widget))
    return FALSE;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(widget));
  GtkTextTag *tag = gtk_text_tag_table_lookup(gtk_text_buffer_get_tag_table(buffer), marked->tag);
  GtkTextIter end;
  gtk_text_buffer_get_start_iter(buffer, &end);
  for (gboolean more = tag != NULL; more;) {
    GtkTextIter start = end;
    more = gtk_text_iter_forward_to_tag_toggle(&end, tag);
    g_autofree char *text = gtk_text_iter_get_text(&start, &end);
    if (gtk_text_iter_has_tag(&start, tag) && strstr(text, marked->part) != NULL)
      return TRUE;
  }
  return FALSE;
}

gboolean driver_shows_marked(const char *kind, const char *part) {
  g_autofree char *line = g_strconcat(kind, "-line", NULL);
  g_autofree char *span = g_strconcat(kind, "-span", NULL);
  return screen_find(has_marked, &(Marked){line, part}) != NULL ||
         screen_find(has_marked, &(Marked){span, part}) != NULL;
}

gboolean driver_shows(const char *part) {
  return screen_find(screen_has_part, part) != NULL;
}

GtkWidget *driver_find_text(const char *text) {
  return screen_find(screen_has_text, text);
}

GtkWidget *driver_find_type(GType type) {
  return screen_find(is_of_type, &type);
}

gboolean driver_read_clipboard(GValue *value) {
  GdkContentProvider *content =
      gdk_clipboard_get_content(gdk_display_get_clipboard(gdk_display_get_default()));
  return content != NULL && gdk_content_provider_get_value(content, value, NULL);
}
