/* Shrinks the text of a kernel for as long as it still fails. The search is greedy: it takes the
 * first variant (variants.h) that loads, is smaller and fails, and goes on from that, until none
 * does or its time is up. So the result always fails, but need not be the smallest that does. */
#pragma once

#include "core/base/progress.h"

enum { MAX_SHRINK_SECONDS = 120 };

typedef struct {
  gboolean (*still_fails)(const char *text, gpointer data);
  gpointer data;
  const Progress *progress;
} ShrinkTest;

typedef struct {
  char *text;
  guint nodes_before, nodes_after; /* of the graph as written */
  guint attempts;
  gboolean ran_out_of_time;
} Shrunk;

/* `text`, in the kernel language or IR text, fails. `hint` (or NULL) is a text to try first. */
Shrunk shrink(const char *text, const char *hint, const ShrinkTest *test);
