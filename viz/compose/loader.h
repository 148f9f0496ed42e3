/* Builds scenes on another thread: the one that is wanted first, then those of the steps around it.
 * It keeps the latest few. Everything here is called, and calls back, on the main thread. */
#pragma once

#include "viz/compose/compose.h"

typedef struct {
  union {
    guint32 step, pass; /* as the moment needs */
  };
  Moment moment;
  gboolean whole;
} ShotKey;

/* What the user has asked to see. It follows its nodes from step to step. */
typedef struct {
  guint32 step; /* whose graph the nodes are in, as moment_step() counts */
  TraceId selection;
  GArray *openings; /* Opening */
} Interest;

typedef struct {
  ShotKey key;
  Scene *scene;
  Interest interest; /* as it is at this step */
} Shot;

typedef struct Loader Loader;
/* The shot is only lent. */
typedef void (*ShotReady)(const Shot *shot, gpointer data);

/* Takes `layout`, a worker that serves layout_worker_handle(). */
Loader *loader_new(TraceCache *cache, Worker *layout, ShotReady ready, gpointer data);
/* Returns at once, and never calls back again. */
void loader_close(Loader *loader);

/* Calls back when the shot is ready, which may be before it returns, unless another is asked for
 * first. Copies `interest`, and takes a reference to `notes`, which may be NULL. */
void loader_request(Loader *loader, ShotKey key, const Interest *interest, GHashTable *notes);

/* Call when the interest or the notes change other than by a step. */
void loader_forget(Loader *loader);
/* The same, when `scene` can stay as the wanted shot in spite of the new interest. */
void loader_revise(Loader *loader, const Interest *interest, Scene *scene);

/* Whether it has nothing left to build. */
gboolean loader_is_idle(const Loader *loader);

void interest_assign(Interest *to, const Interest *from);

static inline gboolean shot_keys_equal(ShotKey a, ShotKey b) {
  return a.step == b.step && a.moment == b.moment && a.whole == b.whole;
}
