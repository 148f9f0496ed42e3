/* Proves or refutes the rule at this step or all of the user's, or failing those the built-in ones.
 */
#include "app/gui/model/fields.h"
#include "app/gui/panes/panes.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/table.h"

/* In the order that they are offered. */
typedef enum { SCOPE_THIS_RULE, SCOPE_ALL } Scope;

struct _UopvizProveTool {
  UopvizTool parent;
  GtkDropDown *scope;
  GtkWidget *follow_ups;
  UopvizTable *table;
  UopvizCodeView *text;
  GPtrArray *rules; /* JsonObject, a row each */
  JsonObject *chosen;
};

G_DEFINE_FINAL_TYPE(UopvizProveTool, uopviz_prove_tool, UOPVIZ_TYPE_TOOL)

/* Asking */

static void offer_scopes(UopvizProveTool *self, gboolean has_own_rules) {
  const char *scopes[] = {"This step’s rule", has_own_rules ? "All my rules" : "All built-in rules",
                          NULL};
  guint scope = gtk_drop_down_get_selected(self->scope);
  drop_down_offer(self->scope, scopes, scopes[scope == SCOPE_ALL ? SCOPE_ALL : SCOPE_THIS_RULE]);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  UopvizProveTool *self = UOPVIZ_PROVE_TOOL(tool);
  offer_scopes(self, document_recipe(uopviz_state_document(state))->user_rules->len > 0);
  gtk_widget_hide(self->follow_ups);
}

static void start(UopvizTool *tool, UopvizState *state) {
  UopvizProveTool *self = UOPVIZ_PROVE_TOOL(tool);
  const TraceRule *rule = uopviz_state_rule(state);
  gtk_widget_hide(self->follow_ups);
  if (gtk_drop_down_get_selected(self->scope) == SCOPE_ALL)
    uopviz_tool_ask(tool, "prove", NULL);
  else if (rule != NULL)
    uopviz_tool_ask(tool, "prove", g_variant_new_parsed("{'rule': <%s>}", rule->name));
  else
    uopviz_tool_say(tool, "Nothing has fired at the input. Step to a rule, or choose all of them.");
}

static void prove_this_rule(GSimpleAction *action, GVariant *unused, gpointer self) {
  gtk_drop_down_set_selected(UOPVIZ_PROVE_TOOL(self)->scope, SCOPE_THIS_RULE);
  uopviz_tool_start(self);
}

/* The chosen rule */

static char *explain(JsonObject *rule) {
  JsonObject *example = field_object(rule, "counterexample");
  const char *verdict = field_text(rule, "verdict");
  guint instances = field_index(rule, "instances");
  if (example != NULL)
    return g_strdup_printf("with    %s\nbefore  %s  is  %s\nafter   %s  is  %s",
                           field_text(example, "inputs"), field_text(example, "before"),
                           field_text(example, "expected"), field_text(example, "after"),
                           field_text(example, "got"));
  if (g_str_equal(verdict, "tested"))
    return g_strdup_printf("Tested on %u firing%s, but not proved: %s", instances,
                           wording_plural(instances), field_text(rule, "note"));
  if (g_str_equal(verdict, "proved"))
    return g_strdup("Z3 has shown that it never changes a value, and it was seen to fire.");
  return g_strdup_printf("%s: %s",
                         g_str_equal(verdict, "vacuous") ? "It never fires" : "Not judged",
                         field_text(rule, "note"));
}

static void choose_rule(UopvizProveTool *self, guint row) {
  self->chosen = self->rules->pdata[row];
  g_autofree char *explanation = explain(self->chosen);
  g_autofree char *text = g_strdup_printf("%s (%s)\n%s", field_text(self->chosen, "name"),
                                          field_text(self->chosen, "where"), explanation);
  uopviz_code_view_set_text(self->text, text);
  uopviz_table_choose(self->table, row, NO_ROW);
  gtk_widget_show(self->follow_ups);
}

static void on_edit(UopvizProveTool *self) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *place = g_strconcat(field_text(self->chosen, "where"), ":1: ", NULL);
  Position position = {1, 1};
  const TextFile *file = draft_locate(uopviz_state_draft(state), place, &position);
  uopviz_editor_open(state, file, position);
}

static void on_find(UopvizProveTool *self) {
  g_autofree char *query = g_strconcat("rule:", field_text(self->chosen, "name"), NULL);
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.find-query", "s", query);
}

/* The list */

static void add_rules(UopvizProveTool *self, JsonObject *json, const char *verdict,
                      const char *sign, GString *counts) {
  g_autofree char *signed_verdict = g_strconcat(sign, verdict, NULL);
  for (guint i = 0; i < field_length(json, "rules"); i++) {
    JsonObject *rule = field_item(json, "rules", i);
    if (!g_str_equal(field_text(rule, "verdict"), verdict))
      continue;
    g_ptr_array_add(self->rules, json_object_ref(rule));
    uopviz_table_add_text(self->table, field_text(rule, "name"));
    uopviz_table_add_text(self->table, signed_verdict);
  }
  if (field_number(json, verdict) > 0)
    g_string_append_printf(counts, "%s%.0f %s", counts->len > 0 ? ", " : "",
                           field_number(json, verdict), verdict);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizProveTool *self = UOPVIZ_PROVE_TOOL(tool);
  g_autoptr(GString) counts = g_string_new(NULL);
  uopviz_table_clear(self->table);
  g_ptr_array_set_size(self->rules, 0);
  add_rules(self, report->json, "refuted", "✗ ", counts);
  add_rules(self, report->json, "vacuous", "? ", counts);
  add_rules(self, report->json, "skipped", "? ", counts);
  add_rules(self, report->json, "tested", "", counts);
  add_rules(self, report->json, "proved", "✓ ", counts);
  if (self->rules->len == 0)
    return;
  choose_rule(self, 0);
  gboolean is_good = !report->unjudged && field_number(report->json, "proved") > 0;
  Verdict verdict = report->found ? VERDICT_BAD : is_good ? VERDICT_GOOD : VERDICT_NEUTRAL;
  if (self->rules->len == 1)
    uopviz_tool_summarize(self, verdict, "%s was %s", field_text(self->chosen, "name"),
                          field_text(self->chosen, "verdict"));
  else
    uopviz_tool_summarize(self, verdict, "Of %u rules: %s", self->rules->len, counts->str);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PANE_CLASS(uopviz_prove_tool_parent_class)->attach(pane, state);
  uopviz_pane_add_actions(pane, &(GActionEntry){"prove-rule", prove_this_rule}, 1);
}

static void finalize(GObject *object) {
  g_ptr_array_unref(UOPVIZ_PROVE_TOOL(object)->rules);
  G_OBJECT_CLASS(uopviz_prove_tool_parent_class)->finalize(object);
}

static void uopviz_prove_tool_class_init(UopvizProveToolClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  tool->prepare = prepare;
  tool->action = "prove";
  tool->needs_recipe = TRUE;
  tool->start = start;
  tool->show = show;
  uopviz_pane_class_set_template(class, "prove-tool");
  gtk_widget_class_bind_template_child(widget, UopvizProveTool, scope);
  gtk_widget_class_bind_template_child(widget, UopvizProveTool, table);
  gtk_widget_class_bind_template_child(widget, UopvizProveTool, text);
  gtk_widget_class_bind_template_child(widget, UopvizProveTool, follow_ups);
  gtk_widget_class_bind_template_callback(widget, choose_rule);
  gtk_widget_class_bind_template_callback(widget, on_edit);
  gtk_widget_class_bind_template_callback(widget, on_find);
}

static void uopviz_prove_tool_init(UopvizProveTool *self) {
  self->rules = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
  gtk_widget_init_template(GTK_WIDGET(self));
  offer_scopes(self, FALSE);
}
