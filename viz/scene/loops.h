/* Finds which loops each box is inside, and makes the scene's regions of them. */
#pragma once

#include "viz/scene/scene.h"

/* `vertices` gives each box's vertex. */
void loops_add_regions(Scene *scene, const Subject *subject, const guint *vertices);

/* The innermost region that holds both; any of the three may be NO_INDEX. */
guint common_region(const Scene *scene, guint a, guint b);
