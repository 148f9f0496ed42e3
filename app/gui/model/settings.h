/* What the window remembers between runs. The keys are those of the GSettings schema in
 * data/desktop, and they are stored in uopviz/window.ini of the user's configuration folder, which
 * needs no daemon. Changes are held in memory until g_settings_apply(), so that dragging a divider
 * does not write a file. */
#pragma once

#include <gio/gio.h>

/* Lets GSettings find the schema beside the program, be that in a build folder or under any
 * prefix. Call it before GTK starts. FALSE if the schema is nowhere. */
gboolean settings_find_schema(void);

GSettings *settings_new(void);

/* Puts a file first in "recent". */
void settings_add_recent(GSettings *settings, const char *path);
