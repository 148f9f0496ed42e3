/* A scene from too far away to read: faint straight wires and coloured rectangles.
 *
 * Tens of thousands of them may be on view, and Cairo takes microseconds over each, so they are
 * plotted straight into an image. */
#pragma once

#include "viz/paint/pen.h"
#include "viz/scene/motion.h"

/* In the viewport's coordinates. */
void paint_overview(const Pen *pen, const Scene *scene, Camera camera, Rect viewport);
