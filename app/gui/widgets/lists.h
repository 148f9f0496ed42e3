/* Filling and reading GTK's short lists: a GtkListBox of rows, and a GtkDropDown of strings. */
#pragma once

#include <gtk/gtk.h>

void list_box_clear(GtkListBox *list);
/* Of the row that holds `widget`. */
guint list_box_index_of(gpointer widget);

/* Makes `choices` those of a GtkDropDown, and chooses `chosen` or else the first. */
void drop_down_offer(GtkDropDown *drop_down, const char *const *choices, const char *chosen);
/* Lets it shrink, however long its choices are. */
void drop_down_ellipsize(GtkDropDown *drop_down);
/* NULL if it has no choices. */
const char *drop_down_get_chosen(GtkDropDown *drop_down);
