#include "core/base/spelling.h"

#include <string.h>

enum { LONGEST_NAME = 64 };

/* Levenshtein's distance, ignoring case. */
static guint edit_distance(const char *a, const char *b) {
  guint row[LONGEST_NAME + 1];
  guint length = (guint)strlen(b);
  for (guint j = 0; j <= length; j++)
    row[j] = j;
  for (; *a != '\0'; a++) {
    guint diagonal = row[0]++;
    for (guint j = 1; j <= length; j++) {
      guint replace = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
      guint insert_or_delete = MIN(row[j], row[j - 1]) + 1;
      diagonal = row[j];
      row[j] = MIN(replace, insert_or_delete);
    }
  }
  return row[length];
}

void spelling_offer(Spelling *spelling, const char *candidate) {
  gsize length = strlen(spelling->typed);
  if (length > LONGEST_NAME || strlen(candidate) > LONGEST_NAME)
    return;
  guint distance = edit_distance(spelling->typed, candidate);
  gboolean close = distance <= (length + 2) / 3 && distance < length;
  if (close && (spelling->best == NULL || distance < spelling->distance)) {
    spelling->best = candidate;
    spelling->distance = distance;
  }
}

char *spelling_hint(const Spelling *spelling) {
  if (spelling->best == NULL)
    return g_strdup("");
  return g_strdup_printf("; did you mean '%s'?", spelling->best);
}
