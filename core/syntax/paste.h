/* Takes code out of what surrounds it. Private to source_decode(). */
#pragma once

#include <glib.h>

/* In place. */
void strip_surroundings(char *text);
/* The cells of code, one after another, or NULL if `text` is no Jupyter notebook. Free it. */
char *notebook_code(const char *text);
