/* What the graph view's files share: graph_view.c decides what is on view, camera.c pans and zooms,
 * render.c draws, and input.c answers the user. */
#pragma once

#include "app/gui/graph/graph_view.h"
#include "viz/compose/loader.h"
#include "viz/paint/paint.h"

enum { TRANSITION_US = 180 * 1000 };

/* What to do with the camera when the next scene arrives. */
typedef enum { AIM_AT_CHANGE, AIM_AT_SELECTION, AIM_NOWHERE } Aim;

struct _UopvizGraphView {
  GtkWidget parent;
  GtkLabel *notice, *tooltip;

  /* What is asked for */
  Trace *trace;
  Loader *loader; /* while there is a trace */
  ShotKey wanted;
  Interest interest;
  GHashTable *notes;
  Aim aim;
  TraceId anchor; /* to keep still when the next scene arrives, if not the selection */
  gboolean shows_legend;
  int covered; /* pixels at the bottom */

  /* What is on view */
  Scene *scene;
  ShotKey shown;
  gboolean is_late; /* the wanted scene is overdue */
  gboolean owes_painted;
  guint lateness_timer;
  gulong after_paint;
  Camera camera;
  gboolean is_camera_free; /* the user has moved it since the latest step */
  Rect viewport;           /* the part of the widget that the legend and the controls leave */
  gdouble median_move;     /* of the latest step's Transition */

  Transition *transition;
  gint64 arrival; /* of the scene */
  gdouble progress;
  guint ticker;

  Typeface *typeface;
  cairo_surface_t *minimap; /* of the scene, made when first drawn */

  /* Input */
  Point pointer;
  const Row *hovered_row;
  Camera gesture_start;
  gboolean has_dragged, drags_minimap;
};

/* graph_view.c */

/* Whether the scene on view is of the step and the moment that were asked for. */
gboolean graph_view_is_current(UopvizGraphView *self);
/* The user's choice. */
void graph_view_pick(UopvizGraphView *self, TraceId node);
void graph_view_open(UopvizGraphView *self, const Opening *openings, guint count, TraceId anchor);
void graph_view_fold_back(UopvizGraphView *self);

/* camera.c */

/* 1, unless the view is too narrow for a wide box. */
gdouble graph_view_natural_scale(UopvizGraphView *self);
void graph_view_move_camera(UopvizGraphView *self, Camera camera);
void graph_view_zoom_about(UopvizGraphView *self, gdouble scale, Point fixed);

/* render.c */

void graph_view_snapshot(UopvizGraphView *self, GtkSnapshot *snapshot);
gdouble graph_view_legend_height(UopvizGraphView *self, int width);
/* How much of a view's `width` a minimap may take. */
int graph_view_minimap_room(int width);
/* FALSE if there is no minimap just now. */
gboolean graph_view_minimap_rect(UopvizGraphView *self, Rect *rect);

/* input.c */

void graph_view_add_controllers(UopvizGraphView *self);
gboolean graph_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                  GtkTooltip *tooltip);
