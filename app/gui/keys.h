/* The keyboard shortcuts. One table in keys.c maps each key to an action's name, and the help
 * window is made from the same table, so the two cannot differ. */
#pragma once

#include <gtk/gtk.h>

/* They work wherever the focus is, but leave plain keys to a menu or to text being edited. */
void keys_install(GtkWindow *window);
void keys_show_help(GtkWindow *window);
