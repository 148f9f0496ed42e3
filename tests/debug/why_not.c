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
  g_autoptr(WhyNot) answer = why_not(recipe, "rule", node, TRACE_NONE, &error);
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

TEST("/debug/why-not/shows-the-values-of-lets-lists-and-properties") {
  g_autoptr(Store) store = store_new();
  const char *const cases[][3] = {
      {"rule: (op := BINARY)(a, C) => a if op in DIVISION", "with op = MUL", "op in DIVISION"},
      {"rule: a * C => a\n let n = bit_length(C)\n if n > 3", "with C = 7, n = 3", "n > 3"},
      {"rule: a * C => a if power_of_two(C)", "with C = 7", "power_of_two(C)"},
      {"rule: a * C => a if a.uses > 1", "with a.uses = 1", "a.uses > 1"},
      {"rule: MUL(rest := ...) => rest[0] if all(x.vmin > 1 for x in rest)", "with rest = [y, 7]",
       "all(x.vmin > 1 for x in rest)"},
      {"rule: a * C => a if 0 in root.axes", "this op has no axes", "0 in root.axes"},
      {"rule: a * C => a if target.uses_images", "target.uses_images = 0", "target.uses_images"},
      {"rule: a * C => a * big\n let big = 2**70 // C", "big = 168655945816773043346: a number",
       "a * big"},
      {"rule: a * C => root.src[2]", "no item at that position", "root.src[2]"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_explains(cases[i][0], "--stop-after user", product(store), OUTCOME_MISSED, cases[i][1],
                    cases[i][2]);
  assert_explains("rule: (op := ADD|MUL)(op(a, 7), b) => a", "--stop-after user", NULL,
                  OUTCOME_MISSED, "`op` is already this rule's ADD", "op(a, 7)");
}

TEST("/debug/why-not/a-type-alone-in-the-way-is-the-nearest-miss") {
  assert_explains("rule: (a:int32) // -3 => a", "--stop-after user", NULL, OUTCOME_MISSED,
                  "does not take the type index", "a");
  g_autoptr(Recipe) recipe =
      test_recipe("out = (Tensor.empty(8, 12, dtype=dtypes.int32).T * 2 + 7).sum(1)", "");
  g_ptr_array_add(recipe->user_rules, text_file_new("mine", "rule: (x:index) * 2 => x + x"));
  g_autoptr(WhyNot) answer = why_not(recipe, "rule", NULL, TRACE_NONE, NULL);
  assert_contains(((const Encounter *)answer->encounters->pdata[0])->reason, "the type int32");
  assert_contains(((const Encounter *)answer->encounters->pdata[1])->reason,
                  "needs the constant 2");
}

TEST("/debug/why-not/can-be-narrowed-to-a-kernel") {
  g_autoptr(Recipe) recipe =
      test_recipe("out = (Tensor.empty(4) * 5).contiguous() * 6", "--opt none");
  g_ptr_array_add(recipe->user_rules,
                  text_file_new("mine", "rule: (x:floating) * C => x if C < 0"));
  for (guint32 kernel = 0; kernel < 2; kernel++) {
    g_autoptr(WhyNot) answer = why_not(recipe, "rule", NULL, kernel, NULL);
    g_assert_cmpuint(answer->encounters->len, >, 0);
    for (guint i = 0; i < answer->encounters->len; i++)
      g_assert_null(strstr(((const Encounter *)answer->encounters->pdata[i])->reason,
                           kernel == 0 ? "C = 6" : "C = 5"));
  }
}
