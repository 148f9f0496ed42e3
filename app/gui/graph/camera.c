#include <math.h>

#include "app/gui/graph/private.h"

#define MAX_SCALE 4.0
#define MIN_SCALE 0.1 /* unless the scene needs less to fit */
#define LEAST_NATURAL_SCALE 0.7

enum { ROOM_FOR_A_BOX = 340 };

gdouble graph_view_natural_scale(UopvizGraphView *self) {
  return CLAMP(floor(20 * self->viewport.width / ROOM_FOR_A_BOX) / 20, LEAST_NATURAL_SCALE, 1);
}

/* Some of the scene always stays on view, so the user cannot lose it. */
void graph_view_move_camera(UopvizGraphView *self, Camera camera) {
  if (self->scene == NULL)
    return;
  Point kept = {MIN(self->viewport.width, self->scene->width * camera.scale) / 3,
                MIN(self->viewport.height, self->scene->height * camera.scale) / 3};
  camera.x =
      CLAMP(camera.x, kept.x - self->scene->width * camera.scale, self->viewport.width - kept.x);
  camera.y = self->viewport.y + CLAMP(camera.y - self->viewport.y,
                                      kept.y - self->scene->height * camera.scale,
                                      self->viewport.height - kept.y);
  self->camera = camera;
  self->is_camera_free = TRUE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void graph_view_zoom_about(UopvizGraphView *self, gdouble scale, Point fixed) {
  if (self->scene == NULL)
    return;
  gdouble least = MIN(MIN_SCALE, camera_fitting(self->scene, self->viewport).scale);
  /* Text is sharpest at exactly its natural size. */
  scale = fabs(scale - 1) < 0.005 ? 1 : CLAMP(scale, least, MAX_SCALE);
  graph_view_move_camera(self, camera_zoomed(self->camera, scale, fixed));
}

void uopviz_graph_view_zoom(UopvizGraphView *self, gdouble factor) {
  graph_view_zoom_about(self, self->camera.scale * factor, rect_centre(self->viewport));
}

void uopviz_graph_view_fit(UopvizGraphView *self) {
  if (self->scene == NULL)
    return;
  Camera fitting = camera_fitting(self->scene, self->viewport), now = self->camera;
  gboolean is_fitted = fitting.x == now.x && fitting.y == now.y && fitting.scale == now.scale;
  Camera opening = camera_opening(self->scene, graph_view_natural_scale(self), self->viewport);
  graph_view_move_camera(self, is_fitted ? opening : fitting);
}
