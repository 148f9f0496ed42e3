/* The one drawing of a scene, for the window and for files. */
#pragma once

#include "viz/paint/pen.h"
#include "viz/scene/motion.h"

/* Below this scale a box's rows cannot be read, and are not drawn. */
#define FULL_DETAIL_SCALE 0.66

typedef struct {
  Camera camera;
  Rect viewport; /* what lies outside is not drawn */
  TraceId selection;
  const Row *hovered_row;
  const Transition *transition; /* into this scene, or NULL */
  gdouble progress;             /* of the transition, from 0 to 1 */
} PaintOptions;

/* Leaves the background to the caller. */
void paint_scene(const Pen *pen, const Scene *scene, const PaintOptions *options);

/* The part of the viewport that paint_scene() may touch, in whole pixels. It may be empty. */
Rect paint_bounds(const Scene *scene, const PaintOptions *options);

/* From the origin, in lines of at most `width`. Returns the size that it takes, and draws nothing
 * if the pen has no `cr`. */
Point paint_legend(const Pen *pen, gdouble width);
