#include "core/debug/history/stats.h"

#include <string.h>

static void read_attempts(GArray *rules, Trace *trace) {
  g_autoptr(GBytes) attempts = trace_get_attachment(trace, TRACE_ATTEMPTS);
  gsize size = 0;
  const char *data = attempts == NULL ? NULL : g_bytes_get_data(attempts, &size);
  guint64 pair[2];
  for (guint i = 0; i < MIN(rules->len, size / sizeof pair); i++) {
    memcpy(pair, data + i * sizeof pair, sizeof pair);
    g_array_index(rules, RuleStats, i).attempts = GUINT64_FROM_LE(pair[0]);
    g_array_index(rules, RuleStats, i).nanoseconds = GUINT64_FROM_LE(pair[1]);
  }
}

static gint by_firings(gconstpointer first, gconstpointer second) {
  const RuleStats *a = first, *b = second;
  if (a->firings != b->firings)
    return a->firings > b->firings ? -1 : 1;
  return (a->rule > b->rule) - (a->rule < b->rule);
}

/* An optimisation fires under the name of its option, as `upcast:1:64`, which is a rule of the
 * trace beside the bare `upcast`. */
static void drop_stand_ins(GArray *rules, const Trace *trace) {
  g_autoptr(GHashTable) fired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  guint kept = 0;
  for (guint i = 0; i < rules->len; i++) {
    RuleStats rule = g_array_index(rules, RuleStats, i);
    g_autofree char *where = trace_rule_where(trace_rule(trace, rule.rule));
    if (rule.firings > 0 || !g_hash_table_contains(fired, where))
      g_array_index(rules, RuleStats, kept++) = rule;
    if (rule.firings > 0 && trace_rule(trace, rule.rule)->line > 0)
      g_hash_table_add(fired, g_steal_pointer(&where));
  }
  g_array_set_size(rules, kept);
}

static GArray *count_rules(Trace *trace) {
  GArray *rules =
      g_array_set_size(g_array_new(FALSE, TRUE, sizeof(RuleStats)), trace_n_rules(trace));
  for (guint32 i = 0; i < rules->len; i++)
    g_array_index(rules, RuleStats, i).rule = i;
  for (guint32 step = trace_n_steps(trace); step > 0; step--) {
    RuleStats *rule = &g_array_index(rules, RuleStats, trace_firing(trace, step)->rule);
    rule->firings++;
    rule->first_step = step;
  }
  read_attempts(rules, trace);
  g_array_sort(rules, by_firings);
  drop_stand_ins(rules, trace);
  return rules;
}

static void count_passes(Stats *stats, const Trace *trace) {
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  for (guint32 i = 0; i < trace_n_passes(trace); i++) {
    const TracePass *pass = trace_pass(trace, i);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, pass->name));
    if (count == 0) {
      count = g_array_append_vals(stats->passes, &(PassStats){pass->name}, 1)->len;
      g_hash_table_insert(counts, (gpointer)pass->name, GUINT_TO_POINTER(count));
    }
    PassStats *total = &g_array_index(stats->passes, PassStats, count - 1);
    total->runs++;
    total->firings += pass->n_firings;
    total->nanoseconds += pass->nanoseconds;
    stats->nanoseconds += pass->depth == 0 ? pass->nanoseconds : 0;
  }
}

Stats *stats_new(Trace *trace) {
  Stats *stats = g_new(Stats, 1);
  *stats = (Stats){count_rules(trace), g_array_new(FALSE, FALSE, sizeof(PassStats)), 0};
  count_passes(stats, trace);
  return stats;
}

void stats_free(Stats *stats) {
  g_array_unref(stats->rules);
  g_array_unref(stats->passes);
  g_free(stats);
}
