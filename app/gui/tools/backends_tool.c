/* Runs the program on every back end, to see which one disagrees or is slow. */
#include "app/gui/model/fields.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/table.h"

struct _UopvizBackendsTool {
  UopvizTool parent;
  UopvizTable *table;
};

G_DEFINE_FINAL_TYPE(UopvizBackendsTool, uopviz_backends_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "run", g_variant_new_parsed("{'backend': <'all'>, 'check': <true>}"));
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
  UopvizTable *table = UOPVIZ_BACKENDS_TOOL(tool)->table;
  guint ran = 0;
  guint agreed = 0;
  guint unjudged = 0;
  uopviz_table_clear(table);
  for (guint i = 0; i < field_length(report->json, "backends"); i++) {
    JsonObject *run = field_item(report->json, "backends", i);
    const char *error = field_text(run, "error");
    gboolean agrees = field_is_true(run, "agrees");
    g_autofree char *excuse = g_strconcat("Did not run: ", error, NULL);
    ran += *error == '\0';
    agreed += agrees;
    unjudged += *error == '\0' && !field_exists(run, "agrees");
    const char *verdict = !field_exists(run, "agrees") ? "? not compared"
                          : agrees                     ? "✓ agrees"
                                                       : "✗ disagrees";
    uopviz_table_add_text(table, field_text(run, "backend"));
    uopviz_table_add_text(table, field_text(run, "target"));
    uopviz_table_add_time(table, field_number(run, "compile_ms"));
    uopviz_table_add_time(table, field_number(run, "run_ms"));
    uopviz_table_add_text(table, *error != '\0' ? excuse : verdict);
  }
  summarize(tool, ran, agreed, unjudged);
  uopviz_state_notify(state, CHANGED_RUN);
}

static void uopviz_backends_tool_class_init(UopvizBackendsToolClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  tool->action = "run-all";
  tool->needs_recipe = TRUE;
  tool->start = start;
  tool->show = show;
  uopviz_pane_class_set_template(class, "backends-tool");
  gtk_widget_class_bind_template_child(widget, UopvizBackendsTool, table);
}

static void uopviz_backends_tool_init(UopvizBackendsTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
