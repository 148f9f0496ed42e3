#include "core/debug/prove/restated.h"

#include <string.h>

/* A rule of many cases shares its instances among them. */
enum { FEWEST_INSTANCES = 100 };

/* NULL if our language cannot say it. */
static Proof *judge_text(const char *text, const ProofEffort *effort) {
  g_autoptr(RuleBook) book = rule_book_new(NULL);
  if (!rule_book_load(book, "restated", text, FALSE, NULL))
    return NULL;
  g_autoptr(Prover) prover = prover_new(book, NULL, effort);
  return prover_judge(prover, rule_book_rule(book, 0));
}

static Proof *judge_case(const RuleCase *restated, const ProofEffort *effort) {
  Proof *proof = judge_text(restated->text, effort);
  if (proof == NULL || proof->verdict != PROOF_REFUTED || restated->within_types == NULL)
    return proof;
  proof_free(proof);
  proof = judge_text(restated->within_types, effort);
  if (proof != NULL && proof->verdict != PROOF_REFUTED) {
    proof->verdict = PROOF_TESTED;
    g_free(proof->note);
    proof->note = g_strdup(
        "it is wrong if a constant that it computes wraps, and was not found wrong otherwise");
  }
  return proof;
}

static void replace(char **text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  g_autofree char *old = *text;
  *text = g_regex_replace_literal(regex, old, -1, 0, replacement, 0, NULL);
}

static void name_poison(RuleCounterexample *found) {
  const char *poison = "CAST\\(\\((" POISON_NAME "|-?\\d+) // 0\\)\\)";
  replace(&found->before, poison, "Invalid");
  replace(&found->after, poison, "Invalid");
  replace(&found->inputs, "^" POISON_NAME " = [^)]*\\)(, )?|, " POISON_NAME " = [^)]*\\)", "");
  if (strstr(found->after, "Invalid") != NULL)
    replace(&found->got, "^a division by zero$", "undefined");
}

static void leave_open(Proof *whole, const char *note) {
  if (whole->note == NULL)
    whole->note = g_strdup(note);
}

Proof *judge_restatement(const Restatement *restatement, const ProofEffort *effort,
                         gboolean *is_read) {
  Proof *whole = g_new0(Proof, 1);
  guint count = restatement->cases->len;
  ProofEffort share = *effort;
  share.instances = MAX(effort->instances / MAX(count, 1), FEWEST_INSTANCES);
  *is_read = restatement->owes_nothing && restatement->gap == NULL;
  leave_open(whole, restatement->gap);
  for (guint i = 0; i < count && whole->counterexample == NULL; i++) {
    g_autoptr(Proof) proof = judge_case(&g_array_index(restatement->cases, RuleCase, i), &share);
    *is_read |= proof != NULL;
    if (proof == NULL || proof->verdict != PROOF_PROVED)
      leave_open(whole, proof == NULL ? "our rule language cannot say it"
                        : proof->verdict == PROOF_TESTED
                            ? proof->note
                            : "it has a case that never fired where it could be judged");
    whole->instances += proof != NULL ? proof->instances : 0;
    whole->counterexample = proof != NULL ? g_steal_pointer(&proof->counterexample) : NULL;
  }
  if (whole->counterexample != NULL) {
    g_clear_pointer(&whole->note, g_free);
    name_poison(whole->counterexample);
  }
  whole->verdict = whole->counterexample != NULL ? PROOF_REFUTED
                   : whole->note == NULL         ? PROOF_PROVED
                   : whole->instances > 0        ? PROOF_TESTED
                                                 : PROOF_SKIPPED;
  return whole;
}
