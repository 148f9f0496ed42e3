/* Shrinks a failing kernel, and offers the small one in a new tab. */
#include "app/commands/results/kernel.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"

struct _UopvizReduceTool {
  UopvizTool parent;
  UopvizCodeView *text;
  GtkWidget *follow_ups;
  const char *kernel; /* of the result */
};

G_DEFINE_FINAL_TYPE(UopvizReduceTool, uopviz_reduce_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "reduce", NULL);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  gtk_widget_hide(UOPVIZ_REDUCE_TOOL(tool)->follow_ups);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizReduceTool *self = UOPVIZ_REDUCE_TOOL(tool);
  const ReduceResult *result = report->result;
  self->kernel = result->kernel;
  uopviz_tool_summarize(self, VERDICT_NEUTRAL, "From %u nodes to %u, with the same failure: %s",
                        result->nodes_before, result->nodes_after, result->failure);
  uopviz_code_view_set_language(self->text, wording_language_of(self->kernel));
  uopviz_code_view_set_text(self->text, self->kernel);
  gtk_widget_show(self->follow_ups);
}

static void on_open(UopvizReduceTool *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.open-text", "(ss)", "reduced.uop",
                             self->kernel);
}

static void on_copy(UopvizReduceTool *self) {
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), self->kernel);
  uopviz_state_toast(uopviz_pane_state(self), "Kernel copied");
}

static void uopviz_reduce_tool_class_init(UopvizReduceToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  tool->prepare = prepare;
  tool->action = "reduce";
  tool->needs_recipe = TRUE;
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizReduceTool, "reduce-tool", CHILD(text), CHILD(follow_ups), HANDLER(on_open),
           HANDLER(on_copy));
}

static void uopviz_reduce_tool_init(UopvizReduceTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
