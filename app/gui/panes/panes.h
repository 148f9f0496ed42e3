/* The panes of a tab. Each is used from a template and talks only to the tab's state, so a type is
 * all that it exports. The first comment of each file says what it shows. */
#pragma once

#include "app/gui/widgets/pane.h"

G_DECLARE_FINAL_TYPE(UopvizBreakpointsPane, uopviz_breakpoints_pane, UOPVIZ, BREAKPOINTS_PANE,
                     UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizCodePane, uopviz_code_pane, UOPVIZ, CODE_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizEditor, uopviz_editor, UOPVIZ, EDITOR, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizGraphPane, uopviz_graph_pane, UOPVIZ, GRAPH_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizInputPane, uopviz_input_pane, UOPVIZ, INPUT_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizLoopsPane, uopviz_loops_pane, UOPVIZ, LOOPS_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizNodePane, uopviz_node_pane, UOPVIZ, NODE_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizNotesPane, uopviz_notes_pane, UOPVIZ, NOTES_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizOutlinePane, uopviz_outline_pane, UOPVIZ, OUTLINE_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizPassPane, uopviz_pass_pane, UOPVIZ, PASS_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizRulePane, uopviz_rule_pane, UOPVIZ, RULE_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizSearchBar, uopviz_search_bar, UOPVIZ, SEARCH_BAR, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizStatusStrip, uopviz_status_strip, UOPVIZ, STATUS_STRIP, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizTextPane, uopviz_text_pane, UOPVIZ, TEXT_PANE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizTimeline, uopviz_timeline, UOPVIZ, TIMELINE, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizTransport, uopviz_transport, UOPVIZ, TRANSPORT, UopvizPane)
G_DECLARE_FINAL_TYPE(UopvizValuesBar, uopviz_values_bar, UOPVIZ, VALUES_BAR, UopvizPane)

/* Opens the kernel or a rule file of the draft in its editor, at a position. */
void uopviz_editor_open(UopvizState *state, const TextFile *text, Position position);
/* In the tab of any pane: the editor that shows a text, and the same if it has the focus; or NULL.
 */
UopvizEditor *uopviz_editor_on_view(gpointer pane);
UopvizEditor *uopviz_editor_in_use(gpointer pane);
/* As the draft knows it. */
const char *uopviz_editor_text_name(UopvizEditor *self);
gboolean uopviz_editor_is_for_rules(UopvizEditor *self);
/* Its name, or NULL. Free it. */
char *uopviz_editor_rule_at_cursor(UopvizEditor *self);
