#include "app/gui/widgets/chores.h"

/* A label lays out all of its text at once, and a trace may bring any amount. */
enum { MAX_LABEL_CHARACTERS = 4000 };

void label_show(gpointer label, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
  if (g_utf8_strlen(valid, -1) > MAX_LABEL_CHARACTERS)
    *g_utf8_offset_to_pointer(valid, MAX_LABEL_CHARACTERS) = '\0';
  g_strchomp(valid);
  if (GTK_IS_INSCRIPTION(label))
    gtk_inscription_set_text(label, valid);
  else if (!g_str_equal(gtk_label_get_text(label), valid))
    gtk_label_set_text(label, valid);
  gtk_widget_set_visible(label, *valid != '\0');
}

void label_printf(gpointer label, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  label_show(label, text);
}

static gboolean tip_with_text(GtkInscription *inscription, int x, int y, gboolean keyboard,
                              GtkTooltip *tip) {
  const char *text = gtk_inscription_get_text(inscription);
  gtk_tooltip_set_text(tip, text);
  return text != NULL && *text != '\0';
}

void inscription_show_in_tooltip(gpointer inscription) {
  gtk_widget_set_has_tooltip(inscription, TRUE);
  g_signal_connect(inscription, "query-tooltip", G_CALLBACK(tip_with_text), NULL);
}

void list_box_clear(GtkListBox *list) {
  GtkListBoxRow *row = NULL;
  while ((row = gtk_list_box_get_row_at_index(list, 0)) != NULL)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

guint list_box_index_of(gpointer widget) {
  return (guint)gtk_list_box_row_get_index(
      GTK_LIST_BOX_ROW(gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW)));
}

static gboolean offers(GtkDropDown *drop_down, const char *const *choices) {
  GtkStringList *offered = GTK_STRING_LIST(gtk_drop_down_get_model(drop_down));
  guint i = 0;
  while (offered != NULL && choices[i] != NULL &&
         g_strcmp0(choices[i], gtk_string_list_get_string(offered, i)) == 0)
    i++;
  return offered != NULL && choices[i] == NULL && gtk_string_list_get_string(offered, i) == NULL;
}

void drop_down_offer(GtkDropDown *drop_down, const char *const *choices, const char *chosen) {
  if (!offers(drop_down, choices)) {
    g_autoptr(GtkStringList) list = gtk_string_list_new(choices);
    gtk_drop_down_set_model(drop_down, G_LIST_MODEL(list));
  }
  guint position = 0;
  for (guint i = 0; choices[i] != NULL; i++)
    if (g_strcmp0(choices[i], chosen) == 0)
      position = i;
  gtk_drop_down_set_selected(drop_down, position);
}

static void set_up_choice(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                             PANGO_ELLIPSIZE_START, "max-width-chars", 40, NULL));
}

static void bind_choice(GtkListItemFactory *factory, GtkListItem *item) {
  label_show(gtk_list_item_get_child(item),
             gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

void drop_down_ellipsize(GtkDropDown *drop_down) {
  g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
  g_signal_connect(factory, "setup", G_CALLBACK(set_up_choice), NULL);
  g_signal_connect(factory, "bind", G_CALLBACK(bind_choice), NULL);
  gtk_drop_down_set_factory(drop_down, factory);
}

const char *drop_down_get_chosen(GtkDropDown *drop_down) {
  GtkStringObject *item = gtk_drop_down_get_selected_item(drop_down);
  return item != NULL ? gtk_string_object_get_string(item) : NULL;
}

void widget_set_css_class(gpointer widget, const char *name, gboolean wanted) {
  if (wanted)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

static void dim_if_slow(UopvizJob *job, GtkWidget *widget) {
  gtk_widget_set_opacity(widget, uopviz_job_is_slow(job) ? 0.3 : 1);
}

void widget_dim_while_slow(gpointer widget, UopvizJob *job) {
  g_signal_connect_object(job, "progress", G_CALLBACK(dim_if_slow), widget, 0);
}

void widget_name_by_tooltips(GtkWidget *root) {
  const char *tooltip = gtk_widget_get_tooltip_text(root);
  gboolean has_label = GTK_IS_BUTTON(root) && gtk_button_get_label(GTK_BUTTON(root)) != NULL;
  if (tooltip != NULL && !has_label && !GTK_IS_LABEL(root))
    gtk_accessible_update_property(GTK_ACCESSIBLE(root), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                   -1);
  for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    widget_name_by_tooltips(child);
}

AdwMessageDialog *widget_new_dialog(gpointer widget, const char *heading, const char *body,
                                    const char *close_label) {
  GtkWidget *dialog =
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), heading, body);
  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", close_label);
  return ADW_MESSAGE_DIALOG(dialog);
}

typedef struct {
  GtkFileChooserNative *chooser;
  gpointer widget;
  FileChosen *chosen;
  gboolean has_option;
} Choice;

#define CHOICE_KEY "file-choice"

static void choice_free(gpointer data) {
  Choice *choice = data;
  g_signal_handlers_disconnect_by_data(choice->chooser, choice);
  gtk_native_dialog_destroy(GTK_NATIVE_DIALOG(choice->chooser));
  g_object_unref(choice->chooser);
  g_free(choice);
}

static void on_response(GtkFileChooser *chooser, int response, Choice *choice) {
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
  g_autofree char *path = file != NULL ? g_file_get_path(file) : NULL;
  gboolean option = !choice->has_option ||
                    g_strcmp0(gtk_file_chooser_get_choice(chooser, "option"), "false") != 0;
  g_object_steal_data(choice->widget, CHOICE_KEY);
  choice->chosen(choice->widget, path, option);
  choice_free(choice);
}

void widget_choose_file(gpointer widget, const FileRequest *request, FileChosen *chosen) {
  GtkFileChooserNative *native = gtk_file_chooser_native_new(
      request->title, GTK_WINDOW(gtk_widget_get_root(widget)), request->action, NULL, NULL);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(native);
  if (request->name != NULL)
    gtk_file_chooser_set_current_name(chooser, request->name);
  if (request->option != NULL) {
    gtk_file_chooser_add_choice(chooser, "option", request->option, NULL, NULL);
    gtk_file_chooser_set_choice(chooser, "option", "true");
  }
  Choice *choice = g_new(Choice, 1);
  *choice = (Choice){native, widget, chosen, request->option != NULL};
  g_object_set_data_full(widget, CHOICE_KEY, choice, choice_free);
  g_signal_connect(native, "response", G_CALLBACK(on_response), choice);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(native), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(native));
}
