/* What only a trace of tinygrad's needs:
 *   "tab.choose-source"  reads the text of its rules from a folder that the user confirms
 *   "tab.extract"        opens the kernel at this step in a new tab, to compile and run here */
#pragma once

#include "app/gui/tab.h"

void tinygrad_actions_add(UopvizTab *tab);
/* Whether to offer "tab.extract". */
gboolean tinygrad_actions_can_extract(UopvizState *state);
