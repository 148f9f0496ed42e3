/* The manual in a window of its own, read from the Markdown that is installed with the program. */
#pragma once

#include <adwaita.h>

/* `page` is as "docs/window.md". A window has one manual, which this turns to that page. */
void manual_show(GtkWindow *parent, const char *page);
