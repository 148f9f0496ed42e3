/* The keyboard shortcuts, from one table. */
#pragma once

#include <gtk/gtk.h>

/* They work wherever the focus is, but leave plain keys to a menu or to text being edited. */
void keys_install(GtkWindow *window);
void keys_show_help(GtkWindow *window);
