/* The three ways to try a rule. Each adds to the proof, and stops once the rule is refuted. */
#pragma once

#include "core/debug/prove/prove.h"

struct Prover {
  RuleBook *book;
  const Recipe *recipe;
  const ProofEffort *effort;
  GHashTable *hearings; /* many rules share an example, so what it showed is kept, by its text */
};

void search_instances(const Prover *prover, const Rule *rule, Proof *proof);
/* Makes the verdict `proved`, or else says in the note what stayed open. */
void solve_instances(const Prover *prover, const Rule *rule, Proof *proof);

GHashTable *hearings_new(void);
void judge_examples(const Prover *prover, const Rule *rule, Proof *proof);
