/* How the loops of a work-group become its threads. */
#pragma once

#include <glib.h>

/* Sorts an array of those RANGEs, the one that varies fastest among the threads first. */
gint compare_in_group(gconstpointer left, gconstpointer right);
