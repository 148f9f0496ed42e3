/* A run's kernels, the slowest first: their limits, their hottest lines and their spills. A click
 * on one shows its hottest line in the code. */
#pragma once

#include "app/gui/widgets/pane.h"

G_DECLARE_FINAL_TYPE(UopvizSpeedPane, uopviz_speed_pane, UOPVIZ, SPEED_PANE, UopvizPane)

/* Copies the report of a run. */
void uopviz_speed_pane_show(UopvizSpeedPane *self, const Report *report);
