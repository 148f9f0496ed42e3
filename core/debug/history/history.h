/* The life of one node: the firings that made it, back to the kernel's text, and what it becomes.
 *
 * Few nodes are a firing's direct result. Most are built inside one, or are rebuilt when a source
 * changes. The history follows all three ways, through nested passes, and between a tensor and the
 * kernel that computes it. */
#pragma once

#include "core/trace/trace.h"

typedef enum {
  HOW_RESULT,   /* a rule gave it */
  HOW_INNER,    /* a rule built it as a part of what it gave */
  HOW_REBUILT,  /* one of its sources changed */
  HOW_REPLACED, /* a rule gave something for it, or for a node around it */
  HOW_REMOVED,  /* nothing uses it any more */
  HOW_CARRIED,  /* the graph changed between two passes, and it is in the same place */
  HOW_ENTERS,   /* it is in the first graph of a kernel */
} How;

typedef struct {
  How how;
  guint32 step; /* the firing; for the two ways that have none, the nearest that shows the node */
  TraceId node; /* what it is afterwards; TRACE_NONE if it was removed */
  guint32 pass;
} HistoryEvent;

typedef struct {
  GArray *made, *becomes; /* HistoryEvent, oldest first */
  TraceId ancestor;       /* what the first event began from */
  TraceId written;        /* the nearest node to that with a trace_origin(), or TRACE_NONE */
  guint32 first_group;    /* that in which the ancestor was last seen */
} History;

/* `step` is one whose graph shows the node, or TRACE_NONE. Fails if no pass has the node. */
History *history_of(Trace *trace, TraceId node, guint32 step, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* As replay_follow(), but it also finds a node inside what a firing gave for one around it, and in
 * another stage. */
TraceId history_follow(Trace *trace, TraceId node, guint32 from, guint32 to);

/* Whether a node of step `from` that has no counterpart at step `to` may have one further on. A
 * nested pass sees only a part of the graph, and other kernels come between a schedule and its own.
 */
gboolean history_may_return(const Trace *trace, guint32 from, guint32 to);

const char *how_name(How how);

static inline gboolean how_has_firing(How how) {
  return how != HOW_CARRIED && how != HOW_ENTERS;
}
