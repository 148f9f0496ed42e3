/* Runs the program on every back end, to see which one disagrees or is slow. */
#include "app/commands/results/run.h"
#include "app/gui/model/timing.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/table.h"

struct _UopvizBackendsTool {
  UopvizTool parent;
  UopvizTable *table;
};

G_DEFINE_FINAL_TYPE(UopvizBackendsTool, uopviz_backends_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "run",
                  g_variant_new_parsed("{'backend': <'all'>, 'check': <true>, 'threads': <%u>}",
                                       timing_threads(state)));
}

static void summarize(UopvizTool *tool, guint ran, guint agreed, guint unjudged) {
  if (unjudged > 0 && agreed + unjudged == ran)
    uopviz_tool_summarize(tool, VERDICT_UNJUDGED,
                          "For %u of the %u back ends that ran, no element could be compared",
                          unjudged, ran);
  else if (agreed == ran)
    uopviz_tool_summarize(tool, VERDICT_GOOD, "Every back end that ran agrees with the evaluator");
  else if (agreed == 0)
    uopviz_tool_summarize(tool, VERDICT_BAD,
                          "No back end agrees with the evaluator; Bisect can say why");
  else
    uopviz_tool_summarize(tool, VERDICT_BAD,
                          "Only %u of the %u back ends that ran agree%s with the evaluator", agreed,
                          ran, agreed == 1 ? "s" : "");
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  static const char *const verdicts[] = {
      [ANSWER_NONE] = "? not compared", [ANSWER_NO] = "✗ disagrees", [ANSWER_YES] = "✓ agrees"};
  const RunResult *result = report->result;
  UopvizTable *table = UOPVIZ_BACKENDS_TOOL(tool)->table;
  guint ran = 0;
  guint agreed = 0;
  guint unjudged = 0;
  uopviz_table_clear(table);
  for (guint i = 0; i < result->backends.len; i++) {
    const BackendRun *run = &result->backends.items[i];
    g_autofree char *excuse = g_strconcat("Did not run: ", run->error, NULL);
    ran += run->error == NULL;
    agreed += run->agrees == ANSWER_YES;
    unjudged += run->error == NULL && run->agrees == ANSWER_NONE;
    uopviz_table_add_text(table, run->backend);
    uopviz_table_add_text(table, run->target);
    uopviz_table_add_time(table, run->error == NULL ? run->compile_ms : 0);
    uopviz_table_add_time(table, run->error == NULL ? run->run_ms : 0);
    uopviz_table_add_text(table, run->error != NULL ? excuse : verdicts[run->agrees]);
  }
  summarize(tool, ran, agreed, unjudged);
  uopviz_state_notify(state, CHANGED_RUN);
}

static void uopviz_backends_tool_class_init(UopvizBackendsToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  tool->action = "run-all";
  tool->needs_recipe = TRUE;
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizBackendsTool, "backends-tool", CHILD(table));
}

static void uopviz_backends_tool_init(UopvizBackendsTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
