/* The graph at any step, rebuilt from a pass's input and its firings. Safe from any thread; a step
 * costs about the size of its graph, wherever in the trace it is. */
#pragma once

#include "core/trace/walk.h"

/* The graph of `pass` once those of its firings up to and including `step` have happened. */
TraceId replay_pass(Trace *trace, guint32 pass, guint32 step);

/* The pass that fired `step`; the first pass for step 0. TRACE_NONE if the trace has no pass. */
guint32 replay_pass_of_step(const Trace *trace, guint32 step);

/* The graph just after `step`, in the pass that fired it. Step 0 is the trace's input. TRACE_NONE
 * if the trace has no pass. */
TraceId replay_step(Trace *trace, guint32 step);

/* One firing seen in its whole graph. */
typedef struct {
  TraceId old_root, new_root;
  /* What was replaced and its replacement, as they appear in those graphs. */
  TraceId old_node, new_node;
  IdMap *renamed; /* each node that the step replaced or rebuilt, to what it became */
} Change;

/* `step` is at least 1. */
Change *replay_change(Trace *trace, guint32 step);
void change_free(Change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

/* What `node`, of the graph at step `from`, is at step `to`, earlier or later, through rebuilds and
 * firings. TRACE_NONE if it has no counterpart there. */
TraceId replay_follow(Trace *trace, TraceId node, guint32 from, guint32 to);
