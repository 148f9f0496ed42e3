/* Takes Z3 through the typings of a rule whose pattern is arithmetic. The rule engine itself builds
 * the result, over unknown leaves, so a formula is of the graph that the rule really makes. A model
 * decides nothing by itself: it becomes an instance, on which the rule is run. */
#pragma once

#include "core/debug/prove/methods.h"
#include "core/rewrite/instance.h"
#include "core/smt/formula.h"

enum { MAX_LEAVES = 32 };

typedef struct {
  Node *unknown;
  gboolean is_constant;
  Value value; /* these two come from a model */
  Bounds bounds;
} UnknownLeaf;

/* A model leaves some things open about the nodes that its leaves stand for. */
typedef enum {
  LEAVES_TIGHT,    /* bounds that the guard does not ask about are the value itself */
  LEAVES_WIDE,     /* they are those of the type, which leaves other points to try */
  LEAVES_CONSTANT, /* every leaf is a constant */
  N_LEAF_FORMS,
} LeafForm;

typedef struct {
  Typings typings;
  const Rule *rule;
  const ProofEffort *effort;
  Proof *proof;
  Rewriter *rewriter;
  Z3_context z3;
  gint64 deadline;
  guint64 steps;
  guint share; /* a query gets one part in this many of its limits */

  /* The present typing. `after` is NULL if the result is not arithmetic, if it cannot have these
   * types, or if the formula is unsupported. */
  Node *before, *after;
  Node *bindings[MAX_BINDINGS];
  guint n_leaves;
  UnknownLeaf leaves[MAX_LEAVES];
  GHashTable *constants;
  Formula formula;

  /* The instance that is being made from a model. */
  LeafForm form;
  guint n_modelled;
  Point point;
} RuleSolver;

RuleSolver *rule_solver_new(const Prover *prover, const Rule *rule, Proof *proof);
void rule_solver_free(RuleSolver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleSolver, rule_solver_free)

/* FALSE after the last, and once the rule is refuted. */
gboolean rule_solver_next_typing(RuleSolver *solver);
/* Translates the present typing afresh; each begins in ENCODING_MIXED. The first `n_fixed` of its
 * leaves that are bools are the bits of `truths`. */
void rule_solver_encode(RuleSolver *solver, Encoding encoding, guint n_fixed, guint truths);
gboolean rule_solver_is_spent(const RuleSolver *solver);

/* That the guard holds and the pattern is defined, with the facts of all that was translated. */
Z3_ast rule_solver_applies(RuleSolver *solver);
/* `claim`, at values that can be evaluated and that the rule's promise covers. */
Z3_ast rule_solver_narrow(RuleSolver *solver, Z3_ast claim);

typedef enum { ANSWER_NEVER, ANSWER_MODEL, ANSWER_UNKNOWN } Answer;

/* Whether `claim` can be true. If so, the rule is tried there, which adds to the proof. */
Answer rule_solver_ask(RuleSolver *solver, Z3_ast claim);
