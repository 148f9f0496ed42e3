#include "app/gui/widgets/table.h"

#include "app/gui/widgets/label.h"
#include "app/gui/wording.h"

/* GTK makes widgets for 200 rows whatever is on view, so they are handed over a few at a time. */
enum { ROWS_AT_ONCE = 12, ROWS_WITH_WIDGETS = 240, MAX_COLUMN_CHARACTERS = 30 };

typedef struct {
  char *text;
  gdouble number;
} Cell;

typedef struct {
  UopvizTable *table;
  GtkColumnViewColumn *view;
  guint index;
  gboolean numeric;
  glong widest; /* in characters */
} Column;

struct _UopvizTable {
  AdwBin parent;
  GtkColumnView *view;
  GtkStringList *shown; /* each row's number */
  GtkStringFilter *filter;
  Column *columns;
  guint n_columns;
  GArray *cells;
  guint filler;
  guint chosen[2];
};

G_DEFINE_FINAL_TYPE(UopvizTable, uopviz_table, ADW_TYPE_BIN)

static guint row_of(gconstpointer item) {
  return (guint)g_ascii_strtoull(gtk_string_object_get_string((gpointer)item), NULL, 10);
}

static const Cell *cell_at(const Column *column, gconstpointer item) {
  const UopvizTable *self = column->table;
  return &g_array_index(self->cells, Cell, row_of(item) * self->n_columns + column->index);
}

/* Filling */

static int width_of(UopvizTable *self, const char *text) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self->view), text);
  int width = 0;
  pango_layout_get_pixel_size(layout, &width, NULL);
  return width;
}

static void size_columns(UopvizTable *self) {
  enum { PADDING = 20, SORT_ARROW = 18 };
  int digit = width_of(self, "0");
  for (Column *column = self->columns; column < self->columns + self->n_columns; column++) {
    gboolean expands = gtk_column_view_column_get_expand(column->view);
    int cells = (int)MIN(column->widest, MAX_COLUMN_CHARACTERS / (expands ? 3 : 1)) * digit;
    int heading = width_of(self, gtk_column_view_column_get_title(column->view)) + SORT_ARROW;
    gtk_column_view_column_set_fixed_width(column->view, MAX(cells, heading) + PADDING);
  }
}

/* Or the view would follow whichever row was on top before. The list is the view's last child. */
static void scroll_to_top(UopvizTable *self) {
  gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(self->view)),
                             "list.scroll-to-item", "u", 0);
}

static gboolean show_more_rows(gpointer data) {
  UopvizTable *self = data;
  guint count = self->cells->len / self->n_columns;
  guint first = g_list_model_get_n_items(G_LIST_MODEL(self->shown));
  guint end = first < ROWS_WITH_WIDGETS ? MIN(first + ROWS_AT_ONCE, count) : count;
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  for (guint row = first; row < end; row++)
    g_ptr_array_add(names, g_strdup_printf("%u", row));
  size_columns(self);
  gtk_string_list_splice(self->shown, first, 0, (const char *const *)names->pdata);
  scroll_to_top(self);
  if (end < count)
    return G_SOURCE_CONTINUE;
  self->filler = 0;
  return G_SOURCE_REMOVE;
}

/* Takes `text`. */
static void add_cell(UopvizTable *self, char *text, gdouble number) {
  Column *column = &self->columns[self->cells->len % self->n_columns];
  column->widest = MAX(column->widest, g_utf8_strlen(text, -1));
  Cell cell = {text, number};
  g_array_append_val(self->cells, cell);
  if (self->filler == 0)
    self->filler = g_idle_add(show_more_rows, self);
}

void uopviz_table_add_text(UopvizTable *self, const char *text) {
  enum { MAX_CELL_BYTES = 1000 };
  add_cell(self, g_utf8_make_valid(text, (gssize)strnlen(text, MAX_CELL_BYTES)), 0);
}

void uopviz_table_add_count(UopvizTable *self, gdouble count) {
  add_cell(self, g_strdup_printf("%.0f", count), count);
}

void uopviz_table_add_size(UopvizTable *self, guint64 bytes) {
  add_cell(self, g_format_size(bytes), (gdouble)bytes);
}

void uopviz_table_add_number(UopvizTable *self, gdouble number) {
  add_cell(self, number > 0 ? format_number(number) : g_strdup(""), number);
}

void uopviz_table_add_time(UopvizTable *self, gdouble milliseconds) {
  add_cell(self, milliseconds > 0 ? format_milliseconds(milliseconds) : g_strdup(""), milliseconds);
}

void uopviz_table_clear(UopvizTable *self) {
  g_clear_handle_id(&self->filler, g_source_remove);
  gtk_string_list_splice(self->shown, 0, g_list_model_get_n_items(G_LIST_MODEL(self->shown)), NULL);
  g_array_set_size(self->cells, 0);
  self->chosen[0] = self->chosen[1] = NO_ROW;
  for (guint i = 0; i < self->n_columns; i++)
    self->columns[i].widest = 0;
}

void uopviz_table_choose(UopvizTable *self, guint row, guint other_row) {
  self->chosen[0] = row;
  self->chosen[1] = other_row;
  g_signal_emit_by_name(self, "chosen");
}

static char *text_of_row(GObject *item, UopvizTable *self) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < self->n_columns; i++)
    g_string_append_printf(text, "%s\n", cell_at(&self->columns[i], item)->text);
  return g_string_free(text, FALSE);
}

void uopviz_table_filter(UopvizTable *self, const char *part) {
  gtk_string_filter_set_search(self->filter, part);
}

void uopviz_table_sort(UopvizTable *self, guint column) {
  gtk_column_view_sort_by_column(self->view, self->columns[column].view, GTK_SORT_ASCENDING);
}

/* Columns */

/* The view's own selection would follow the pointer, since one click activates. */
static void highlight_cell(UopvizTable *self, GtkListItem *item) {
  GtkWidget *child = gtk_list_item_get_child(item);
  if (child == NULL || gtk_list_item_get_item(item) == NULL)
    return;
  guint row = row_of(gtk_list_item_get_item(item));
  widget_set_css_class(child, "chosen", row == self->chosen[0] || row == self->chosen[1]);
}

static void set_up_cell(GtkListItemFactory *factory, GtkListItem *item, Column *column) {
  gtk_list_item_set_child(item, g_object_new(GTK_TYPE_INSCRIPTION, "text-overflow",
                                             GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "xalign",
                                             column->numeric ? 1.0 : 0.0, NULL));
  if (!column->numeric)
    inscription_show_in_tooltip(gtk_list_item_get_child(item));
  g_signal_connect_object(column->table, "chosen", G_CALLBACK(highlight_cell), item, 0);
}

static void bind_cell(GtkListItemFactory *factory, GtkListItem *item, Column *column) {
  const char *text = cell_at(column, gtk_list_item_get_item(item))->text;
  GtkWidget *child = gtk_list_item_get_child(item);
  g_autofree char *line = g_strdelimit(g_strdup(text), "\n", ' ');
  gtk_inscription_set_text(GTK_INSCRIPTION(child), line);
  widget_set_css_class(child, "success", g_str_has_prefix(text, "✓"));
  widget_set_css_class(child, "error", g_str_has_prefix(text, "✗"));
  highlight_cell(column->table, item);
}

/* Numbers come largest first. */
static int compare_rows(gconstpointer a, gconstpointer b, gpointer data) {
  const Column *column = data;
  const Cell *left = cell_at(column, a);
  const Cell *right = cell_at(column, b);
  if (column->numeric)
    return (left->number < right->number) - (left->number > right->number);
  return gtk_ordering_from_cmpfunc(strcmp(left->text, right->text));
}

/* GTK has no setting for this. The header is the view's first child, and holds a box a column. */
static void align_last_heading_right(GtkColumnView *view) {
  GtkWidget *title = gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(view)));
  GtkWidget *box = title != NULL ? gtk_widget_get_first_child(title) : NULL;
  if (box != NULL)
    gtk_widget_set_direction(box, GTK_TEXT_DIR_RTL);
}

static void add_column(UopvizTable *self, guint index, const char *heading) {
  Column *column = &self->columns[index];
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_signal_connect(factory, "setup", G_CALLBACK(set_up_cell), column);
  g_signal_connect(factory, "bind", G_CALLBACK(bind_cell), column);
  g_autoptr(GtkColumnViewColumn) view =
      gtk_column_view_column_new(heading + strspn(heading, "#*"), factory);
  g_autoptr(GtkSorter) sorter = GTK_SORTER(gtk_custom_sorter_new(compare_rows, column, NULL));
  g_object_set(view, "sorter", sorter, "resizable", TRUE, "expand", heading[0] == '*', NULL);
  *column = (Column){self, view, index, heading[0] == '#'};
  gtk_column_view_append_column(self->view, view);
  if (column->numeric)
    align_last_heading_right(self->view);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  UopvizTable *self = UOPVIZ_TABLE(object);
  g_auto(GStrv) headings = g_strsplit(g_value_get_string(value), "|", -1);
  self->n_columns = g_strv_length(headings);
  self->columns = g_new0(Column, self->n_columns);
  for (guint i = 0; i < self->n_columns; i++)
    add_column(self, i, headings[i]);
}

/* The widget */

static void on_activate(UopvizTable *self, guint position) {
  g_autoptr(GObject) item =
      g_list_model_get_item(G_LIST_MODEL(gtk_column_view_get_model(self->view)), position);
  g_signal_emit_by_name(self, "activated", row_of(item));
}

static void clear_cell(gpointer data) {
  g_free(((Cell *)data)->text);
}

static void dispose(GObject *object) {
  g_clear_handle_id(&UOPVIZ_TABLE(object)->filler, g_source_remove);
  G_OBJECT_CLASS(uopviz_table_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  UopvizTable *self = UOPVIZ_TABLE(object);
  g_array_unref(self->cells);
  g_free(self->columns);
  G_OBJECT_CLASS(uopviz_table_parent_class)->finalize(object);
}

static void uopviz_table_class_init(UopvizTableClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  object->set_property = set_property;
  object->dispose = dispose;
  object->finalize = finalize;
  g_object_class_install_property(
      object, 1,
      g_param_spec_string("columns", NULL, NULL, "", G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY));
  g_signal_new("activated", UOPVIZ_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_UINT);
  g_signal_new("chosen", UOPVIZ_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void uopviz_table_init(UopvizTable *self) {
  self->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
  g_array_set_clear_func(self->cells, clear_cell);
  self->chosen[0] = self->chosen[1] = NO_ROW;
  self->shown = gtk_string_list_new(NULL);
  self->view =
      g_object_new(GTK_TYPE_COLUMN_VIEW, "single-click-activate", TRUE, "reorderable", FALSE, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self->view), "data-table");
  self->filter = gtk_string_filter_new(gtk_cclosure_expression_new(
      G_TYPE_STRING, NULL, 0, NULL, G_CALLBACK(text_of_row), self, NULL));
  GtkFilterListModel *kept =
      gtk_filter_list_model_new(G_LIST_MODEL(self->shown), GTK_FILTER(self->filter));
  GtkSortListModel *sorted = gtk_sort_list_model_new(
      G_LIST_MODEL(kept), g_object_ref(gtk_column_view_get_sorter(self->view)));
  g_autoptr(GtkNoSelection) rows = gtk_no_selection_new(G_LIST_MODEL(sorted));
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(rows));
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                          G_CALLBACK(scroll_to_top), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activate), self);
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "css-classes",
                                 (const char *[]){"table", NULL}, NULL));
}
