#include "app/gui/panes/mark_row.h"

#include "app/gui/widgets/label.h"

GtkBuilder *mark_row_append(GtkListBox *list, const char *name, GCallback on_remove,
                            gpointer pane) {
  g_autofree char *path = g_strdup_printf("/org/uopviz/Uopviz/%s.ui", name);
  GtkBuilder *builder = gtk_builder_new_from_resource(path);
  g_signal_connect_swapped(gtk_builder_get_object(builder, "remove"), "clicked", on_remove, pane);
  GtkWidget *row = GTK_WIDGET(gtk_builder_get_object(builder, "row"));
  widget_prepare_controls(row);
  gtk_list_box_append(list, row);
  return builder;
}
