/* What all windows share: the workers, the settings and the style. Each run of uopviz is a process
 * of its own, and needs no D-Bus. */
#pragma once

#include "app/gui/window.h"

G_DECLARE_FINAL_TYPE(UopvizApplication, uopviz_application, UOPVIZ, APPLICATION, AdwApplication)

UopvizApplication *uopviz_application_new(void);
GSettings *uopviz_application_settings(UopvizApplication *self);
/* The application must be registered. */
UopvizWindow *uopviz_application_open(UopvizApplication *self, const GuiLaunch *launch);
