/* Lists of lanes, written shortly. */
#pragma once

#include <glib.h>

/* A list of integers with its runs shortened, as in `(0..31,7×4,2)`; other text, or NULL, as it is.
 * Free it. */
char *shorten_runs(const char *arg);
