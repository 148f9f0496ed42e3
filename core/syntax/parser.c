#include "core/syntax/parser.h"

#include "core/syntax/lexer.h"

/* How much of a token a message quotes. */
enum { MAX_QUOTED_CHARACTERS = 40 };

/* Padded with zeros, so that it compares with a token as one integer. */
typedef char Word[sizeof(guint64) + 1];

struct Parser {
  const Source *source;
  Grammar grammar;
  Arena *arena;
  Lexer lexer; /* just past `token` */
  Token token;
  guint64 word;           /* the bytes of `token`, if it is a symbol or a name that fits; else 0 */
  Operator infix, prefix; /* what `token` is in either place, or NO_OPERATOR */
  guint32 previous_end;
  guint nesting;
  guint chains; /* how many chained comparisons have been read */
};

static const Word KEYWORDS[] = {
    "and",    "as",   "assert", "async",  "await",  "break",   "class",    "continue",
    "def",    "del",  "elif",   "else",   "except", "finally", "for",      "from",
    "global", "if",   "import", "in",     "is",     "lambda",  "nonlocal", "not",
    "or",     "pass", "raise",  "return", "try",    "while",   "with",     "yield",
};

/* Python that a reader may well try inside an expression. */
static const struct {
  const char *token, *feature;
} UNSUPPORTED[] = {
    {"for", "loops and comprehensions"}, {"lambda", "functions"},   {"{", "dictionaries and sets"},
    {"in", "tests with 'in'"},           {"is", "tests with 'is'"},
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
  Token token = parser->token = lexer_next(&parser->lexer);
  const char *text = parser->source->text + token.span.start;
  gsize length = token.span.end - token.span.start;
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

Parser *parser_new(const Source *source, Span span, Grammar grammar, Arena *arena) {
  Parser *parser = g_new(Parser, 1);
  *parser = (Parser){.source = source, .grammar = grammar, .arena = arena};
  parser->lexer = (Lexer){source->text, span.start, span.end, 0, grammar == GRAMMAR_RULE};
  parser->previous_end = span.start;
  advance(parser);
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
  parser->previous_end = token.span.end;
  if (token.kind != TOKEN_END)
    advance(parser);
  return token;
}

static const char *token_start(const Parser *parser, Token token) {
  return parser->source->text + token.span.start;
}

static gsize token_length(Token token) {
  return token.span.end - token.span.start;
}

static gboolean token_is(const Parser *parser, Token token, const char *text) {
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

static gboolean at_name_before(const Parser *parser, const char *symbol) {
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

gboolean parser_fail(const Parser *parser, const char *wanted, GError **error) {
  Token token = parser->token;
  if (token.kind == TOKEN_ERROR) {
    g_autofree char *complaint = lexer_complaint(parser->source->text, token);
    return source_fail(parser->source, token.span, error, "%s", complaint);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(UNSUPPORTED); i++)
    if (parser_at(parser, UNSUPPORTED[i].token))
      return source_fail(parser->source, token.span, error, "%s are not supported",
                         UNSUPPORTED[i].feature);
  g_autofree char *found = describe_token(parser, token);
  return source_fail(parser->source, token.span, error, "expected %s, found %s", wanted, found);
}

gboolean parser_expect(Parser *parser, const char *text, GError **error) {
  if (parser_accept(parser, text))
    return TRUE;
  g_autofree char *wanted = g_strdup_printf("'%s'", text);
  return parser_fail(parser, wanted, error);
}

/* Building expressions */

static const Expr *refuse(const Parser *parser, Span span, const char *message, GError **error) {
  source_fail(parser->source, span, error, "%s", message);
  return NULL;
}

static const Expr *refuse_depth(const Parser *parser, Span span, guint limit, GError **error) {
  source_fail(parser->source, span, error,
              "this expression is nested too deeply (the limit is %u levels); split it up", limit);
  return NULL;
}

/* Completes `head`, which runs from `start` to the last token read. An item of NULL has failed. */
static const Expr *make(Parser *parser, Expr head, guint32 start, const Expr *const *items,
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
    return refuse_depth(parser, head.focus, MAX_EXPR_DEPTH, error);
  head.n_items = n_items;
  head.items = n_items > 0 ? arena_copy(parser->arena, items, n_items * sizeof *items) : NULL;
  return arena_copy(parser->arena, &head, sizeof head);
}

static const Expr *make_leaf(Parser *parser, Expr head, guint32 start) {
  return make(parser, head, start, NULL, 0, NULL);
}

static const Expr *make_pair(Parser *parser, Expr head, const Expr *left, const Expr *right,
                             GError **error) {
  return make(parser, head, left->span.start, (const Expr *[]){left, right}, 2, error);
}

static const Expr *make_from(Parser *parser, Expr head, guint32 start, const GPtrArray *items,
                             GError **error) {
  return make(parser, head, start, (const Expr *const *)items->pdata, items->len, error);
}

/* An expression that is named by the next token. */
static Expr take_name(Parser *parser, ExprKind kind) {
  Token name = parser_next(parser);
  const char *text = arena_strndup(parser->arena, token_start(parser, name), token_length(name));
  return (Expr){kind, .focus = name.span, .text = text};
}

/* Sequences */

typedef const Expr *(*ItemParser)(Parser *parser, GError **error);

static const Expr *parse_level(Parser *parser, Level loosest, GError **error);

static const Expr *parse_typed(Parser *parser, GError **error) {
  const Expr *value = parse_expression(parser, error);
  Expr head = {EXPR_TYPED, .focus = parser->token.span};
  if (value == NULL || parser->grammar != GRAMMAR_RULE || !parser_accept(parser, ":"))
    return value;
  return make_pair(parser, head, value, parse_expression(parser, error), error);
}

static const Expr *parse_element(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  Expr head = {EXPR_STARRED};
  if (parser->grammar == GRAMMAR_RULE && at_name_before(parser, ":=")) {
    head = take_name(parser, EXPR_NAMED);
    parser_next(parser);
  } else if (!parser_accept(parser, "*")) {
    return parse_typed(parser, error);
  }
  return make(parser, head, start, (const Expr *[]){parse_typed(parser, error)}, 1, error);
}

static const Expr *parse_argument(Parser *parser, GError **error) {
  if (!at_name_before(parser, "="))
    return parse_element(parser, error);
  Expr head = take_name(parser, EXPR_KEYWORD);
  parser_next(parser);
  const Expr *value = parse_expression(parser, error);
  return make(parser, head, head.focus.start, &value, 1, error);
}

static const Expr *parse_slice_part(Parser *parser, GError **error) {
  if (parser_at(parser, ":") || parser_at(parser, ",") || parser_at(parser, "]"))
    return make_leaf(parser, (Expr){EXPR_NONE}, parser->token.span.start);
  return parse_expression(parser, error);
}

static const Expr *parse_index(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  const Expr *first =
      parser_at(parser, ":") ? parse_slice_part(parser, error) : parse_element(parser, error);
  if (first == NULL || !parser_accept(parser, ":"))
    return first;
  const Expr *stop = parse_slice_part(parser, error);
  if (stop == NULL)
    return NULL;
  const Expr *step = parser_accept(parser, ":")
                         ? parse_slice_part(parser, error)
                         : make_leaf(parser, (Expr){EXPR_NONE}, parser->previous_end);
  return make(parser, (Expr){EXPR_SLICE}, start, (const Expr *[]){first, stop, step}, 3, error);
}

/* Reads from an opening bracket to `closer`. */
static gboolean parse_bracketed(Parser *parser, ItemParser parse_item, const char *closer,
                                GPtrArray *items, gboolean *had_comma, GError **error) {
  Token opener = parser_next(parser);
  *had_comma = FALSE;
  while (!parser_at(parser, closer) && parser->token.kind != TOKEN_END) {
    const Expr *item = parse_item(parser, error);
    if (item == NULL)
      return FALSE;
    g_ptr_array_add(items, (gpointer)item);
    if (!parser_accept(parser, ","))
      break;
    *had_comma = TRUE;
  }
  if (parser_accept(parser, closer))
    return TRUE;
  gboolean on_later_line = source_line(parser->source, parser->token.span.start) >
                           source_line(parser->source, parser->previous_end);
  if (parser->token.kind == TOKEN_END || (on_later_line && at_name_before(parser, "=")))
    return source_fail(parser->source, opener.span, error, "this '%c' is never closed",
                       *token_start(parser, opener));
  g_autofree char *wanted = g_strdup_printf("',' or '%s'", closer);
  return parser_fail(parser, wanted, error);
}

/* A tuple or list. Without a comma, brackets of `kind` EXPR_TUPLE only group. */
static const Expr *parse_display(Parser *parser, ExprKind kind, ItemParser parse_item,
                                 const char *closer, GError **error) {
  guint32 start = parser->token.span.start;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  gboolean had_comma = FALSE;
  if (!parse_bracketed(parser, parse_item, closer, items, &had_comma, error))
    return NULL;
  if (kind != EXPR_TUPLE || had_comma || items->len != 1)
    return make_from(parser, (Expr){kind}, start, items, error);
  Expr *grouped = items->pdata[0];
  if (*closer == ')')
    grouped->span = (Span){start, parser->previous_end};
  return grouped;
}

/* Atoms */

static const Expr *parse_number(Parser *parser, GError **error) {
  Token token = parser_next(parser);
  Expr head = {token.kind == TOKEN_INTEGER ? EXPR_INTEGER : EXPR_FLOAT};
  const char *text = token_start(parser, token);
  const char *fault = head.kind == EXPR_INTEGER
                          ? literal_integer(text, token_length(token), &head.integer)
                          : literal_float(text, token_length(token), &head.number);
  return fault != NULL ? refuse(parser, token.span, fault, error)
                       : make_leaf(parser, head, token.span.start);
}

/* Makes an EXPR_STRING of `text`, and empties that. */
static const Expr *take_text(Parser *parser, GString *text, guint32 start) {
  const char *kept = arena_strndup(parser->arena, text->str, text->len);
  g_string_truncate(text, 0);
  return make_leaf(parser, (Expr){EXPR_STRING, .text = kept}, start);
}

/* Adds to `text`, which each field of an f-string follows into `parts`. Returns what is wrong. */
static const char *read_string(Parser *parser, Token token, GString *text, GPtrArray *parts) {
  const char *start = token_start(parser, token);
  StringBody body = string_body(start, token_length(token));
  /* Two names that differ only in stray bytes would be one. A docstring is as good as a comment. */
  gboolean is_triple_quoted = token_length(token) - body.end == 3;
  if (!is_triple_quoted && memmem(start, token_length(token), "\ufffd", 3) != NULL)
    return "this string has a byte that is not UTF-8; save the file as UTF-8";
  body.is_format &= parser->grammar == GRAMMAR_KERNEL;
  for (;;) {
    Span span;
    const char *fault = literal_text(start, &body, text);
    if (fault != NULL || body.at >= body.end ||
        (fault = literal_field(start, &body, &span)) != NULL)
      return fault;
    span = (Span){token.span.start + span.start, token.span.start + span.end};
    Expr field = {EXPR_FIELD, .span = span, .focus = span, .depth = 1};
    g_ptr_array_add(parts, (gpointer)take_text(parser, text, token.span.start));
    g_ptr_array_add(parts, arena_copy(parser->arena, &field, sizeof field));
  }
}

static const Expr *parse_strings(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  while (parser->token.kind == TOKEN_STRING) {
    Token token = parser_next(parser);
    const char *fault = read_string(parser, token, text, parts);
    if (fault != NULL)
      return refuse(parser, token.span, fault, error);
  }
  g_ptr_array_add(parts, (gpointer)take_text(parser, text, start));
  return parts->len == 1 ? parts->pdata[0]
                         : make_from(parser, (Expr){EXPR_FORMAT}, start, parts, error);
}

static gboolean at_identifier(const Parser *parser) {
  for (gsize i = 0; i < G_N_ELEMENTS(KEYWORDS); i++)
    if (at_word(parser, KEYWORDS[i]))
      return FALSE;
  return parser->token.kind == TOKEN_NAME;
}

static const Expr *parse_atom(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  if (parser->token.kind == TOKEN_INTEGER || parser->token.kind == TOKEN_FLOAT)
    return parse_number(parser, error);
  if (parser->token.kind == TOKEN_STRING)
    return parse_strings(parser, error);
  if (parser_at(parser, "("))
    return parse_display(parser, EXPR_TUPLE, parse_element, ")", error);
  if (parser_at(parser, "["))
    return parse_display(parser, EXPR_LIST, parse_element, "]", error);
  if (parser_accept(parser, "..."))
    return make_leaf(parser, (Expr){EXPR_ELLIPSIS}, start);
  if (parser_accept(parser, "None"))
    return make_leaf(parser, (Expr){EXPR_NONE}, start);
  gboolean truth = parser_accept(parser, "True");
  if (truth || parser_accept(parser, "False"))
    return make_leaf(parser, (Expr){EXPR_BOOL, .integer = truth}, start);
  if (at_identifier(parser))
    return make_leaf(parser, take_name(parser, EXPR_NAME), start);
  parser_fail(parser, "a value", error);
  return NULL;
}

/* Calls, attributes and subscripts */

static const Expr *parse_call(Parser *parser, const Expr *callee, GError **error) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  g_ptr_array_add(items, (gpointer)callee);
  gboolean had_comma = FALSE;
  if (!parse_bracketed(parser, parse_argument, ")", items, &had_comma, error))
    return NULL;
  return make_from(parser, (Expr){EXPR_CALL, .focus = callee->focus}, callee->span.start, items,
                   error);
}

static const Expr *parse_attribute(Parser *parser, const Expr *owner, GError **error) {
  if (parser->token.kind == TOKEN_NAME)
    return make(parser, take_name(parser, EXPR_ATTRIBUTE), owner->span.start, &owner, 1, error);
  parser_fail(parser, "a name after the dot", error);
  return NULL;
}

static const Expr *parse_subscript(Parser *parser, const Expr *owner, GError **error) {
  guint32 start = parser->token.span.start;
  const Expr *index = parse_display(parser, EXPR_TUPLE, parse_index, "]", error);
  Expr head = {EXPR_SUBSCRIPT, .focus = {start, parser->previous_end}};
  return make_pair(parser, head, owner, index, error);
}

static const Expr *parse_primary(Parser *parser, GError **error) {
  const Expr *value = parse_atom(parser, error);
  while (value != NULL) {
    if (parser_at(parser, "("))
      value = parse_call(parser, value, error);
    else if (parser_at(parser, "["))
      value = parse_subscript(parser, value, error);
    else if (parser_accept(parser, "."))
      value = parse_attribute(parser, value, error);
    else
      break;
  }
  return value;
}

/* Operators */

static gboolean binds_within(Operator op, Level loosest) {
  return op != NO_OPERATOR && OPERATORS[op].level >= loosest;
}

static gboolean is_comparison(Operator op) {
  return op != NO_OPERATOR && OPERATORS[op].level == LEVEL_COMPARISON;
}

static const Expr *parse_prefixed(Parser *parser, Level loosest, GError **error) {
  if (!binds_within(parser->prefix, loosest))
    return parse_primary(parser, error);
  Expr head = {EXPR_UNARY, parser->prefix};
  head.focus = parser_next(parser).span;
  const Expr *operand = parse_level(parser, OPERATORS[head.op].level, error);
  return make(parser, head, head.focus.start, &operand, 1, error);
}

static const Expr *parse_right_side(Parser *parser, const Expr *left, GError **error) {
  Operator op = parser->infix;
  Expr head = {EXPR_BINARY, op, .focus = parser_next(parser).span};
  Level level = op == OPERATOR_POWER ? LEVEL_SIGN : OPERATORS[op].level + 1;
  return make_pair(parser, head, left, parse_level(parser, level, error), error);
}

static const Expr *parse_comparisons(Parser *parser, const Expr *left, GError **error) {
  guint chains = parser->chains;
  const Expr *link = parse_right_side(parser, left, error);
  const Expr *all = link;
  while (all != NULL && is_comparison(parser->infix)) {
    /* The middle operand appears twice, so chains within chains would double at every level. */
    if (parser->chains != chains)
      return refuse(parser, parser->token.span, "chained comparisons are nested too deeply", error);
    chains = ++parser->chains;
    Expr head = {EXPR_BINARY, OPERATOR_AND, .focus = parser->token.span};
    link = parse_right_side(parser, link->items[1], error);
    all = make_pair(parser, head, all, link, error);
  }
  return all;
}

static const Expr *parse_level(Parser *parser, Level loosest, GError **error) {
  if (parser->nesting >= MAX_NESTING)
    return refuse_depth(parser, parser->token.span, MAX_NESTING, error);
  /* An operand that must bind more tightly is no deeper to a reader, and levels soon run out. */
  guint step = loosest == LEVEL_OR || loosest == LEVEL_NOT || loosest == LEVEL_SIGN;
  parser->nesting += step;
  const Expr *value = parse_prefixed(parser, loosest, error);
  while (value != NULL && binds_within(parser->infix, loosest))
    value = is_comparison(parser->infix) ? parse_comparisons(parser, value, error)
                                         : parse_right_side(parser, value, error);
  parser->nesting -= step;
  return value;
}

const Expr *parse_expression(Parser *parser, GError **error) {
  return parse_level(parser, LEVEL_OR, error);
}

static gboolean at_list_end(const Parser *parser) {
  return parser->token.kind == TOKEN_END || parser->token.kind == TOKEN_NEWLINE ||
         parser_at(parser, ";") || parser_at(parser, "=");
}

const Expr *parse_expression_list(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  const Expr *item = parse_element(parser, error);
  if (item == NULL || !parser_at(parser, ","))
    return item;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  g_ptr_array_add(items, (gpointer)item);
  while (item != NULL && parser_accept(parser, ",") && !at_list_end(parser)) {
    item = parse_element(parser, error);
    g_ptr_array_add(items, (gpointer)item);
  }
  return make_from(parser, (Expr){EXPR_TUPLE}, start, items, error);
}
