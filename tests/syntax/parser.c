#include "core/syntax/statement.h"

#include "tests/support/test.h"

/* Prefix notation, which leaves no doubt about grouping. */
static void print_tree(GString *out, const Expr *expr) {
  static const char *const LABELS[] = {
      [EXPR_FORMAT] = "format",
      [EXPR_FIELD] = "field",
      [EXPR_NONE] = "None",
      [EXPR_ELLIPSIS] = "...",
      [EXPR_IN] = "in",
      [EXPR_IS] = "is",
      [EXPR_CONDITIONAL] = "?",
      [EXPR_CALL] = "call",
      [EXPR_STARRED] = "*",
      [EXPR_MERGED] = "**",
      [EXPR_SUBSCRIPT] = "at",
      [EXPR_SLICE] = "slice",
      [EXPR_TUPLE] = "tuple",
      [EXPR_LIST] = "list",
      [EXPR_SET] = "set",
      [EXPR_DICT] = "dict",
      [EXPR_PAIR] = "pair",
      [EXPR_GENERATOR] = "each",
      [EXPR_LIST_COMPREHENSION] = "list-of",
      [EXPR_SET_COMPREHENSION] = "set-of",
      [EXPR_DICT_COMPREHENSION] = "dict-of",
      [EXPR_FOR] = "for",
      [EXPR_IF] = "if",
      [EXPR_LAMBDA] = "lambda",
      [EXPR_YIELD] = "yield",
      [EXPR_AWAIT] = "await",
      [EXPR_AS] = "as",
      [EXPR_TYPED] = ":",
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
  if (expr->kind == EXPR_PARAMETER)
    g_string_append_printf(out, "#%d", (int)expr->integer);
  if (expr->op == OPERATOR_NOT && expr->kind != EXPR_UNARY)
    g_string_append(out, "-not");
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

TEST("/syntax/parser/python") {
  static const char *const CASES[][2] = {
      {"a if b else c if d else e", "(? a b (? c d e))"},
      {"not a not in b is not c", "(not (and (in-not a b) (is-not b c)))"},
      {"lambda a, /, b=1, *c, d, **e: a, f", "(tuple (lambda a#0 (b#1 1) c#2 d#3 e#4 a) f)"},
      {"[x for x, *y in a if b for z in c]",
       "(list-of x (for (tuple x (* y)) a) (if b) (for z c))"},
      {"f(x for x in a), f(**k)", "(tuple (call f (each x (for x a))) (call f (** k)))"},
      {"{}, {a}, {a: b, **c}", "(tuple dict (set a) (dict (pair a b) (** c)))"},
      {"{a: b for a in c}, {a for a in c}",
       "(tuple (dict-of (pair a b) (for a c)) (set-of a (for a c)))"},
      {"(n := await a.b), (yield)", "(tuple (n (await (b a))) (yield None))"},
      {"f'<{a!r:>{w}}|{{{b != c = }>'",
       "(format < (field a (format > (field w ) )) |{b != c =  (field (!= b c) ) >)"},
      {"3j, b'\\0'", "(tuple a complex number a string of bytes)"},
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
      {"f(a if b else c) if d", "(call f (? a b c))"},
  };
  assert_trees(CASES, G_N_ELEMENTS(CASES), GRAMMAR_RULE);
}

TEST("/syntax/parser/errors") {
  static const char *const CASES[][2] = {
      {"a + * b", "k:1:5: expected a value, found '*'\n  a + * b\n      ^"},
      {"f(a, b\nc = 1", "k:1:2: this '(' is never closed"},
      {"{a: b, c}", "k:1:8: either every item between braces has a key"},
      {"f'{a b}'", "k:1:6: expected '}', found 'b'"},
      {"é + 'open", "k:1:5: this string is never closed"},
      {"a + \ufffd", "k:1:5: this byte is not UTF-8"},
      {"f('\ufffd')", "k:1:3: this string has a byte that is not UTF-8"},
      {"“x”", "typographic quote"},
      {"1__0", "not a valid number"},
      {"3k", "not a valid number"},
      {"017", "octal"},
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
  static const char *const PIECES[] = {
      "(",  "[",   "-", "not ",    "a**",       "a+",           "a.",     "f(",
      "a[", "1+(", "{", "lambda:", "lambda a=", "a if a else ", "yield ", "[a for a in "};
  for (gsize i = 0; i < G_N_ELEMENTS(PIECES); i++) {
    g_autofree char *message = parse_repeated(PIECES[i], 100000);
    assert_contains(message, "nested too deeply");
    g_assert_cmpuint(strlen(message), <, 400);
  }
  g_autofree char *tree = parse_repeated("a*a+", 4000);
  g_assert_true(g_str_has_prefix(tree, "(+ (+ (+"));
}

/* Statements */

static void print_block(GString *out, const char *label, const Statement *first) {
  static const char *const KINDS[] = {
      "pass",  "do",       "assign", "update",   "del",    "assert", "return", "raise",
      "break", "continue", "global", "nonlocal", "import", "magic",  "if",     "while",
      "for",   "with",     "try",    "except",   "def",    "class",  "match",  "case"};
  g_string_append(out, first != NULL ? label : "");
  for (const Statement *at = first; at != NULL; at = at->next) {
    g_string_append(g_string_append(out, at == first ? "{" : "; "), KINDS[at->kind]);
    if (at->name != NULL)
      g_string_append_printf(out, " %s", at->name);
    for (guint i = 0; i < at->decorators.count; i++)
      print_tree(g_string_append(out, " @"), at->decorators.at[i]);
    for (guint i = 0; i < at->items.count; i++)
      print_tree(g_string_append_c(out, ' '), at->items.at[i]);
    if (at->value != NULL)
      print_tree(g_string_append_c(out, ' '), at->value);
    if (at->detail != NULL)
      print_tree(g_string_append_c(out, ' '), at->detail);
    print_block(out, " ", at->body);
    print_block(out, " ", at->handlers);
    print_block(out, " else ", at->otherwise);
    print_block(out, " finally ", at->cleanup);
  }
  g_string_append(out, first != NULL ? "}" : "");
}

static char *parse_script(const char *text) {
  g_autoptr(Source) source = source_new("k", text);
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GError) error = NULL;
  const Statement *first = NULL;
  if (!parse_statements(source, (Span){0, source->length}, arena, &first, &error))
    return g_strdup(error->message);
  GString *out = g_string_new(NULL);
  print_block(out, "", first);
  return g_string_free(out, FALSE);
}

TEST("/syntax/statements/trees") {
  static const char *const CASES[][2] = {
      {"a = b = 1; c: int\n   d.e: T = 2\n\tf //= 3",
       "{assign a b 1; pass c; assign (e d) 2; update f 3}"},
      {"if a:\n  b\n\n # c\nelif d: e; f\nelse:\n  if g:\n    h\ni",
       "{if a {do b} else {if d {do e; do f} else {if g {do h}}}; do i}"},
      {"  for a, in b, c:\n\tbreak\n  else: pass\nwhile d: continue",
       "{for (tuple a) (tuple b c) {break} else {pass}; while d {continue}}"},
      {"@a\nasync def f(x: T = 1, *, y) -> R:\n  return\nclass C(B, m=M): del a, b",
       "{def f @a (x#1 1) y#3 {return}; class C B (m M) {del (tuple a b)}}"},
      {"try: raise a from b\nexcept (A, B) as e: raise\nexcept: assert c, d\nfinally: global g",
       "{try {raise a b} {except (as (tuple A B) e) {raise}; except {assert c d}} finally {global g}}"},
      {"with a as (b, c), d: pass\nwith (e as f, g): pass",
       "{with (as a (tuple b c)) d {pass}; with (as e f) g {pass}}"},
      {"import a.b as c, d\nfrom ..e import (f,\n g as h,)\nfrom . import *",
       "{import (as a.b c) d; import ..e f (as g h); import . *}"},
      {"match (a):\n  case [b, *_] | C(d=1 as e) as f if g: match = 1",
       "{match a {case (as (| (list b (* _)) (call C (d (as 1 e)))) f) g {assign match 1}}}"},
      {"!pip install 'x\n%timeit -n 3 a\n%env A=1 ;if b: c",
       "{magic ! pip install 'x; magic %timeit -n 3 ; do a; magic %env A=1 ; if b {do c}}"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *tree = parse_script(CASES[i][0]);
    g_assert_cmpstr(tree, ==, CASES[i][1]);
  }
}

TEST("/syntax/statements/errors") {
  static const char *const CASES[][2] = {
      {"if a:\nb", "k:2:1: expected an indented block"},
      {"if a:\n    b\n  c", "k:3:3: this line's indentation"},
      {"if a:\n  b\n    c", "k:3:5: this line's indentation"},
      {"try: a\nb", "k:2:1: expected 'except' or 'finally'"},
      {"@a\nb = 1", "k:2:1: expected 'def'"},
      {"def f(a:\n  return 1", "k:2:3: expected a value"},
      {"else: a", "k:1:1: expected a value, found 'else'"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *message = parse_script(CASES[i][0]);
    assert_contains(message, CASES[i][1]);
  }
  g_autoptr(GString) deep = g_string_new(NULL);
  for (int depth = 0; depth < 1000; depth++)
    g_string_append_printf(deep, "%*sif a:\n", depth, "");
  g_autofree char *message = parse_script(deep->str);
  assert_contains(message, "nested too deeply");
}
