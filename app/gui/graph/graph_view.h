/* The widget that draws the graph at a moment of a trace. It lays out in the background, and never
 * shows an earlier graph as the current one.
 *
 * Signals:
 *   "node-selected" (guint node)   by the user; TRACE_NONE clears
 *   "node-menu" (guint node, gdouble x, gdouble y)
 *   "painted"                      the wanted graph is on the screen */
#pragma once

#include "app/gui/graph/scene_view.h"
#include "viz/compose/loader.h"

#define UOPVIZ_TYPE_GRAPH_VIEW (uopviz_graph_view_get_type())
G_DECLARE_FINAL_TYPE(UopvizGraphView, uopviz_graph_view, UOPVIZ, GRAPH_VIEW, UopvizSceneView)

/* What to do with the camera when the next scene arrives. */
typedef enum { AIM_AT_CHANGE, AIM_AT_SELECTION, AIM_NOWHERE } Aim;

struct _UopvizGraphView {
  UopvizSceneView base;
  Trace *trace;
  Loader *loader; /* while there is a trace */
  ShotKey wanted, shown;
  Interest interest;
  GHashTable *notes;
  Aim aim;
  TraceId anchor;   /* to keep still when the next scene arrives, if not the selection */
  gboolean is_late; /* the wanted scene is overdue */
  guint lateness_timer;
  gboolean owes_painted;
  gulong after_paint;
};

/* `cache` may be NULL. */
void uopviz_graph_view_show(UopvizGraphView *self, TraceCache *cache, ShotKey key);
/* Brings the node into view. The selection follows its node from step to step. Emits nothing. */
void uopviz_graph_view_select(UopvizGraphView *self, TraceId node);
/* A line of text under some nodes, such as their values: TraceId to string, or NULL. */
void uopviz_graph_view_set_notes(UopvizGraphView *self, GHashTable *notes);
