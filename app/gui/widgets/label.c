#include "app/gui/widgets/label.h"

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

void widget_set_css_class(gpointer widget, const char *name, gboolean wanted) {
  if (wanted)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

void widget_prepare_controls(GtkWidget *root) {
  const char *tooltip = gtk_widget_get_tooltip_text(root);
  gboolean has_label = GTK_IS_BUTTON(root) && gtk_button_get_label(GTK_BUTTON(root)) != NULL;
  if (tooltip != NULL && !has_label && !GTK_IS_LABEL(root))
    gtk_accessible_update_property(GTK_ACCESSIBLE(root), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                   -1);
  if (GTK_IS_BUTTON(root) || GTK_IS_MENU_BUTTON(root) || GTK_IS_CHECK_BUTTON(root) ||
      GTK_IS_DROP_DOWN(root))
    gtk_widget_set_focus_on_click(root, FALSE);
  for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    widget_prepare_controls(child);
}

gpointer widget_listen(gpointer widget, gpointer controller, const char *signal,
                       GCallback handler) {
  gtk_widget_add_controller(widget, controller);
  g_signal_connect_swapped(controller, signal, handler, widget);
  return controller;
}
