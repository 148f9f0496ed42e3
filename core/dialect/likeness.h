/* What a dialect knows about comparing two of its traces: which parts of a node's text are
 * accidents of one run, and what a trace says of a kernel besides its graph. */
#pragma once

#include "core/dialect/dialect.h"

/* Any may be NULL. */
typedef struct {
  char *options;  /* what the optimiser applied */
  char *launch;   /* how it is started, where its source does not say */
  char *function; /* its name as its source spells it */
} KernelNotes;

static inline void kernel_notes_clear(KernelNotes *notes) {
  g_free(notes->options);
  g_free(notes->launch);
  g_free(notes->function);
}

struct Likeness {
  /* Appends what the node's argument means to `essence`, where `%12` is a node. A number that only
   * tells the node from others of its kind goes to `serial` instead. */
  void (*split_argument)(const TraceNode *node, GString *essence, GString *serial);
  /* `last` is the kernel's last graph, or TRACE_NONE. */
  KernelNotes (*describe_kernel)(Trace *trace, const TraceGroup *group, TraceId last);
  /* Words of ops, types and arguments that it has renamed: pairs of the old and the new, up to a
   * NULL. May be NULL. */
  const char *const (*renamed)[2];
  /* One input always gives the same firings, so another route is a difference in itself. */
  gboolean is_deterministic;
  /* Kernels are compared by their generated source, and by their last graphs only without it. */
  gboolean source_decides;
};

extern const Likeness own_likeness;
