#include "core/debug/prove/instance.h"
#include "core/debug/prove/methods.h"

/* A rule that the search made fire less often than this is judged on its examples too. */
enum { FEW_INSTANCES = 50 };

const ProofEffort thorough_proof = {.instances = 8000,
                                    .steps_per_query = 8000000,
                                    .steps_per_rule = 24000000,
                                    .ms_per_query = 4000,
                                    .ms_per_rule = 12000};
const ProofEffort quick_proof = {.instances = 400,
                                 .steps_per_query = 500000,
                                 .steps_per_rule = 500000,
                                 .ms_per_query = 1000,
                                 .ms_per_rule = 3000};

const char *proof_verdict_name(ProofVerdict verdict) {
  static const char *const names[N_PROOF_VERDICTS] = {"proved", "tested", "skipped", "refuted"};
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
  *prover = (Prover){book, recipe, effort, hearings_new()};
  return prover;
}

void prover_free(Prover *prover) {
  g_hash_table_unref(prover->hearings);
  g_free(prover);
}

static const char *why_unprovable(const Rule *rule) {
  if (rule->promise == PROMISE_CONTEXTUAL)
    return "it is right only as part of its pass";
  if (rule->calls_helper)
    return "it calls a helper";
  if (!pattern_is_arithmetic(rule->pattern))
    return "it matches more than arithmetic";
  return rule->promise != PROMISE_EXACT ? "it is judged by its bound" : NULL;
}

Proof *prover_judge(Prover *prover, const Rule *rule) {
  Proof *proof = g_new0(Proof, 1);
  proof->verdict = rule->promise == PROMISE_FAST_MATH ? PROOF_SKIPPED : PROOF_TESTED;
  if (proof->verdict == PROOF_SKIPPED)
    return proof;
  const char *obstacle = why_unprovable(rule);
  if (rule->promise != PROMISE_CONTEXTUAL)
    search_instances(prover, rule, proof);
  if (proof->verdict == PROOF_TESTED && obstacle == NULL)
    solve_instances(prover, rule, proof);
  if (proof->verdict == PROOF_TESTED &&
      (proof->instances < FEW_INSTANCES || !pattern_is_arithmetic(rule->pattern)))
    judge_examples(prover, rule, proof);
  if (proof->verdict == PROOF_TESTED && obstacle != NULL)
    proof->note = g_strdup(obstacle);
  return proof;
}
