#include "core/rewrite/book.h"

#include "core/base/error.h"
#include "core/base/spelling.h"
#include "core/rewrite/buildable.h"
#include "core/rewrite/rule_file.h"
#include "core/rewrite/rule_parser.h"

typedef struct {
  GPtrArray *includes; /* names */
  GPtrArray *rules;    /* the users', then the built-in ones */
  guint n_users;
} RuleSet;

struct RuleBook {
  Arena *arena;
  GPtrArray *sources, *rules;
  GHashTable *helpers, *sets, *by_name, *disabled, *tables; /* all by name */
  gboolean fast_math;
};

static void rule_set_free(gpointer data) {
  RuleSet *set = data;
  g_ptr_array_unref(set->includes);
  g_ptr_array_unref(set->rules);
  g_free(set);
}

static RuleSet *ensure_set(RuleBook *book, const char *name) {
  RuleSet *set = g_hash_table_lookup(book->sets, name);
  if (set == NULL) {
    set = g_new(RuleSet, 1);
    *set = (RuleSet){g_ptr_array_new(), g_ptr_array_new()};
    g_hash_table_insert(book->sets, (gpointer)name, set);
  }
  return set;
}

RuleBook *rule_book_new(const Helper *const *helper_tables) {
  RuleBook *book = g_new0(RuleBook, 1);
  book->arena = arena_new();
  book->sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
  book->rules = g_ptr_array_new();
  book->helpers = g_hash_table_new(g_str_hash, g_str_equal);
  book->sets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, rule_set_free);
  book->by_name = g_hash_table_new(g_str_hash, g_str_equal);
  book->disabled = g_hash_table_new(g_str_hash, g_str_equal);
  book->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (; helper_tables != NULL && *helper_tables != NULL; helper_tables++)
    for (const Helper *helper = *helper_tables; helper->name != NULL; helper++)
      if (!g_hash_table_insert(book->helpers, (gpointer)helper->name, (gpointer)helper))
        g_critical("two helpers are named %s", helper->name);
  ensure_set(book, "user");
  return book;
}

static void copy_entry(gpointer key, gpointer value, gpointer table) {
  g_hash_table_insert(table, key, value);
}

static void copy_set(gpointer name, gpointer value, gpointer book) {
  const RuleSet *original = value;
  RuleSet *set = ensure_set(book, name);
  g_ptr_array_extend(set->includes, original->includes, NULL, NULL);
  g_ptr_array_extend(set->rules, original->rules, NULL, NULL);
  set->n_users = original->n_users;
}

RuleBook *rule_book_new_from(const RuleBook *base) {
  RuleBook *book = rule_book_new(NULL);
  g_ptr_array_extend(book->rules, base->rules, NULL, NULL);
  g_hash_table_foreach(base->helpers, copy_entry, book->helpers);
  g_hash_table_foreach(base->by_name, copy_entry, book->by_name);
  g_hash_table_foreach(base->sets, copy_set, book);
  return book;
}

void rule_book_free(RuleBook *book) {
  g_hash_table_unref(book->helpers);
  g_hash_table_unref(book->sets);
  g_hash_table_unref(book->by_name);
  g_hash_table_unref(book->disabled);
  g_hash_table_unref(book->tables);
  g_ptr_array_unref(book->sources);
  g_ptr_array_unref(book->rules);
  arena_free(book->arena);
  g_free(book);
}

/* Loading */

static char *hint_from_keys(GHashTable *table, const char *typed) {
  Spelling spelling = {.typed = typed};
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)g_strcmp0);
  for (GList *name = names; name != NULL; name = name->next)
    spelling_offer(&spelling, name->data);
  return spelling_hint(&spelling);
}

static gboolean add_header(RuleBook *book, const Source *source, const SetHeader *header,
                           gboolean builtin, GError **error) {
  if (!builtin && !rule_book_has_set(book, header->name)) {
    g_autofree char *hint = hint_from_keys(book->sets, header->name);
    return source_fail(source, header->span, error, "there is no rule set '%.60s'%s", header->name,
                       hint);
  }
  RuleSet *set = ensure_set(book, header->name);
  for (const char *const *name = header->includes; *name != NULL; name++)
    g_ptr_array_add(set->includes, (gpointer)*name);
  return TRUE;
}

static gboolean add_rule(RuleBook *book, Rule *rule, gboolean builtin, GError **error) {
  const Rule *namesake = g_hash_table_lookup(book->by_name, rule->name);
  if (namesake != NULL && namesake->builtin == builtin) {
    Span name = {rule->span.start, rule->span.start + (guint32)strlen(rule->name)};
    return source_fail(rule->source, name, error, "%s:%u already has a rule of this name",
                       namesake->source->name, namesake->line);
  }
  /* The tests prove the built-in rules, so no start of the program need pay for checking them. */
  if (!builtin && !rule_check_buildable(rule, error))
    return FALSE;
  rule->builtin = builtin;
  rule->index = book->rules->len;
  g_ptr_array_add(book->rules, rule);
  g_hash_table_insert(book->by_name, (gpointer)rule->name, rule);
  RuleSet *set = ensure_set(book, rule->set);
  g_ptr_array_insert(set->rules, builtin ? -1 : (gint)set->n_users++, rule);
  return TRUE;
}

static const Source *add_source(RuleBook *book, const char *name, const char *text) {
  Source *source = source_new(name, text);
  g_ptr_array_add(book->sources, source);
  return source;
}

gboolean rule_book_load(RuleBook *book, const char *name, const char *text, gboolean builtin,
                        GError **error) {
  const Source *source = add_source(book, name, text);
  g_autoptr(GPtrArray) rules = g_ptr_array_new();
  g_autoptr(GPtrArray) headers = g_ptr_array_new();
  if (!read_rule_file(source, book->arena, book->helpers, rules, headers, error))
    return FALSE;
  for (guint i = 0; i < headers->len; i++)
    if (!add_header(book, source, g_ptr_array_index(headers, i), builtin, error))
      return FALSE;
  for (guint i = 0; i < rules->len; i++)
    if (!add_rule(book, g_ptr_array_index(rules, i), builtin, error))
      return FALSE;
  return TRUE;
}

const Rule *rule_book_parse_query(RuleBook *book, const char *text, GError **error) {
  const Source *source = add_source(book, "pattern", text);
  Rule *rule = arena_array(book->arena, Rule, 1);
  *rule = (Rule){"pattern", "", "", source, {0, source->length}, 1};
  RuleParser parser = {source, book->arena, book->helpers, rule, 0, error};
  return parse_rule_body(&parser, rule->span, FALSE) ? rule : NULL;
}

/* Looking up */

guint rule_book_size(const RuleBook *book) {
  return book->rules->len;
}

const Rule *rule_book_rule(const RuleBook *book, guint index) {
  return g_ptr_array_index(book->rules, index);
}

const Rule *rule_book_find(const RuleBook *book, const char *name, GError **error) {
  const Rule *rule = g_hash_table_lookup(book->by_name, name);
  if (rule == NULL) {
    g_autofree char *hint = hint_from_keys(book->by_name, name);
    fail(error, ERROR_INPUT, "there is no rule '%.60s'%s", name, hint);
  }
  return rule;
}

gboolean rule_book_has_set(const RuleBook *book, const char *name) {
  return g_hash_table_contains(book->sets, name);
}

void rule_book_set_fast_math(RuleBook *book, gboolean allowed) {
  book->fast_math = allowed;
}

gboolean rule_book_disable(RuleBook *book, const char *name, GError **error) {
  const Rule *rule = rule_book_find(book, name, error);
  if (rule != NULL)
    g_hash_table_add(book->disabled, (gpointer)rule->name);
  return rule != NULL;
}

gboolean rule_book_is_enabled(const RuleBook *book, const Rule *rule) {
  return (rule->promise != PROMISE_FAST_MATH || book->fast_math) &&
         !g_hash_table_contains(book->disabled, rule->name);
}

/* Tables */

static void collect_set(const RuleBook *book, const char *name, GPtrArray *seen, GPtrArray *rules) {
  RuleSet *set = g_hash_table_lookup(book->sets, name);
  if (set == NULL || g_ptr_array_find(seen, set, NULL))
    return;
  g_ptr_array_add(seen, set);
  for (guint i = 0; i < set->includes->len; i++)
    collect_set(book, g_ptr_array_index(set->includes, i), seen, rules);
  g_ptr_array_extend(rules, set->rules, NULL, NULL);
}

static GPtrArray *collect_rules(const RuleBook *book, const char *sets) {
  GPtrArray *rules = g_ptr_array_new();
  g_autoptr(GPtrArray) seen = g_ptr_array_new();
  g_auto(GStrv) names = g_strsplit(sets, " ", -1);
  for (guint i = 0; names[i] != NULL; i++)
    collect_set(book, names[i], seen, rules);
  return rules;
}

gboolean rule_book_sets_hold(const RuleBook *book, const char *sets, const Rule *rule) {
  g_autoptr(GPtrArray) rules = collect_rules(book, sets);
  return g_ptr_array_find(rules, rule, NULL);
}

static Candidate candidate_for(const Rule *rule) {
  const Pattern *root = rule->pattern;
  while (root->kind == PATTERN_NAMED)
    root = root->sources[0];
  Candidate candidate = {{OPS_ANY, OPS_ANY}, rule};
  guint required = root->kind != PATTERN_NODE ? 0 : root->n_sources;
  for (guint i = 0; i < MIN(required, 2); i++)
    candidate.needs[i] = root->sources[i]->ops;
  return candidate;
}

static const RuleTable *build_table(RuleBook *book, const char *sets) {
  g_autoptr(GPtrArray) rules = collect_rules(book, sets);
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  RuleTable *table = arena_array(book->arena, RuleTable, 1);
  for (Op op = 0; op < N_OPS; op++) {
    for (guint i = 0; i < rules->len; i++) {
      const Rule *rule = g_ptr_array_index(rules, i);
      if (op_in(op, rule->pattern->ops) && rule_book_is_enabled(book, rule))
        g_array_append_vals(candidates, (const Candidate[]){candidate_for(rule)}, 1);
    }
    table->first[op + 1] = candidates->len;
  }
  table->candidates =
      arena_copy(book->arena, candidates->data, candidates->len * sizeof(Candidate));
  return table;
}

const RuleTable *rule_book_table(RuleBook *book, const char *sets) {
  const RuleTable *table = g_hash_table_lookup(book->tables, sets);
  if (table == NULL) {
    table = build_table(book, sets);
    g_hash_table_insert(book->tables, g_strdup(sets), (gpointer)table);
  }
  return table;
}
