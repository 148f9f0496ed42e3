/* The data that a program runs on: a box for each variable's value, and a file for each input.
 * Every change goes to the draft. */
#pragma once

#include "app/commands/results/options.h"
#include "app/gui/widgets/pane.h"

G_DECLARE_FINAL_TYPE(UopvizDataPane, uopviz_data_pane, UOPVIZ, DATA_PANE, UopvizPane)

void uopviz_data_pane_show(UopvizDataPane *self, const OptionsResult *options);
