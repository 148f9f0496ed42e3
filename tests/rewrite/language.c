/* Rules that are generated. Those that are written out are in tests/cases/rewrite. */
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
