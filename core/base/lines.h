/* Gathering warnings into one text. */
#pragma once

#include <glib.h>

/* Takes `line`. Either it or `*text` may be NULL. */
static inline void lines_add(char **text, char *line) {
  g_autofree char *earlier = *text;
  g_autofree char *added = line;
  *text = earlier == NULL ? g_steal_pointer(&added) : g_strjoin("\n", earlier, added, NULL);
}
