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

/* Declares a helper, at the left margin and with its body after it:
 *
 *   HELPER(split_end, OPS(END)) { … rewriter … arguments[0] … }
 *
 * The build finds each of these in the compiler's sources, so nothing else lists it. */
#define HELPER(name, ...)                                               \
  static Node *name##_body(Rewriter *rewriter, Node *const *arguments); \
  const Helper name##_helper = {#name, name##_body, {__VA_ARGS__}};     \
  static Node *name##_body(Rewriter *rewriter, Node *const *arguments)

/* A number that a guard can ask of the compilation, such as `target.has_float16`. */
typedef struct {
  const char *name;
  gint64 (*read)(gconstpointer environment);
} Fact;

Store *rewriter_store(const Rewriter *rewriter);
/* What the rewriter was made with: a Lowering, or NULL for a rewrite outside any compilation. */
gpointer rewriter_environment(const Rewriter *rewriter);

/* Both return NULL, for a helper to return. `reason` is a literal; it answers "why not?". */
Node *decline(Rewriter *rewriter, const char *reason);
/* Stops the compilation with `error`, which it takes. */
Node *rewriter_abort(Rewriter *rewriter, GError *error);

/* For a helper whose result is NULL, or the node that it was given, when it has nothing to do. */
static inline Node *changed_or_decline(Rewriter *rewriter, Node *before, Node *after,
                                       const char *reason) {
  return after != NULL && after != before ? after : decline(rewriter, reason);
}

/* The name of the rule or transform that called the helper. */
const char *rewriter_caller(const Rewriter *rewriter);
/* Calls the coming firing, and those that the helper makes on the way to it, something more exact
 * than its transform's name. `name` starts with that and a colon. */
void rewriter_name_firing(Rewriter *rewriter, const char *name);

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
 * name. Use it, rather than one large result, to let history follow each node. A NULL `name` calls
 * the pass what the firing is called. */
Node *rewrite_substitute(Rewriter *rewriter, const char *name, Node *root, Node *const *from,
                         Node *const *to, guint count);
