#include <math.h>

#include "app/gui/graph/scene_view.h"

#define MAX_SCALE 4.0
#define MIN_SCALE 0.1 /* unless the scene needs less to fit */
#define LEAST_NATURAL_SCALE 0.7

enum { ROOM_FOR_A_BOX = 340 };

gdouble scene_view_preferred_scale(UopvizSceneView *self) {
  if (self->chosen_scale > 0)
    return self->chosen_scale;
  return CLAMP(floor(20 * self->viewport.width / ROOM_FOR_A_BOX) / 20, LEAST_NATURAL_SCALE, 1);
}

/* Some of the scene always stays on view, so the user cannot lose it. */
void scene_view_move_camera(UopvizSceneView *self, Camera camera) {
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

void scene_view_zoom_about(UopvizSceneView *self, gdouble scale, Point fixed) {
  if (self->scene == NULL)
    return;
  gdouble least = MIN(MIN_SCALE, camera_fitting(self->scene, self->viewport).scale);
  /* Text is sharpest at exactly its natural size. */
  scale = fabs(scale - 1) < 0.005 ? 1 : CLAMP(scale, least, MAX_SCALE);
  self->chosen_scale = scale;
  scene_view_move_camera(self, camera_zoomed(self->camera, scale, fixed));
}

void scene_view_zoom(UopvizSceneView *self, gdouble factor) {
  scene_view_zoom_about(self, self->camera.scale * factor, rect_centre(self->viewport));
}

void scene_view_fit(UopvizSceneView *self) {
  if (self->scene == NULL)
    return;
  Camera fitting = camera_fitting(self->scene, self->viewport), now = self->camera;
  gboolean is_fitted = fitting.x == now.x && fitting.y == now.y && fitting.scale == now.scale;
  self->chosen_scale = is_fitted ? 0 : fitting.scale;
  scene_view_move_camera(
      self, is_fitted ? camera_near(self->scene, scene_view_preferred_scale(self), self->viewport)
                      : fitting);
}
