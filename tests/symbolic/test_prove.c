/* The prover, on rules whose verdict is known. */
#include "core/compiler/pipeline/compile.h"
#include "core/debug/prove/methods.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

typedef Proof *(*Method)(Prover *prover, const Rule *rule);

static Proof *judge_by(Method method, const char *body) {
  g_autoptr(Recipe) recipe = recipe_new();
  g_autofree char *text = g_strconcat("tried: ", body, "\n", NULL);
  g_autoptr(GError) error = NULL;
  g_test_message("%s", body);
  g_ptr_array_add(recipe->user_rules, text_file_new("test.rules", text));
  g_autoptr(RuleBook) book = recipe_load_rules(recipe, &error);
  g_assert_no_error(error);
  /* Time must not decide a test, so only the limit on steps counts. */
  ProofEffort effort = {300, 4000000, 4000000, 600000, 600000, 30};
  g_autoptr(Prover) prover = prover_new(book, recipe, &effort);
  return method(prover, rule_book_find(book, "tried", NULL));
}

static Proof *by_solver_alone(Prover *prover, const Rule *rule) {
  Proof *proof = g_new0(Proof, 1);
  proof->verdict = PROOF_TESTED;
  g_free(solve_instances(prover, rule, proof));
  return proof;
}

static void assert_verdicts(Method method, const char *const *rules, gsize count,
                            const char *verdict) {
  for (gsize i = 0; i < count; i++) {
    g_autoptr(Proof) proof = judge_by(method, rules[i]);
    g_assert_cmpstr(proof_verdict_name(proof->verdict), ==, verdict);
    g_assert_true((proof->counterexample != NULL) == (proof->verdict == PROOF_REFUTED));
  }
}

TEST("/prove/sound-rules-are-proved") {
  static const char *const rules[] = {
      "(x:integer) * C1 + x * C2 => x * (C1 + C2)",
      "((x:index) // 4) * 4 + x % 4 => x",
      "(x:index) % 8 => x & 7",
      "cdiv((x:int8), 4) => x >> 2 if x.vmin >= 0",
      "(x:uint8) + C1 < C2 => x < C2 - C1 if C1 <= C2 and x.vmax + C1 <= 255",
      "max((x:floating), y) => max(y, x)",
      "(x:float16) * 2 => x + x",
      "(x:fp8e4m3) * 2 => x + x",
      "(x:floating).sin() * 1 => x.sin()",
      "(x:index) + y => x.vmin + y if x.vmin == x.vmax",
      "(x:int32) - y => 0 if x == y",
      "(x:int32) * 2 => x + x\n  @reordered",
      "(x:int32) * 2 => x + x if x.lanes == 8",
      "(x:index) * C => x * 123457 if C * 13 == 1604941",
      "(x:index) // y => where(y != 0, x // y, 0)",
      "s * (s := (a:int32) + b) => s * a + s * b",
      "(x:index) * C => x if not C != 1",
      "RANGE(n) < n => True",
      "(op := ADD|MUL)(op((x:integer), C1), C2) => op(x, op(C1, C2))",
      "(op := UNARY)(where(c, x, y)) => where(c, op(x), op(y))",
      "(x:uint8) * C => x << log2(C) if power_of_two(C)",
      ("(x:uint8) // C => (x.cast(dtypes.uint32) * magic >> shift).cast(dtypes.uint8)\n"
       "  let shift = 8 + bit_length(C - 1)\n  let magic = 2**shift // C + 1\n  if 0 < C < 16"),
      "(x:int32).cast(dtypes.int8).cast(dtypes.int32) => x if fits(x, dtypes.int8)",
      "max((x:index), y) => (x if x.vmin >= y.vmax else max(y, x) + 0)",
      "(x:int64) % y + x // y * y => x",
      "((x:int32) * 2 or x + x) => x << 1",
      "(x:int32) * 2 => x + x if x.uses == 1 and not target.has_threads",
      "(x:index) * C * C => x if abs(C) == 1",
      "(x:index) + C => x if ~C == -1",
      "(x:index) * C => x * 2 if -C == -2",
      "(x:index) // y => 0 if x.vmin >= 0 and x.vmax < y.vmin",
  };
  assert_verdicts(prover_judge, rules, G_N_ELEMENTS(rules), "proved");
}

/* Each is wrong in one corner of the semantics, which the formulas must therefore get right. */
static const char *const wrong_rules[] = {
    "(x:index) // C => cdiv(x, C)",
    "(x:int16) % C => cmod(x, C) if x.vmin >= 0",
    "(x:integer) + 1 < x => False",
    "(x:uint8) * 2 // 2 => x",
    "(x:int8) >> C => x >> (C & 7)",
    "(x:index) * 0 => x // x - 1",
    "(x:floating) + 0 => x",
    "max((x:float32), y) => where(x < y, y, x) if x.lanes == 1",
    "min((x:float64), 0) => where(x < 0, x, where(x != x, x, 0))",
    "(x:float32).cast(dtypes.float16).cast(dtypes.float32) => x",
    "(x:fp8e5m2) * 2 == float(\"inf\") => 30000 < x",
    "(x:int32).cast(dtypes.int64) < 0 => False if x.vmax < 5",
    "(x:index) < C => True if x.vmin < C",
    "(x:bool) + y => x ^ y",
    "where((y:int8) != 0, x // y, 5) => x // y",
    "(x:int32) * 4 => x * x.lanes if x.lanes > 3",
    "(x:float32).bitcast(dtypes.uint32) * 5 == 77 => False",
    "(x:index) * C => x if C >> 8 == 4660 and C & 255 == 86",
    "(x:index) * C => x if abs(C) == 1",
    "(x:index) + C => x if ~C == 0",
    "(op := ADD|MUL)(op((x:int8), C1), C2) => op(x, C1 + C2)",
    "(op := MAX|FLOORDIV)((x:int8), y) => op(y, x)",
    "(x:uint8) * C => x << bit_length(C) if power_of_two(C)",
    "(x:uint8) // C => (x.cast(dtypes.uint32) * (2**8 // C + 1) >> 8).cast(dtypes.uint8) if C > 0",
    "(x:int32).cast(dtypes.int8).cast(dtypes.int32) => x if fits(x, dtypes.uint8)",
    "max((x:index), y) => (x if x.vmax >= y.vmax else y)",
    "(x:int8) * C => (x * (1000 // C) if C > 100 else x * (C + (C == 3).cast(x.dtype))) if C < 100",
    "(x:int32) // y * y => x",
    "((x:int32) * 2 or x + 2) => x << 1",
    "(x:int32) * 2 => x if x.uses == 1",
    "(x:index) & y => x | y",
    "((n := (a:int8) + b) or (n := a * b)) + 0 => a + b",
    "(x:int8) + y => (x if 0.5 else x + y)",
    "RANGE(n) < RANGE(n) => False",
    "where(c, (x:float32), y).bitcast(dtypes.int32) => x.bitcast(dtypes.int32)",
    "(x:floating) < C => False if x.vmin >= C or C != C or C < 0",
};

TEST("/prove/the-solver-refutes") {
  assert_verdicts(by_solver_alone, wrong_rules, G_N_ELEMENTS(wrong_rules), "refuted");
}

TEST("/prove/what-only-one-method-finds") {
  static const char *const rules[] = {
      "(x:uint32) * 2654435761 == 77 => False",
      "(x:floating).sin().sin() => x.sin()",
      "(x:float32) / 3 => x * 0.3333\n  @approximate 4",
      "(x:index) & C => x if C > 0",
      "(x:index) << C >> C => x",
      "(x:int32) * 2 => x if x.lanes > 1",
      "(x:int32) + (y := C1 * C2) => fold_constants(y)",
      "GEP(VECTORIZE(a, ...)) => a",
      "(x:int32) + (y := C1 * C2) => fold_constants(y) if C1 * 31 == 38271577",
      "(x:index) & y => x & y & 0xFFFFFFFFFF if x.vmin >= 0",
      "CAT(a, b) => CAT(b, a)",
      "SPECIAL(n) < C => True if C >= n.vmax - 1",
      "LOAD(INDEX(b, i, g), other) => LOAD(INDEX(b, i, g))",
      "STORE(address, C) => STORE(address, 1) if C > 1\n  @example Tensor.full((4,), 5.0)",
      "(pick := GEP)((op := ADD|FDIV)(x, y)) => op(pick(y), pick(x))",
      /* These two are right on their own example, and wrong on kernels like it. */
      "STORE(address, C) => STORE(address, 5) if C > 1\n  @example Tensor.full((4,), 5.0)",
      ("(sum := REDUCE)((x:int32) * C, loops := ...) => sum(x, *loops) * C\n"
       "  @example (Tensor.empty(4, 8, dtype=dtypes.int32) * 3).sum(1)"),
  };
  assert_verdicts(prover_judge, rules, G_N_ELEMENTS(rules), "refuted");
}

TEST("/prove/helpers-structure-and-bounds-are-only-tested") {
  static const char *const rules[] = {
      "(x:index) + _ => sort_sum(root)",
      "(x:float32) / 3 => x * (1 / 3)\n  @approximate 2",
      "where(g, LOAD(INDEX(b, i, g)), y) => LOAD(INDEX(b, i, g), y)",
      "LOAD(address) * 1 => LOAD(address)\n  @example Tensor.empty(4) * 1",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
    g_autoptr(Proof) proof = judge_by(prover_judge, rules[i]);
    g_assert_cmpint(proof->verdict, ==, PROOF_TESTED);
    g_assert_cmpuint(proof->instances, >, 0);
  }
}

TEST("/prove/what-the-solver-cannot-see-is-never-proved") {
  static const char *const rules[] = {
      "(n:int8) * ((n := a + b) or (n := a * b)) => n * (a + b)",
      "(x:int8) + y => (x if x.uses == 77 else y + x + 0)",
      "(x:int8) + y => (x if x.op == LOAD else y + x + 0)",
      "(x:int8) + y => (x if x.ndim == 3 else y + x + 0)",
      "(x:int8) + y => (x if len(x.src) == 3 else y + x + 0)",
      "(x:index) & y => x & y & (target.has_threads - 1)",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
    g_autoptr(Proof) proof = judge_by(prover_judge, rules[i]);
    g_assert_cmpint(proof->verdict, !=, PROOF_PROVED);
  }
}

TEST("/prove/a-rule-about-memory-gets-generated-instances") {
  g_autoptr(Proof) proof = judge_by(
      prover_judge,
      "STORE(address, x * x) => STORE(address, -x * -x * 1) if x.op == LOAD\n  @example a = Tensor.empty(4, 6); a * a");
  g_assert_cmpint(proof->verdict, ==, PROOF_TESTED);
  g_assert_cmpuint(proof->instances, >=, 20);
}

TEST("/prove/a-mark-excuses-no-more-than-it-says") {
  static const char *const rules[] = {
      "(x:float32).trunc() => x\n  @reordered",
      "(x:fp8e4m3).trunc() => x\n  @fast_math",
      "(x:float32).trunc() => x\n  @contextual",
      "(x:float32).trunc() => x\n  @approximate 100",
      "(x:float32) * 1.0001 => x\n  @reordered",
      "(x:float32) + y => (x + y).cast(dtypes.float16)\n  @reordered",
      "(x:floating) < y => x <= y\n  @reordered",
      "min((x:float32), 1e30) => x\n  @reordered",
      "((x:floating) * y).log2() => x.log2() + y.log2()\n  @fast_math",
      "(x:float32) * 2 => float(\"nan\")\n  @fast_math",
      "(x:int32) * 2 => x + 1\n  @approximate 1000000",
      "(x:int32) + 0 => x.cast(dtypes.float32).cast(dtypes.int32)\n  @reordered",
      "(x:uint32) * 2654435761 == 77 => False\n  @fast_math",
  };
  assert_verdicts(prover_judge, rules, G_N_ELEMENTS(rules), "refuted");
}

static Proof *by_search_alone(Prover *prover, const Rule *rule) {
  Proof *proof = g_new0(Proof, 1);
  proof->verdict = PROOF_TESTED;
  search_instances(prover, rule, proof);
  g_assert_cmpuint(proof->instances, >, 0);
  return proof;
}

TEST("/prove/a-mark-excuses-what-it-says") {
  static const char *const rules[] = {
      "((x:floating) + y) + z => x + (y + z)\n  @reordered",
      "((x:floating) * y) * z => x * (y * z)\n  @reordered",
      "((x:floating) + C1) * C2 + C3 => x * C2 + (C1 * C2 + C3)\n  @reordered",
      "(x:floating) + y < z => x < z - y\n  @reordered",
      "(x:floating) / 3 => x * (1 / 3)\n  @reordered",
      "(x:floating).exp2() * y.exp2() => (x + y).exp2()\n  @fast_math",
      "(x:floating) - x => 0\n  @fast_math",
      "min((x:float32), 1e30) => x\n  @fast_math",
  };
  assert_verdicts(by_search_alone, rules, G_N_ELEMENTS(rules), "tested");
}

TEST("/prove/a-rule-that-cannot-fire-is-vacuous") {
  static const char *const rules[] = {
      "(x:index) * C => x * -C if gcd(C, 3) == 4",
      "(x:int8) * C => x if C > 200",
      "(x:int32) + (y:float32) => x",
      "(x:uint8) * 300 => x",
      "(x:int32) // y => root",
      "(x:int32) // 0 => x",
      "(x:int32|float32) + y => x.sqrt() if x.dtype == dtypes.int32",
      "(x:int32 & scalar) + y => x if x.lanes > 1",
      "(x:index) + C => sort_sum(root) if C > 0 and C < 0",
      "(x:float32) * C => x if C > 1 and C < 0\n  @fast_math",
  };
  assert_verdicts(prover_judge, rules, G_N_ELEMENTS(rules), "vacuous");
}

TEST("/prove/command-says-what-it-did-not-judge") {
  static const char *const cases[][2] = {
      {"r: (x:index) * C => x if C > 0 and C < 0\n", "vacuous  r (r.rules:1; "},
      {"r: STORE(a, 77) => NOOP\n", "skipped  r (r.rules:1; it never fired"},
      {"r: SPECIAL(n) < n => True\n  @example Tensor.emty(4)\n", "its @example does not compile"},
  };
  g_autoptr(Sandbox) sandbox = sandbox_new();
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    sandbox_write(sandbox, "r.rules", cases[i][0]);
    sandbox_run(sandbox, 4, "uopviz --prove r.rules");
    assert_contains(sandbox->out, cases[i][1]);
  }
}

TEST("/prove/command") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "r.rules",
                "right: (x:index) * 2 => x + x\n"
                "wrong: (x:uint8) + 1 < x => False\n"
                "loose: (x:float32) * 0 => 0\n  @fast_math\n");
  sandbox_run(sandbox, 1, "uopviz --prove r.rules");
  assert_contains(sandbox->out,
                  "proved   right\nrefuted  wrong (r.rules:2)\n  with    x = 255 (uint8");
  assert_contains(sandbox->out, "1 proved, 1 tested, 0 skipped, 0 vacuous, 1 refuted");
  sandbox_write(sandbox, "empty.rules", "# Nothing yet.\n");
  sandbox_run(sandbox, 2, "uopviz --prove empty.rules");
  assert_contains(sandbox->err, "empty.rules holds no rule");
}

TEST("/prove/no-built-in-rule-is-refuted") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "uopviz --prove --json");
  g_autoptr(JsonObject) report = sandbox_json(sandbox);
  g_assert_cmpint(json_object_get_int_member(report, "refuted"), ==, 0);
  g_assert_cmpint(json_object_get_int_member(report, "proved"), >=, 110);
  g_assert_cmpint(json_object_get_int_member(report, "vacuous"), ==, 0);
  JsonArray *rules = json_object_get_array_member(report, "rules");
  guint n_seldom = 0;
  for (guint i = 0; i < json_array_get_length(rules); i++) {
    JsonObject *rule = json_array_get_object_element(rules, i);
    n_seldom += g_str_equal(json_object_get_string_member(rule, "verdict"), "tested") &&
                json_object_get_int_member(rule, "instances") < 100;
  }
  g_assert_cmpuint(n_seldom, <=, 30);
}
