/* Finds the first firing that changed a value, and goes there. Of a tinygrad trace it also lists
 * the suspects, whose floats differ. */
#include "app/gui/model/fields.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/table.h"
#include "core/debug/dialects.h"

enum { INFIX_LIMIT = 160 };

struct _UopvizBisectTool {
  UopvizTool parent;
  UopvizCodeView *text;
  UopvizTable *table;
  GtkWidget *go_button, *reduce_button;
  JsonObject *answer;
  GPtrArray *findings; /* JsonObject, of the answer: the wrong firing if any, then the suspects */
  guint32 step;        /* of the one on view */
};

G_DEFINE_FINAL_TYPE(UopvizBisectTool, uopviz_bisect_tool, UOPVIZ_TYPE_TOOL)

static void prepare(UopvizTool *tool, UopvizState *state) {
  gtk_widget_hide(UOPVIZ_BISECT_TOOL(tool)->go_button);
  gtk_widget_hide(UOPVIZ_BISECT_TOOL(tool)->reduce_button);
}

static void start(UopvizTool *tool, UopvizState *state) {
  prepare(tool, state);
  uopviz_tool_ask(tool, "bisect", NULL);
}

static void on_go(UopvizBisectTool *self) {
  uopviz_state_jump(uopviz_pane_state(self), self->step);
}

/* The evidence */

static void append_inputs(GString *text, JsonObject *finding) {
  JsonObject *values = field_object(finding, "counterexample");
  g_autoptr(GList) names = values != NULL ? json_object_get_members(values) : NULL;
  for (const GList *name = names; name != NULL; name = name->next)
    g_string_append_printf(text, "%s%s = %s%s", name == names ? "with    " : ", ",
                           (const char *)name->data, field_text(values, name->data),
                           name->next == NULL ? "\n" : "");
}

static void append_values(GString *text, JsonObject *finding, const char *first,
                          const char *second) {
  append_inputs(text, finding);
  g_string_append_printf(text, "%s: %s %s, %s %s\n", field_text(finding, "subject"),
                         field_text(finding, "before_value"), first,
                         field_text(finding, "after_value"), second);
}

static void append_doubts(GString *text, JsonObject *finding) {
  if (field_is_true(finding, "by_pass"))
    g_string_append(text, "These are the whole graph’s values: it is right up to this step, and "
                          "wrong at the end of the pass.\n");
  guint count = field_length(finding, "other_rules");
  for (guint i = 0; i < count; i++)
    g_string_append_printf(
        text, "%s%s%s", i == 0 ? "The fault could also lie with " : ", ",
        json_array_get_string_element(json_object_get_array_member(finding, "other_rules"), i),
        i + 1 == count ? ".\n" : "");
  if (field_exists(finding, "count"))
    g_string_append_printf(text,
                           "Floats differ in %.0f of this rule’s firings, as fast math allows.\n",
                           field_number(finding, "count"));
}

static void append_firing(GString *text, const Trace *trace, JsonObject *finding) {
  g_autofree char *before = trace_infix(trace, field_index(finding, "before"), INFIX_LIMIT);
  g_autofree char *after = trace_infix(trace, field_index(finding, "after"), INFIX_LIMIT);
  g_string_append_printf(text, "before  %s\nafter   %s\n", before, after);
  append_values(text, finding, "before", "after");
  append_doubts(text, finding);
}

/* `finding` may be NULL. */
static void show_evidence(UopvizBisectTool *self, JsonObject *finding) {
  g_autoptr(GString) text = g_string_new(NULL);
  const Trace *trace = uopviz_state_trace(uopviz_pane_state(self));
  self->step = field_index(finding, "step");
  if (finding != NULL)
    append_firing(text, trace, finding);
  else if (field_exists(self->answer, "subject"))
    append_values(text, self->answer, "expected", "computed");
  g_string_append_printf(text, "\nFirings judged: %.0f of %u",
                         field_number(self->answer, "checked"), trace_n_steps(trace));
  uopviz_code_view_set_text(self->text, g_strchug(text->str));
}

static void on_row_activated(UopvizBisectTool *self, guint row) {
  show_evidence(self, self->findings->pdata[row]);
  uopviz_table_choose(self->table, row, NO_ROW);
  on_go(self);
}

/* The verdict */

static void add_finding(UopvizBisectTool *self, JsonObject *finding, const char *verdict) {
  g_ptr_array_add(self->findings, finding);
  uopviz_table_add_count(self->table, field_number(finding, "step"));
  uopviz_table_add_text(self->table, field_text(finding, "rule"));
  uopviz_table_add_text(self->table, verdict);
}

static void list_findings(UopvizBisectTool *self, gboolean is_wrong) {
  guint suspects = field_length(self->answer, "suspects");
  uopviz_table_clear(self->table);
  g_ptr_array_set_size(self->findings, 0);
  if (is_wrong)
    add_finding(self, self->answer, "✗ wrong");
  for (guint i = 0; i < suspects; i++)
    add_finding(self, field_item(self->answer, "suspects", i), "suspect");
  gtk_widget_set_visible(GTK_WIDGET(self->table), suspects > 0);
}

static void summarize(UopvizBisectTool *self, const char *verdict, const char *text) {
  /* The text goes on to say whether the result was checked too. */
  static const char clean[] = "clean: no firing";
  if (g_str_equal(verdict, "wrong")) {
    uopviz_tool_summarize(self, VERDICT_BAD, "%s changed a value at step %u",
                          field_text(self->answer, "rule"), field_index(self->answer, "step"));
  } else if (g_str_equal(verdict, "clean") && field_length(self->answer, "suspects") > 0) {
    uopviz_tool_summarize(self, VERDICT_GOOD,
                          "No firing was found to be wrong, but these rules changed floats");
  } else if (g_str_has_prefix(text, clean)) {
    const char *rest = text + strlen(clean);
    uopviz_tool_summarize(self, VERDICT_GOOD, "No firing%.*s", (int)strcspn(rest, ".\n"), rest);
  } else {
    uopviz_tool_summarize(self, VERDICT_BAD, "%s",
                          g_str_equal(verdict, "backend")
                              ? "The firings are right, but the back end’s code is not"
                              : "The result is wrong, but no firing can be blamed. A smaller "
                                "kernel is judged more closely");
  }
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizBisectTool *self = UOPVIZ_BISECT_TOOL(tool);
  const char *verdict = field_text(report->json, "verdict");
  gboolean is_wrong = g_str_equal(verdict, "wrong");
  g_clear_pointer(&self->answer, json_object_unref);
  self->answer = json_object_ref(report->json);
  summarize(self, verdict, report->text->str);
  list_findings(self, is_wrong);
  gtk_widget_set_visible(self->go_button, is_wrong);
  gtk_widget_set_visible(self->reduce_button,
                         !g_str_equal(verdict, "clean") && uopviz_state_draft(state) != NULL);
  if (is_wrong)
    on_row_activated(self, 0);
  else
    show_evidence(self, NULL);
}

static void finalize(GObject *object) {
  g_clear_pointer(&UOPVIZ_BISECT_TOOL(object)->answer, json_object_unref);
  g_ptr_array_unref(UOPVIZ_BISECT_TOOL(object)->findings);
  G_OBJECT_CLASS(uopviz_bisect_tool_parent_class)->finalize(object);
}

static void uopviz_bisect_tool_class_init(UopvizBisectToolClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  tool->prepare = prepare;
  tool->action = "bisect";
  tool->start = start;
  tool->show = show;
  uopviz_pane_class_set_template(class, "bisect-tool");
  gtk_widget_class_bind_template_child(widget, UopvizBisectTool, text);
  gtk_widget_class_bind_template_child(widget, UopvizBisectTool, table);
  gtk_widget_class_bind_template_child(widget, UopvizBisectTool, go_button);
  gtk_widget_class_bind_template_child(widget, UopvizBisectTool, reduce_button);
  gtk_widget_class_bind_template_callback(widget, on_row_activated);
  gtk_widget_class_bind_template_callback(widget, on_go);
}

static void uopviz_bisect_tool_init(UopvizBisectTool *self) {
  self->findings = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
