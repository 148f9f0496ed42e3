#include "core/rewrite/book.h"

#include "core/base/error.h"
#include "core/base/spelling.h"
#include "core/rewrite/buildable.h"
#include "core/rewrite/rule_file.h"

typedef struct {
  GPtrArray *includes; /* names */
  GPtrArray *rules;    /* the users', then the built-in ones */
  guint n_users;
  const RuleIndex *index; /* NULL until a table needs it */
} RuleSet;

struct RuleBook {
  Arena *arena;
  GPtrArray *sources, *rules;
  GArray *passes;
  Vocabulary vocabulary;
  GHashTable *sets, *by_name, *disabled, *tables; /* all by name */
  gboolean fast_math;
  GMutex lock; /* held while a table is found or made */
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

RuleBook *rule_book_new(const Helper *const *helpers) {
  RuleBook *book = g_new0(RuleBook, 1);
  g_mutex_init(&book->lock);
  book->arena = arena_new();
  book->sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
  book->rules = g_ptr_array_new();
  book->passes = g_array_new(FALSE, FALSE, sizeof(Pass));
  book->vocabulary = (Vocabulary){g_hash_table_new(g_str_hash, g_str_equal),
                                  g_hash_table_new(g_str_hash, g_str_equal),
                                  g_hash_table_new(g_str_hash, g_str_equal)};
  book->sets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, rule_set_free);
  book->by_name = g_hash_table_new(g_str_hash, g_str_equal);
  book->disabled = g_hash_table_new(g_str_hash, g_str_equal);
  book->tables = g_hash_table_new(g_str_hash, g_str_equal);
  for (; helpers != NULL && *helpers != NULL; helpers++)
    g_hash_table_insert(book->vocabulary.helpers, (gpointer)(*helpers)->name, (gpointer)*helpers);
  ensure_set(book, "user");
  return book;
}

void rule_book_add_facts(RuleBook *book, const Fact *facts) {
  for (; facts->name != NULL; facts++)
    g_hash_table_insert(book->vocabulary.facts, (gpointer)facts->name, (gpointer)facts);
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
  g_array_append_vals(book->passes, base->passes->data, base->passes->len);
  g_hash_table_foreach(base->vocabulary.helpers, copy_entry, book->vocabulary.helpers);
  g_hash_table_foreach(base->vocabulary.facts, copy_entry, book->vocabulary.facts);
  g_hash_table_foreach(base->vocabulary.definitions, copy_entry, book->vocabulary.definitions);
  g_hash_table_foreach(base->by_name, copy_entry, book->by_name);
  g_hash_table_foreach(base->sets, copy_set, book);
  return book;
}

void rule_book_free(RuleBook *book) {
  g_array_unref(book->passes);
  g_hash_table_unref(book->vocabulary.helpers);
  g_hash_table_unref(book->vocabulary.facts);
  g_hash_table_unref(book->vocabulary.definitions);
  g_hash_table_unref(book->sets);
  g_hash_table_unref(book->by_name);
  g_hash_table_unref(book->disabled);
  g_hash_table_unref(book->tables);
  g_ptr_array_unref(book->sources);
  g_ptr_array_unref(book->rules);
  arena_free(book->arena);
  g_mutex_clear(&book->lock);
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

static gboolean require_set(const RuleBook *book, const char *name, const Source *source, Span span,
                            GError **error) {
  if (rule_book_has_set(book, name))
    return TRUE;
  g_autofree char *hint = hint_from_keys(book->sets, name);
  return source_fail(source, span, error, "there is no rule set '%.60s'%s", name, hint);
}

static gboolean has_header(const RuleFile *file, const char *name) {
  for (guint i = 0; i < file->headers->len; i++)
    if (g_str_equal(((const SetHeader *)file->headers->pdata[i])->name, name))
      return TRUE;
  return FALSE;
}

/* A user's file starts a new set only for a pass of its own to run, so a slip in either name shows.
 */
static gboolean add_sets_of(RuleBook *book, const PassEdit *edit, const RuleFile *file,
                            const Source *source, gboolean builtin, GError **error) {
  g_auto(GStrv) names = g_strsplit(edit->pass.rule_sets, " ", -1);
  for (GStrv name = names; *name != NULL; name++)
    if (builtin || edit->pass.rule_sets == edit->pass.name || has_header(file, *name))
      ensure_set(book, arena_strndup(book->arena, *name, strlen(*name)));
    else if (!require_set(book, *name, source, edit->sets_span, error))
      return FALSE;
  return TRUE;
}

static gboolean add_header(RuleBook *book, const Source *source, const SetHeader *header,
                           gboolean builtin, GError **error) {
  if (!builtin && !require_set(book, header->name, source, header->span, error))
    return FALSE;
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
  rule->filter = filter_for(rule->pattern);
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
  g_autoptr(GPtrArray) edits = g_ptr_array_new();
  RuleFile file = {rules, headers, edits};
  if (!read_rule_file(source, book->arena, &book->vocabulary, &file, error))
    return FALSE;
  for (guint i = 0; i < edits->len; i++) {
    const PassEdit *edit = edits->pdata[i];
    if (!pass_list_apply(book->passes, edit, source, builtin, error) ||
        (edit->kind == EDIT_ADD && !add_sets_of(book, edit, &file, source, builtin, error)))
      return FALSE;
  }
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
  RuleParser parser = {source, book->arena, &book->vocabulary, rule, 0, error};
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
  g_autofree char *stem = g_strndup(name, strcspn(name, ":"));
  const Rule *rule = g_hash_table_lookup(book->by_name, stem);
  if (rule == NULL) {
    g_autofree char *hint = hint_from_keys(book->by_name, name);
    fail(error, ERROR_INPUT, "there is no rule '%.60s'%s", name, hint);
  }
  return rule;
}

gboolean rule_book_has_set(const RuleBook *book, const char *name) {
  return g_hash_table_contains(book->sets, name);
}

const Pass *rule_book_passes(const RuleBook *book, guint *count) {
  *count = book->passes->len;
  return (const Pass *)(gpointer)book->passes->data;
}

const Pass *rule_book_find_pass(const RuleBook *book, const char *name, GError **error) {
  gint position = pass_list_find(book->passes, name, error);
  return position >= 0 ? &g_array_index(book->passes, Pass, position) : NULL;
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
         (g_hash_table_size(book->disabled) == 0 ||
          !g_hash_table_contains(book->disabled, rule->name));
}

/* Tables */

/* `seen` guards against sets that include each other. */
static void collect_set(const RuleBook *book, const char *name, GPtrArray *seen, GPtrArray *sets) {
  RuleSet *set = g_hash_table_lookup(book->sets, name);
  if (set == NULL || g_ptr_array_find(seen, set, NULL))
    return;
  g_ptr_array_add(seen, set);
  for (guint i = 0; i < set->includes->len; i++)
    collect_set(book, g_ptr_array_index(set->includes, i), seen, sets);
  if (set->rules->len > 0)
    g_ptr_array_add(sets, set);
}

/* Those that are named or included, and have rules, in order of priority. */
static GPtrArray *collect_sets(const RuleBook *book, const char *names) {
  GPtrArray *sets = g_ptr_array_new();
  g_autoptr(GPtrArray) seen = g_ptr_array_new();
  g_auto(GStrv) list = g_strsplit(names, " ", -1);
  for (GStrv name = list; *name != NULL; name++)
    collect_set(book, *name, seen, sets);
  return sets;
}

gboolean rule_book_sets_hold(const RuleBook *book, const char *sets, const Rule *rule) {
  g_autoptr(GPtrArray) named = collect_sets(book, sets);
  for (guint i = 0; i < named->len; i++)
    if (g_ptr_array_find(((RuleSet *)named->pdata[i])->rules, rule, NULL))
      return TRUE;
  return FALSE;
}

/* Removes the lowest op from a set that has one. */
static Op take_op(OpSet *ops) {
  guint64 low = (guint64)*ops;
  Op op = (Op)(low != 0 ? __builtin_ctzll(low) : 64 + __builtin_ctzll((guint64)(*ops >> 64)));
  *ops &= *ops - 1;
  return op;
}

/* A counting sort. */
static const RuleIndex *build_index(RuleBook *book, const GPtrArray *rules) {
  RuleIndex *index = arena_array(book->arena, RuleIndex, 1);
  g_autofree OpSet *roots = g_new(OpSet, rules->len);
  index->has_only_transforms = TRUE;
  for (guint i = 0; i < rules->len; i++) {
    const Rule *rule = rules->pdata[i];
    roots[i] = rule_book_is_enabled(book, rule) ? rule->filter.roots : 0;
    index->has_only_transforms &= rule->is_transform;
    index->ops |= roots[i];
    for (OpSet ops = roots[i]; ops != 0;)
      index->first[take_op(&ops)]++;
  }
  for (guint op = 0, total = 0; op <= N_OPS; op++)
    index->first[op] = total += index->first[op];
  index->rules = arena_array(book->arena, const Rule *, index->first[N_OPS]);
  for (guint i = rules->len; i-- > 0;)
    while (roots[i] != 0)
      index->rules[--index->first[take_op(&roots[i])]] = rules->pdata[i];
  return index;
}

static const RuleTable *build_table(RuleBook *book, const char *names) {
  g_autoptr(GPtrArray) sets = collect_sets(book, names);
  RuleTable *table = arena_alloc(book->arena, sizeof *table + sets->len * sizeof(RuleIndex *));
  table->has_only_transforms = sets->len > 0;
  for (; table->n_sets < sets->len; table->n_sets++) {
    RuleSet *set = sets->pdata[table->n_sets];
    if (set->index == NULL)
      set->index = build_index(book, set->rules);
    table->sets[table->n_sets] = set->index;
    table->ops |= set->index->ops;
    table->has_only_transforms &= set->index->has_only_transforms;
  }
  return table;
}

const RuleTable *rule_book_table(RuleBook *book, const char *sets) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&book->lock);
  const RuleTable *table = g_hash_table_lookup(book->tables, sets);
  if (table == NULL) {
    table = build_table(book, sets);
    g_hash_table_insert(book->tables, arena_strndup(book->arena, sets, strlen(sets)),
                        (gpointer)table);
  }
  return table;
}
