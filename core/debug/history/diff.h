/* Two traces compared by what they make: their kernels, and the schedules that call them.
 *
 * Side 0 is called A and side 1 B. Nodes are matched by their structure, and never by their ids or
 * by the line of the rule that rewrote them. */
#pragma once

#include "core/dialect/likeness.h"

typedef enum {
  PARTING_NONE,
  PARTING_INPUT,    /* they start from different graphs */
  PARTING_RULE,     /* different rules fire on one node */
  PARTING_RESULT,   /* one rule gives different results for one node */
  PARTING_REWRITE,  /* one of those two, where rules have no names to tell which */
  PARTING_ONE_SIDE, /* only one rewrites a node that both have */
  PARTING_NODE,     /* they go on to rewrite different nodes */
  PARTING_BETWEEN,  /* the graphs come to differ between two passes */
  PARTING_OUTPUT,   /* a pass ends with different graphs, and no firing accounts for it */
  PARTING_END,      /* one goes no further */
  PARTING_SOURCE,   /* a kernel's last graphs are the same, and its source or launch is not */
  PARTING_BUFFERS,  /* their schedules are the same, but a call is given other buffers */
} PartingKind;

/* Where one side is when they part. Any of the three may be TRACE_NONE. */
typedef struct {
  guint32 pass;
  guint32 step; /* its firing if `fires`; otherwise the last before that moment, or 0 */
  TraceId node; /* unless it fires: the node that it leaves alone, or the innermost to differ */
  gboolean fires;
} Place;

typedef struct {
  PartingKind kind;
  Place at[2];
} Parting;

typedef struct {
  guint32 group; /* TRACE_NONE if this side lacks the kernel */
  KernelNotes notes;
  char *source; /* its generated code; where the trace has none, its last graph as text */
} KernelSide;

typedef enum { KERNEL_SAME, KERNEL_CHANGED, KERNEL_ADDED, KERNEL_REMOVED } KernelState;

typedef struct {
  KernelState state;
  KernelSide side[2];
  Parting parting; /* of one that changed */
} KernelPair;

/* An outermost pass of either trace, with its like in the other. */
typedef struct {
  guint32 pass[2]; /* TRACE_NONE where there is none */
  gboolean same_output;
  guint32 kernel; /* its position in `kernels`, or TRACE_NONE for a schedule's */
} PassPair;

typedef struct {
  GArray *kernels; /* KernelPair: B's in order, and then those that only A has */
  /* With other buffers, or in another order; a call of a kernel that changed does not count. */
  gboolean calls_differ;
  Parting schedules; /* where those part; or else, with the same kernels, where the firings do */
  Parting parting;   /* the one to look at first; PARTING_NONE if the traces are the same */
  GArray *passes;    /* PassPair */
} TraceDiff;

TraceDiff *trace_diff_new(Trace *a, Trace *b);
void trace_diff_free(TraceDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceDiff, trace_diff_free)

static inline const KernelPair *trace_diff_kernel(const TraceDiff *diff, guint position) {
  return &g_array_index(diff->kernels, KernelPair, position);
}
