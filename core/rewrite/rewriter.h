/* The rewrite driver: runs rule sets over a graph until nothing fires.
 *
 * A rule file is parsed into Rules (rule.h), which a book sorts by the op at their root (book.h). A
 * pass walks the graph (walk.c) and tries each node's candidates in order (match.h); the first that
 * gives another node fires. Every firing goes to a journal, of which the trace is made
 * (recorder.h), so nothing else may change a graph. The driver is re-entrant, since helpers start
 * passes too. */
#pragma once

#include "core/rewrite/book.h"
#include "core/rewrite/journal.h"
#include "core/rewrite/match.h"

/* Limits that tell runaway rules from a large kernel. */
enum {
  MAX_REWRITES_IN_PLACE = 10000, /* of one position in the graph, in a row */
  MAX_FIRINGS_BASE = 1000000,    /* in a pass, plus this many for each node made before it: */
  MAX_FIRINGS_PER_NODE = 20,
  MAX_STORE_NODES = 20000000,
  MAX_PASS_DEPTH = 64,
};

/* Told of every node that a recorded pass tries its rules on. `miss` is NULL unless the watched
 * rule was tried and failed; `winner` is the rule that fired, if any. */
typedef struct {
  const Rule *rule;
  void (*visit)(gpointer data, const char *pass, const char *rule_sets, Node *node,
                const Miss *miss, const Rule *winner, guint32 steps_so_far);
  gpointer data;
} Watch;

/* `environment` is for the helpers. */
Rewriter *rewriter_new(Store *store, RuleBook *book, gpointer environment);
void rewriter_free(Rewriter *rewriter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rewriter, rewriter_free)

/* The firing that would be this step does not happen, nor does it later to the same node. */
void rewriter_skip_step(Rewriter *rewriter, guint32 step);
/* Lowers the number of firings at which a pass fails as a runaway. */
void rewriter_limit_firings(Rewriter *rewriter, guint64 most);
void rewriter_watch(Rewriter *rewriter, const Watch *watch);
/* Only for measuring what recording costs. */
void rewriter_stop_recording(Rewriter *rewriter);

/* One pass. On failure the journal ends with the passes that were open. */
Node *rewriter_run(Rewriter *rewriter, const char *name, const char *rule_sets, PassOrder order,
                   Node *root, GError **error);

/* verify_graph(), but for the nodes that an earlier call has found fit. */
gboolean rewriter_verify(Rewriter *rewriter, Node *root, Stage stage, GError **error);

/* Whether the pass is to run on this graph. */
gboolean rewriter_wants_pass(Rewriter *rewriter, const Pass *pass, Node *root);

Journal *rewriter_journal(Rewriter *rewriter);
guint32 rewriter_steps(const Rewriter *rewriter);

/* How often `node` is a source in the present graph, while rules are tried on `tried`; -1 outside a
 * pass. */
gint rewriter_count_uses(Rewriter *rewriter, Node *tried, Node *node);

/* Calls a helper on behalf of `rule`. If it declines, `reason` says why. */
Node *rewriter_call(Rewriter *rewriter, const Rule *rule, const Helper *helper,
                    Node *const *arguments, const char **reason);
