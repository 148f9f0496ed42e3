/* stats: firings, attempts and time, by pass and by rule.
 *
 * Arguments: kernel (u), for that one alone. */
#include <string.h>

#include "app/commands/command.h"
#include "app/commands/results/stats.h"
#include "core/debug/dialects.h"
#include "core/debug/history/stats.h"

enum { LINE_WIDTH = 100 };

static void append_milliseconds(GString *out, guint64 nanoseconds) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, "%.3f", (gdouble)nanoseconds / 1e6);
  g_string_append_printf(out, "%10s", nanoseconds == 0 ? "-" : text);
}

/* Rules that are code are named by their text, so their place is worth showing too. */
static void append_rule(GString *out, const Trace *trace, const TraceRule *rule) {
  g_autofree char *base = g_path_get_basename(rule->file);
  g_autofree char *place = g_strdup_printf("%s:%u", base, rule->line);
  g_string_append_printf(out, "  %s", rule->name);
  if (dialect_of(trace)->rule_language != NULL && strstr(rule->name, place) == NULL)
    g_string_append_printf(out, " (%s)", place);
}

static void add_passes(Report *report, const Stats *stats) {
  StatsResult *result = report->result;
  g_string_append_printf(report->text, "\n%9s %9s %10s  pass\n", "firings", "runs", "ms");
  for (guint i = 0; i < stats->passes->len; i++) {
    const PassStats *pass = &g_array_index(stats->passes, PassStats, i);
    REPORT_ADD(report, result->passes, PassTotals, pass->name, pass->runs, pass->firings,
               pass->nanoseconds);
    g_string_append_printf(report->text, "%9u %9u ", pass->firings, pass->runs);
    append_milliseconds(report->text, pass->nanoseconds);
    g_string_append_printf(report->text, "  %s\n", pass->name);
  }
}

static void add_fired_rules(Report *report, const Trace *trace, const RuleStats *rules,
                            guint count) {
  StatsResult *result = report->result;
  g_string_append_printf(report->text, "\n%9s %9s %10s  rule\n", "firings", "attempts", "ms");
  for (guint i = 0; i < count; i++) {
    const TraceRule *rule = trace_rule(trace, rules[i].rule);
    g_autofree char *where = trace_rule_where(rule);
    REPORT_ADD(report, result->rules, FiredRule, rule->name, where,
               rules[i].attempts >= rules[i].firings ? rules[i].attempts : G_MAXUINT64,
               rules[i].nanoseconds > 0 ? rules[i].nanoseconds : G_MAXUINT64, rules[i].firings,
               rules[i].first_step);
    g_autofree char *attempts = g_strdup_printf("%" G_GUINT64_FORMAT, rules[i].attempts);
    g_string_append_printf(report->text, "%9u %9s ", rules[i].firings,
                           rules[i].attempts == 0 ? "-" : attempts);
    append_milliseconds(report->text, rules[i].nanoseconds);
    append_rule(report->text, trace, rule);
    g_string_append_c(report->text, '\n');
  }
}

static void add_idle_rules(Report *report, const Trace *trace, const GArray *rules, guint first) {
  StatsResult *result = report->result;
  if (first == rules->len)
    return;
  g_string_append_printf(report->text, "\nRules that never fired (%u):", rules->len - first);
  gsize column = LINE_WIDTH;
  for (guint i = first; i < rules->len; i++) {
    const RuleStats *counts = &g_array_index(rules, RuleStats, i);
    const TraceRule *rule = trace_rule(trace, counts->rule);
    g_autofree char *where = trace_rule_where(rule);
    REPORT_ADD(report, result->never_fired, IdleRule, rule->name, where, counts->attempts);
    if (dialect_of(trace)->rule_language != NULL) {
      append_rule(g_string_append_c(report->text, '\n'), trace, rule);
      continue;
    }
    gboolean wraps = column + strlen(rule->name) >= LINE_WIDTH;
    column = (wraps ? 1 : column) + 1 + strlen(rule->name);
    g_string_append_printf(report->text, "%s %s", wraps ? "\n " : "", rule->name);
  }
  g_string_append_c(report->text, '\n');
}

gboolean command_stats(const Request *request, Report *report, GError **error) {
  TracePart part;
  if (!request_part(request, &part, error))
    return FALSE;
  g_autoptr(Trace) trace =
      part.group != TRACE_NONE ? trace_cut(request->trace, &part) : trace_ref(request->trace);
  g_autoptr(Stats) stats = stats_new(trace);
  REPORT_SET(report, StatsResult, trace_n_steps(trace), trace_n_nodes(trace), stats->nanoseconds);
  g_string_append_printf(report->text, "Firings: %u   Passes: %u   Groups: %u   Nodes: %u\n",
                         trace_n_steps(trace), trace_n_passes(trace), trace_n_groups(trace),
                         trace_n_nodes(trace));
  add_passes(report, stats);
  guint n_fired = 0;
  while (n_fired < stats->rules->len && g_array_index(stats->rules, RuleStats, n_fired).firings > 0)
    g_array_index(stats->rules, RuleStats, n_fired++).first_step += part.first_step - 1;
  add_fired_rules(report, trace, (const RuleStats *)stats->rules->data, n_fired);
  add_idle_rules(report, trace, stats->rules, n_fired);
  return TRUE;
}
