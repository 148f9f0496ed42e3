/* Gives a scene's boxes, wires and regions their places. */
#pragma once

#include "core/base/worker.h"
#include "viz/scene/scene.h"

/* Graphviz, in `worker`, orders each rank and spaces it out. A scene that is known to be too
 * large for it is laid out plainly. */
gboolean layout_scene(Scene *scene, Worker *worker, const WorkerCall *call, GError **error);

/* Without Graphviz, and without regions. */
void layout_scene_plainly(Scene *scene);
