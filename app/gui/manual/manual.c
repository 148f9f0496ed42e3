#include "app/gui/manual/manual.h"

#include "app/gui/manual/markdown_view.h"
#include "app/gui/widgets/template.h"

#define MANUAL "manual"

G_DECLARE_FINAL_TYPE(UopvizManual, uopviz_manual, UOPVIZ, MANUAL, AdwWindow)

struct _UopvizManual {
  AdwWindow parent;
  GtkListBox *contents;
  GtkScrolledWindow *scroller;
  AdwClamp *page;
  GtkWidget *back_button;
  GPtrArray *paths;   /* of the pages, as `contents` lists them */
  GPtrArray *history; /* the paths that were shown; the last is on view */
};

G_DEFINE_FINAL_TYPE(UopvizManual, uopviz_manual, ADW_TYPE_WINDOW)

/* A build folder has the same layout as an installation. */
static char *path_of(const char *page) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program != NULL ? program : "");
  g_autofree char *path = g_build_filename("..", "share", "doc", "uopviz", page, NULL);
  return g_canonicalize_filename(path, g_path_is_absolute(folder) ? folder : NULL);
}

/* Turning pages */

/* A new page has no size until the frame after next. */
static gboolean scroll_to_heading(GtkWidget *heading, GdkFrameClock *clock, gpointer data) {
  UopvizManual *self = data;
  gdouble y = 0;
  if (gtk_widget_get_height(heading) == 0)
    return G_SOURCE_CONTINUE;
  gtk_widget_translate_coordinates(heading, GTK_WIDGET(self->page), 0, 0, NULL, &y);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), y - 12);
  return G_SOURCE_REMOVE;
}

static void follow_link(gpointer data, const char *link);

static void show_page(UopvizManual *self, const char *anchor) {
  const char *path = self->history->pdata[self->history->len - 1];
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *raw = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &raw, NULL, &error))
    raw = g_strconcat("# This page is not installed\n\n", error->message, NULL);
  g_autofree char *text = g_utf8_make_valid(raw, -1);
  GtkWidget *view = markdown_view_new(text, folder, follow_link, self);
  gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->scroller));
  adw_clamp_set_child(self->page, view);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
  GtkWidget *heading = anchor != NULL ? markdown_view_find_heading(view, anchor) : NULL;
  if (heading != NULL)
    gtk_widget_add_tick_callback(heading, scroll_to_heading, self, NULL);
  guint row = 0;
  if (g_ptr_array_find_with_equal_func(self->paths, path, g_str_equal, &row))
    gtk_list_box_select_row(self->contents,
                            gtk_list_box_get_row_at_index(self->contents, (int)row));
  gtk_widget_set_sensitive(self->back_button, self->history->len > 1);
}

static void turn_to(UopvizManual *self, const char *path, const char *anchor) {
  g_ptr_array_add(self->history, g_strdup(path));
  show_page(self, anchor);
}

static void follow_link(gpointer data, const char *link) {
  UopvizManual *self = data;
  if (g_uri_peek_scheme(link) != NULL) {
    gtk_show_uri(GTK_WINDOW(self), link, GDK_CURRENT_TIME);
    return;
  }
  const char *here = self->history->pdata[self->history->len - 1];
  const char *anchor = strchr(link, '#');
  g_autofree char *folder = g_path_get_dirname(here);
  g_autofree char *file = g_strndup(link, strcspn(link, "#"));
  g_autofree char *path = *file != '\0' ? g_canonicalize_filename(file, folder) : g_strdup(here);
  turn_to(self, path, anchor != NULL ? anchor + 1 : NULL);
}

static void on_back(UopvizManual *self) {
  g_ptr_array_set_size(self->history, (gint)self->history->len - 1);
  show_page(self, NULL);
}

static void on_row_activated(UopvizManual *self, GtkListBoxRow *row) {
  turn_to(self, self->paths->pdata[gtk_list_box_row_get_index(row)], NULL);
}

/* The contents */

/* Takes `path`. */
static void list_page(UopvizManual *self, char *path) {
  g_autofree char *text = NULL;
  if (g_ptr_array_find_with_equal_func(self->paths, path, g_str_equal, NULL) ||
      !g_file_get_contents(path, &text, NULL, NULL) || !g_str_has_prefix(text, "# ")) {
    g_free(path);
    return;
  }
  g_autofree char *title = g_utf8_make_valid(text + 2, (gssize)strcspn(text + 2, "\n"));
  gtk_list_box_append(self->contents, g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0,
                                                   "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  g_ptr_array_add(self->paths, path);
}

/* The README, and then the pages in the order of its table. */
static void list_pages(UopvizManual *self) {
  g_autofree char *path = path_of("README.md");
  g_autofree char *readme = NULL;
  g_autoptr(GRegex) links = g_regex_new("(?:^\\||\\G(?!\\A)).*?\\]\\((docs/[\\w/-]+\\.md)",
                                        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  list_page(self, g_strdup(path));
  if (!g_file_get_contents(path, &readme, NULL, NULL))
    return;
  for (g_regex_match(links, readme, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *page = g_match_info_fetch(match, 1);
    list_page(self, path_of(page));
  }
}

/* The window */

static gboolean hide(GtkWindow *window) {
  gtk_widget_hide(GTK_WIDGET(window));
  return GDK_EVENT_STOP;
}

static void finalize(GObject *object) {
  g_ptr_array_unref(UOPVIZ_MANUAL(object)->paths);
  g_ptr_array_unref(UOPVIZ_MANUAL(object)->history);
  G_OBJECT_CLASS(uopviz_manual_parent_class)->finalize(object);
}

static void uopviz_manual_class_init(UopvizManualClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WINDOW_CLASS(class)->close_request = hide;
  TEMPLATE(class, UopvizManual, "manual", CHILD(contents), CHILD(scroller), CHILD(page),
           CHILD(back_button), HANDLER(on_back), HANDLER(on_row_activated));
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(class), GDK_KEY_Escape, 0, "window.close",
                                      NULL);
}

static void uopviz_manual_init(UopvizManual *self) {
  self->paths = g_ptr_array_new_with_free_func(g_free);
  self->history = g_ptr_array_new_with_free_func(g_free);
  gtk_widget_init_template(GTK_WIDGET(self));
  list_pages(self);
}

void manual_show(GtkWindow *parent, const char *page) {
  UopvizManual *self = g_object_get_data(G_OBJECT(parent), MANUAL);
  if (self == NULL) {
    self = g_object_new(uopviz_manual_get_type(), NULL);
    g_object_set_data_full(G_OBJECT(parent), MANUAL, self, (GDestroyNotify)gtk_window_destroy);
  }
  g_autofree char *path = path_of(page);
  turn_to(self, path, NULL);
  gtk_window_present(GTK_WINDOW(self));
}
