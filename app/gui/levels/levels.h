/* A tab's three pages, from the whole program down to single firings. Each is a pane that lays out
 * other widgets, and only one is on view. */
#pragma once

#include "app/gui/widgets/pane.h"

G_DECLARE_FINAL_TYPE(UopvizMapLevel, uopviz_map_level, UOPVIZ, MAP_LEVEL, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizProfileLevel, uopviz_profile_level, UOPVIZ, PROFILE_LEVEL, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizRewritesLevel, uopviz_rewrites_level, UOPVIZ, REWRITES_LEVEL, UopvizPane)
