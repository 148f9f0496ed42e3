/* Another compiler's rules, read from its source. They are code, and nothing of it is run: a reader
 * matches their patterns against a trace's nodes, and restates the plain ones in our language. */
#pragma once

#include "core/syntax/source.h"
#include "core/trace/cut.h"

typedef struct {
  const char *name; /* short, and made from its text */
  const char *file; /* within the checkout */
  guint line;
  const char *text;
} WrittenRule;

/* A value that a rule may drop and may not bring in is restated as this variable, divided by zero
 * and cast. */
#define POISON_NAME "poison"

/* One way in which a rule can match and answer, as a rule of ours. */
typedef struct {
  char *text;
  /* The same, but only where the constants that it computes stay within their types; NULL if it
   * computes none. Only this one may refute the rule. */
  char *within_types;
} RuleCase;

typedef struct {
  GArray *cases; /* RuleCase */
  char *gap;     /* what the cases leave out, so that proving them proves no rule; or NULL */
  gboolean owes_nothing; /* some way in which it matches has no value to keep */
} Restatement;

/* What came of a rule on one node. */
typedef struct {
  const char *outcome; /* missed, never_tried, not_in_pass, outranked or fired */
  TraceId node;
  guint32 pass; /* TRACE_NONE if no pass met the node */
  guint32 step; /* one whose graph has the node */
  char *reason;
  Span span; /* in the rule's text */
} NodeOutcome;

typedef struct WrittenRules WrittenRules;

/* What it opens is for one thread at a time. */
typedef struct {
  WrittenRules *(*open_checkout)(const char *path, GError **error);
  /* From the source that the trace holds. Fails if that is none. */
  WrittenRules *(*open_trace)(Trace *trace, GError **error);
  void (*close)(WrittenRules *rules);

  /* WrittenRule, which the rules own. `query` is a name, `file:line` or a file; NULL gives all.
   * Fails if there is none. */
  GPtrArray *(*find)(WrittenRules *rules, const char *query, GError **error);
  /* Clear it with restatement_clear(). */
  Restatement (*restate)(WrittenRules *rules, const WrittenRule *rule);
  /* NodeOutcome: of `node`, or for TRACE_NONE the nearest misses within `part`. */
  GArray *(*why_not)(WrittenRules *rules, const WrittenRule *rule, Trace *trace,
                     const TracePart *part, TraceId node, guint *firings, GError **error);
} RuleReader;

static inline void restatement_clear(Restatement *restatement) {
  g_array_unref(restatement->cases);
  g_free(restatement->gap);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Restatement, restatement_clear)
