/* Finding what is on the screen. */
#pragma once

#include <gtk/gtk.h>

/* The first mapped widget of that type in `root`, or NULL. */
gpointer widget_find_on_view(gpointer root, GType type);
/* The one of that type that holds the focus of `widget`'s window, or NULL. */
gpointer widget_find_focused(gpointer widget, GType type);
