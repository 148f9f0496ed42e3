#include "core/tinygrad/patterns/usage.h"

#include "core/tinygrad/patterns/match.h"

GPtrArray *rules_that_fit(const Library *library, const char *file, guint line, const Trace *trace,
                          TraceId node) {
  GPtrArray *rules = library_rules_at(library, file, line);
  for (guint i = rules->len; i-- > 0;) {
    const SourceRule *rule = rules->pdata[i];
    if (rule->unread == NULL && !rule_matches(rule, trace, node))
      g_ptr_array_remove_index(rules, i);
  }
  return rules;
}

static void free_if_set(gpointer rules) {
  if (rules != NULL)
    g_ptr_array_unref(rules);
}

GPtrArray *identify_rules(const Library *library, const Trace *trace) {
  GPtrArray *identities = g_ptr_array_new_with_free_func(free_if_set);
  g_ptr_array_set_size(identities, (gint)trace_n_rules(trace));
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    const TraceRule *rule = trace_rule(trace, firing->rule);
    if (identities->pdata[firing->rule] == NULL)
      identities->pdata[firing->rule] =
          rules_that_fit(library, rule->file, rule->line, trace, firing->before);
  }
  return identities;
}

gboolean firing_vouches_for(const GPtrArray *fitting, const SourceRule *rule) {
  for (guint i = 0; fitting != NULL && i < fitting->len; i++) {
    const SourceRule *fired = fitting->pdata[i];
    if (fired != rule &&
        (fired->matcher == NULL || !g_ptr_array_find(fired->matcher->rules, rule, NULL)))
      return FALSE;
  }
  return fitting != NULL && fitting->len > 0;
}

GPtrArray *find_idle_rules(const Library *library, const Trace *trace) {
  g_autoptr(GPtrArray) identities = identify_rules(library, trace);
  g_autoptr(GHashTable) busy = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) had = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < identities->len; i++) {
    const GPtrArray *fitting = identities->pdata[i];
    for (guint j = 0; fitting != NULL && j < fitting->len; j++)
      g_hash_table_add(busy, fitting->pdata[j]);
    const Matcher *matcher = fitting != NULL && fitting->len == 1
                                 ? ((const SourceRule *)fitting->pdata[0])->matcher
                                 : NULL;
    for (guint j = 0; matcher != NULL && j < matcher->rules->len; j++)
      g_hash_table_add(had, matcher->rules->pdata[j]);
  }
  GPtrArray *idle = g_ptr_array_new();
  for (guint i = 0; i < library->rules->len; i++)
    if (g_hash_table_contains(had, library->rules->pdata[i]) &&
        !g_hash_table_contains(busy, library->rules->pdata[i]))
      g_ptr_array_add(idle, library->rules->pdata[i]);
  return idle;
}
