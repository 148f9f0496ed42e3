/* Saves a tab's texts, and its trace with its position and marks, and asks before unsaved work is
 * lost. It adds the actions "tab.save-text" (name), "tab.save-trace", "tab.save-as", and
 * "tab.save", which chooses between the first two.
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
