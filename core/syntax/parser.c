/* The cursor over tokens, and the making of expressions. */
#include "core/syntax/cursor.h"

/* How much of a token a message quotes. */
enum { MAX_QUOTED_CHARACTERS = 40 };

/* Padded with zeros, so that it compares with a token as one integer. */
typedef char Word[sizeof(guint64) + 1];

static const Word KEYWORDS[] = {
    "and",    "as",   "assert", "async",  "await",  "break",   "class",    "continue",
    "def",    "del",  "elif",   "else",   "except", "finally", "for",      "from",
    "global", "if",   "import", "in",     "is",     "lambda",  "nonlocal", "not",
    "or",     "pass", "raise",  "return", "try",    "while",   "with",     "yield",
};

/* Tokens */

static gboolean at_word(const Parser *parser, const Word word) {
  return memcmp(&parser->word, word, sizeof parser->word) == 0;
}

static Operator find_operator(const Parser *parser, Operator first, Operator last) {
  for (Operator op = first; op <= last; op++)
    if (at_word(parser, OPERATORS[op].text))
      return op;
  return NO_OPERATOR;
}

static void advance(Parser *parser) {
  Token token = parser->token = parser->layout != NULL ? layout_next(parser->layout, &parser->lexer)
                                                       : lexer_next(&parser->lexer);
  const char *text = token_start(parser, token);
  gsize length = token_length(token);
  parser->word = 0;
  if ((token.kind == TOKEN_NAME || token.kind == TOKEN_SYMBOL) && length <= sizeof parser->word)
    memcpy(&parser->word, text, length);
  gboolean may_be_operator = token.kind == TOKEN_NAME
                                 ? length == 2 || length == 3
                                 : *text != '(' && *text != ')' && *text != ',' && *text != '.';
  parser->infix = may_be_operator ? find_operator(parser, OPERATOR_ADD, OPERATOR_OR) : NO_OPERATOR;
  parser->prefix =
      may_be_operator ? find_operator(parser, OPERATOR_NOT, OPERATOR_INVERT) : NO_OPERATOR;
}

void parser_start(Parser *parser) {
  parser->previous_end = parser->lexer.at;
  advance(parser);
}

Parser *parser_new(const Source *source, Span span, Grammar grammar, Arena *arena) {
  Parser *parser = g_new(Parser, 1);
  *parser = (Parser){source, grammar, arena,
                     (Lexer){source->text, span.start, span.end, 0, grammar == GRAMMAR_RULE}};
  parser_start(parser);
  return parser;
}

void parser_free(Parser *parser) {
  g_free(parser);
}

Token parser_peek(const Parser *parser) {
  return parser->token;
}

Token parser_next(Parser *parser) {
  Token token = parser->token;
  if (token.kind > TOKEN_DEDENT)
    parser->previous_end = token.span.end;
  if (token.kind != TOKEN_END)
    advance(parser);
  return token;
}

gboolean token_is(const Parser *parser, Token token, const char *text) {
  return (token.kind == TOKEN_NAME || token.kind == TOKEN_SYMBOL) &&
         strncmp(token_start(parser, token), text, token_length(token)) == 0 &&
         text[token_length(token)] == '\0';
}

gboolean parser_at(const Parser *parser, const char *text) {
  return *token_start(parser, parser->token) == *text && token_is(parser, parser->token, text);
}

gboolean parser_accept(Parser *parser, const char *text) {
  if (!parser_at(parser, text))
    return FALSE;
  parser_next(parser);
  return TRUE;
}

gboolean at_name_before(const Parser *parser, const char *symbol) {
  Lexer ahead = parser->lexer;
  char next = parser->source->text[ahead.at];
  gboolean may_follow = next == *symbol || !g_ascii_ispunct(next) || next == '#' || next == '\\';
  return parser->token.kind == TOKEN_NAME && may_follow &&
         token_is(parser, lexer_next(&ahead), symbol);
}

static char *describe_token(const Parser *parser, Token token) {
  if (token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE)
    return g_strdup(parser->grammar == GRAMMAR_RULE ? "nothing more" : "the end of the line");
  if (token.kind == TOKEN_STRING)
    return g_strdup("a string");
  const char *start = token_start(parser, token);
  glong characters = MIN(g_utf8_strlen(start, (gssize)token_length(token)), MAX_QUOTED_CHARACTERS);
  return g_strdup_printf("'%.*s'", (int)(g_utf8_offset_to_pointer(start, characters) - start),
                         start);
}

gboolean at_identifier(const Parser *parser) {
  for (gsize i = 0; i < G_N_ELEMENTS(KEYWORDS); i++)
    if (at_word(parser, KEYWORDS[i]))
      return FALSE;
  return parser->token.kind == TOKEN_NAME;
}

gboolean parser_fail(const Parser *parser, const char *wanted, GError **error) {
  Token token = parser->token;
  if (token.kind == TOKEN_ERROR) {
    g_autofree char *complaint = lexer_complaint(parser->source->text, token);
    return source_fail(parser->source, token.span, error, "%s", complaint);
  }
  if (token.kind == TOKEN_MISALIGNED)
    return source_fail(parser->source, token.span, error,
                       "this line's indentation matches that of no open block");
  g_autofree char *found = describe_token(parser, token);
  return source_fail(parser->source, token.span, error, "expected %s, found %s", wanted, found);
}

gboolean parser_expect(Parser *parser, const char *text, GError **error) {
  if (parser_accept(parser, text))
    return TRUE;
  g_autofree char *wanted = g_strdup_printf("'%s'", text);
  return parser_fail(parser, wanted, error);
}

gpointer parser_wants(const Parser *parser, const char *wanted, GError **error) {
  parser_fail(parser, wanted, error);
  return NULL;
}

gpointer parser_refuse(const Parser *parser, Span span, const char *message, GError **error) {
  source_fail(parser->source, span, error, "%s", message);
  return NULL;
}

gpointer parser_refuse_depth(const Parser *parser, Span span, guint limit, GError **error) {
  source_fail(parser->source, span, error,
              "this is nested too deeply (the limit is %u levels); split it up", limit);
  return NULL;
}

/* Making expressions */

const Expr *expr_new(Parser *parser, Expr head, guint32 start, const Expr *const *items,
                     guint n_items, GError **error) {
  head.span = (Span){start, MAX(start, parser->previous_end)};
  head.focus = head.focus.end > 0 ? head.focus : head.span;
  head.depth = 1;
  for (guint i = 0; i < n_items; i++) {
    if (items[i] == NULL)
      return NULL;
    head.depth = MAX(head.depth, items[i]->depth + 1);
  }
  if (head.depth > MAX_EXPR_DEPTH)
    return parser_refuse_depth(parser, head.focus, MAX_EXPR_DEPTH, error);
  head.n_items = n_items;
  head.items = n_items > 0 ? arena_copy(parser->arena, items, n_items * sizeof *items) : NULL;
  return arena_copy(parser->arena, &head, sizeof head);
}

const Expr *expr_leaf(Parser *parser, Expr head, guint32 start) {
  return expr_new(parser, head, start, NULL, 0, NULL);
}

const Expr *expr_pair(Parser *parser, Expr head, const Expr *left, const Expr *right,
                      GError **error) {
  return expr_new(parser, head, left->span.start, (const Expr *[]){left, right}, 2, error);
}

const Expr *expr_from(Parser *parser, Expr head, guint32 start, const GPtrArray *items,
                      GError **error) {
  return expr_new(parser, head, start, (const Expr *const *)items->pdata, items->len, error);
}

Expr take_name(Parser *parser, ExprKind kind) {
  Token name = parser_next(parser);
  const char *text = arena_strndup(parser->arena, token_start(parser, name), token_length(name));
  return (Expr){kind, .focus = name.span, .text = text};
}
