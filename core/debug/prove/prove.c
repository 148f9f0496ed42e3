#include "core/debug/prove/methods.h"
#include "core/rewrite/instance.h"

const ProofEffort thorough_proof = {.instances = 8000,
                                    .steps_per_query = 8000000,
                                    .steps_per_rule = 24000000,
                                    .ms_per_query = 4000,
                                    .ms_per_rule = 12000,
                                    .kernel_instances = 300};
const ProofEffort quick_proof = {.instances = 400,
                                 .steps_per_query = 500000,
                                 .steps_per_rule = 500000,
                                 .ms_per_query = 1000,
                                 .ms_per_rule = 3000,
                                 .kernel_instances = 100,
                                 .shares_kernels = TRUE};

const char *proof_verdict_name(ProofVerdict verdict) {
  static const char *const names[N_PROOF_VERDICTS] = {"proved", "tested", "skipped", "vacuous",
                                                      "refuted"};
  return names[verdict];
}

void rule_counterexample_free(RuleCounterexample *counterexample) {
  if (counterexample == NULL)
    return;
  g_free(counterexample->before);
  g_free(counterexample->after);
  g_free(counterexample->inputs);
  g_free(counterexample->expected);
  g_free(counterexample->got);
  g_free(counterexample);
}

void proof_free(Proof *proof) {
  rule_counterexample_free(proof->counterexample);
  g_free(proof->note);
  g_free(proof);
}

Prover *prover_new(RuleBook *book, const Recipe *recipe, const ProofEffort *effort) {
  Prover *prover = g_new(Prover, 1);
  *prover =
      (Prover){book, recipe, effort, example_results_new(), harvests_new(rule_book_size(book))};
  return prover;
}

void prover_free(Prover *prover) {
  g_hash_table_unref(prover->example_results);
  g_ptr_array_unref(prover->harvests);
  g_free(prover);
}

static const char *why_unprovable(const Rule *rule) {
  if (rule->calls_helper)
    return "it calls a helper";
  if (!pattern_is_arithmetic(rule->pattern))
    return "it matches more than arithmetic";
  return result_is_arithmetic(rule) ? NULL : "it builds more than arithmetic";
}

/* NULL if Z3 shows that the rule never changes a value. */
static char *why_unproved(const Prover *prover, const Rule *rule, Proof *proof) {
  const char *obstacle = why_unprovable(rule);
  return obstacle != NULL ? g_strdup(obstacle) : solve_instances(prover, rule, proof);
}

static gboolean needs_examples(const Prover *prover, const Rule *rule, const Proof *proof,
                               gboolean holds) {
  if (holds || proof->is_foreign)
    return proof->instances == 0 && !proof->is_foreign;
  return proof->instances < prover->effort->kernel_instances ||
         !pattern_is_arithmetic(rule->pattern) || !rule->builtin;
}

static Proof *conclude(Proof *proof, ProofVerdict verdict, const char *note) {
  if (proof->verdict != PROOF_REFUTED) {
    proof->verdict = verdict;
    proof->note = g_strdup(note);
  }
  return proof;
}

Proof *prover_judge(Prover *prover, const Rule *rule) {
  Proof *proof = g_new0(Proof, 1);
  proof->verdict = PROOF_TESTED;
  proof->is_foreign = prover->recipe == NULL;
  search_instances(prover, rule, proof);
  const char *never = proof->verdict != PROOF_REFUTED && pattern_is_arithmetic(rule->pattern)
                          ? satisfy_guard(prover, rule, proof)
                          : NULL;
  if (never != NULL || proof->verdict == PROOF_REFUTED)
    return conclude(proof, PROOF_VACUOUS, never);
  g_autofree char *open = why_unproved(prover, rule, proof);
  g_autofree char *failure = needs_examples(prover, rule, proof, open == NULL)
                                 ? judge_examples(prover, rule, proof)
                                 : NULL;
  if (failure != NULL)
    return conclude(proof, PROOF_SKIPPED, failure);
  if (open != NULL && proof->verdict != PROOF_REFUTED && proof->instances > 0 && !proof->is_foreign)
    judge_generated_kernels(prover, rule, proof);
  if (proof->instances == 0)
    return conclude(proof, PROOF_SKIPPED,
                    rule->n_examples > 0
                        ? "it never fired where it could be judged, even on its @example"
                        : "it never fired where it could be judged; give it an @example");
  return conclude(proof, open == NULL ? PROOF_PROVED : PROOF_TESTED, open);
}
