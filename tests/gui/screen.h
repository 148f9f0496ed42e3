/* Finds what the windows show, for the driver. */
#pragma once

#include <gtk/gtk.h>

typedef gboolean WidgetTest(GtkWidget *widget, gconstpointer data);

/* The first mapped widget that passes: in a popover, else in the newest window. NULL if none. */
GtkWidget *screen_find(WidgetTest *test, gconstpointer data);
GtkWindow *screen_newest_window(void);

/* NULL unless the widget shows text. Free it. */
char *screen_text_of(GtkWidget *widget);
/* Its text or tooltip is the whole string; its text contains the string. */
WidgetTest screen_has_text, screen_has_part;
