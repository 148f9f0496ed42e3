/* stats: firings, attempts and time, by pass and by rule.
 *
 * JSON: steps, nodes, nanoseconds; passes: [{name, runs, firings, nanoseconds}]; rules: [{name,
 * where, firings, attempts, nanoseconds, first_step}], the most firings first; never_fired: [{name,
 * where, attempts}]. A rule's attempts and nanoseconds are null if the trace does not say. */
#include <string.h>

#include "app/commands/command.h"
#include "core/debug/history/stats.h"

enum { LINE_WIDTH = 100 };

static void append_milliseconds(GString *out, guint64 nanoseconds) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, "%.3f", (gdouble)nanoseconds / 1e6);
  g_string_append_printf(out, "%10s", nanoseconds == 0 ? "-" : text);
}

static void set_count_if_known(JsonObject *json, const char *key, guint64 count, gboolean known) {
  if (known)
    json_object_set_int_member(json, key, (gint64)count);
  else
    json_object_set_null_member(json, key);
}

static void add_passes(Report *report, const Stats *stats) {
  JsonArray *list = json_object_add_new_array(report->json, "passes");
  g_string_append_printf(report->text, "\n%9s %9s %10s  pass\n", "firings", "runs", "ms");
  for (guint i = 0; i < stats->passes->len; i++) {
    const PassStats *pass = &g_array_index(stats->passes, PassStats, i);
    JsonObject *json = json_array_add_new_object(list);
    json_object_set_string_member(json, "name", pass->name);
    json_object_set_int_member(json, "runs", pass->runs);
    json_object_set_int_member(json, "firings", pass->firings);
    json_object_set_int_member(json, "nanoseconds", (gint64)pass->nanoseconds);
    g_string_append_printf(report->text, "%9u %9u ", pass->firings, pass->runs);
    append_milliseconds(report->text, pass->nanoseconds);
    g_string_append_printf(report->text, "  %s\n", pass->name);
  }
}

static JsonObject *add_rule(JsonArray *list, const TraceRule *rule, const RuleStats *counts) {
  JsonObject *json = json_array_add_new_object(list);
  g_autofree char *where = trace_rule_where(rule);
  json_object_set_string_member(json, "name", rule->name);
  json_object_set_string_member(json, "where", where);
  set_count_if_known(json, "attempts", counts->attempts, counts->attempts >= counts->firings);
  return json;
}

static void add_fired_rules(Report *report, const Trace *trace, const RuleStats *rules,
                            guint count) {
  JsonArray *list = json_object_add_new_array(report->json, "rules");
  g_string_append_printf(report->text, "\n%9s %9s %10s  rule\n", "firings", "attempts", "ms");
  for (guint i = 0; i < count; i++) {
    const TraceRule *rule = trace_rule(trace, rules[i].rule);
    JsonObject *json = add_rule(list, rule, &rules[i]);
    json_object_set_int_member(json, "firings", rules[i].firings);
    set_count_if_known(json, "nanoseconds", rules[i].nanoseconds, rules[i].nanoseconds > 0);
    json_object_set_int_member(json, "first_step", rules[i].first_step);
    g_autofree char *attempts = g_strdup_printf("%" G_GUINT64_FORMAT, rules[i].attempts);
    g_string_append_printf(report->text, "%9u %9s ", rules[i].firings,
                           rules[i].attempts == 0 ? "-" : attempts);
    append_milliseconds(report->text, rules[i].nanoseconds);
    g_string_append_printf(report->text, "  %s\n", rule->name);
  }
}

static void add_idle_rules(Report *report, const Trace *trace, const GArray *rules, guint first) {
  JsonArray *list = json_object_add_new_array(report->json, "never_fired");
  if (first == rules->len)
    return;
  g_string_append_printf(report->text, "\nRules that never fired (%u):", rules->len - first);
  gsize column = LINE_WIDTH;
  for (guint i = first; i < rules->len; i++) {
    const RuleStats *counts = &g_array_index(rules, RuleStats, i);
    const TraceRule *rule = trace_rule(trace, counts->rule);
    add_rule(list, rule, counts);
    gboolean wraps = column + strlen(rule->name) >= LINE_WIDTH;
    column = (wraps ? 1 : column) + 1 + strlen(rule->name);
    g_string_append_printf(report->text, "%s %s", wraps ? "\n " : "", rule->name);
  }
  g_string_append_c(report->text, '\n');
}

gboolean command_stats(const Request *request, Report *report, GError **error) {
  Trace *trace = request->trace;
  g_autoptr(Stats) stats = stats_new(trace);
  json_object_set_int_member(report->json, "steps", trace_n_steps(trace));
  json_object_set_int_member(report->json, "nodes", trace_n_nodes(trace));
  json_object_set_int_member(report->json, "nanoseconds", (gint64)stats->nanoseconds);
  g_string_append_printf(report->text, "Firings: %u   Passes: %u   Groups: %u   Nodes: %u\n",
                         trace_n_steps(trace), trace_n_passes(trace), trace_n_groups(trace),
                         trace_n_nodes(trace));
  add_passes(report, stats);
  guint n_fired = 0;
  while (n_fired < stats->rules->len && g_array_index(stats->rules, RuleStats, n_fired).firings > 0)
    n_fired++;
  add_fired_rules(report, trace, (const RuleStats *)stats->rules->data, n_fired);
  add_idle_rules(report, trace, stats->rules, n_fired);
  return TRUE;
}
