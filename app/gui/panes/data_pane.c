#include "app/gui/panes/data_pane.h"

#include "app/gui/widgets/dialog.h"
#include "app/gui/widgets/label.h"
#include "core/base/file.h"
#include "core/program/array.h"

enum { MAX_ROWS_OF_A_KIND = 64 };

struct _UopvizDataPane {
  UopvizPane parent;
  GtkGrid *grid;
  int rows;
  char *layout;   /* what the rows were made for */
  char *choosing; /* the input whose file is being asked for */
  UopvizJob *reader;
};

G_DEFINE_FINAL_TYPE(UopvizDataPane, uopviz_data_pane, UOPVIZ_TYPE_PANE)

static UopvizDataPane *pane_of(gpointer widget) {
  return UOPVIZ_DATA_PANE(gtk_widget_get_ancestor(widget, uopviz_data_pane_get_type()));
}

static Recipe *recipe_of(UopvizDataPane *self) {
  return uopviz_state_draft(uopviz_pane_state(self))->recipe;
}

static void recompile(UopvizDataPane *self) {
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_DRAFT);
}

/* Numbers */

typedef struct {
  char *name; /* of a variable, or NULL for the seed */
  gint64 min, max;
  char *shown; /* what the recipe comes to */
} Number;

static void number_free(gpointer data) {
  Number *number = data;
  g_free(number->name);
  g_free(number->shown);
  g_free(number);
}

static Number *number_of(gpointer entry) {
  return g_object_get_data(entry, "number");
}

static void show_number(gpointer entry, const char *text) {
  Number *number = number_of(entry);
  if (g_strcmp0(text, number->shown) == 0)
    return;
  g_free(number->shown);
  number->shown = g_strdup(text);
  gtk_editable_set_text(entry, text);
}

/* An empty box takes a variable's setting away. */
static void on_number_entered(GtkEditable *entry) {
  UopvizDataPane *self = pane_of(entry);
  Number *number = number_of(entry);
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
  gint64 value = 0;
  if (self == NULL || g_str_equal(text, number->shown))
    return;
  if (*text != '\0' &&
      !g_ascii_string_to_signed(text, 10, number->min, number->max, &value, NULL)) {
    uopviz_state_toast(uopviz_pane_state(self),
                       "%s takes an integer from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                       number->name != NULL ? number->name : "The seed", number->min, number->max);
    gtk_editable_set_text(entry, number->shown);
    return;
  }
  if (number->name == NULL)
    recipe_of(self)->seed = (guint64)value;
  else if (*text == '\0')
    g_hash_table_remove(recipe_of(self)->settings, number->name);
  else
    g_hash_table_insert(recipe_of(self)->settings, g_strdup(number->name), g_strdup(text));
  show_number(entry, text);
  recompile(self);
}

static GtkWidget *number_entry_new(const char *name, gint64 min, gint64 max) {
  g_autofree char *range = g_strdup_printf("%" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, min, max);
  g_autofree char *tip = name != NULL ? g_strdup_printf("The value of %s, from %s", name, range)
                                      : g_strdup("The seed of the random inputs");
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "width-chars", 6, "max-width-chars", 6,
                                  "placeholder-text", range, "tooltip-text", tip, NULL);
  Number number = {g_strdup(name), min, max, g_strdup("")};
  g_object_set_data_full(G_OBJECT(entry), "number", g_memdup2(&number, sizeof number), number_free);
  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, tip, -1);
  g_signal_connect(entry, "activate", G_CALLBACK(on_number_entered), NULL);
  widget_listen(entry, gtk_event_controller_focus_new(), "leave", G_CALLBACK(on_number_entered));
  return entry;
}

/* Files */

typedef struct {
  char *input, *path;
  GBytes *npy;
} Reading;

static gboolean read_array(gpointer data, const Call *call, GError **error) {
  Reading *reading = data;
  reading->npy = file_read(reading->path, error);
  g_autofree char *name = g_filename_display_basename(reading->path);
  g_autoptr(Array) array = reading->npy != NULL ? npy_decode(name, reading->npy, error) : NULL;
  return array != NULL;
}

static void reading_free(gpointer data) {
  Reading *reading = data;
  g_free(reading->input);
  g_free(reading->path);
  g_clear_pointer(&reading->npy, g_bytes_unref);
  g_free(reading);
}

static void on_read(gpointer self, gpointer data, const GError *error) {
  const Reading *reading = data;
  if (error != NULL) {
    uopviz_state_toast(uopviz_pane_state(self), "%s", error->message);
    return;
  }
  recipe_set_input(recipe_of(self), reading->input, reading->path, reading->npy);
  recompile(self);
}

static void on_file_chosen(gpointer owner, const char *path, gboolean unused) {
  static const JobKind kind = {read_array, reading_free};
  UopvizDataPane *self = owner;
  if (path == NULL)
    return;
  Reading reading = {g_strdup(self->choosing), g_strdup(path)};
  uopviz_job_start(self->reader, &kind, g_memdup2(&reading, sizeof reading), on_read);
}

static void on_choose(GtkWidget *button) {
  UopvizDataPane *self = pane_of(button);
  g_free(self->choosing);
  self->choosing = g_strdup(gtk_widget_get_name(gtk_widget_get_parent(button)));
  widget_choose_file(self, &(FileRequest){"Choose a .npy File", GTK_FILE_CHOOSER_ACTION_OPEN},
                     on_file_chosen);
}

static void on_forget(GtkWidget *button) {
  UopvizDataPane *self = pane_of(button);
  g_hash_table_remove(recipe_of(self)->inputs, gtk_widget_get_name(gtk_widget_get_parent(button)));
  recompile(self);
}

/* The box has the input's name. */
static GtkWidget *file_buttons_new(const ProgramInput *input) {
  GtkWidget *box = g_object_new(GTK_TYPE_BOX, "name", input->name, "css-classes",
                                (const char *[]){"linked", NULL}, NULL);
  g_autofree char *file = input->file != NULL ? g_path_get_basename(input->file) : NULL;
  g_autofree char *tip =
      g_strdup_printf("Choose a .npy file for %s: %s %s", input->name, input->type, input->shape);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                  "max-width-chars", 10, NULL);
  label_show(label, file != NULL ? file : "Random…");
  GtkWidget *choose =
      g_object_new(GTK_TYPE_BUTTON, "child", label, "hexpand", TRUE, "tooltip-text", tip, NULL);
  g_signal_connect(choose, "clicked", G_CALLBACK(on_choose), NULL);
  gtk_box_append(GTK_BOX(box), choose);
  if (file != NULL) {
    GtkWidget *forget = g_object_new(GTK_TYPE_BUTTON, "icon-name", "edit-clear-symbolic",
                                     "tooltip-text", "Use Random Numbers", NULL);
    g_signal_connect(forget, "clicked", G_CALLBACK(on_forget), NULL);
    gtk_box_append(GTK_BOX(box), forget);
  }
  widget_prepare_controls(box);
  return box;
}

/* Rows */

static void add_row(UopvizDataPane *self, const char *name, GtkWidget *control) {
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                  "max-width-chars", 9, NULL);
  label_show(label, name);
  gtk_widget_set_hexpand(control, TRUE);
  gtk_grid_attach(self->grid, label, 0, self->rows, 1, 1);
  gtk_grid_attach(self->grid, control, 1, self->rows++, 1, 1);
}

static void make_rows(UopvizDataPane *self, const OptionsResult *options) {
  for (; self->rows > 0; self->rows--)
    gtk_grid_remove_row(self->grid, 0);
  for (guint i = 0; i < MIN(options->variables.len, MAX_ROWS_OF_A_KIND); i++) {
    const ProgramVariable *variable = &options->variables.items[i];
    add_row(self, variable->name, number_entry_new(variable->name, variable->min, variable->max));
  }
  for (guint i = 0; i < MIN(options->inputs.len, MAX_ROWS_OF_A_KIND); i++)
    add_row(self, options->inputs.items[i].name, file_buttons_new(&options->inputs.items[i]));
  add_row(self, "Seed", number_entry_new(NULL, 0, G_MAXINT64));
}

/* All but the values, so that a box outlasts the recompile that it causes, and keeps the focus. */
static char *layout_of(const OptionsResult *options) {
  GString *layout = g_string_new(NULL);
  for (guint i = 0; i < options->variables.len; i++) {
    const ProgramVariable *variable = &options->variables.items[i];
    g_string_append_printf(layout, "%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n", variable->name,
                           variable->min, variable->max);
  }
  for (guint i = 0; i < options->inputs.len; i++) {
    const ProgramInput *input = &options->inputs.items[i];
    g_string_append_printf(layout, "%s %s %s %s\n", input->name, input->type, input->shape,
                           input->file != NULL ? input->file : "");
  }
  return g_string_free(layout, FALSE);
}

void uopviz_data_pane_show(UopvizDataPane *self, const OptionsResult *options) {
  g_autofree char *earlier = self->layout;
  self->layout = layout_of(options);
  if (g_strcmp0(earlier, self->layout) != 0)
    make_rows(self, options);
  for (guint i = 0; i < MIN(options->variables.len, MAX_ROWS_OF_A_KIND); i++) {
    const char *value = options->variables.items[i].value;
    show_number(gtk_grid_get_child_at(self->grid, 1, (int)i), value != NULL ? value : "");
  }
  g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, recipe_of(self)->seed);
  show_number(gtk_grid_get_child_at(self->grid, 1, self->rows - 1), seed);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_DATA_PANE(pane)->reader = uopviz_state_new_job(state, pane, JOB_INTERRUPTS);
}

static void finalize(GObject *object) {
  g_free(UOPVIZ_DATA_PANE(object)->layout);
  g_free(UOPVIZ_DATA_PANE(object)->choosing);
  G_OBJECT_CLASS(uopviz_data_pane_parent_class)->finalize(object);
}

static void uopviz_data_pane_class_init(UopvizDataPaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
}

static void uopviz_data_pane_init(UopvizDataPane *self) {
  self->grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 6, NULL);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->grid));
}
