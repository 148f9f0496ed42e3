/* The base of the widgets that draw a scene: pan, zoom, the minimap, the legend, the selection, and
 * the glide from one scene to the next. A subclass says which scene, and what its boxes mean.
 *
 * scene_view.c takes scenes in, camera.c pans and zooms, render.c draws, and input.c answers the
 * user. */
#pragma once

#include <gtk/gtk.h>

#include "viz/paint/paint.h"

enum { TRANSITION_US = 180 * 1000 };

/* Of one press of a key or a button. */
#define SCENE_ZOOM_FACTOR 1.25

typedef struct {
  GtkWidget parent;
  GtkLabel *notice, *tooltip;

  Scene *scene;
  TraceId selection;
  gboolean is_stale;  /* the scene is not the one that is wanted, so it takes no clicks */
  gboolean is_veiled; /* and has not been for long enough to show it */
  gboolean has_minimap, shows_legend;
  int covered; /* controls float over this much of the bottom, so a fit leaves it clear */

  Camera camera;
  gdouble chosen_scale;    /* by zooming; 0 if the user has not */
  gboolean is_camera_free; /* the user has moved it since the latest change */
  Rect viewport;           /* the part of the widget that the legend and the controls leave */

  Transition *transition;
  gint64 arrival; /* of the scene */
  gdouble progress;
  gdouble median_move; /* of the latest Transition */
  guint ticker;

  Typeface *typeface;
  cairo_surface_t *minimap; /* of the scene, made when first drawn */

  Point pointer;
  const Row *hovered_row;
  Camera gesture_start;
  gboolean has_dragged, drags_minimap;
} UopvizSceneView;

typedef struct {
  GtkWidgetClass parent;
  /* The user has chosen a box, a row or a wire; or nothing, for TRACE_NONE. */
  void (*pick)(UopvizSceneView *self, TraceId node);
  /* The user wants to see more of a row, or of the whole box if `row` is NULL. */
  void (*open)(UopvizSceneView *self, const Box *box, const Row *row);
  void (*fold_back)(UopvizSceneView *self);
  /* The tooltip, or NULL. */
  char *(*describe)(UopvizSceneView *self, TraceId node);
  /* Optional. `at` is in the widget. */
  void (*show_menu)(UopvizSceneView *self, TraceId node, Point at);
} UopvizSceneViewClass;

GType uopviz_scene_view_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UopvizSceneView, g_object_unref)
#define UOPVIZ_TYPE_SCENE_VIEW (uopviz_scene_view_get_type())
#define UOPVIZ_SCENE_VIEW(object) \
  G_TYPE_CHECK_INSTANCE_CAST(object, UOPVIZ_TYPE_SCENE_VIEW, UopvizSceneView)
#define UOPVIZ_SCENE_VIEW_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS(object, UOPVIZ_TYPE_SCENE_VIEW, UopvizSceneViewClass)

/* Scenes */

/* Glides there from the scene on view, if there is one, keeping `anchor` or else the selection
 * still. */
void scene_view_show(UopvizSceneView *self, Scene *scene, TraceId anchor, gboolean reveal_change);
void scene_view_clear(UopvizSceneView *self);
/* Over the picture; NULL for none. */
void scene_view_say(UopvizSceneView *self, const char *notice);
void scene_view_reveal_selection(UopvizSceneView *self);
void scene_view_set_legend(UopvizSceneView *self, gboolean shown);

static inline gboolean scene_view_is_current(const UopvizSceneView *self) {
  return self->scene != NULL && !self->is_stale;
}

/* The camera */

/* Shows all of the picture or, if it already does, its focus at natural size. */
void scene_view_fit(UopvizSceneView *self);
void scene_view_zoom(UopvizSceneView *self, gdouble factor);
void scene_view_zoom_about(UopvizSceneView *self, gdouble scale, Point fixed);
void scene_view_move_camera(UopvizSceneView *self, Camera camera);
/* The one that the user chose. Else 1, unless the view is too narrow for a wide box. */
gdouble scene_view_preferred_scale(UopvizSceneView *self);

/* Drawing */

/* What is on view, for the clipboard; NULL if nothing is. */
GdkTexture *scene_view_picture(UopvizSceneView *self);
void scene_view_snapshot(UopvizSceneView *self, GtkSnapshot *snapshot);
gdouble scene_view_legend_height(UopvizSceneView *self, int width);
/* How much of a view's `width` a minimap may take. */
int scene_view_minimap_room(int width);
/* FALSE if there is no minimap just now. */
gboolean scene_view_minimap_rect(UopvizSceneView *self, Rect *rect);

/* Input */

void scene_view_add_controllers(UopvizSceneView *self);
gboolean scene_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                  GtkTooltip *tooltip);
