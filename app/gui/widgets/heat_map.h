/* An array as a picture, with its last axis across, a title and the range of its values. */
#pragma once

#include "app/gui/widgets/pane.h"

G_DECLARE_FINAL_TYPE(UopvizHeatMap, uopviz_heat_map, UOPVIZ, HEAT_MAP, UopvizPane)

/* A NULL `npy` hides the map. */
void uopviz_heat_map_show(UopvizHeatMap *self, const char *title, GBytes *npy);
