/* Tokens and expressions of the Python subset that kernels and rules share. A parser is a cursor.
 * Each language reads its own statements by peeking at tokens and accepting them, and calls
 * parse_expression() for a tree of Expr wherever an expression belongs. Every Expr keeps its span,
 * so a later error can point at it. */
#pragma once

#include "core/base/arena.h"
#include "core/base/wide.h"
#include "core/syntax/operator.h"
#include "core/syntax/source.h"

enum {
  MAX_NESTING = 256,     /* brackets and prefix operators inside one another */
  MAX_EXPR_DEPTH = 5000, /* also counts the terms of `a + b + c` and the links of `a.f().g()` */
};

typedef enum {
  TOKEN_END,
  TOKEN_NEWLINE, /* never inside brackets or after a backslash */
  TOKEN_NAME,    /* keywords too */
  TOKEN_INTEGER,
  TOKEN_FLOAT,
  TOKEN_STRING,
  TOKEN_SYMBOL, /* an operator or punctuation; also "=>" and ":=" */
  TOKEN_ERROR,  /* reported when a parser meets it, so that skipped lines may hold anything */
} TokenKind;

typedef struct {
  TokenKind kind;
  Span span;
} Token;

typedef enum {
  EXPR_INTEGER, /* `integer`; a minus sign is an EXPR_UNARY around it */
  EXPR_FLOAT,   /* `number` */
  EXPR_BOOL,    /* `integer` */
  EXPR_STRING,  /* `text`, with escapes resolved */
  EXPR_FORMAT,  /* an f-string, in kernels only: its items are EXPR_STRING and EXPR_FIELD */
  EXPR_FIELD,   /* the expression in braces at `span`, which is left for its user to parse */
  EXPR_NONE,
  EXPR_ELLIPSIS,
  EXPR_NAME,      /* `text` */
  EXPR_UNARY,     /* `op` items[0] */
  EXPR_BINARY,    /* items[0] `op` items[1]; `a < b < c` is `a < b and b < c` */
  EXPR_ATTRIBUTE, /* items[0].`text` */
  EXPR_CALL,      /* items[0](items[1], ...) */
  EXPR_KEYWORD,   /* `text`=items[0], as an argument */
  EXPR_STARRED,   /* *items[0], as an argument or in a tuple or list */
  EXPR_SUBSCRIPT, /* items[0][items[1]] */
  EXPR_SLICE,     /* items[0]:items[1]:items[2]; a missing part is EXPR_NONE */
  EXPR_TUPLE,
  EXPR_LIST,
  EXPR_TYPED, /* (items[0]:items[1]), in rules only */
  EXPR_NAMED, /* (`text` := items[0]), in rules only */
} ExprKind;

typedef struct Expr {
  ExprKind kind;
  Operator op;
  Span span;   /* all of it */
  Span focus;  /* where a caret belongs: the operator, or the attribute's name */
  guint depth; /* 1 for a leaf. Limited, so a walk may recurse */
  Wide integer;
  gdouble number;
  const char *text;
  guint n_items;
  const struct Expr **items;
} Expr;

typedef enum {
  GRAMMAR_KERNEL,
  GRAMMAR_RULE, /* has EXPR_TYPED and EXPR_NAMED, and treats line ends as spaces */
} Grammar;

/* A cursor over `span` of a source. Expressions are allocated in `arena`. */
typedef struct Parser Parser;

Parser *parser_new(const Source *source, Span span, Grammar grammar, Arena *arena);
void parser_free(Parser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, parser_free)

Token parser_peek(const Parser *parser);
Token parser_next(Parser *parser);
/* Whether the next token is this name or symbol. parser_accept() also moves past it. */
gboolean parser_at(const Parser *parser, const char *text);
gboolean parser_accept(Parser *parser, const char *text);
gboolean parser_expect(Parser *parser, const char *text, GError **error);
/* Reports the next token as out of place where `wanted`, such as "a name", belongs. Returns FALSE.
 */
gboolean parser_fail(const Parser *parser, const char *wanted, GError **error);

/* One expression, up to a comma, an `if` or anything else that cannot continue it. */
const Expr *parse_expression(Parser *parser, GError **error);
/* The same, but commas make a tuple. */
const Expr *parse_expression_list(Parser *parser, GError **error);
