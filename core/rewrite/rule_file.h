/* Reads a rule file, line by line, into its rules and set headers. Private to the rule book. */
#pragma once

#include "core/base/arena.h"
#include "core/rewrite/rule.h"

typedef struct {
  const char *name;
  Span span;
  const char *const *includes; /* ends with NULL */
} SetHeader;

/* Appends Rule and SetHeader pointers, which live in `arena` and point into `source`. */
gboolean read_rule_file(const Source *source, Arena *arena, GHashTable *helpers, GPtrArray *rules,
                        GPtrArray *headers, GError **error);
