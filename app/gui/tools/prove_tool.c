/* Proves or refutes the rule at this step or all of the user's, or failing those the built-in ones.
 */
#include "app/gui/model/fields.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/table.h"

/* In the order of the template's list. */
typedef enum { SCOPE_THIS_RULE, SCOPE_ALL } Scope;

struct _UopvizProveTool {
  UopvizTool parent;
  GtkDropDown *scope;
  UopvizTable *table;
};

G_DEFINE_FINAL_TYPE(UopvizProveTool, uopviz_prove_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  Scope scope = gtk_drop_down_get_selected(UOPVIZ_PROVE_TOOL(tool)->scope);
  const TraceRule *rule = uopviz_state_rule(state);
  if (scope == SCOPE_THIS_RULE && rule == NULL)
    uopviz_tool_say(tool, "No rule has fired at step 0.");
  else if (scope == SCOPE_THIS_RULE)
    uopviz_tool_ask(tool, "prove", g_variant_new_parsed("{'rule': <%s>}", rule->name));
  else
    uopviz_tool_ask(tool, "prove", NULL);
}

static void prove_this_rule(GSimpleAction *action, GVariant *unused, gpointer self) {
  gtk_drop_down_set_selected(UOPVIZ_PROVE_TOOL(self)->scope, SCOPE_THIS_RULE);
  uopviz_tool_start(self);
}

static char *explain(JsonObject *rule) {
  JsonObject *example = field_object(rule, "counterexample");
  if (example == NULL)
    return g_strdup(field_text(rule, "note"));
  return g_strdup_printf("With %s, %s is %s, but %s is %s", field_text(example, "inputs"),
                         field_text(example, "before"), field_text(example, "expected"),
                         field_text(example, "after"), field_text(example, "got"));
}

static guint add_rules(UopvizProveTool *self, JsonObject *json, const char *verdict) {
  guint count = 0;
  for (guint i = 0; i < field_length(json, "rules"); i++) {
    JsonObject *rule = field_item(json, "rules", i);
    if (!g_str_equal(field_text(rule, "verdict"), verdict))
      continue;
    uopviz_table_add_text(self->table, field_text(rule, "name"));
    uopviz_table_add_text(self->table, verdict);
    g_autofree char *detail = explain(rule);
    uopviz_table_add_text(self->table, detail);
    count++;
  }
  return count;
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizProveTool *self = UOPVIZ_PROVE_TOOL(tool);
  uopviz_table_clear(self->table);
  guint refuted = add_rules(self, report->json, "refuted");
  guint tested = add_rules(self, report->json, "tested");
  guint proved = add_rules(self, report->json, "proved");
  guint skipped = add_rules(self, report->json, "skipped");
  uopviz_tool_summarize(self, refuted > 0 ? VERDICT_BAD : VERDICT_GOOD,
                        "%u refuted, %u proved, %u tested, %u skipped", refuted, proved, tested,
                        skipped);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PANE_CLASS(uopviz_prove_tool_parent_class)->attach(pane, state);
  uopviz_pane_add_actions(pane, &(GActionEntry){"prove-rule", prove_this_rule}, 1);
}

static void uopviz_prove_tool_class_init(UopvizProveToolClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  tool->action = "prove";
  tool->needs_recipe = TRUE;
  tool->start = start;
  tool->show = show;
  uopviz_pane_class_set_template(class, "prove-tool");
  gtk_widget_class_bind_template_child(widget, UopvizProveTool, scope);
  gtk_widget_class_bind_template_child(widget, UopvizProveTool, table);
}

static void uopviz_prove_tool_init(UopvizProveTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
