/* The ways to try a rule. Each adds to the proof, and stops once the rule is refuted. */
#pragma once

#include "core/debug/prove/fired_rule.h"

struct Prover {
  RuleBook *book;
  const Recipe *recipe;
  const ProofEffort *effort;
  GHashTable
      *example_results; /* many rules share an example, so what it showed is kept, by its text */
};

void search_instances(const Prover *prover, const Rule *rule, Proof *proof);
/* Many more points of one instance. */
void search_points(const FiredRule *fired, Proof *proof);

/* These two take a rule whose pattern is arithmetic. The first tries instances that Z3 finds to
 * pass the guard; if it shows that the rule never fires, it gives the reason. The second gives what
 * stayed open, or NULL if the two sides are always the same. */
const char *satisfy_guard(const Prover *prover, const Rule *rule, Proof *proof);
char *solve_instances(const Prover *prover, const Rule *rule, Proof *proof);

GHashTable *example_results_new(void);
/* Gives NULL, or why one of the rule's own examples could not be judged. */
char *judge_examples(const Prover *prover, const Rule *rule, Proof *proof);
