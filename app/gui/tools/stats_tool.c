/* Firings, attempts and time by rule and by pass, and the rules that never fired. */
#include "app/gui/model/fields.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/table.h"

struct _UopvizStatsTool {
  UopvizTool parent;
  UopvizTable *rules, *passes, *idle;
  JsonObject *answer;
};

G_DEFINE_FINAL_TYPE(UopvizStatsTool, uopviz_stats_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "stats", NULL);
}

/* `keys` are those of the numeric columns, which follow the name. */
static void fill(UopvizTable *table, JsonObject *json, const char *list, const char *const *keys) {
  uopviz_table_clear(table);
  for (guint i = 0; i < field_length(json, list); i++) {
    JsonObject *row = field_item(json, list, i);
    uopviz_table_add_text(table, field_text(row, "name"));
    for (const char *const *key = keys; *key != NULL; key++) {
      if (g_str_equal(*key, "nanoseconds"))
        uopviz_table_add_time(table, field_number(row, *key) / 1e6);
      else if (field_exists(row, *key))
        uopviz_table_add_count(table, field_number(row, *key));
      else
        uopviz_table_add_text(table, "");
    }
  }
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizStatsTool *self = UOPVIZ_STATS_TOOL(tool);
  g_clear_pointer(&self->answer, json_object_unref);
  self->answer = json_object_ref(report->json);
  fill(self->rules, self->answer, "rules",
       (const char *[]){"firings", "attempts", "nanoseconds", NULL});
  fill(self->passes, self->answer, "passes",
       (const char *[]){"runs", "firings", "nanoseconds", NULL});
  fill(self->idle, self->answer, "never_fired", (const char *[]){"attempts", NULL});
  uopviz_tool_summarize(self, VERDICT_NEUTRAL, "%.0f firings of %u rules",
                        field_number(self->answer, "steps"), field_length(self->answer, "rules"));
}

static void on_rule_activated(UopvizStatsTool *self, guint row) {
  uopviz_state_jump(uopviz_pane_state(self),
                    field_index(field_item(self->answer, "rules", row), "first_step"));
}

static void finalize(GObject *object) {
  g_clear_pointer(&UOPVIZ_STATS_TOOL(object)->answer, json_object_unref);
  G_OBJECT_CLASS(uopviz_stats_tool_parent_class)->finalize(object);
}

static void uopviz_stats_tool_class_init(UopvizStatsToolClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  tool->action = "stats";
  tool->start = start;
  tool->show = show;
  uopviz_pane_class_set_template(class, "stats-tool");
  gtk_widget_class_bind_template_child(widget, UopvizStatsTool, rules);
  gtk_widget_class_bind_template_child(widget, UopvizStatsTool, passes);
  gtk_widget_class_bind_template_child(widget, UopvizStatsTool, idle);
  gtk_widget_class_bind_template_callback(widget, on_rule_activated);
}

static void uopviz_stats_tool_init(UopvizStatsTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
