/* Writes what a box says, and so decides its size and its ports. */
#pragma once

#include "viz/compose/folding.h"

typedef struct {
  Scene *scene;
  const Subject *subject;
  const Fold *folds;
  const guint *box_of;       /* for each vertex; NO_INDEX if it is not shown */
  const guint *hidden_users; /* for each vertex */
  GHashTable *notes;
} Labeller;

/* `at` is a vertex that is shown. */
void label_box(const Labeller *labeller, guint at);
