/* What the lists of breakpoints and of bookmarks share: rows from a template, each with a button
 * that removes it. */
#pragma once

#include <gtk/gtk.h>

/* Appends the "row" of data/ui/NAME.ui. Its "remove" button calls `on_remove` with `pane` and
 * itself. Returns the builder, to fill in the other parts; unref it. */
GtkBuilder *mark_row_append(GtkListBox *list, const char *name, GCallback on_remove, gpointer pane);
