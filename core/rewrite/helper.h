/* What a C helper is, and what it may ask of the rewrite that called it.
 *
 * A rule that needs an algorithm calls a helper, in its result or in its guard. The helper returns
 * a node, or declines with a reason. In a guard, any node means true. */
#pragma once

#include "core/ir/node.h"
#include "core/trace/trace.h"

typedef struct Rewriter Rewriter;

enum { MAX_HELPER_PARAMETERS = 6 };

typedef struct {
  const char *name;
  Node *(*function)(Rewriter *rewriter, Node *const *arguments);
  /* The ops that each argument can have; the list ends at the first empty set. A rule whose pattern
   * does not guarantee them fails to load. Everything else, a helper checks for itself: any rule
   * file may call it, in any pass. */
  OpSet parameters[MAX_HELPER_PARAMETERS];
} Helper;

Store *rewriter_store(const Rewriter *rewriter);
/* What the rewriter was made with: a Lowering, or NULL for a rewrite outside any compilation. */
gpointer rewriter_environment(const Rewriter *rewriter);

/* Both return NULL, for a helper to return. `reason` is a literal; it answers "why not?". */
Node *decline(Rewriter *rewriter, const char *reason);
/* Stops the compilation with `error`, which it takes. */
Node *rewriter_abort(Rewriter *rewriter, GError *error);

/* Data that helpers share for the length of the innermost pass, made from that pass's input on
 * first use. `kind` is a static object, and tells one kind from another. */
typedef struct {
  gpointer (*create)(Rewriter *rewriter, Node *input);
  GDestroyNotify destroy;
} PassStateKind;

gpointer rewriter_pass_state(Rewriter *rewriter, const PassStateKind *kind);

/* Runs a pass inside the current one, with the rule sets named in `rule_sets`. Both strings are
 * literals. After a failure these return `root`, and the whole rewrite unwinds by itself. */
Node *rewrite_nested(Rewriter *rewriter, const char *name, const char *rule_sets, PassOrder order,
                     Node *root);

/* Replaces each `from[i]` by `to[i]`, once, as a nested pass whose firings bear the current rule's
 * name. Use it, rather than one large result, to let history follow each node. */
Node *rewrite_substitute(Rewriter *rewriter, const char *name, Node *root, Node *const *from,
                         Node *const *to, guint count);
