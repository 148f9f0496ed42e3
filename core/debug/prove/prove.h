/* Decides whether a rule keeps its promise for everything that it matches.
 *
 * The rule is run on random instances of its pattern (search.c), and on instances that Z3 finds to
 * pass its guard (satisfy.c). Z3 is then asked whether the sides can differ at all (solve.c). A
 * rule about structure is judged on its examples (examples.c), and on kernels that are generated
 * from them (kernels.c, variants.c). Only Z3 can prove a rule, and only
 * running it can refute one. */
#pragma once

#include "core/program/recipe.h"
#include "core/rewrite/book.h"

typedef enum {
  PROOF_PROVED,  /* it was seen to fire, and Z3 showed that it never changes a value */
  PROOF_TESTED,  /* right on every firing that was judged, of which there was at least one */
  PROOF_SKIPPED, /* no firing could be judged */
  PROOF_VACUOUS, /* shown never to fire */
  PROOF_REFUTED,
  N_PROOF_VERDICTS
} ProofVerdict;

const char *proof_verdict_name(ProofVerdict verdict);

/* Always found or confirmed by running the rule and evaluating both sides. */
typedef struct {
  char *before, *after; /* the expression, and what the rule made of it */
  char *inputs;         /* the values of its variables, with their types and bounds */
  char *expected, *got;
} RuleCounterexample;

/* Takes NULL too. */
void rule_counterexample_free(RuleCounterexample *counterexample);

typedef struct {
  ProofVerdict verdict;
  guint instances; /* firings that were evaluated */
  char *note;      /* why it is neither proved nor refuted */
  RuleCounterexample *counterexample;
  gboolean is_foreign; /* the rule is another compiler's, and owes nothing where C would not */
} Proof;

void proof_free(Proof *proof);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proof, proof_free)

/* The limits for one rule. Z3's steps do not depend on the machine; the times back them up. */
typedef struct {
  guint instances;
  guint steps_per_query, steps_per_rule;
  guint ms_per_query, ms_per_rule;
  guint kernel_instances; /* to seek in generated kernels, where the search gives fewer */
  gboolean
      shares_kernels; /* the rules are judged in order, so each keeps what it finds of later ones */
} ProofEffort;

/* For the few rules of a file, and for the hundreds that are built in. */
extern const ProofEffort thorough_proof, quick_proof;

typedef struct Prover Prover;

/* `book` is that of `recipe`, with whose rule files examples are compiled. All three must outlive
 * the prover. Without a recipe, the rules restate another compiler's, and no kernel is compiled. */
Prover *prover_new(RuleBook *book, const Recipe *recipe, const ProofEffort *effort);
void prover_free(Prover *prover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prover, prover_free)

Proof *prover_judge(Prover *prover, const Rule *rule);
