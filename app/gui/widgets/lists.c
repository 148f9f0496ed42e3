#include "app/gui/widgets/lists.h"

#include "app/gui/widgets/label.h"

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
