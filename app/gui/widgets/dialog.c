#include "app/gui/widgets/dialog.h"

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
