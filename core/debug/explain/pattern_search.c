#include "core/debug/explain/pattern_search.h"

#include <string.h>

#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/rewrite/book.h"
#include "core/rewrite/match.h"

typedef enum { BY_RULE, BY_PASS, BY_ENTRY, BY_OP, BY_TYPE, BY_NODE, BY_PATTERN, BY_TEXT } Field;

static const char *const prefixes[BY_TEXT] = {
    "rule:", "pass:", "enter:", "op:", "type:", "node:", "pattern:"};

typedef struct {
  Field field;
  GPatternSpec *glob;
  GHashTable *verdicts; /* a trace's strings are interned, so each meets the glob only once */
  const char *name;     /* of a rule, where that is several words; it is then no glob */
  TraceId node;
  const Rule *pattern;
} Condition;

struct StepQuery {
  Trace *trace;
  GArray *conditions;
  RuleBook *book;
  Translator *ir;
};

static void condition_clear(gpointer data) {
  Condition *condition = data;
  g_clear_pointer(&condition->glob, g_pattern_spec_free);
  g_clear_pointer(&condition->verdicts, g_hash_table_unref);
}

void step_query_free(StepQuery *query) {
  g_array_unref(query->conditions);
  g_clear_pointer(&query->book, rule_book_free);
  g_clear_pointer(&query->ir, translator_free);
  trace_unref(query->trace);
  g_free(query);
}

/* Parsing */

static gboolean parse_value(StepQuery *query, Condition *condition, const char *value,
                            GError **error) {
  guint64 node = 0;
  if (condition->field == BY_PATTERN) {
    query->book = rule_book_new(NULL);
    query->ir = translator_for(query->trace);
    return (condition->pattern = rule_book_parse_query(query->book, value, error)) != NULL;
  }
  if (condition->field == BY_NODE) {
    if (!g_ascii_string_to_unsigned(value + (value[0] == '%'), 10, 0, G_MAXINT32, &node, NULL))
      return fail(error, ERROR_INPUT, "node: takes a node's number, not '%.60s'", value);
    condition->node = (TraceId)node;
    return TRUE;
  }
  const char *any = condition->field == BY_TEXT ? "*" : "";
  g_autofree char *lower = g_ascii_strdown(value, -1);
  g_autofree char *glob = g_strconcat(any, lower, any, NULL);
  condition->glob = g_pattern_spec_new(glob);
  condition->verdicts = g_hash_table_new(NULL, NULL);
  return TRUE;
}

/* A rule that is named by its text has spaces in its name. The longest that `text` starts with. */
static const char *name_of_words(const Trace *trace, const char *text) {
  const char *longest = NULL;
  for (guint32 i = 0; i < trace_n_rules(trace); i++) {
    const char *name = trace_rule(trace, i)->name;
    if (strchr(name, ' ') != NULL && g_str_has_prefix(text, name) &&
        strchr(" ", text[strlen(name)]) != NULL &&
        (longest == NULL || strlen(name) > strlen(longest)))
      longest = name;
  }
  return longest;
}

StepQuery *step_query_new(Trace *trace, const char *text, GError **error) {
  g_autoptr(StepQuery) query = g_new0(StepQuery, 1);
  query->trace = trace_ref(trace);
  query->conditions = g_array_new(FALSE, FALSE, sizeof(Condition));
  g_array_set_clear_func(query->conditions, condition_clear);
  for (text += strspn(text, " "); *text != '\0'; text += strspn(text, " ")) {
    Condition condition = {BY_RULE};
    while (condition.field < BY_TEXT && !g_str_has_prefix(text, prefixes[condition.field]))
      condition.field++;
    text += condition.field < BY_TEXT ? strlen(prefixes[condition.field]) : 0;
    condition.name = condition.field == BY_RULE ? name_of_words(trace, text) : NULL;
    gsize length = condition.name != NULL          ? strlen(condition.name)
                   : condition.field == BY_PATTERN ? strlen(text)
                                                   : strcspn(text, " ");
    g_autofree char *value = g_strndup(text, length);
    text += length;
    if (!parse_value(query, &condition, value, error))
      return NULL;
    g_array_append_val(query->conditions, condition);
  }
  return g_steal_pointer(&query);
}

/* Matching */

static gboolean fits(Condition *condition, const char *name) {
  gpointer verdict = NULL;
  if (name != NULL && !g_hash_table_lookup_extended(condition->verdicts, name, NULL, &verdict)) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    verdict = GINT_TO_POINTER(g_pattern_spec_match_string(condition->glob, lower));
    g_hash_table_insert(condition->verdicts, (gpointer)name, verdict);
  }
  return verdict != NULL;
}

static gboolean matches_pattern(StepQuery *query, const Rule *pattern, TraceId id) {
  Node *node = translate_node(query->ir, id, NULL);
  Node *bindings[MAX_BINDINGS];
  Attempt attempt = {pattern, query->ir->store, .bindings = bindings};
  return node != NULL && attempt_rule(&attempt, node) != NULL;
}

static gboolean holds_for_node(StepQuery *query, Condition *condition, TraceId id) {
  const TraceNode *node = trace_node(query->trace, id);
  switch (condition->field) {
  case BY_OP:
    return fits(condition, node->op);
  case BY_TYPE:
    return fits(condition, node->dtype);
  case BY_PATTERN:
    return matches_pattern(query, condition->pattern, id);
  case BY_NODE:
    for (guint32 i = 0; i < node->n_src; i++)
      if (node->src[i] == condition->node)
        return TRUE;
    return id == condition->node;
  default:
    return fits(condition, node->op) || fits(condition, node->dtype) || fits(condition, node->arg);
  }
}

/* A step of a nested pass is in the passes around it too. */
static gboolean holds_for_pass(const Trace *trace, Condition *condition, guint32 step) {
  for (guint32 index = trace_firing(trace, step)->pass; index != TRACE_NONE;) {
    const TracePass *pass = trace_pass(trace, index);
    if ((condition->field != BY_ENTRY || pass->first_step == step) && fits(condition, pass->name))
      return TRUE;
    index = pass->parent;
  }
  return FALSE;
}

/* `upcast` also finds `upcast:1:4`. */
static gboolean fits_rule(Condition *condition, const char *name) {
  const char *colon = strchr(name, ':');
  if (fits(condition, name) || colon == NULL)
    return fits(condition, name);
  g_autofree char *stem = g_ascii_strdown(name, colon - name);
  return g_pattern_spec_match_string(condition->glob, stem);
}

/* Another compiler's rule is also known by its place, as `symbolic.py:273`. */
static gboolean fits_place(Condition *condition, const Trace *trace, const TraceRule *rule) {
  if (dialect_of(trace)->rule_language == NULL)
    return FALSE;
  g_autofree char *base = g_path_get_basename(rule->file);
  g_autofree char *lower = g_ascii_strdown(base, -1);
  g_autofree char *place = g_strdup_printf("%s:%u", lower, rule->line);
  return g_pattern_spec_match_string(condition->glob, place) ||
         g_pattern_spec_match_string(condition->glob, lower);
}

static gboolean holds(StepQuery *query, Condition *condition, guint32 step) {
  const Trace *trace = query->trace;
  const TraceFiring *firing = trace_firing(trace, step);
  const char *rule = trace_rule(trace, firing->rule)->name;
  if (condition->name != NULL)
    return g_str_equal(condition->name, rule);
  if ((condition->field == BY_RULE || condition->field == BY_TEXT) &&
      fits_place(condition, trace, trace_rule(trace, firing->rule)))
    return TRUE;
  if (condition->field == BY_RULE)
    return fits_rule(condition, rule);
  if (condition->field == BY_PASS || condition->field == BY_ENTRY)
    return holds_for_pass(trace, condition, step);
  if (condition->field == BY_TEXT &&
      (fits(condition, rule) || fits(condition, trace_pass(trace, firing->pass)->name)))
    return TRUE;
  return holds_for_node(query, condition, firing->before) ||
         holds_for_node(query, condition, firing->after);
}

gboolean step_query_matches(StepQuery *query, guint32 step) {
  if (step == 0 || step > trace_n_steps(query->trace))
    return FALSE;
  for (guint i = 0; i < query->conditions->len; i++)
    if (!holds(query, &g_array_index(query->conditions, Condition, i), step))
      return FALSE;
  return TRUE;
}

guint32 step_query_next(StepQuery *query, guint32 from, gboolean forwards) {
  gint64 direction = forwards ? 1 : -1;
  for (gint64 step = from + direction; step >= 1 && step <= trace_n_steps(query->trace);
       step += direction)
    if (step_query_matches(query, (guint32)step))
      return (guint32)step;
  return TRACE_NONE;
}
