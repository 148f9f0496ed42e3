/* The main window: a header bar over tabs. It lends the actions of the tab on view to the header
 * bar and the keys, and closes only once every tab's unsaved work is settled. */
#pragma once

#include "app/gui/tab.h"

G_DECLARE_FINAL_TYPE(UopvizWindow, uopviz_window, UOPVIZ, WINDOW, AdwApplicationWindow)

/* Both outlive the window. */
UopvizWindow *uopviz_window_new(GtkApplication *application, WorkerPool *workers,
                                GSettings *settings);

/* In a new tab, which takes the place of the welcome page if that is on view. A file of rules
 * joins the kernel on view instead. */
void uopviz_window_open(UopvizWindow *self, const GuiLaunch *launch);
/* NULL on the welcome page. */
UopvizTab *uopviz_window_tab(UopvizWindow *self);
