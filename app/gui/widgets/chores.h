/* Small things that many widgets do. */
#pragma once

#include <adwaita.h>

#include "app/gui/model/job.h"

/* Sets the text of a GtkLabel or GtkInscription, never as markup, and hides it if there is none. */
void label_show(gpointer label, const char *text);
void label_printf(gpointer label, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes its text its tooltip. Setting a tooltip for each text costs round trips to the X server. */
void inscription_show_in_tooltip(gpointer inscription);

void list_box_clear(GtkListBox *list);
/* Of the row that holds `widget`. */
guint list_box_index_of(gpointer widget);

/* Makes `choices` those of a GtkDropDown, and chooses `chosen` or else the first. */
void drop_down_offer(GtkDropDown *drop_down, const char *const *choices, const char *chosen);
/* Lets it shrink, however long its choices are. */
void drop_down_ellipsize(GtkDropDown *drop_down);
/* NULL if it has no choices. */
const char *drop_down_get_chosen(GtkDropDown *drop_down);

void widget_set_css_class(gpointer widget, const char *name, gboolean wanted);
/* So that what `job` is about to replace is not taken for current. */
void widget_dim_while_slow(gpointer widget, UopvizJob *job);

/* Gives each control under `root` that has only an icon its tooltip as an accessible name. */
void widget_name_by_tooltips(GtkWidget *root);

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
