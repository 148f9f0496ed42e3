/* What rules match and build, on graphs from the front end and with no built-in rule. */
#include "core/compiler/frontend/frontend.h"
#include "core/ir/text.h"
#include "core/rewrite/rewriter.h"
#include "tests/support/test.h"

#define GIVEN                                                                     \
  "x = Variable('x', -9, 9); y = Variable('y', 0, 5); u = y.cast(dtypes.uint8)\n" \
  "f = x.cast(dtypes.float32); g = y.cast(dtypes.float32); t = Tensor.empty(2, 3)\n"

static Program *parse_kernel(const char *expression) {
  g_autofree char *text = g_strconcat(GIVEN "out = ", expression, NULL);
  g_autoptr(Source) source = source_new("kernel", text);
  g_autoptr(GError) error = NULL;
  Program *program = frontend_parse(source, &error);
  g_assert_no_error(error);
  return program;
}

/* The IR text of a kernel after `rules`. Negated constants are folded, as a result's are. */
static char *rewritten(const char *rules, const char *kernel) {
  g_autoptr(GError) error = NULL;
  g_autoptr(RuleBook) book = rule_book_new(NULL);
  g_assert_true(rule_book_load(book, "tidy", "[tidy]\nnegate: -C => -C", TRUE, NULL));
  rule_book_load(book, "rules", rules, FALSE, &error);
  g_assert_no_error(error);
  g_autoptr(Program) program = parse_kernel(kernel);
  g_autoptr(Rewriter) rewriter = rewriter_new(program->store, book, NULL);
  Node *output = rewriter_run(rewriter, "user", "user", ORDER_POST, program->graph, &error);
  g_assert_no_error(error);
  return ir_text(rewriter_run(rewriter, "tidy", "tidy", ORDER_POST, output, NULL));
}

static void assert_rewrites(const char *rules, const char *before, const char *after) {
  g_autofree char *got = rewritten(rules, before);
  g_autofree char *wanted = rewritten("", after);
  if (!g_str_equal(got, wanted))
    g_error("%s\non %s gives\n%sand not\n%s", rules, before, got, wanted);
}

static void assert_ignores(const char *rules, const char *kernel) {
  assert_rewrites(rules, kernel, kernel);
}

TEST("/rewrite/language/commutative-ops-match-both-ways-even-for-the-guard") {
  assert_rewrites("r: a * C + b => b", "y + 3 * x", "y");
  assert_rewrites("r: a + b => a if a.vmin >= 0", "x + y", "y");
  assert_rewrites("r: (a + b) * b => a", "(x + y) * x", "y");
  assert_ignores("r: C // a => a", "x // 3");
}

TEST("/rewrite/language/a-repeated-name-is-one-node") {
  assert_rewrites("r: a - a => 0", "(x - x) + y", "0 + y");
  assert_ignores("r: a - a => 0", "x - y");
  assert_rewrites("r: _ - _ => 1", "(x - y) * y", "1 * y");
}

TEST("/rewrite/language/literals-match-by-value") {
  assert_rewrites("r: a * 2 => a + a", "f * 2 + (x * 2).float()", "(f + f) + (x + x).float()");
  assert_ignores("r: a + 0 => a", "f + -0.0");
  assert_rewrites("r: a + -0.0 => a", "f + -0.0", "f");
  assert_rewrites("r: a * 0.1 => a", "f * 0.1", "f");
  assert_ignores("r: a * 300 => a", "u * 44");
  assert_rewrites("r: a * float('nan') => a", "f * float('nan')", "f");
}

TEST("/rewrite/language/types-restrict") {
  assert_rewrites("r: (a:unsigned) * 3 => a", "u * 3", "u");
  assert_ignores("r: (a:signed|floating) * 3 => a", "u * 3");
  assert_rewrites("r: (a:signed) * 3 => a", "x * 3", "x");
  assert_ignores("r: (a:sized) * 3 => a", "x * 3");
  assert_rewrites("r: a * 3 => a if a.dtype == dtypes.uint8", "u * 3", "u");
  assert_ignores("r: a * 3 => a if a.dtype == dtypes.uint8", "x * 3");
  assert_rewrites("r: a.cast(dtypes.bool) => a != 0", "x.cast(dtypes.bool)", "x != 0");
}

TEST("/rewrite/language/operators-and-methods-mean-the-front-ends-graphs") {
  const char *const expressions[] = {
      "f - g",
      "-f",
      "f / g",
      "f > g",
      "f >= g",
      "f <= g",
      "f == g",
      "f != g",
      "f ** g",
      "max(f, g)",
      "f.minimum(g)",
      "f.div(g)",
      "f.rsqrt()",
      "f.half()",
      "f.int()",
      "f.exp2()",
      "f.trunc()",
      "f.reciprocal()",
      "f.relu()",
      "f.abs()",
      "f.floor()",
      "f.ceil()",
      "f.exp()",
      "f.log()",
      "f.sigmoid()",
      "f.silu()",
      "f.gelu()",
      "f.cos()",
      "f.tanh()",
      "f.clip(g, 2)",
      "~(f < g)",
      "x <= y",
      "~x",
      "x.abs()",
      "cmod(x, y)",
      "x - 3",
      "-u",
      "u >> 2",
      "where(x < y, f, g)",
      "f.bitcast(dtypes.int32)",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(expressions); i++) {
    const char *expression = expressions[i];
    g_autofree char *as_result =
        g_strdup_printf("r: SINK((x + y).float() + f * g + u.float()) => SINK(%s)", expression);
    assert_rewrites(as_result, "(x + y).float() + f * g + u.float()", expression);
    g_autofree char *as_pattern = g_strdup_printf("r: SINK(%s) => SINK(7.5)", expression);
    assert_rewrites(as_pattern, expression, "Tensor(7.5, dtype=dtypes.float64)");
  }
}

TEST("/rewrite/language/a-result-takes-the-type-and-shape-that-it-replaces") {
  assert_rewrites("r: a * 0 => 0", "t * 0 + t", "Tensor.zeros(2, 3) + t");
  assert_rewrites("r: a.cast(dtypes.float32) * 1 => a", "f * 1", "f");
  assert_rewrites("r: (a + C1) + C2 => a + (C1 + C2)", "(u + 200) + 100", "u + 44");
}

TEST("/rewrite/language/guards-compute-without-overflow") {
  assert_rewrites("r: a * C => a if a.vmax * C > 2 ** 64", "x * 4611686018427387904", "x");
  assert_ignores("r: a * C => a if 1 // (C - 3) == 0 or True", "x * 3");
  assert_rewrites("r: a * C => a if gcd(C, 12) == 4 and not -7 // 2 == -3", "x * 8", "x");
  assert_rewrites("r: a // b => a if a != b and a.dtype == b.dtype", "x // y", "x");
  assert_ignores("r: a + b => a if 0 < a.vmin", "f + g");
}

TEST("/rewrite/language/the-earlier-rule-wins-and-results-are-rewritten-again") {
  assert_rewrites("one: a * 2 => a * 3\ntwo: a * C => a + C", "x * 2", "x + 3");
}

TEST("/rewrite/language/a-file-loads-however-it-is-indented") {
  assert_rewrites(
      "    # first\n    one: a * 2\n        => a + 5\n    two: (a\n      :index) + 5 => a\n",
      "x * 2", "x");
}

TEST("/rewrite/language/errors-name-the-place-and-the-cause") {
  const char *const cases[][2] = {
      {"r: x + 0 -> x", "rules:1:"},
      {"r: x + 0 => z", "rules:1:13: the pattern does not name 'z'"},
      {"\nr: (x:flaot32) + 0 => x", "rules:2:7: this is not a type; did you mean 'float32'?"},
      {"r: LAOD(x) => x", "did you mean 'LOAD'?"},
      {"r: ADD(x) => x", "never has 1 source"},
      {"r: x // y => x if y > 0", "'y' is not a constant; use y.vmin"},
      {"r: x + 0 => x\nr: x * 1 => x", "rules:2:1: rules:1 already has a rule of this name"},
      {"x + 0 => x", "expected a rule"},
      {"[usr]", "did you mean 'user'?"},
      {"r: x + 0 => x\n  @approximate", "needs its bound"},
      {"r: x + 0 => x\n  @approximate inf", "needs its bound"},
      {"r: (x:integer) + y => x.sqrt()", "rules:1:23: this cannot be built for any type"},
      {"r: x & y => y.sin()", "cannot be built for any type"},
      {"r: (x:int32) * 2 => x * 0.5", "a number in the result does not fit its type"},
      {"r: (x:int32) + y => LOAD(x)", "cannot be built for any type"},
      {"r: x + 0 => RANGE(x)", "only a helper can build it"},
      {"r: ~~~~~~~~~~~~~~~~~~~~x => x", "too large"},
      {"r: LAOD => 0", "did you mean 'LOAD'?"},
      {"r: (not x) => x", "rules:1:5: 'not' belongs in a guard"},
      {"r: x @ y => x", "rules:1:6: a pattern cannot use '@'"},
      {"r: x + y => x @ y", "rules:1:15: a rule cannot use '@'"},
      {"r: x[0] => x", "this cannot be part of a pattern"},
      {"r: x + 0 => 'x'", "rules:1:13: this cannot be part of a result"},
      {"r: x + 0 => (x:int32)", "a result uses .cast()"},
      {"r: x + 0 => max(x)", "max takes 2 operands, not 1"},
      {"r: x + 0 => x.cast(3)", "rules:1:20: expected a type"},
      {"r: x + 0 => x if x.size > 0", "rules:1:20: expected vmin, vmax"},
      {"r: x + 0 => x if (x + 1).vmin > 0", "expected a name from the pattern"},
      {"r: x + C => x if LOAD(C)", "a guard computes numbers, and LOAD is not one"},
      {"r: SINK(a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a) => a", "16 sources at most"},
      {"r: x + 0 => x x", "expected 'if' or the end of the rule"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(RuleBook) book = rule_book_new(NULL);
    g_autoptr(GError) error = NULL;
    g_assert_false(rule_book_load(book, "rules", cases[i][0], FALSE, &error));
    assert_contains(error->message, cases[i][1]);
  }
}

static void assert_repetition_refused(const char *start, const char *line, const char *message) {
  enum { LINES = 200000 };
  g_autoptr(GString) text = g_string_new(start);
  for (guint i = 0; i < LINES; i++)
    g_string_append(text, line);
  g_autoptr(RuleBook) book = rule_book_new(NULL);
  g_autoptr(GError) error = NULL;
  g_assert_false(rule_book_load(book, "rules", text->str, FALSE, &error));
  assert_contains(error->message, message);
}

TEST("/rewrite/language/a-long-file-costs-no-more-than-its-size") {
  assert_repetition_refused("r: (\n", "x\n", "rules:3:1: expected ',' or ')'");
  g_autofree char *name = g_strnfill(100000, 'a');
  g_autofree char *start = g_strdup_printf("@given %s = 1\nr: x + 0 => x\n", name);
  assert_repetition_refused(start, "  @example 1\n", "the limit is 64 MiB");
}
