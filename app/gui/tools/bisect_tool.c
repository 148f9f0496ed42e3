/* Finds the first firing that changed a value, and goes there. Its table has a row for each wrong
 * place, then for each that was not judged, then for each suspect. */
#include "app/commands/results/bisect.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/table.h"

struct _UopvizBisectTool {
  UopvizTool parent;
  UopvizCodeView *text;
  UopvizTable *table;
  GtkWidget *go_button, *reduce_button;
  guint32 step; /* of the row on view */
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

static void on_row_activated(UopvizBisectTool *self, guint row) {
  const BisectResult *result = uopviz_tool_result(self);
  guint first_gap = result->findings.len;
  guint first_suspect = first_gap + result->unjudged.len;
  g_autoptr(GString) text = g_string_new(NULL);
  if (row >= first_gap && row < first_suspect) {
    const BisectGap *gap = &result->unjudged.items[row - first_gap];
    g_string_printf(text, "%s was not judged, at pass %s: %s\n", gap->group, gap->pass,
                    gap->reason);
    self->step = gap->shown_at;
  } else {
    const BisectFinding *finding = row < first_gap ? &result->findings.items[row]
                                                   : &result->suspects.items[row - first_suspect];
    g_string_assign(text, finding->description);
    self->step = finding->shown_at;
  }
  g_string_append_printf(text, "\nFirings judged: %u of %u", result->checked,
                         result->checked + result->unchecked);
  uopviz_code_view_set_text(self->text, text->str);
  uopviz_table_choose(self->table, row, NO_ROW);
  gtk_widget_show(self->go_button);
  on_go(self);
}

static void add_row(UopvizTable *table, guint32 step, const char *place, const char *verdict) {
  uopviz_table_add_count(table, step);
  uopviz_table_add_text(table, place);
  uopviz_table_add_text(table, verdict);
}

static void add_findings(UopvizTable *table, const BisectFindings *findings, const char *verdict) {
  for (guint i = 0; i < findings->len; i++) {
    const BisectFinding *finding = &findings->items[i];
    add_row(table, finding->shown_at, finding->rule != NULL ? finding->rule : finding->pass,
            verdict);
  }
}

static void summarize(UopvizBisectTool *self, const BisectResult *result, gboolean found) {
  const BisectFinding *first = result->first;
  if (first == NULL)
    uopviz_tool_summarize(self, found ? VERDICT_BAD : VERDICT_GOOD, "%c%.*s%s",
                          g_ascii_toupper(*result->meaning), (int)strcspn(result->meaning + 1, "."),
                          result->meaning + 1,
                          result->suspects.len > 0 ? ". Some rules are suspect" : "");
  else if (first->rule != NULL)
    uopviz_tool_summarize(self, VERDICT_BAD, "%s changed a value at step %u", first->rule,
                          first->step);
  else
    uopviz_tool_summarize(self, VERDICT_BAD,
                          "A value changed with no firing, on the way into pass %s", first->pass);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizBisectTool *self = UOPVIZ_BISECT_TOOL(tool);
  const BisectResult *result = report->result;
  summarize(self, result, report->found);
  uopviz_table_clear(self->table);
  add_findings(self->table, &result->findings, "✗ wrong");
  for (guint i = 0; i < result->unjudged.len; i++)
    add_row(self->table, result->unjudged.items[i].shown_at, result->unjudged.items[i].pass,
            "? not judged");
  add_findings(self->table, &result->suspects, "suspect");
  gtk_widget_set_visible(GTK_WIDGET(self->table),
                         result->findings.len > 1 ||
                             result->unjudged.len + result->suspects.len > 0);
  gtk_widget_set_visible(self->reduce_button, report->found && uopviz_state_draft(state) != NULL);
  if (result->first != NULL)
    on_row_activated(self, 0);
  else
    uopviz_code_view_set_text(self->text, report->text->str);
}

static void uopviz_bisect_tool_class_init(UopvizBisectToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  tool->prepare = prepare;
  tool->action = "bisect";
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizBisectTool, "bisect-tool", CHILD(text), CHILD(table), CHILD(go_button),
           CHILD(reduce_button), HANDLER(on_row_activated), HANDLER(on_go));
}

static void uopviz_bisect_tool_init(UopvizBisectTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
