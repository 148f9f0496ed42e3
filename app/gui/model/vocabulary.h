/* The words that may be typed at a place in a kernel or a rule file. */
#pragma once

#include "core/program/recipe.h"

typedef struct {
  char *text;
  const char *kind; /* "function", "dtype" and the like */
  char *signature;  /* "(axis=None)", or NULL */
} Word;

/* Each gives Word, the likeliest kinds first. `text` is the whole text but for the word being
 * typed, and `before` is its line up to that word. There are none in a comment or a string. */
GPtrArray *vocabulary_for_kernel(const char *text, const char *before);
/* `recipe` has the rule files whose helpers and definitions are offered. */
GPtrArray *vocabulary_for_rules(const Recipe *recipe, const char *text, const char *before);
