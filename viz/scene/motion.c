#include "viz/scene/motion.h"

#include <math.h>

/* Pixels kept clear around what is brought into view, where there is room. */
enum { FIT_MARGIN = 12, REVEAL_MARGIN = 70 };

/* Any smaller, and a whole scene would say less than a part of it. */
#define LEAST_OVERVIEW_SCALE 0.5
/* A taller one shows its width instead, as far as its rows can then be read. */
#define LEAST_READABLE_SCALE 0.7

/* The part of the viewport that may be blank while some of the scene is cut off. */
#define MAX_WASTE 0.3

Point camera_to_scene(Camera camera, Point point) {
  return (Point){(point.x - camera.x) / camera.scale, (point.y - camera.y) / camera.scale};
}

Rect camera_to_scene_rect(Camera camera, Rect rect) {
  Point corner = camera_to_scene(camera, (Point){rect.x, rect.y});
  return (Rect){corner.x, corner.y, rect.width / camera.scale, rect.height / camera.scale};
}

Point camera_to_viewport(Camera camera, Point point) {
  return (Point){point.x * camera.scale + camera.x, point.y * camera.scale + camera.y};
}

Rect camera_to_viewport_rect(Camera camera, Rect rect) {
  Point corner = camera_to_viewport(camera, (Point){rect.x, rect.y});
  return (Rect){corner.x, corner.y, rect.width * camera.scale, rect.height * camera.scale};
}

Camera camera_centred(Point point, gdouble scale, Rect viewport) {
  Point centre = rect_centre(viewport);
  return (Camera){centre.x - point.x * scale, centre.y - point.y * scale, scale};
}

static Rect bounds_of(const Scene *scene) {
  return (Rect){0, 0, scene->width, scene->height};
}

Camera camera_fitting(const Scene *scene, Rect viewport) {
  gdouble across = MAX(viewport.width - 2 * FIT_MARGIN, 1) / MAX(scene->width, 1);
  gdouble down = MAX(viewport.height - 2 * FIT_MARGIN, 1) / MAX(scene->height, 1);
  return camera_centred(rect_centre(bounds_of(scene)), MIN(1, MIN(across, down)), viewport);
}

Camera camera_zoomed(Camera camera, gdouble scale, Point fixed) {
  Point point = camera_to_scene(camera, fixed);
  return (Camera){fixed.x - point.x * scale, fixed.y - point.y * scale, scale};
}

/* Along one axis, the least shift that puts a span inside the view, or that fills the view with it
 * if it is the longer. */
static gdouble shift_into(gdouble start, gdouble length, gdouble view_start, gdouble view_length,
                          gdouble margin) {
  margin = CLAMP((view_length - length) / 2, 0, margin);
  gdouble to_start = view_start + margin - start;
  gdouble to_end = view_start + view_length - margin - (start + length);
  return CLAMP(0, MIN(to_start, to_end), MAX(to_start, to_end));
}

static Camera bring_into_view(Camera camera, Rect rect, Rect viewport, gdouble margin) {
  Rect seen = camera_to_viewport_rect(camera, rect);
  camera.x += shift_into(seen.x, seen.width, viewport.x, viewport.width, margin);
  camera.y += shift_into(seen.y, seen.height, viewport.y, viewport.height, margin);
  return camera;
}

Camera camera_revealing(Camera camera, Rect rect, Rect viewport) {
  return bring_into_view(camera, rect, viewport, REVEAL_MARGIN);
}

static Rect change_bounds(const Scene *scene) {
  Rect bounds = scene->boxes[scene->focus].rect;
  for (guint i = 0; i < scene->n_boxes; i++)
    if (scene->boxes[i].mark != MARK_NONE)
      bounds = rect_union(bounds, scene->boxes[i].rect);
  return bounds;
}

/* In few steps, because every size of a font is rasterised anew. */
static gdouble scale_to_fit(Rect rect, gdouble most, Rect viewport) {
  gdouble fitting = MIN((viewport.width - FIT_MARGIN) / MAX(rect.width, 1),
                        (viewport.height - FIT_MARGIN) / MAX(rect.height, 1));
  if (fitting >= most || fitting <= 0)
    return most;
  return fitting >= 0.1 ? floor(fitting * 30) / 30 : fitting;
}

/* With some of the scene around it. Each move overrules those before it, if they conflict. */
static Camera reveal_change(Camera camera, const Scene *scene, Rect viewport) {
  Rect change = change_bounds(scene);
  Rect around = rect_common(rect_grown(change, REVEAL_MARGIN / camera.scale), bounds_of(scene));
  camera =
      bring_into_view(bring_into_view(camera, around, viewport, 0), change, viewport, FIT_MARGIN);
  return bring_into_view(camera, scene->boxes[scene->focus].rect, viewport, 0);
}

Camera camera_near(const Scene *scene, gdouble scale, Rect viewport) {
  if (scene->n_boxes == 0)
    return (Camera){0, 0, scale};
  Point centre = rect_centre(scene->boxes[scene->focus].rect);
  if (scene->width * scale <= viewport.width)
    centre.x = scene->width / 2;
  if (scene->height * scale <= viewport.height)
    centre.y = scene->height / 2;
  Camera camera =
      bring_into_view(camera_centred(centre, scale, viewport), bounds_of(scene), viewport, 0);
  return reveal_change(camera, scene, viewport);
}

Camera camera_opening(const Scene *scene, gdouble scale, Rect viewport) {
  if (scene->n_boxes == 0)
    return (Camera){0, 0, scale};
  scale = scale_to_fit(change_bounds(scene), scale, viewport);
  gdouble whole = scale_to_fit(bounds_of(scene), scale, viewport);
  if (scene->is_overview && whole >= LEAST_OVERVIEW_SCALE)
    scale = whole;
  if (scene->is_overview && whole < LEAST_OVERVIEW_SCALE)
    scale = MAX(scale_to_fit((Rect){0, 0, scene->width, 1}, scale, viewport),
                MIN(scale, LEAST_READABLE_SCALE));
  return camera_near(scene, scale, viewport);
}

/* Transitions */

/* Takes the box filed under `node`, so that no two boxes have one origin. */
static guint claim(const IdMap *boxes, TraceId node, gboolean *is_claimed) {
  guint box = id_map_get(boxes, node);
  if (box == NO_INDEX || is_claimed[box])
    return NO_INDEX;
  is_claimed[box] = TRUE;
  return box;
}

/* For each box of `to`, the box of `from` that it was. One of the two scenes is of the step between
 * them, and so knows its nodes' twins; which one depends on the direction. */
static guint *find_origins(const Scene *from, const Scene *to, gboolean *is_claimed) {
  g_autoptr(IdMap) by_node = id_map_new();
  g_autoptr(IdMap) by_twin = id_map_new();
  for (guint i = 0; i < from->n_boxes; i++) {
    id_map_set(by_node, from->boxes[i].node, i);
    if (from->boxes[i].twin != TRACE_NONE)
      id_map_set(by_twin, from->boxes[i].twin, i);
  }
  guint *origins = g_new(guint, to->n_boxes);
  for (guint i = 0; i < to->n_boxes; i++)
    origins[i] = claim(by_node, to->boxes[i].node, is_claimed);
  for (guint i = 0; i < to->n_boxes; i++) {
    if (origins[i] == NO_INDEX)
      origins[i] = claim(by_node, to->boxes[i].twin, is_claimed);
    if (origins[i] == NO_INDEX)
      origins[i] = claim(by_twin, to->boxes[i].node, is_claimed);
  }
  return origins;
}

static int compare_doubles(gconstpointer first, gconstpointer second) {
  gdouble a = *(const gdouble *)first, b = *(const gdouble *)second;
  return (a > b) - (a < b);
}

static gdouble median(GArray *values) {
  g_array_sort(values, compare_doubles);
  return g_array_index(values, gdouble, values->len / 2);
}

/* From the middle of one header to the middle of the other. */
static Point travel(const Box *from, const Box *to) {
  return (Point){round(rect_centre(to->rect).x - rect_centre(from->rect).x),
                 to->rect.y - from->rect.y};
}

/* How far the picture as a whole has moved between the scenes; FALSE if they share nothing. */
static gboolean find_drift(const Scene *from, const Scene *to, const guint *origins, TraceId anchor,
                           Point *drift) {
  guint still = scene_find_box(to, anchor);
  if (still == NO_INDEX || origins[still] == NO_INDEX)
    still = to->focus;
  if (still != NO_INDEX && origins[still] != NO_INDEX) {
    *drift = travel(&from->boxes[origins[still]], &to->boxes[still]);
    return TRUE;
  }
  g_autoptr(GArray) across = g_array_new(FALSE, FALSE, sizeof(gdouble));
  g_autoptr(GArray) down = g_array_new(FALSE, FALSE, sizeof(gdouble));
  for (guint i = 0; i < to->n_boxes; i++) {
    if (origins[i] == NO_INDEX)
      continue;
    Point moved = travel(&from->boxes[origins[i]], &to->boxes[i]);
    g_array_append_val(across, moved.x);
    g_array_append_val(down, moved.y);
  }
  if (across->len > 0)
    *drift = (Point){median(across), median(down)};
  return across->len > 0;
}

/* The scene drifts as steps anchor it. One that fits stays in view. A larger one may leave much of
 * the viewport blank before it moves all the way back, so that it seldom has to. */
static gdouble shift_from_waste(gdouble start, gdouble length, gdouble view_start,
                                gdouble view_length) {
  gdouble shift = shift_into(start, length, view_start, view_length, FIT_MARGIN);
  return length <= view_length || fabs(shift) > MAX_WASTE * view_length ? shift : 0;
}

static Camera avoid_waste(Camera camera, const Scene *scene, Rect viewport) {
  Rect seen = camera_to_viewport_rect(camera, bounds_of(scene));
  camera.x += shift_from_waste(seen.x, seen.width, viewport.x, viewport.width);
  camera.y += shift_from_waste(seen.y, seen.height, viewport.y, viewport.height);
  return camera;
}

static Camera aim(const Scene *from, const Scene *to, const guint *origins,
                  const Framing *framing) {
  Camera camera = framing->camera;
  Point drift = {0, 0};
  if (!find_drift(from, to, origins, framing->anchor, &drift) ||
      (to->is_overview && framing->reveal_change))
    return camera_opening(to, framing->scale, framing->viewport);
  camera.x -= drift.x * camera.scale;
  camera.y -= drift.y * camera.scale;
  if (!framing->reveal_change)
    return camera;
  camera = camera_zoomed(camera, scale_to_fit(change_bounds(to), framing->scale, framing->viewport),
                         camera_to_viewport(camera, rect_centre(to->boxes[to->focus].rect)));
  if (framing->anchor == TRACE_NONE)
    camera = avoid_waste(camera, to, framing->viewport);
  return reveal_change(camera, to, framing->viewport);
}

/* `shift` takes a point of the old scene to the point of the new one that is on the same pixel. */
static void add_arrivals(Transition *transition, const Scene *from, const Scene *to,
                         const guint *origins, Point shift) {
  g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(gdouble));
  for (guint i = 0; i < to->n_boxes; i++) {
    if (origins[i] == NO_INDEX)
      continue;
    Point moved = travel(&from->boxes[origins[i]], &to->boxes[i]);
    Point offset = {shift.x - moved.x, shift.y - moved.y};
    gdouble widths = hypot(offset.x, offset.y) / to->boxes[i].rect.width;
    transition->arrivals[i] = (Arrival){offset, TRUE};
    g_array_append_val(moves, widths);
  }
  transition->median_move = moves->len > 0 ? median(moves) : -1;
}

/* A new box comes along with a user of it, so the wire between them keeps its shape. */
static void carry_new_boxes(Transition *transition, const Scene *to) {
  for (guint user = to->n_boxes; user-- > 0;) {
    for (guint i = 0; i < to->boxes[user].n_ports; i++) {
      Arrival *source = &transition->arrivals[to->boxes[user].ports[i].source];
      if (!source->survived)
        source->offset = transition->arrivals[user].offset;
    }
  }
}

Transition *transition_new(const Scene *from, const Scene *to, const Framing *framing) {
  g_autofree gboolean *survived = g_new0(gboolean, from->n_boxes);
  g_autofree guint *origins = find_origins(from, to, survived);
  Transition *transition = g_new(Transition, 1);
  *transition = (Transition){.camera = aim(from, to, origins, framing),
                             .arrivals = g_new0(Arrival, to->n_boxes),
                             .departures = g_new(Departure, from->n_boxes)};
  Point shift = camera_to_scene(transition->camera, (Point){framing->camera.x, framing->camera.y});
  add_arrivals(transition, from, to, origins, shift);
  carry_new_boxes(transition, to);
  for (guint i = 0; i < from->n_boxes; i++)
    if (!survived[i])
      transition->departures[transition->n_departures++] =
          (Departure){rect_shifted(from->boxes[i].rect, shift), from->boxes[i].family};
  return transition;
}

void transition_free(Transition *transition) {
  g_free(transition->arrivals);
  g_free(transition->departures);
  g_free(transition);
}
