/* The one interface behind which every back end runs a lowered program. */
#pragma once

#include "core/program/accuracy.h"
#include "core/program/memory.h"

typedef struct {
  guint threads;      /* for the thread axis; 0 is one for each processor */
  gboolean trusted;   /* else native code gates each access that is not proved to be in bounds */
  GString *value_log; /* if not NULL, an emulator lists each instruction's values here */
  gdouble *kernel_ms; /* if not NULL, each run leaves the time of every kernel here, by number */
  Cache *cache;       /* if not NULL, machine code may be found and kept here */
  guint *n_reused;    /* if not NULL, counts the kernels whose code was that of an equal one */
} BuildOptions;

typedef struct {
  const char *name, *description;
  const char *default_target;
  /* Fails with ERROR_UNAVAILABLE, saying what to install or which targets it takes. */
  gboolean (*check)(const Target *target, GError **error);
  /* An executable for all the kernels of `program`, which outlives it. */
  gpointer (*build)(const Program *program, const BuildOptions *options, GError **error);
  /* Runs each kernel once, in place, and gives the time that they took. */
  gboolean (*run)(gpointer executable, Memory *memory, gdouble *milliseconds, GError **error);
  GDestroyNotify free;
  /* Of the device that `build` would use. NULL if its arithmetic is the IR's. */
  Accuracy (*accuracy)(void);
} Backend;
