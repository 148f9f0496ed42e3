#include "app/gui/widgets/lookup.h"

gpointer widget_find_on_view(gpointer root, GType type) {
  if (!gtk_widget_get_mapped(root))
    return NULL;
  gpointer found = G_TYPE_CHECK_INSTANCE_TYPE(root, type) ? root : NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = widget_find_on_view(child, type);
  return found;
}

gpointer widget_find_focused(gpointer widget, GType type) {
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
  return focus != NULL && gtk_widget_get_mapped(focus) ? gtk_widget_get_ancestor(focus, type)
                                                       : NULL;
}
