/* Sets the argument of a VIEW, ours or tinygrad's, as a table with a column for each axis:
 *
 *   shape       8  34  34
 *   strides  1024  32   1
 *   mask        :  1:33  1:33
 *   offset   -33 */
#pragma once

#include <glib.h>

/* Keys and lines, by turns. Empty if `arg` describes no view. */
GStrv view_table(const char *arg);
