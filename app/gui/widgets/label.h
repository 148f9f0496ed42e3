/* The words that a widget shows or goes by, and their style. Text from a trace may be of any length
 * and may look like markup, so it reaches a label through label_show(). */
#pragma once

#include <gtk/gtk.h>

/* Sets the text of a GtkLabel or GtkInscription, never as markup, and hides it if there is none. */
void label_show(gpointer label, const char *text);
void label_printf(gpointer label, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes its text its tooltip. Setting a tooltip for each text costs round trips to the X server. */
void inscription_show_in_tooltip(gpointer inscription);

void widget_set_css_class(gpointer widget, const char *name, gboolean wanted);

/* Gives each control under `root` that has only an icon its tooltip as an accessible name, and
 * keeps a click from taking the focus away from the keys that step. */
void widget_prepare_controls(GtkWidget *root);

/* Adds the controller, and returns it. The handler's first argument is the widget. */
gpointer widget_listen(gpointer widget, gpointer controller, const char *signal, GCallback handler);
