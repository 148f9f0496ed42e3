/* Gives a scene's boxes, wires and regions their places. */
#pragma once

#include "core/base/worker.h"
#include "viz/scene.h"

/* Graphviz, in `worker`, orders each rank and spaces it out. */
gboolean layout_scene(Scene *scene, Worker *worker, const WorkerCall *call, GError **error);

/* The last resort, which needs no Graphviz: each rank as it comes, centred, and no regions. */
void layout_scene_plainly(Scene *scene);
