/* While the recipe differs from the one that was opened: how, and what that did to the result, the
 * time, the kernels' size and the firings. It adds the actions "tab.keep" and "tab.revert".
 *
 * Signals:
 *   "changed"  it has found out more */
#pragma once

#include "app/gui/model/state.h"

G_DECLARE_FINAL_TYPE(UopvizWhatIf, uopviz_what_if, UOPVIZ, WHAT_IF, GObject)

/* `state` outlives it. */
UopvizWhatIf *uopviz_what_if_new(UopvizState *state);
/* It does not watch the state itself, so that a tab which is not on view runs nothing. */
void uopviz_what_if_update(UopvizWhatIf *self, Changes changes);

/* "without div_div, conv.uop edited"; NULL if nothing is changed. */
const char *uopviz_what_if_change(UopvizWhatIf *self);
/* What is known so far; NULL if nothing is changed, or if it does not compile. */
const char *uopviz_what_if_effect(UopvizWhatIf *self);
