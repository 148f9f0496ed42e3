#include "core/syntax/parser.h"

#include "tests/support/test.h"

/* Prefix notation, which leaves no doubt about grouping. */
static void print_tree(GString *out, const Expr *expr) {
  static const char *const LABELS[] = {
      [EXPR_NONE] = "None",   [EXPR_ELLIPSIS] = "...", [EXPR_CALL] = "call",
      [EXPR_STARRED] = "*",   [EXPR_SUBSCRIPT] = "at", [EXPR_SLICE] = "slice",
      [EXPR_TUPLE] = "tuple", [EXPR_LIST] = "list",    [EXPR_TYPED] = ":",
      [EXPR_NAMED] = NULL,
  };
  g_string_append(out, expr->n_items > 0 ? "(" : "");
  if (expr->kind == EXPR_INTEGER || expr->kind == EXPR_BOOL)
    wide_append(out, expr->integer);
  else if (expr->kind == EXPR_FLOAT)
    g_string_append_printf(out, "%gf", expr->number);
  else if (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY)
    g_string_append(out, operator_text(expr->op));
  else
    g_string_append(out, expr->text != NULL ? expr->text : LABELS[expr->kind]);
  for (guint i = 0; i < expr->n_items; i++)
    print_tree(g_string_append_c(out, ' '), expr->items[i]);
  g_string_append(out, expr->n_items > 0 ? ")" : "");
}

/* The tree, or the error's message. */
static char *parse(const char *text, Grammar grammar) {
  g_autoptr(Source) source = source_new("k", text);
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Parser) parser = parser_new(source, (Span){0, source->length}, grammar, arena);
  g_autoptr(GError) error = NULL;
  const Expr *expr = parse_expression_list(parser, &error);
  if (expr == NULL)
    return g_strdup(error->message);
  GString *out = g_string_new(NULL);
  print_tree(out, expr);
  return g_string_free(out, FALSE);
}

static void assert_trees(const char *const cases[][2], gsize count, Grammar grammar) {
  for (gsize i = 0; i < count; i++) {
    g_autofree char *tree = parse(cases[i][0], grammar);
    g_assert_cmpstr(tree, ==, cases[i][1]);
  }
}

TEST("/syntax/parser/precedence") {
  static const char *const CASES[][2] = {
      {"a - b - c * d", "(- (- a b) (* c d))"},
      {"-a ** -b ** c", "(- (** a (- (** b c))))"},
      {"a | b ^ c & d << e + f @ g", "(| a (^ b (& c (<< d (+ e (@ f g))))))"},
      {"not a < b | c and d or e", "(or (and (not (< a (| b c))) d) e)"},
      {"a < b <= c", "(and (< a b) (<= b c))"},
      {"(a < b) < c", "(< (< a b) c)"},
      {"~a.b(c, *d, e=1)[0] // 2", "(// (~ (at (call (b a) c (* d) (e 1)) 0)) 2)"},
      {"a[::-1, ..., None, 1:]",
       "(at a (tuple (slice None None (- 1)) ... None (slice 1 None None)))"},
      {"(a), (b,), [c], ()", "(tuple a (tuple b) (list c) tuple)"},
      {"f(a, # one\n b,\n) + \\\n größe\n+ c", "(+ (call f a b) größe)"},
  };
  assert_trees(CASES, G_N_ELEMENTS(CASES), GRAMMAR_KERNEL);
}

TEST("/syntax/parser/literals") {
  static const char *const CASES[][2] = {
      {"0xfe, 0o17, 0B1_01, 1_000, 00, True", "(tuple 254 15 5 1000 0 1)"},
      {"0xe+1", "(+ 14 1)"},
      {"18446744073709551615", "18446744073709551615"},
      {"2., .5, 1e3, 1_0.5E-1", "(tuple 2f 0.5f 1000f 1.05f)"},
      {"'a\\x41\\u00e9\\101\\q' r'\\n' \"\"\"x\"\ny\"\"\"", "aAéA\\q\\nx\"\ny"},
  };
  assert_trees(CASES, G_N_ELEMENTS(CASES), GRAMMAR_KERNEL);
}

TEST("/syntax/parser/rules") {
  static const char *const CASES[][2] = {
      {"(a + b:index|bool)\n * c => d", "(* (: (+ a b) (| index bool)) c)"},
      {"F(x:int32, n := y + 1, *G(z), ...) if q",
       "(call F (: x int32) (n (+ y 1)) (* (call G z)) ...)"},
  };
  assert_trees(CASES, G_N_ELEMENTS(CASES), GRAMMAR_RULE);
}

TEST("/syntax/parser/errors") {
  static const char *const CASES[][2] = {
      {"a + * b", "k:1:5: expected a value, found '*'\n  a + * b\n      ^"},
      {"f(a, b\nc = 1", "k:1:2: this '(' is never closed"},
      {"[i for i in x]", "k:1:4: loops and comprehensions are not supported"},
      {"é + 'open", "k:1:5: this string is never closed"},
      {"a + \ufffd", "k:1:5: this byte is not UTF-8"},
      {"f('\ufffd')", "k:1:3: this string has a byte that is not UTF-8"},
      {"“x”", "typographic quote"},
      {"1__0", "not a valid number"},
      {"3j", "not a valid number"},
      {"017", "octal"},
      {"0x1_0000_0000_0000_0000_0000_0000_0000_0000", "too large"},
      {"(a:int32)", "expected ',' or ')', found ':'"},
      {"a < (b < c < d) < e", "nested too deeply"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *message = parse(CASES[i][0], GRAMMAR_KERNEL);
    assert_contains(message, CASES[i][1]);
  }
}

static char *parse_repeated(const char *piece, guint count) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    g_string_append(text, piece);
  return parse(g_string_append_c(text, 'a')->str, GRAMMAR_KERNEL);
}

TEST("/syntax/parser/depth") {
  static const char *const PIECES[] = {"(", "[", "-", "not ", "a**", "a+", "a.", "f(", "a[", "1+("};
  for (gsize i = 0; i < G_N_ELEMENTS(PIECES); i++) {
    g_autofree char *message = parse_repeated(PIECES[i], 100000);
    assert_contains(message, "nested too deeply");
    g_assert_cmpuint(strlen(message), <, 400);
  }
  g_autofree char *tree = parse_repeated("a*a+", 4000);
  g_assert_true(g_str_has_prefix(tree, "(+ (+ (+"));
}
