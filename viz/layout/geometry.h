/* Turns slots that know their places across the page into rectangles and wires. */
#pragma once

#include "viz/layout/layers.h"

void geometry_place(Scene *scene, Layers *layers);
