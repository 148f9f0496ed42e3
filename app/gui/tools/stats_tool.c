/* Firings, attempts and time by rule and by pass, and the rules that never fired. */
#include "app/gui/model/fields.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/table.h"

struct _UopvizStatsTool {
  UopvizTool parent;
  GtkStack *tables;
  UopvizTable *rules, *passes, *idle;
  JsonObject *answer;
};

G_DEFINE_FINAL_TYPE(UopvizStatsTool, uopviz_stats_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "stats", NULL);
}

static void add_place(UopvizTable *table, const char *where) {
  g_autofree char *place = g_path_get_basename(where);
  uopviz_table_add_text(table, place);
}

/* `keys` are those of the columns that follow the name. */
static void fill(UopvizTable *table, JsonObject *json, const char *list, const char *const *keys) {
  uopviz_table_clear(table);
  for (guint i = 0; i < field_length(json, list); i++) {
    JsonObject *row = field_item(json, list, i);
    uopviz_table_add_text(table, field_text(row, "name"));
    for (const char *const *key = keys; *key != NULL; key++) {
      if (g_str_equal(*key, "nanoseconds"))
        uopviz_table_add_time(table, field_number(row, *key) / 1e6);
      else if (g_str_equal(*key, "where"))
        add_place(table, field_text(row, *key));
      else if (field_exists(row, *key))
        uopviz_table_add_count(table, field_number(row, *key));
      else
        uopviz_table_add_text(table, "");
    }
  }
}

static void summarize(UopvizStatsTool *self) {
  if (self->answer == NULL)
    return;
  gpointer table = gtk_stack_get_visible_child(self->tables);
  guint firings = field_index(self->answer, "steps");
  guint rules = field_length(self->answer, table == self->idle ? "never_fired" : "rules");
  if (table != self->idle)
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "%u firing%s of %u rule%s. Click a %s to go to it",
                          firings, wording_plural(firings), rules, wording_plural(rules),
                          table == self->rules ? "rule" : "pass");
  else if (rules > 0)
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "%u rule%s never fired. Click one to see why",
                          rules, wording_plural(rules));
  else
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "The trace lists only rules that fired");
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  g_clear_pointer(&UOPVIZ_STATS_TOOL(tool)->answer, json_object_unref);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizStatsTool *self = UOPVIZ_STATS_TOOL(tool);
  g_clear_pointer(&self->answer, json_object_unref);
  self->answer = json_object_ref(report->json);
  fill(self->rules, self->answer, "rules",
       (const char *[]){"firings", "attempts", "nanoseconds", "where", NULL});
  fill(self->passes, self->answer, "passes",
       (const char *[]){"runs", "firings", "nanoseconds", NULL});
  fill(self->idle, self->answer, "never_fired", (const char *[]){"attempts", "where", NULL});
  summarize(self);
}

static void on_rule_activated(UopvizStatsTool *self, guint row) {
  uopviz_state_jump(uopviz_pane_state(self),
                    field_index(field_item(self->answer, "rules", row), "first_step"));
  uopviz_table_choose(self->rules, row, NO_ROW);
}

static void on_pass_activated(UopvizStatsTool *self, guint row) {
  uopviz_tool_go_to_pass(self, NULL, field_text(field_item(self->answer, "passes", row), "name"));
  uopviz_table_choose(self->passes, row, NO_ROW);
}

static void on_idle_activated(UopvizStatsTool *self, guint row) {
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.why-never", "s",
                             field_text(field_item(self->answer, "never_fired", row), "name"));
}

static void dispose(GObject *object) {
  g_clear_pointer(&UOPVIZ_STATS_TOOL(object)->answer, json_object_unref);
  G_OBJECT_CLASS(uopviz_stats_tool_parent_class)->dispose(object);
}

static void uopviz_stats_tool_class_init(UopvizStatsToolClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  tool->action = "stats";
  tool->prepare = prepare;
  tool->start = start;
  tool->show = show;
  uopviz_pane_class_set_template(class, "stats-tool");
  gtk_widget_class_bind_template_child(widget, UopvizStatsTool, rules);
  gtk_widget_class_bind_template_child(widget, UopvizStatsTool, tables);
  gtk_widget_class_bind_template_child(widget, UopvizStatsTool, passes);
  gtk_widget_class_bind_template_child(widget, UopvizStatsTool, idle);
  gtk_widget_class_bind_template_callback(widget, on_rule_activated);
  gtk_widget_class_bind_template_callback(widget, on_pass_activated);
  gtk_widget_class_bind_template_callback(widget, on_idle_activated);
  gtk_widget_class_bind_template_callback(widget, summarize);
}

static void uopviz_stats_tool_init(UopvizStatsTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
