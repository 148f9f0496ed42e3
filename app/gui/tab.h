/* One open file. Its templates lay out the panes, and a new tab hands its state to each.
 * They add their actions to that state, which keys and buttons then reach as "tab.NAME". */
#pragma once

#include "app/gui/saver.h"

G_DECLARE_FINAL_TYPE(UopvizTab, uopviz_tab, UOPVIZ, TAB, UopvizPane)

/* Takes `loader`, which fills `state`. */
UopvizTab *uopviz_tab_new(UopvizState *state, UopvizLoader *loader);

/* The one that holds `widget`. */
UopvizTab *uopviz_tab_of(gpointer widget);
UopvizLoader *uopviz_tab_loader(UopvizTab *self);
UopvizSaver *uopviz_tab_saver(UopvizTab *self);
