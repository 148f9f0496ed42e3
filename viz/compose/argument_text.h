/* Arguments that are hard to read as they are written. */
#pragma once

#include <glib.h>

/* The argument of a view, as a table with a column for each axis:
 *
 *   shape       8   34   34
 *   strides  1024   32    1
 *   mask        : 1:33 1:33
 *   offset   -33
 *
 * Gives keys and lines by turns, or nothing if `arg` describes no view. */
GStrv view_table(const char *arg);
