/* tinygrad's rules, read from its Python.
 *
 * A rule is a pair of a UPat and a function, and a matcher is a list of rules in order of priority.
 * Nothing is executed. The source is parsed, and evaluator.h works out what the expressions of a
 * small, pure part of Python stand for. A rule that needs more is kept, with the reason why it
 * could not be read. */
#pragma once

#include "core/dialect/written_rules.h"
#include "core/tinygrad/patterns/evaluator.h"

typedef struct {
  const char *name; /* NULL if it is assigned to none */
  GPtrArray *rules; /* SourceRule: those that it is sure to hold */
} Matcher;

/* A comprehension makes several of these from one rule's text. */
typedef struct {
  const UPat *pattern;
  const Scope *scope;
} RuleForm;

typedef struct {
  WrittenRule written;
  Module *module;
  const Expr *pair;
  GArray *forms;          /* RuleForm */
  const char *unread;     /* why its pattern is not known, or NULL */
  const Matcher *matcher; /* the one that it is written in, or NULL */
} SourceRule;

struct WrittenRules {
  Package *package;
  GPtrArray *rules;    /* SourceRule, by file and line */
  GPtrArray *matchers; /* Matcher */
};
typedef WrittenRules Library;

Library *library_new(void);
void library_free(Library *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Library, library_free)

/* Whether a file of the checkout, such as "tinygrad/uop/ops.py", has anything to add. */
gboolean library_wants(const char *path, const char *text);
/* `text` is valid UTF-8. Fails, and adds nothing, if it is not Python. */
gboolean library_add_file(Library *library, const char *path, const char *text, GError **error);
/* Where the files do not say which ops there are, this tells one release from another. */
void library_note_op(Library *library, const char *op);
/* Finds the rules, once all files are there. */
void library_finish(Library *library);

/* The statements that the rules need, on their own lines: an a{ss} of paths and texts. It has
 * none of the Modules in `left_out`. */
GVariant *library_excerpt(Library *library, GHashTable *left_out);

/* The rules (SourceRule) that a trace may mean by this place. Rules that share a pattern by its
 * name share its place. `file` may have a folder in front. */
GPtrArray *library_rules_at(const Library *library, const char *file, guint line);

/* These three are a RuleReader's. */
GPtrArray *library_find(Library *library, const char *query, GError **error);
Restatement library_restate(Library *library, const WrittenRule *written);
GArray *library_why_not(Library *library, const WrittenRule *written, Trace *trace,
                        const TracePart *part, TraceId node, guint *firings, GError **error);

/* matchers.c: fills in `rules` and `matchers`. */
void library_collect(Library *library);

/* short_name.c: `x * 1 => x`. Free it. */
char *rule_short_name(const SourceRule *rule);

static inline const RuleForm *rule_form(const SourceRule *rule, guint position) {
  return &g_array_index(rule->forms, RuleForm, position);
}
