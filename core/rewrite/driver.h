/* What the two halves of the rewriter share: rewriter.c fires and records, walk.c goes over the
 * graph. */
#pragma once

#include "core/base/id_map.h"
#include "core/rewrite/rewriter.h"

#define IN_PROGRESS G_MAXUINT32

/* A map from nodes to nodes that is emptied by changing its stamp. */
typedef struct {
  guint32 stamp;
  guint32 result; /* an id, or IN_PROGRESS */
} MemoEntry;

typedef struct {
  Node *node;
  Node *successor;  /* what it became, whose own result it now waits for */
  const Rule *rule; /* that made the successor; NULL for a rebuild */
  guint32 next_source;
  guint32 streak;          /* rewrites that this position has had before */
  gboolean was_tried;      /* before its sources */
  gboolean has_new_source; /* among those before `next_source` */
} Visit;

/* The working memory of the passes at one depth, kept from each to the next. */
typedef struct {
  MemoEntry *memo; /* by id */
  guint32 memo_size, stamp;
  Visit *stack;
  guint32 height, stack_size;
  GPtrArray *sources;
} Workspace;

typedef struct {
  const char *name, *rule_sets;
  PassOrder order;
  const RuleTable *table; /* NULL in a substitution */
  IdMap *replacements;    /* of a substitution; in ORDER_POST_ONCE, the results so far */
  const Rule *substituting;
  Node *input;
  OpSet ops; /* at which it has anything to try */
  GArray *states;
  Workspace *workspace;
  GHashTable *uses; /* a node, to its count in the graph as it is now; NULL until it is asked for */
} RunningPass;

static inline Node *pass_replacement(const Store *store, const RunningPass *pass, Node *node) {
  guint32 id = id_map_get(pass->replacements, node->id);
  return id != ID_NONE ? store_node(store, id) : NULL;
}

/* Tries the pass's rules, and records the one that fires. NULL if none does. */
Node *rewriter_fire(Rewriter *rewriter, RunningPass *pass, Node *node, const Rule **rule);

/* Stops the rewrite: these rules (of Rule) never come to an end. */
void rewriter_fail_endless(Rewriter *rewriter, const RunningPass *pass, const GPtrArray *rules,
                           const char *how, Node *node);
gboolean rewriter_has_failed(const Rewriter *rewriter);

/* The pass's output; its input if the rewrite has failed. */
Node *walk_graph(Rewriter *rewriter, RunningPass *pass);
/* How often `node` is a source in the pass's graph as it is now, while rules are tried on `tried`.
 */
guint walk_count_uses(Store *store, RunningPass *pass, Node *tried, Node *node);
void workspace_clear(Workspace *workspace);
