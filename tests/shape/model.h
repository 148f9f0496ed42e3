/* Movement ops by brute force: a table of where each element came from, built beside the graph. */
#pragma once

#include "core/compiler/shape/tracker.h"

enum { MODEL_RANK = 4, MODEL_ELEMENTS = 1024, PADDING = -1 };

typedef struct {
  Store *store;
  Node *base, *node;
  guint rank;
  gint64 shape[MODEL_RANK];
  gint64 places[MODEL_ELEMENTS]; /* in `base`, or PADDING */
} Model;

void model_start(Model *model, Store *store, guint rank, const gint64 *shape);
/* `sizes` is the new shape and `words` the offsets or the order of axes; FLIP takes one axis. */
void model_apply(Model *model, Op op, guint rank, const gint64 *sizes, const gint64 *words);
/* One of `ops`, at random. May do nothing. */
void model_move(Model *model, GRand *random, OpSet ops);
gint64 model_count(const Model *model);

/* Where the tracker's element `position` comes from, by the definition of a view. No size may be
 * symbolic. */
gint64 tracker_place(const ShapeTracker *tracker, gint64 position);
