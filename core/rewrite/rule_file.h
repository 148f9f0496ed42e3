/* Reads a rule file, line by line, into its rules, set headers and passes. Private to the rule
 * book.
 */
#pragma once

#include "core/rewrite/pass_list.h"

typedef struct {
  const char *name;
  Span span;
  const char *const *includes; /* ends with NULL */
} SetHeader;

typedef struct {
  GPtrArray *rules, *headers, *edits; /* Rule, SetHeader and PassEdit */
} RuleFile;

/* Appends to `file`, and adds the definitions to `vocabulary`. All of them live in `arena` and
 * point into `source`. */
gboolean read_rule_file(const Source *source, Arena *arena, Vocabulary *vocabulary, RuleFile *file,
                        GError **error);
