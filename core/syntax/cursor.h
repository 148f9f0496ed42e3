/* The inside of a parser, for the files that read each part of the grammar. */
#pragma once

#include "core/syntax/lexer.h"

struct Parser {
  const Source *source;
  Grammar grammar;
  Arena *arena;
  Lexer lexer;    /* just past `token` */
  Layout *layout; /* NULL unless it reads Python's statements */
  Token token;
  guint64 word;           /* the bytes of `token`, if it is a symbol or a name that fits; else 0 */
  Operator infix, prefix; /* what `token` is in either place, or NO_OPERATOR */
  guint32 previous_end;
  guint nesting;
  guint brackets;     /* how many are open around the expression being read */
  guint chains;       /* how many chained comparisons have been read */
  gboolean allows_as; /* after an element in brackets */
};

/* parser.c */

/* Reads the first token. The caller has set the source, grammar, arena, lexer and layout. */
void parser_start(Parser *parser);
gboolean token_is(const Parser *parser, Token token, const char *text);
gboolean at_name_before(const Parser *parser, const char *symbol);
/* A name that is no keyword. */
gboolean at_identifier(const Parser *parser);

static inline const char *token_start(const Parser *parser, Token token) {
  return parser->source->text + token.span.start;
}

static inline gsize token_length(Token token) {
  return token.span.end - token.span.start;
}

/* Each returns NULL. */
gpointer parser_refuse(const Parser *parser, Span span, const char *message, GError **error);
gpointer parser_refuse_depth(const Parser *parser, Span span, guint limit, GError **error);
gpointer parser_wants(const Parser *parser, const char *wanted, GError **error);

/* Completes `head`, which runs from `start` to the last token read. An item of NULL has failed. */
const Expr *expr_new(Parser *parser, Expr head, guint32 start, const Expr *const *items,
                     guint n_items, GError **error);
const Expr *expr_leaf(Parser *parser, Expr head, guint32 start);
const Expr *expr_pair(Parser *parser, Expr head, const Expr *left, const Expr *right,
                      GError **error);
const Expr *expr_from(Parser *parser, Expr head, guint32 start, const GPtrArray *items,
                      GError **error);
/* An expression that is named by the next token. */
Expr take_name(Parser *parser, ExprKind kind);

/* expression.c */

typedef const Expr *(*ItemParser)(Parser *parser, GError **error);

/* Operators that bind at least as tightly as `loosest`: no `lambda`, and no `if`. */
const Expr *parse_level(Parser *parser, Level loosest, GError **error);
/* An item of a tuple or a list: it may be starred, or named by `:=`. */
const Expr *parse_element(Parser *parser, GError **error);
/* One item, or a tuple of them without brackets. */
const Expr *parse_commas(Parser *parser, ItemParser parse_item, GError **error);
/* `value`, with the `as TARGET` that may follow it. */
const Expr *parse_alias(Parser *parser, const Expr *value, GError **error);
/* From an opening bracket to its partner. */
gboolean parse_arguments(Parser *parser, GPtrArray *items, GError **error);
/* Up to and past `closer`, which is ")" for a `def` and ":" for a `lambda`. */
gboolean parse_parameters(Parser *parser, const char *closer, GPtrArray *parameters,
                          GError **error);

/* strings.c */

/* A run of string tokens. */
const Expr *parse_strings(Parser *parser, GError **error);
