/* Explains why a rule did not fire on the selected node, or lists its nearest misses, and marks the
 * part of the rule that failed. */
#include "app/commands/results/list.h"
#include "app/commands/results/why_not.h"
#include "app/gui/panes/panes.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/table.h"

struct _UopvizWhyNotTool {
  UopvizTool parent;
  GtkEntry *rule;
  GtkListStore *names;
  GtkLabel *record;
  UopvizCodeView *text;
  UopvizTable *misses;
  UopvizJob *lister;
  gboolean is_rule_chosen; /* for the next start, whatever the cursor is in */
};

G_DEFINE_FINAL_TYPE(UopvizWhyNotTool, uopviz_why_not_tool, UOPVIZ_TYPE_TOOL)

static void on_listed(gpointer owner, gpointer data, const GError *error) {
  UopvizWhyNotTool *self = owner;
  const ListResult *list = question_result(data);
  gtk_list_store_clear(self->names);
  for (guint i = 0; list != NULL && i < list->rules.len; i++)
    gtk_list_store_insert_with_values(self->names, NULL, -1, 0, list->rules.items[i].name, -1);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  Document *document = uopviz_state_document(state);
  uopviz_job_ask(UOPVIZ_WHY_NOT_TOOL(tool)->lister, document,
                 document->recipe != NULL ? "list" : "rules",
                 g_variant_new_parsed("{'what': <'rules'>}"), on_listed);
}

/* Returns whether it did. The editor then keeps the focus. */
static gboolean take_rule_at_cursor(UopvizWhyNotTool *self) {
  gboolean has_name = *gtk_editable_get_text(GTK_EDITABLE(self->rule)) != '\0';
  UopvizEditor *editor = (has_name ? uopviz_editor_in_use : uopviz_editor_on_view)(self);
  g_autofree char *rule = editor != NULL ? uopviz_editor_rule_at_cursor(editor) : NULL;
  if (rule != NULL)
    gtk_editable_set_text(GTK_EDITABLE(self->rule), rule);
  return rule != NULL;
}

static void start(UopvizTool *tool, UopvizState *state) {
  UopvizWhyNotTool *self = UOPVIZ_WHY_NOT_TOOL(tool);
  if (self->is_rule_chosen || !take_rule_at_cursor(self))
    gtk_widget_grab_focus(GTK_WIDGET(self->rule));
  self->is_rule_chosen = FALSE;
  g_autofree char *rule = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->rule))));
  if (*rule == '\0')
    return;
  GVariantDict arguments = G_VARIANT_DICT_INIT(NULL);
  g_variant_dict_insert(&arguments, "rule", "s", rule);
  if (uopviz_state_node(state) != TRACE_NONE)
    g_variant_dict_insert(&arguments, "node", "u", uopviz_state_node(state));
  uopviz_tool_ask(self, "why-not", g_variant_dict_end(&arguments));
}

static void explain_rule(GSimpleAction *action, GVariant *rule, gpointer data) {
  UopvizWhyNotTool *self = data;
  gtk_editable_set_text(GTK_EDITABLE(self->rule), g_variant_get_string(rule, NULL));
  self->is_rule_chosen = TRUE;
  uopviz_state_pick(uopviz_pane_state(self), TRACE_NONE);
  uopviz_tool_start(self);
}

static gboolean on_completed(UopvizWhyNotTool *self, GtkTreeModel *names, GtkTreeIter *row) {
  g_autofree char *name = NULL;
  gtk_tree_model_get(names, row, 0, &name, -1);
  gtk_editable_set_text(GTK_EDITABLE(self->rule), name);
  uopviz_tool_start(self);
  return GDK_EVENT_STOP;
}

static const RuleMiss *choose_miss(UopvizWhyNotTool *self, guint row) {
  const WhyNotResult *answer = uopviz_tool_result(self);
  const RuleMiss *miss = &answer->misses.items[row];
  const char *text = answer->text;
  guint32 end = MIN(miss->end, strlen(text));
  guint32 first = MIN(miss->start, end);
  g_autoptr(Source) source = source_new("rule", text);
  Position position = source_position(source, first);
  uopviz_code_view_mark_span(self->text, MARK_FAULT, position.line - 1, position.column - 1,
                             (guint)g_utf8_strlen(text + first, end - first));
  g_autofree char *reason = wording_quote(miss->reason);
  uopviz_tool_summarize(self, VERDICT_NEUTRAL, "On %s: %s", miss->description, reason);
  uopviz_table_choose(self->misses, row, NO_ROW);
  return miss;
}

static void on_miss_activated(UopvizWhyNotTool *self, guint row) {
  UopvizState *state = uopviz_pane_state(self);
  const RuleMiss *miss = choose_miss(self, row);
  if (miss->pass != NULL)
    uopviz_state_jump(state, miss->step);
  uopviz_state_pick(state, miss->node);
}

static void add_miss(UopvizWhyNotTool *self, const RuleMiss *miss) {
  g_autofree char *reason = wording_quote(miss->reason);
  if (miss->pass != NULL)
    uopviz_table_add_count(self->misses, miss->step);
  else
    uopviz_table_add_text(self->misses, "");
  uopviz_table_add_text(self->misses, miss->description);
  uopviz_table_add_text(self->misses, reason);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizWhyNotTool *self = UOPVIZ_WHY_NOT_TOOL(tool);
  const WhyNotResult *answer = report->result;
  guint count = answer->misses.len;
  guint firings = answer->firings;
  label_printf(self->record, "%s · fired %u time%s", answer->where, firings,
               wording_plural(firings));
  uopviz_code_view_set_text(self->text, answer->text);
  uopviz_table_clear(self->misses);
  for (guint i = 0; i < count; i++)
    add_miss(self, &answer->misses.items[i]);
  gtk_widget_set_visible(GTK_WIDGET(self->misses), count > 0);
  uopviz_code_view_mark_lines(self->text, MARK_FAULT, NULL);
  if (count > 0)
    choose_miss(self, 0);
  else
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "%s",
                          firings > 0 ? "It fired on every node of its op that it met"
                                      : "It never met a node of its op");
}

static gboolean contains_key(GtkEntryCompletion *completion, const char *key, GtkTreeIter *row,
                             gpointer unused) {
  g_autofree char *name = NULL;
  gtk_tree_model_get(gtk_entry_completion_get_model(completion), row, 0, &name, -1);
  return strstr(name, key) != NULL && !g_str_equal(name, key);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizWhyNotTool *self = UOPVIZ_WHY_NOT_TOOL(pane);
  UOPVIZ_PANE_CLASS(uopviz_why_not_tool_parent_class)->attach(pane, state);
  self->lister = uopviz_state_new_job(state, self, JOB_WAITS);
  GtkEntryCompletion *completion = gtk_entry_get_completion(self->rule);
  gtk_entry_completion_set_text_column(completion, 0);
  gtk_entry_completion_set_match_func(completion, contains_key, NULL, NULL);
  g_signal_connect_swapped(completion, "match-selected", G_CALLBACK(on_completed), self);
  uopviz_pane_add_actions(pane, &(GActionEntry){"why-never", explain_rule, "s"}, 1);
}

static void uopviz_why_not_tool_class_init(UopvizWhyNotToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  tool->prepare = prepare;
  tool->action = "why-not";
  tool->needs_recipe = tool->reads_written_rules = TRUE;
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizWhyNotTool, "why-not-tool", CHILD(rule), CHILD(names), CHILD(record),
           CHILD(text), CHILD(misses), HANDLER(on_miss_activated), HANDLER(uopviz_tool_start));
}

static void uopviz_why_not_tool_init(UopvizWhyNotTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
