/* A rule book: loaded rule files, their sets arranged for dispatch, and the passes that they
 * declare. */
#pragma once

#include "core/rewrite/pass.h"

typedef struct RuleBook RuleBook;

/* `helpers` is NULL, or ends with it. */
RuleBook *rule_book_new(const Helper *const *helpers);
/* They end at a row without a name. */
void rule_book_add_facts(RuleBook *book, const Fact *facts);
/* Starts with the helpers and rules of `base`, which is only read and must outlive it. */
RuleBook *rule_book_new_from(const RuleBook *base);
void rule_book_free(RuleBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleBook, rule_book_free)

/* Built-in files come first. A user's rule may have the name of a built-in one. Errors are located.
 */
gboolean rule_book_load(RuleBook *book, const char *name, const char *text, gboolean builtin,
                        GError **error);

/* A pattern, and optionally `if guard`, as a rule without a result that belongs to no set. */
const Rule *rule_book_parse_query(RuleBook *book, const char *text, GError **error);

/* These count the transforms of passes too. */
guint rule_book_size(const RuleBook *book);
const Rule *rule_book_rule(const RuleBook *book, guint index);
/* Prefers a user's rule, and takes the name of a firing, such as `upcast:1:4`, for that of its
 * transform. Fails with a suggestion. */
const Rule *rule_book_find(const RuleBook *book, const char *name, GError **error);
gboolean rule_book_has_set(const RuleBook *book, const char *name);

/* In the order that they run, dropped ones included. */
const Pass *rule_book_passes(const RuleBook *book, guint *count);
/* Fails with a suggestion. */
const Pass *rule_book_find_pass(const RuleBook *book, const char *name, GError **error);

/* These two decide which rules the tables hold, so they come before the first table. */
void rule_book_set_fast_math(RuleBook *book, gboolean allowed);
gboolean rule_book_disable(RuleBook *book, const char *name, GError **error);

gboolean rule_book_is_enabled(const RuleBook *book, const Rule *rule);

/* The enabled rules of one set, by root op, in order of priority. */
typedef struct {
  OpSet ops; /* at which any of them can fire */
  gboolean has_only_transforms;
  const Rule **rules;
  guint first[N_OPS + 1];
} RuleIndex;

/* The rules of some sets and of those that they include, in order of priority. */
typedef struct {
  OpSet ops;
  gboolean has_only_transforms; /* and has some, so there is no need to look below the root */
  guint n_sets;
  const RuleIndex *sets[];
} RuleTable;

/* `sets` are separated by spaces. The table belongs to the book. Any thread may ask. */
const RuleTable *rule_book_table(RuleBook *book, const char *sets);
/* Whether those sets hold `rule`, enabled or not. */
gboolean rule_book_sets_hold(const RuleBook *book, const char *sets, const Rule *rule);
