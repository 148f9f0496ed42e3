/* The main window: a header bar over tabs. */
#pragma once

#include "app/gui/tab.h"

G_DECLARE_FINAL_TYPE(UopvizWindow, uopviz_window, UOPVIZ, WINDOW, AdwApplicationWindow)

/* Both outlive the window. */
UopvizWindow *uopviz_window_new(GtkApplication *application, WorkerPool *workers,
                                GSettings *settings);

/* In a new tab, which takes the place of the welcome page if that is on view. */
void uopviz_window_open(UopvizWindow *self, const GuiLaunch *launch);
/* NULL on the welcome page. */
UopvizTab *uopviz_window_tab(UopvizWindow *self);
