/* Reads strings. The lexer takes an f-string as one token, so each of its fields is then read by a
 * parser of its own, over that part of the text. */
#include "core/syntax/cursor.h"

static const char UNCLOSED[] = "a '{' in this f-string is never closed";

/* A string as far as it has been read: its `parts`, and then `text`. */
typedef struct {
  GPtrArray *parts;
  GString *text;
} Pieces;

static Pieces pieces_new(void) {
  return (Pieces){g_ptr_array_new(), g_string_new(NULL)};
}

static void pieces_clear(Pieces *pieces) {
  g_ptr_array_unref(pieces->parts);
  g_string_free(pieces->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pieces, pieces_clear)

static void end_text(Parser *parser, Pieces *pieces, guint32 start) {
  const char *kept = arena_strndup(parser->arena, pieces->text->str, pieces->text->len);
  g_string_truncate(pieces->text, 0);
  g_ptr_array_add(pieces->parts,
                  (gpointer)expr_leaf(parser, (Expr){EXPR_STRING, .text = kept}, start));
}

static const Expr *join_pieces(Parser *parser, Pieces *pieces, guint32 start, GError **error) {
  end_text(parser, pieces, start);
  return pieces->parts->len == 1
             ? pieces->parts->pdata[0]
             : expr_from(parser, (Expr){EXPR_FORMAT}, start, pieces->parts, error);
}

/* Fields. Offsets in a StringBody count from the start of its token. */

/* Where the expression that starts at `at` ends: at `=`, `!`, `:` or `}`, outside any bracket. */
static gsize find_expression_end(const char *text, gsize at, gsize end) {
  Lexer lexer = {text, (guint32)at, (guint32)end, .joins_lines = TRUE};
  for (;;) {
    gboolean is_outside = lexer.open_brackets == 0;
    Token token = lexer_next(&lexer);
    char first = text[token.span.start];
    if (token.kind == TOKEN_END)
      return end;
    if (is_outside && (first == '}' || first == ':' ||
                       (token_length(token) == 1 && (first == '=' || first == '!'))))
      return token.span.start;
  }
}

static const Expr *parse_inside(const Parser *outer, Span span, GError **error) {
  Parser parser = {outer->source, outer->grammar, outer->arena,
                   (Lexer){outer->source->text, span.start, span.end, .joins_lines = TRUE},
                   .nesting = outer->nesting};
  parser_start(&parser);
  const Expr *value = parse_expression_list(&parser, error);
  return value == NULL || parser.token.kind == TOKEN_END ? value
                                                         : parser_wants(&parser, "'}'", error);
}

static gboolean read_body(Parser *parser, Token token, StringBody *body, guint depth,
                          Pieces *pieces, GError **error);

static const Expr *read_format(Parser *parser, Token token, StringBody *body, guint depth,
                               GError **error) {
  g_auto(Pieces) format = pieces_new();
  if (token_start(parser, token)[body->at] == ':') {
    body->at++;
    if (!read_body(parser, token, body, depth + 1, &format, error))
      return NULL;
  }
  return join_pieces(parser, &format, token.span.start, error);
}

static const Expr *read_field(Parser *parser, Token token, StringBody *body, guint depth,
                              Pieces *pieces, GError **error) {
  const char *text = token_start(parser, token);
  gsize start = body->at + 1;
  body->at = find_expression_end(text, start, body->end);
  if (body->at == body->end || depth > 1)
    return parser_refuse(parser, token.span, depth > 1 ? "fields nest too deeply" : UNCLOSED,
                         error);
  Span span = {token.span.start + (guint32)start, token.span.start + (guint32)body->at};
  const Expr *value = parse_inside(parser, span, error);
  Expr head = {EXPR_FIELD, .focus = span};
  if (text[body->at] == '=') {
    body->at += 1 + strspn(text + body->at + 1, " ");
    g_string_append_len(pieces->text, text + start, (gssize)(body->at - start));
    head.integer = text[body->at] == '}' ? 'r' : 0;
  }
  if (text[body->at] == '!' && strchr("rsa", text[body->at + 1]) != NULL) {
    head.integer = text[body->at + 1];
    body->at += 2;
  }
  const Expr *format = value != NULL ? read_format(parser, token, body, depth, error) : NULL;
  if (format != NULL && text[body->at++] != '}')
    return parser_refuse(parser, token.span, UNCLOSED, error);
  return expr_new(parser, head, span.start, (const Expr *[]){value, format}, 2, error);
}

/* Up to the end or, within `depth` fields, up to the brace that closes one. */
static gboolean read_body(Parser *parser, Token token, StringBody *body, guint depth,
                          Pieces *pieces, GError **error) {
  const char *text = token_start(parser, token);
  for (;;) {
    const char *fault = literal_text(text, body, depth > 0, pieces->text);
    if (fault != NULL)
      return parser_refuse(parser, token.span, fault, error) != NULL;
    if (body->at >= body->end || text[body->at] == '}')
      return TRUE;
    const Expr *field = read_field(parser, token, body, depth, pieces, error);
    if (field == NULL)
      return FALSE;
    end_text(parser, pieces, token.span.start);
    g_ptr_array_add(pieces->parts, (gpointer)field);
  }
}

const Expr *parse_strings(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  g_auto(Pieces) pieces = pieces_new();
  const char *opaque = NULL;
  while (parser->token.kind == TOKEN_STRING) {
    Token token = parser_next(parser);
    StringBody body = string_body(token_start(parser, token), token_length(token));
    /* Two names that differ only in stray bytes would be one. A docstring is like a comment. */
    gboolean is_triple_quoted = token_length(token) - body.end == 3;
    if (!is_triple_quoted &&
        memmem(token_start(parser, token), token_length(token), "\ufffd", 3) != NULL)
      return parser_refuse(parser, token.span,
                           "this string has a byte that is not UTF-8; save the file as UTF-8",
                           error);
    body.is_format &= parser->grammar == GRAMMAR_KERNEL;
    if (!read_body(parser, token, &body, 0, &pieces, error))
      return NULL;
    opaque = body.opaque != NULL ? body.opaque : opaque;
  }
  if (opaque == NULL)
    return join_pieces(parser, &pieces, start, error);
  if (parser->grammar == GRAMMAR_KERNEL)
    return expr_leaf(parser, (Expr){EXPR_OPAQUE, .text = opaque}, start);
  source_fail(parser->source, (Span){start, parser->previous_end}, error, "a rule cannot hold %s",
              opaque);
  return NULL;
}
