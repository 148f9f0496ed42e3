/* Asking the user a question, or for a file. Neither blocks: the answer comes to a callback. */
#pragma once

#include <adwaita.h>

/* Over the widget's window, with the one response "close", which has that label. */
AdwMessageDialog *widget_new_dialog(gpointer widget, const char *heading, const char *body,
                                    const char *close_label);

typedef struct {
  const char *title;
  GtkFileChooserAction action;
  const char *name;   /* to suggest, or NULL */
  const char *option; /* a check box that starts ticked, or NULL */
} FileRequest;

typedef void FileChosen(gpointer widget, const char *path, gboolean option);

/* Asks for a local file. `chosen` is called, with a NULL path if the user cancels, unless `widget`
 * is gone by then. */
void widget_choose_file(gpointer widget, const FileRequest *request, FileChosen *chosen);
