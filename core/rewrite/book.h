/* A rule book: loaded rule files, and their sets arranged for dispatch. */
#pragma once

#include "core/rewrite/rule.h"

typedef struct RuleBook RuleBook;

/* `helper_tables` ends with NULL, and each table with a row without a name. */
RuleBook *rule_book_new(const Helper *const *helper_tables);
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

guint rule_book_size(const RuleBook *book);
const Rule *rule_book_rule(const RuleBook *book, guint index);
/* Prefers a user's rule. Fails with a suggestion. */
const Rule *rule_book_find(const RuleBook *book, const char *name, GError **error);
gboolean rule_book_has_set(const RuleBook *book, const char *name);

/* These two decide which rules the tables hold, so they come before the first table. */
void rule_book_set_fast_math(RuleBook *book, gboolean allowed);
gboolean rule_book_disable(RuleBook *book, const char *name, GError **error);

gboolean rule_book_is_enabled(const RuleBook *book, const Rule *rule);

/* A rule, and what a node's sources must include for its pattern to be worth trying. */
typedef struct {
  OpSet needs[2];
  const Rule *rule;
} Candidate;

/* The enabled rules of some sets, by root op, in order of priority. */
typedef struct {
  const Candidate *candidates;
  guint first[N_OPS + 1];
} RuleTable;

/* `sets` are separated by spaces. The table belongs to the book. */
const RuleTable *rule_book_table(RuleBook *book, const char *sets);
/* Whether those sets hold `rule`, enabled or not. */
gboolean rule_book_sets_hold(const RuleBook *book, const char *sets, const Rule *rule);
