/* Beside each rule in an editor: how often it fired, or that it is refuted. A click there finds its
 * firings, asks why it has none, or shows its counterexample. It adds the action "tab.note-proof"
 * (file and line, rule, verdict), for proofs made elsewhere. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "app/gui/model/state.h"

G_DECLARE_FINAL_TYPE(UopvizRuleGutter, uopviz_rule_gutter, UOPVIZ, RULE_GUTTER,
                     GtkSourceGutterRendererText)

/* It belongs to `view`, which `state` outlives. */
UopvizRuleGutter *uopviz_rule_gutter_new(GtkSourceView *view, UopvizState *state);
/* After any change to the document, the draft, or the name of the text on view. */
void uopviz_rule_gutter_update(UopvizRuleGutter *self, const char *file);
