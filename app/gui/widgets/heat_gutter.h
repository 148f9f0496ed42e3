/* A margin for code, which gives each line's share of a kernel's time and marks its spills. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "app/commands/trace_heat.h"

/* `marks` has a LineHeat for each line. NULL takes the margin away. */
void heat_gutter_show(gpointer source_view, GArray *marks);
