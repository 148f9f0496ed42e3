/* The base of the pages in a tab's lower panel. A tool asks one command of the document, with
 * progress and a way to cancel, and shows its report. Where it cannot apply, it says why.
 *
 * Properties, for a subclass's template:
 *   "verb"      on the button that starts it; without one, it starts by itself
 *   "hint"      what it does, shown until it has run
 *   "controls"  a widget beside that button
 *   "results"   a widget under the summary */
#pragma once

#include "app/gui/widgets/pane.h"
#include "app/gui/wording.h"

#define UOPVIZ_TYPE_TOOL (uopviz_tool_get_type())
G_DECLARE_DERIVABLE_TYPE(UopvizTool, uopviz_tool, UOPVIZ, TOOL, UopvizPane)

struct _UopvizToolClass {
  UopvizPaneClass parent;
  const char *action; /* the "tab." action that presents and starts it */
  gboolean needs_recipe, shows_own_warnings;
  gboolean reads_written_rules; /* so it needs no recipe where a trace's rules are code */
  /* Calls uopviz_tool_ask(), now or once the user has chosen something. */
  void (*start)(UopvizTool *self, UopvizState *state);
  void (*show)(UopvizTool *self, UopvizState *state, const Report *report);
  /* Optional: the tool has a document, or another one. */
  void (*prepare)(UopvizTool *self, UopvizState *state);
};

/* Each of these takes any tool. */

/* Waits for a compilation that is under way. */
void uopviz_tool_start(gpointer self);
/* Sinks `arguments`. */
void uopviz_tool_ask(gpointer self, const char *command, GVariant *arguments);
/* For work that is more than one command. Its data starts with a Question, which gets the report.
 */
void uopviz_tool_work(gpointer self, const JobKind *kind, gpointer data);
/* That of the report on view, which the tool keeps; NULL if this document has had none. */
gconstpointer uopviz_tool_result(gpointer self);

typedef enum { VERDICT_NEUTRAL, VERDICT_GOOD, VERDICT_BAD, VERDICT_UNJUDGED } Verdict;
/* "✓ " and the like. */
const char *verdict_sign(Verdict verdict);
/* Shows the results, under this line. What is good of a report that left something unjudged is
 * shown as VERDICT_UNJUDGED. */
void uopviz_tool_summarize(gpointer self, Verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Shows `message` in place of the results. */
void uopviz_tool_say(gpointer self, const char *message);
/* Jumps to a pass of that name, the first with a firing, in any group if `group` is NULL. */
void uopviz_tool_go_to_pass(gpointer self, const char *group, const char *name);

G_DECLARE_FINAL_TYPE(UopvizBackendsTool, uopviz_backends_tool, UOPVIZ, BACKENDS_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizBisectTool, uopviz_bisect_tool, UOPVIZ, BISECT_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizDiffTool, uopviz_diff_tool, UOPVIZ, DIFF_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizProveTool, uopviz_prove_tool, UOPVIZ, PROVE_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizReduceTool, uopviz_reduce_tool, UOPVIZ, REDUCE_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizRunTool, uopviz_run_tool, UOPVIZ, RUN_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizStatsTool, uopviz_stats_tool, UOPVIZ, STATS_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizTuneTool, uopviz_tune_tool, UOPVIZ, TUNE_TOOL, UopvizTool)
G_DECLARE_FINAL_TYPE(UopvizWhyNotTool, uopviz_why_not_tool, UOPVIZ, WHY_NOT_TOOL, UopvizTool)
