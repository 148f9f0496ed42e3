/* The widget that draws a kernel map's scene. What it selects are the items of map_scene.h.
 *
 * Signals:
 *   "item-selected" (guint item)  by the user; TRACE_NONE clears
 *   "item-opened" (guint item)    by a double click or Return, or a click on a folded repeat
 *   "folded"                      the user wants every repeat folded again */
#pragma once

#include "app/gui/graph/scene_view.h"

#define UOPVIZ_TYPE_MAP_VIEW (uopviz_map_view_get_type())
G_DECLARE_FINAL_TYPE(UopvizMapView, uopviz_map_view, UOPVIZ, MAP_VIEW, UopvizSceneView)
