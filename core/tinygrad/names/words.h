/* Sets of op names, written as one string. */
#pragma once

#include <glib.h>
#include <string.h>

/* `words` are separated by spaces. */
static inline gboolean word_is_among(const char *word, const char *words) {
  gsize length = strlen(word);
  for (const char *at = words; *at != '\0'; at += *at == ' ') {
    gsize next = strcspn(at, " ");
    if (next == length && memcmp(at, word, length) == 0)
      return TRUE;
    at += next;
  }
  return FALSE;
}
