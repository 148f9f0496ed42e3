/* Where the camera looks, and how one scene turns into the next with as little motion as can be. */
#pragma once

#include "viz/scene/scene.h"

/* A point of the scene is at `point * scale + (x, y)` in the viewport. */
typedef struct {
  gdouble x, y, scale;
} Camera;

Point camera_to_scene(Camera camera, Point point);
Rect camera_to_scene_rect(Camera camera, Rect rect);
Point camera_to_viewport(Camera camera, Point point);
Rect camera_to_viewport_rect(Camera camera, Rect rect);

Camera camera_centred(Point point, gdouble scale, Rect viewport);
/* Shows the whole scene, at no more than natural size. */
Camera camera_fitting(const Scene *scene, Rect viewport);
/* Keeps the point `fixed` of the viewport where it is. */
Camera camera_zoomed(Camera camera, gdouble scale, Point fixed);
/* The least move that brings `rect`, of the scene, into view. */
Camera camera_revealing(Camera camera, Rect rect, Rect viewport);
/* At the change, wasting as little of the viewport as can be. */
Camera camera_near(const Scene *scene, gdouble scale, Rect viewport);
/* The first look at a scene: the same, but from further away if the change would not fit. */
Camera camera_opening(const Scene *scene, gdouble scale, Rect viewport);

typedef struct {
  Point offset;      /* from the box's place to where it starts */
  gboolean survived; /* rather than being new to the picture */
} Arrival;

typedef struct {
  Rect rect; /* in the new scene */
  Family family;
} Departure;

typedef struct {
  Camera camera;     /* for the new scene */
  Arrival *arrivals; /* for each of its boxes */
  Departure *departures;
  guint n_departures;
  /* How far the surviving boxes move on the screen at the median, each in its own widths. Negative
   * if there are none. */
  gdouble median_move;
} Transition;

typedef struct {
  Camera camera; /* on the old scene */
  Rect viewport;
  TraceId anchor; /* a node of the new scene to keep still, or TRACE_NONE */
  gboolean reveal_change;
  gdouble scale; /* to reveal it at, if it fits */
} Framing;

/* Keeps still the anchor, or else the point of change, or else most of the boxes. */
Transition *transition_new(const Scene *from, const Scene *to, const Framing *framing);
void transition_free(Transition *transition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transition, transition_free)
