/* Finds the first firing that changed a value, and goes there. */
#include "app/gui/model/fields.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"

struct _UopvizBisectTool {
  UopvizTool parent;
  UopvizCodeView *text;
  GtkWidget *follow_ups;
  guint32 step; /* the wrong one */
};

G_DEFINE_FINAL_TYPE(UopvizBisectTool, uopviz_bisect_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "bisect", NULL);
}

static void on_go(UopvizBisectTool *self) {
  uopviz_state_jump(uopviz_pane_state(self), self->step);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  gtk_widget_hide(UOPVIZ_BISECT_TOOL(tool)->follow_ups);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizBisectTool *self = UOPVIZ_BISECT_TOOL(tool);
  const char *verdict = field_text(report->json, "verdict");
  gboolean is_wrong = g_str_equal(verdict, "wrong");
  self->step = field_index(report->json, "step");
  uopviz_code_view_set_text(self->text, report->text->str);
  gtk_widget_set_visible(self->follow_ups, is_wrong);
  if (is_wrong) {
    uopviz_tool_summarize(self, VERDICT_BAD, "%s changed a value at step %u",
                          field_text(report->json, "rule"), self->step);
    on_go(self);
  } else if (g_str_equal(verdict, "clean")) {
    uopviz_tool_summarize(self, VERDICT_GOOD, "No firing was found to change a value");
  } else if (g_str_equal(verdict, "backend")) {
    uopviz_tool_summarize(self, VERDICT_BAD,
                          "The firings are right, but the generated code is not");
  } else {
    uopviz_tool_summarize(self, VERDICT_BAD, "The result is wrong, but no firing can be blamed");
  }
}

static void uopviz_bisect_tool_class_init(UopvizBisectToolClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  tool->prepare = prepare;
  tool->action = "bisect";
  tool->start = start;
  tool->show = show;
  uopviz_pane_class_set_template(class, "bisect-tool");
  gtk_widget_class_bind_template_child(widget, UopvizBisectTool, text);
  gtk_widget_class_bind_template_child(widget, UopvizBisectTool, follow_ups);
  gtk_widget_class_bind_template_callback(widget, on_go);
}

static void uopviz_bisect_tool_init(UopvizBisectTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
