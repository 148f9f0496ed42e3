#include "core/debug/explain/why_not.h"

#include "core/ir/build.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"

#define KERNEL "x = Variable('x', 0, 23); y = Variable('y', 1, 5)\nout = (x // 2) // -3 + y * 7\n"

/* The first encounter about `rule` has this outcome and reason, and marks this part of its text. */
static void assert_explains(const char *rules, const char *options, Node *node, RuleOutcome outcome,
                            const char *reason, const char *marked) {
  g_autoptr(Recipe) recipe = test_recipe(KERNEL, options);
  g_ptr_array_add(recipe->user_rules, text_file_new("mine", rules));
  g_autoptr(GError) error = NULL;
  g_autoptr(WhyNot) answer = why_not(recipe, "rule", node, &error);
  g_assert_no_error(error);
  const Encounter *encounter = g_ptr_array_index(answer->encounters, 0);
  assert_contains(encounter->reason, reason);
  g_assert_cmpint(encounter->outcome, ==, outcome);
  g_autofree char *part =
      g_strndup(answer->text + encounter->span.start, encounter->span.end - encounter->span.start);
  g_assert_cmpstr(part, ==, marked);
}

static Node *product(Store *store) {
  return build_binary_int(store, OP_MUL, build_variable(store, "y", TYPE_INDEX, 1, 5), 7);
}

TEST("/debug/why-not/a-false-guard-comes-with-its-values") {
  assert_explains("rule: (x // C1) // C2 => x // (C1 * C2) if C1 > 0 and C2 > x.vmin", "", NULL,
                  OUTCOME_MISSED, "with x.vmin = 0, C2 = -3", "C2 > x.vmin");
}

TEST("/debug/why-not/marks-the-deepest-failure-in-the-pattern") {
  g_autoptr(Store) store = store_new();
  assert_explains("rule: (x % C1) // -3 => x", "--stop-after user", NULL, OUTCOME_MISSED,
                  "needs the op FLOORMOD", "(x % C1)");
  assert_explains("rule: (a:floating) * 7 => a", "", product(store), OUTCOME_MISSED,
                  "does not take the type index", "a");
  assert_explains("rule: a * 8 => a", "", product(store), OUTCOME_MISSED, "but meets 7", "8");
  assert_explains("rule: a * a => a", "", product(store), OUTCOME_MISSED, "is already", "a");
}

TEST("/debug/why-not/says-why-a-result-was-not-built") {
  g_autoptr(Store) store = store_new();
  assert_explains("rule: a * 7 => a.sqrt()", "", product(store), OUTCOME_MISSED,
                  "does not take operands of these types", "a.sqrt()");
}

TEST("/debug/why-not/names-the-rule-that-won") {
  g_autoptr(Store) store = store_new();
  assert_explains("first: a * 7 => a * 8 - a if a.vmin == 1\nrule: a * 7 => a", "--stop-after user",
                  product(store), OUTCOME_OUTRANKED, "first (mine:1) won", "a * 7");
}

TEST("/debug/why-not/knows-when-the-rule-was-not-running") {
  g_autoptr(Store) store = store_new();
  assert_explains("[threefry]\nrule: a * 7 => a", "--stop-after indices", product(store),
                  OUTCOME_NOT_IN_PASS, "its set, threefry, runs in", "a * 7");
  assert_explains("rule: a * 7 => a\n  @fast_math", "", product(store), OUTCOME_SWITCHED_OFF,
                  "--fast-math", "a * 7");
  assert_explains("rule: a * 7 => a", "", product(store), OUTCOME_FIRED, "at step 1", "a * 7");
}
