/* Saves a tab's trace with its position and marks, and asks before unsaved work is lost. It adds
 * the actions "tab.save" and "tab.save-as".
 *
 * Signals:
 *   "settled" (gboolean may_close)  the answer to uopviz_saver_confirm_close() */
#pragma once

#include "app/gui/model/loader.h"
#include "app/gui/widgets/pane.h"

G_DECLARE_FINAL_TYPE(UopvizSaver, uopviz_saver, UOPVIZ, SAVER, UopvizPane)

/* `loader` outlives it. */
void uopviz_saver_set_loader(UopvizSaver *self, UopvizLoader *loader);
void uopviz_saver_confirm_close(UopvizSaver *self);
