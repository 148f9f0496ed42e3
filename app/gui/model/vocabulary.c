/* A kernel's functions come from the front end's library. Those of rules are read from the rule
 * files themselves, which between them call every helper. */
#include "app/gui/model/vocabulary.h"

#include "core/compiler/frontend/frontend.h"
#include "core/ir/dtype.h"
#include "core/ir/op.h"

#define NAME "[A-Za-z_]\\w*+"
/* What is not code: in a rule file, examples are in another language. */
#define SKIPPED "(?:#.*|@(?:example|given).*|\"[^\"\\n]*\"|'[^'\\n]*'|\\d\\w*)(*SKIP)(*FAIL)|"

#define KERNEL_KEYWORDS                                                                   \
  "and assert break continue def elif else except False for from import lambda None not " \
  "return True try while with"
#define RULE_KEYWORDS "and def else False for if let not or pass root True type"
#define RULE_MARKS "approximate contextual example fast_math given reordered"
#define RULE_TYPE_CLASSES "floating integer pointer scalar signed sized unsigned vector"
#define RULE_PROPERTIES "bits dtype lanes vmax vmin"

typedef struct {
  GPtrArray *words;
  GHashTable *seen;
} Collector;

static void word_free(gpointer data) {
  Word *word = data;
  g_free(word->text);
  g_free(word->signature);
  g_free(word);
}

/* Takes `signature`. The first kind that a word is offered as stands. */
static void offer(Collector *collector, const char *text, const char *kind, char *signature) {
  if (g_hash_table_contains(collector->seen, text)) {
    g_free(signature);
    return;
  }
  Word *word = g_new(Word, 1);
  *word = (Word){g_strdup(text), kind, signature};
  g_hash_table_add(collector->seen, word->text);
  g_ptr_array_add(collector->words, word);
}

static void offer_list(Collector *collector, const char *list, const char *kind) {
  g_auto(GStrv) words = g_strsplit(list, " ", -1);
  for (char **word = words; *word != NULL; word++)
    offer(collector, *word, kind, NULL);
}

static void offer_matches(Collector *collector, const char *pattern, const char *text,
                          const char *kind) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *word = g_match_info_fetch(match, 0);
    offer(collector, word, kind, NULL);
  }
}

static void offer_dtypes(Collector *collector) {
  for (ScalarType type = TYPE_BOOL; type < N_SCALAR_TYPES; type++)
    offer(collector, scalar_name(type), "dtype", NULL);
}

static void offer_ops(Collector *collector) {
  for (Op op = 0; op < N_OPS; op++)
    offer(collector, op_name(op), "op", NULL);
}

static gboolean is_in_code(const char *before) {
  char quote = '\0';
  for (const char *at = before; *at != '\0'; at++) {
    if (quote == '\0' && *at == '#')
      return FALSE;
    if (quote == '\0' ? *at == '"' || *at == '\'' : *at == quote)
      quote = quote == '\0' ? *at : '\0';
  }
  return quote == '\0';
}

/* The dotted name that `before` ends with, as "dtypes."; "." after any other value; else "". */
static char *owner_of(const char *before) {
  const char *start = strchr(before, '\0');
  if (!g_str_has_suffix(before, "."))
    return g_strdup("");
  while (start > before && (g_ascii_isalnum(start[-1]) || start[-1] == '_' || start[-1] == '.'))
    start--;
  return g_strdup(start);
}

static Collector collector_new(void) {
  return (Collector){g_ptr_array_new_with_free_func(word_free),
                     g_hash_table_new(g_str_hash, g_str_equal)};
}

static GPtrArray *collector_end(Collector *collector) {
  g_hash_table_unref(collector->seen);
  return collector->words;
}

/* Kernels */

static char *signature_without_self(const char *name) {
  g_autofree char *signature = global_signature(name);
  if (signature == NULL || !g_str_has_prefix(signature, "(self"))
    return g_steal_pointer(&signature);
  const char *rest = signature + strlen("(self");
  return g_strconcat("(", rest + strspn(rest, ", "), NULL);
}

static void offer_library(Collector *collector, const char *prefix) {
  g_autoptr(GPtrArray) names = global_names(prefix);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *name = g_strconcat(prefix, names->pdata[i], NULL);
    char *signature = signature_without_self(name);
    offer(collector, names->pdata[i], signature != NULL ? "function" : "", signature);
  }
}

static void offer_members(Collector *collector, const char *owner) {
  const char *prefix = g_str_equal(owner, "np.") ? "numpy." : owner;
  if (g_str_equal(prefix, "dtypes."))
    offer_dtypes(collector);
  offer_library(collector, prefix);
  /* Nearly any other value is a tensor. */
  if (collector->words->len == 0)
    offer_library(collector, "Tensor.");
}

static void collect_for_kernel(Collector *collector, const char *text, const char *before) {
  g_autofree char *owner = owner_of(before);
  if (!is_in_code(before) || g_ascii_isdigit(*owner))
    return;
  if (before[strspn(before, " ")] == '%') {
    offer_ops(collector);
    offer_dtypes(collector);
  } else if (*owner != '\0') {
    offer_members(collector, owner);
  } else {
    Collector known = collector_new();
    offer_list(&known, KERNEL_KEYWORDS, "keyword");
    offer_library(&known, "");
    g_autoptr(GPtrArray) words = collector_end(&known);
    offer_matches(collector, SKIPPED "(?<![.\\w])" NAME, text, "name");
    for (guint i = 0; i < words->len; i++) {
      Word *word = words->pdata[i];
      offer(collector, word->text, word->kind, g_steal_pointer(&word->signature));
    }
  }
}

GPtrArray *vocabulary_for_kernel(const char *text, const char *before) {
  Collector collector = collector_new();
  collect_for_kernel(&collector, text, before);
  return collector_end(&collector);
}

/* Rules */

static void offer_from_files(Collector *collector, const char *pattern, const Recipe *recipe,
                             const char *kind) {
  const GPtrArray *lists[] = {recipe->builtin_rules, recipe->user_rules};
  for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
    for (guint i = 0; i < lists[list]->len; i++)
      offer_matches(collector, pattern, ((const TextFile *)lists[list]->pdata[i])->text, kind);
}

static void offer_in_rule(Collector *collector, const Recipe *recipe, const char *text) {
  offer_list(collector, RULE_KEYWORDS, "keyword");
  offer_ops(collector);
  offer_dtypes(collector);
  offer_list(collector, RULE_TYPE_CLASSES, "types");
  offer_from_files(collector, SKIPPED "(?<![.\\w])[A-Z]{3,}(?=\\()", recipe, "ops");
  offer_from_files(collector, SKIPPED "(?<![.\\w])[a-z]\\w++(?=\\()", recipe, "function");
  offer_matches(collector, SKIPPED "(?<![.\\w])" NAME, text, "name");
}

static void collect_for_rules(Collector *collector, const Recipe *recipe, const char *text,
                              const char *before) {
  g_autofree char *owner = owner_of(before);
  const char *start = before + strspn(before, " \t");
  /* At the margin, a rule is being named. */
  if (!is_in_code(before) || g_ascii_isdigit(*owner) || *before == '\0')
    return;
  if (g_str_equal(start, "@")) {
    offer_list(collector, RULE_MARKS, "mark");
  } else if (*start == '@') {
    collect_for_kernel(collector, "", before);
  } else if (g_str_equal(owner, "dtypes.")) {
    offer_dtypes(collector);
  } else if (*owner != '\0') {
    offer_list(collector, RULE_PROPERTIES, "property");
    offer_from_files(collector, SKIPPED "(?<=\\.)[a-z]\\w*+(?=\\()", recipe, "method");
    offer_from_files(collector, SKIPPED "(?<=\\.)(?<!dtypes\\.|math\\.)[a-z]\\w*+", recipe,
                     "property");
  } else {
    offer_in_rule(collector, recipe, text);
  }
}

GPtrArray *vocabulary_for_rules(const Recipe *recipe, const char *text, const char *before) {
  Collector collector = collector_new();
  collect_for_rules(&collector, recipe, text, before);
  return collector_end(&collector);
}
