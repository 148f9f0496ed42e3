/* Proves or refutes the rule at this step or all of the user's, or failing those the built-in ones.
 */
#include "app/commands/results/prove.h"
#include "app/gui/panes/panes.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/table.h"
#include "core/debug/prove/prove.h"

/* In the order that they are offered. */
typedef enum { SCOPE_THIS_RULE, SCOPE_ALL } Scope;

struct _UopvizProveTool {
  UopvizTool parent;
  GtkDropDown *scope;
  GtkWidget *follow_ups;
  UopvizTable *table;
  UopvizCodeView *text;
  GPtrArray *rules; /* JudgedRule, a row each */
  const JudgedRule *chosen;
  char *named; /* the rule for the next start, whatever the scope; or NULL */
};

G_DEFINE_FINAL_TYPE(UopvizProveTool, uopviz_prove_tool, UOPVIZ_TYPE_TOOL)

/* Asking */

static void offer_scopes(UopvizProveTool *self, const char *all) {
  const char *scopes[] = {"This step’s rule", all, NULL};
  guint scope = gtk_drop_down_get_selected(self->scope);
  drop_down_offer(self->scope, scopes, scopes[scope == SCOPE_ALL ? SCOPE_ALL : SCOPE_THIS_RULE]);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  UopvizProveTool *self = UOPVIZ_PROVE_TOOL(tool);
  const Recipe *recipe = uopviz_state_document(state)->recipe;
  offer_scopes(self, recipe == NULL                ? "All its rules"
                     : recipe->user_rules->len > 0 ? "All my rules"
                                                   : "All built-in rules");
  gtk_widget_hide(self->follow_ups);
}

static void start(UopvizTool *tool, UopvizState *state) {
  UopvizProveTool *self = UOPVIZ_PROVE_TOOL(tool);
  const TraceRule *rule = uopviz_state_rule(state);
  gtk_widget_hide(self->follow_ups);
  g_autofree char *named = g_steal_pointer(&self->named);
  if (named != NULL)
    uopviz_tool_ask(tool, "prove", g_variant_new_parsed("{'rule': <%s>}", named));
  else if (gtk_drop_down_get_selected(self->scope) == SCOPE_ALL)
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

static void prove_named(GSimpleAction *action, GVariant *name, gpointer data) {
  UopvizProveTool *self = data;
  g_free(self->named);
  self->named = g_variant_dup_string(name, NULL);
  uopviz_tool_start(self);
}

/* The chosen rule */

static gboolean has_verdict(const JudgedRule *rule, ProofVerdict verdict) {
  return g_str_equal(rule->verdict, proof_verdict_name(verdict));
}

static char *explain(const JudgedRule *rule) {
  const Refutation *example = rule->counterexample;
  if (example != NULL)
    return g_strdup_printf("with    %s\nbefore  %s  is  %s\nafter   %s  is  %s", example->inputs,
                           example->before, example->expected, example->after, example->got);
  if (has_verdict(rule, PROOF_TESTED))
    return g_strdup_printf("Tested on %u firing%s, but not proved: %s", rule->instances,
                           wording_plural(rule->instances), rule->note);
  if (has_verdict(rule, PROOF_PROVED))
    return g_strdup("Z3 has shown that it never changes a value, and it was seen to fire.");
  return g_strdup_printf(
      "%s: %s", has_verdict(rule, PROOF_VACUOUS) ? "It never fires" : "Not judged", rule->note);
}

static void choose_rule(UopvizProveTool *self, guint row) {
  self->chosen = self->rules->pdata[row];
  g_autofree char *explanation = explain(self->chosen);
  g_autofree char *text =
      g_strdup_printf("%s (%s)\n%s", self->chosen->name, self->chosen->where, explanation);
  uopviz_code_view_set_text(self->text, text);
  uopviz_table_choose(self->table, row, NO_ROW);
  gtk_widget_set_visible(self->follow_ups, uopviz_state_draft(uopviz_pane_state(self)) != NULL);
}

static void on_edit(UopvizProveTool *self) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *place = g_strconcat(self->chosen->where, ":1: ", NULL);
  Position position = {1, 1};
  const TextFile *file = draft_locate(uopviz_state_draft(state), place, &position);
  uopviz_editor_open(state, file, position);
}

static void on_find(UopvizProveTool *self) {
  g_autofree char *query = g_strconcat("rule:", self->chosen->name, NULL);
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.find-query", "s", query);
}

/* The list */

static void add_rules(UopvizProveTool *self, const ProveResult *result, ProofVerdict verdict,
                      Verdict sign, GString *counts) {
  g_autofree char *label = g_strconcat(verdict_sign(sign), proof_verdict_name(verdict), NULL);
  guint before = self->rules->len;
  for (guint i = 0; i < result->rules.len; i++) {
    if (!has_verdict(&result->rules.items[i], verdict))
      continue;
    g_ptr_array_add(self->rules, &result->rules.items[i]);
    uopviz_table_add_text(self->table, result->rules.items[i].name);
    uopviz_table_add_text(self->table, label);
  }
  if (self->rules->len > before)
    g_string_append_printf(counts, "%s%u %s", counts->len > 0 ? ", " : "",
                           self->rules->len - before, proof_verdict_name(verdict));
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizProveTool *self = UOPVIZ_PROVE_TOOL(tool);
  const ProveResult *result = report->result;
  g_autoptr(GString) counts = g_string_new(NULL);
  uopviz_table_clear(self->table);
  g_ptr_array_set_size(self->rules, 0);
  add_rules(self, result, PROOF_REFUTED, VERDICT_BAD, counts);
  add_rules(self, result, PROOF_VACUOUS, VERDICT_UNJUDGED, counts);
  add_rules(self, result, PROOF_SKIPPED, VERDICT_UNJUDGED, counts);
  add_rules(self, result, PROOF_TESTED, VERDICT_NEUTRAL, counts);
  add_rules(self, result, PROOF_PROVED, VERDICT_GOOD, counts);
  for (guint i = 0; i < result->rules.len && uopviz_state_draft(state) != NULL; i++)
    gtk_widget_activate_action(GTK_WIDGET(self), "tab.note-proof", "(sss)",
                               result->rules.items[i].where, result->rules.items[i].name,
                               result->rules.items[i].verdict);
  if (self->rules->len == 0)
    return;
  choose_rule(self, 0);
  Verdict verdict = report->found        ? VERDICT_BAD
                    : report->unjudged   ? VERDICT_UNJUDGED
                    : result->proved > 0 ? VERDICT_GOOD
                                         : VERDICT_NEUTRAL;
  if (self->rules->len == 1)
    uopviz_tool_summarize(self, verdict, "%s was %s", self->chosen->name, self->chosen->verdict);
  else
    uopviz_tool_summarize(self, verdict, "Of %u rules: %s", self->rules->len, counts->str);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PANE_CLASS(uopviz_prove_tool_parent_class)->attach(pane, state);
  uopviz_pane_add_actions(pane, &(GActionEntry){"prove-rule", prove_this_rule}, 1);
  uopviz_pane_add_actions(pane, &(GActionEntry){"prove-named", prove_named, "s"}, 1);
}

static void finalize(GObject *object) {
  g_free(UOPVIZ_PROVE_TOOL(object)->named);
  g_ptr_array_unref(UOPVIZ_PROVE_TOOL(object)->rules);
  G_OBJECT_CLASS(uopviz_prove_tool_parent_class)->finalize(object);
}

static void uopviz_prove_tool_class_init(UopvizProveToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  tool->prepare = prepare;
  tool->action = "prove";
  tool->needs_recipe = tool->reads_written_rules = TRUE;
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizProveTool, "prove-tool", CHILD(scope), CHILD(table), CHILD(text),
           CHILD(follow_ups), HANDLER(choose_rule), HANDLER(on_edit), HANDLER(on_find));
}

static void uopviz_prove_tool_init(UopvizProveTool *self) {
  self->rules = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  offer_scopes(self, "All built-in rules");
}
