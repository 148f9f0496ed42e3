/* The widget that draws the graph at a step, with pan, zoom and selection. It lays out in the
 * background, and never shows an earlier graph as the current one.
 *
 * Signals:
 *   "node-selected" (guint node)   by the user; TRACE_NONE clears
 *   "node-menu" (guint node, gdouble x, gdouble y)
 *   "painted"                      the current step is on the screen */
#pragma once

#include <gtk/gtk.h>

#include "core/trace/trace.h"

#define UOPVIZ_TYPE_GRAPH_VIEW (uopviz_graph_view_get_type())
G_DECLARE_FINAL_TYPE(UopvizGraphView, uopviz_graph_view, UOPVIZ, GRAPH_VIEW, GtkWidget)

typedef enum {
  GRAPH_AFTER_STEP,  /* with what the step added marked */
  GRAPH_BEFORE_STEP, /* with what it is about to remove marked */
  GRAPH_AFTER_PASS,  /* likewise, for the whole pass that the step is in */
  GRAPH_BEFORE_PASS,
} GraphMoment;

/* `trace` may be NULL. */
void uopviz_graph_view_set_trace(UopvizGraphView *self, Trace *trace);
void uopviz_graph_view_show_step(UopvizGraphView *self, guint32 step);
void uopviz_graph_view_set_moment(UopvizGraphView *self, GraphMoment moment);
/* The whole graph with a minimap, instead of the neighbourhood of the change. */
void uopviz_graph_view_set_whole(UopvizGraphView *self, gboolean whole);
void uopviz_graph_view_set_legend(UopvizGraphView *self, gboolean shown);
/* Controls float over this much of the bottom, so a fit leaves it clear. Set before allocating. */
void uopviz_graph_view_set_covered(UopvizGraphView *self, int pixels);

/* Brings the node into view. The selection follows its node from step to step. Emits nothing. */
void uopviz_graph_view_select(UopvizGraphView *self, TraceId node);
TraceId uopviz_graph_view_get_selection(UopvizGraphView *self);
/* A line of text under some nodes, such as their values: TraceId to string, or NULL. */
void uopviz_graph_view_set_notes(UopvizGraphView *self, GHashTable *notes);

/* Shows all of the picture or, if it already does, the change at natural size. */
void uopviz_graph_view_fit(UopvizGraphView *self);
void uopviz_graph_view_zoom(UopvizGraphView *self, gdouble factor);
/* What is on view, for the clipboard; NULL if nothing is. */
GdkTexture *uopviz_graph_view_picture(UopvizGraphView *self);
