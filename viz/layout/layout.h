/* Gives a scene's boxes, wires and regions their places. */
#pragma once

#include "core/base/worker.h"
#include "viz/scene/scene.h"

/* Graphviz, in `worker`, orders each rank and spaces it out. A scene that is known to be too
 * large for it is laid out plainly. */
gboolean layout_scene(Scene *scene, Worker *worker, const WorkerCall *call, GError **error);

/* Without Graphviz, and without regions. */
void layout_scene_plainly(Scene *scene);

/* For a long scene that is read from the top: each box in the rank that it is given, counting
 * upwards, and each rank packed about the middle. A region must have its ranks to itself. */
void layout_scene_in_ranks(Scene *scene, const int *ranks);
