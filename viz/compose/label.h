/* Writes what a box says, and so decides its size and its ports. */
#pragma once

#include "core/dialect/schedule.h"
#include "viz/compose/folding.h"

typedef struct {
  Scene *scene;
  const Subject *subject;
  const Fold *folds;
  const guint *box_of;       /* for each vertex; NO_INDEX if it is not shown */
  const guint *hidden_users; /* for each vertex */
  GHashTable *notes;
  const Schedules *schedules;
  const IdMap *numbers; /* or NULL */
} Labeller;

/* Cuts text into lines of a box's width. The last of `max_lines` has all that is left. */
GStrv label_wrap(const char *text, guint max_lines);

/* `at` is a vertex that is shown. */
void label_box(const Labeller *labeller, guint at);
