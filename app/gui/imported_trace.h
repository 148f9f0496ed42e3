/* A trace that another compiler recorded has no recipe, so it holds neither the text of its rules
 * nor a kernel to edit. These actions make up for that:
 *   "tab.choose-source"  reads the text of its rules from a folder that the user confirms
 *   "tab.extract"        opens the kernel at this step in a new tab, to compile and run here
 *   "tab.extract-all"    does the same with its whole program */
#pragma once

#include "app/gui/tab.h"

void imported_trace_add_actions(UopvizTab *tab);
/* Whether to offer the last two. */
gboolean imported_trace_can_extract(UopvizState *state);
