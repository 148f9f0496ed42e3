/* The ways to try a rule. Each adds to the proof, and stops once the rule is refuted. */
#pragma once

#include "core/debug/prove/fired_rule.h"

struct Prover {
  RuleBook *book;
  const Recipe *recipe;
  const ProofEffort *effort;
  GHashTable
      *example_results; /* many rules share an example, so what it showed is kept, by its text */
  GPtrArray *harvests;  /* by rule: what generated kernels have shown of it so far */
};

void search_instances(const Prover *prover, const Rule *rule, Proof *proof);
/* Many more points of one instance. */
void search_points(const FiredRule *fired, Proof *proof);

/* These two take a rule whose pattern is arithmetic. The first tries instances that Z3 finds to
 * pass the guard; if it shows that the rule never fires, it gives the reason. The second gives what
 * stayed open, or NULL if the two sides are always the same. */
const char *satisfy_guard(const Prover *prover, const Rule *rule, Proof *proof);
char *solve_instances(const Prover *prover, const Rule *rule, Proof *proof);

GPtrArray *harvests_new(guint n_rules);
/* Judges the rule's firings in kernels that are like its examples. */
void judge_generated_kernels(const Prover *prover, const Rule *rule, Proof *proof);

GHashTable *example_results_new(void);
/* The rule's own examples and any stock kernels that it is tried on, until this gives NULL. */
const Example *example_of(const Rule *rule, guint position);
Recipe *example_recipe_for(const Prover *prover, const Rule *rule, const Example *example,
                           GError **error);
/* Bisects one. Gives NULL, or why it did not compile. */
const char *judge_example(const Prover *prover, const Rule *rule, const Example *example,
                          Proof *proof);
/* Gives NULL, or why one of the rule's own examples could not be judged. */
char *judge_examples(const Prover *prover, const Rule *rule, Proof *proof);
