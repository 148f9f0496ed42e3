/* "Did you mean" suggestions for a misspelt name. */
#pragma once

#include <glib.h>

typedef struct {
  const char *typed;
  const char *best; /* NULL until a candidate is close enough */
  guint distance;
} Spelling;

/* Start with `Spelling spelling = {.typed = name}`, then offer every known name. */
void spelling_offer(Spelling *spelling, const char *candidate);

/* "; did you mean 'x'?", or an empty string. Free it. */
char *spelling_hint(const Spelling *spelling);
