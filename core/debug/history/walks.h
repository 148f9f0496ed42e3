/* The two halves of a history, for this folder alone. */
#pragma once

#include "core/debug/history/history.h"
#include "core/debug/history/story.h"
#include "core/trace/difference.h"
#include "core/trace/walk.h"

/* A node, in a pass, once `step` has happened. */
typedef struct {
  TraceId node;
  guint32 pass, step;
} Sighting;

/* Appends the events newest first, and returns the node that the oldest began from. */
TraceId history_walk_back(Trace *trace, Sighting start, GArray *events);
void history_walk_forward(Trace *trace, Sighting start, GArray *events);

gboolean graph_has(const Trace *trace, TraceId root, TraceId node);
/* The one node of `others` with the op and argument of `node` or, of several, the one whose sources
 * are most like its own. TRACE_NONE if there is no telling. */
TraceId counterpart_among(const Trace *trace, TraceId node, const GArray *others);

static inline void add_event(GArray *events, How how, guint32 step, TraceId node) {
  HistoryEvent event = {how, step, node};
  g_array_append_val(events, event);
}
