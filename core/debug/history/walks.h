/* The two halves of a history, for this folder alone. */
#pragma once

#include "core/debug/history/history.h"
#include "core/debug/history/links.h"
#include "core/debug/history/story.h"
#include "core/trace/difference.h"
#include "core/trace/walk.h"

/* A node, in a pass, once `step` has happened. */
typedef struct {
  TraceId node;
  guint32 pass, step;
} Sighting;

/* Appends the events newest first, and returns where the oldest began from. */
Sighting history_walk_back(Trace *trace, const Courses *courses, Sighting start, GArray *events);
/* It may leave out the events after step `until`. */
void history_walk_forward(Trace *trace, const Courses *courses, Sighting start, guint32 until,
                          GArray *events);

static inline void add_event(const Trace *trace, GArray *events, How how, guint32 step,
                             TraceId node) {
  HistoryEvent event = {how, step, node, trace_firing(trace, step)->pass};
  g_array_append_val(events, event);
}

/* An event without a firing: `node` is in the input of `pass`, which is one of `course`. */
void add_arrival(const Trace *trace, GArray *events, How how, const Course *course, guint32 pass,
                 TraceId node);
