#include "core/base/spelling.h"

#include <string.h>

enum { LONGEST_NAME = 64 };

static gboolean same_letter(char a, char b) {
  return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Letters inserted, deleted, replaced or swapped with a neighbour, ignoring case. */
static guint edit_distance(const char *a, const char *b) {
  guint8 table[LONGEST_NAME + 1][LONGEST_NAME + 1];
  gsize rows = strlen(a);
  gsize columns = strlen(b);
  for (gsize i = 0; i <= rows; i++) {
    for (gsize j = 0; j <= columns; j++) {
      guint best = (guint)MAX(i, j);
      if (i > 0 && j > 0)
        best = (guint)MIN(MIN(table[i - 1][j], table[i][j - 1]) + 1,
                          table[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        best = MIN(best, table[i - 2][j - 2] + 1U);
      table[i][j] = (guint8)best;
    }
  }
  return table[rows][columns];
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
