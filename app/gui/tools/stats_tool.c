/* Firings, attempts and time by rule and by pass, and the rules that never fired. */
#include "app/commands/results/stats.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/table.h"

struct _UopvizStatsTool {
  UopvizTool parent;
  GtkStack *tables;
  UopvizTable *rules, *passes, *idle;
};

G_DEFINE_FINAL_TYPE(UopvizStatsTool, uopviz_stats_tool, UOPVIZ_TYPE_TOOL)

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "stats", NULL);
}

static void add_place(UopvizTable *table, const char *where) {
  g_autofree char *place = g_path_get_basename(where);
  uopviz_table_add_text(table, place);
}

static void add_attempts(UopvizTable *table, guint64 attempts) {
  if (attempts != G_MAXUINT64)
    uopviz_table_add_count(table, (gdouble)attempts);
  else
    uopviz_table_add_text(table, "");
}

static void add_time(UopvizTable *table, guint64 nanoseconds) {
  uopviz_table_add_time(table, nanoseconds != G_MAXUINT64 ? (gdouble)nanoseconds / 1e6 : 0);
}

static void summarize(UopvizStatsTool *self) {
  const StatsResult *stats = uopviz_tool_result(self);
  if (stats == NULL)
    return;
  gpointer table = gtk_stack_get_visible_child(self->tables);
  guint firings = stats->steps;
  guint rules = table == self->idle ? stats->never_fired.len : stats->rules.len;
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

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizStatsTool *self = UOPVIZ_STATS_TOOL(tool);
  const StatsResult *stats = report->result;
  uopviz_table_clear(self->rules);
  for (guint i = 0; i < stats->rules.len; i++) {
    const FiredRule *rule = &stats->rules.items[i];
    uopviz_table_add_text(self->rules, rule->name);
    uopviz_table_add_count(self->rules, rule->firings);
    add_attempts(self->rules, rule->attempts);
    add_time(self->rules, rule->nanoseconds);
    add_place(self->rules, rule->where);
  }
  uopviz_table_clear(self->passes);
  for (guint i = 0; i < stats->passes.len; i++) {
    const PassTotals *pass = &stats->passes.items[i];
    uopviz_table_add_text(self->passes, pass->name);
    uopviz_table_add_count(self->passes, pass->runs);
    uopviz_table_add_count(self->passes, pass->firings);
    add_time(self->passes, pass->nanoseconds);
  }
  uopviz_table_clear(self->idle);
  for (guint i = 0; i < stats->never_fired.len; i++) {
    const IdleRule *rule = &stats->never_fired.items[i];
    uopviz_table_add_text(self->idle, rule->name);
    add_attempts(self->idle, rule->attempts);
    add_place(self->idle, rule->where);
  }
  summarize(self);
}

static void on_rule_activated(UopvizStatsTool *self, guint row) {
  const StatsResult *stats = uopviz_tool_result(self);
  uopviz_state_jump(uopviz_pane_state(self), stats->rules.items[row].first_step);
  uopviz_table_choose(self->rules, row, NO_ROW);
}

static void on_pass_activated(UopvizStatsTool *self, guint row) {
  const StatsResult *stats = uopviz_tool_result(self);
  uopviz_tool_go_to_pass(self, NULL, stats->passes.items[row].name);
  uopviz_table_choose(self->passes, row, NO_ROW);
}

static void on_idle_activated(UopvizStatsTool *self, guint row) {
  const StatsResult *stats = uopviz_tool_result(self);
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.why-never", "s",
                             stats->never_fired.items[row].name);
}

static void uopviz_stats_tool_class_init(UopvizStatsToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  tool->action = "stats";
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizStatsTool, "stats-tool", CHILD(rules), CHILD(tables), CHILD(passes),
           CHILD(idle), HANDLER(on_rule_activated), HANDLER(on_pass_activated),
           HANDLER(on_idle_activated), HANDLER(summarize));
}

static void uopviz_stats_tool_init(UopvizStatsTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
