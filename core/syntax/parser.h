/* Tokens and expressions of Python, which kernels and rules share. A parser is a cursor. The rule
 * language reads its own statements by peeking at tokens and accepting them, and calls
 * parse_expression() for a tree of Expr wherever an expression belongs; statement.h reads Python's.
 * Every Expr keeps its span, so a later error can point at it.
 *
 * All of Python 3.11 parses. What it may mean is for the user of the tree to say. */
#pragma once

#include "core/base/arena.h"
#include "core/base/wide.h"
#include "core/syntax/operator.h"
#include "core/syntax/source.h"

enum {
  MAX_NESTING = 256,     /* brackets, prefix operators and blocks inside one another */
  MAX_EXPR_DEPTH = 5000, /* also counts the terms of `a + b + c` and the links of `a.f().g()` */
};

typedef enum {
  TOKEN_END,
  TOKEN_NEWLINE, /* never inside brackets or after a backslash */
  TOKEN_INDENT,  /* these two only among Python's statements */
  TOKEN_DEDENT,
  TOKEN_NAME, /* keywords too */
  TOKEN_INTEGER,
  TOKEN_FLOAT,
  TOKEN_STRING,
  TOKEN_SYMBOL,     /* an operator or punctuation; also "=>" and ":=" */
  TOKEN_ERROR,      /* reported when a parser meets it, so that skipped lines may hold anything */
  TOKEN_MISALIGNED, /* likewise: indentation that matches no open block */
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
  EXPR_OPAQUE,  /* a literal whose value an Expr cannot hold, in kernels only; `text` says what */
  EXPR_FORMAT,  /* an f-string, in kernels only: its items are EXPR_STRING and EXPR_FIELD */
  EXPR_FIELD,   /* {items[0]!`integer`:items[1]}, with a letter or 0, and a string or an f-string */
  EXPR_NONE,
  EXPR_ELLIPSIS,
  EXPR_NAME,  /* `text` */
  EXPR_UNARY, /* `op` items[0] */
  /* items[0] `op` items[1]. `a < b < c` is `a < b and b < c`, with one `b` and an `integer` of 1 */
  EXPR_BINARY,
  EXPR_IN,          /* items[0] in items[1], or `not in` if `op` is OPERATOR_NOT */
  EXPR_IS,          /* items[0] is items[1], or `is not` likewise */
  EXPR_CONDITIONAL, /* items[0] if items[1] else items[2] */
  EXPR_ATTRIBUTE,   /* items[0].`text` */
  EXPR_CALL,        /* items[0](items[1], ...) */
  EXPR_KEYWORD,     /* `text`=items[0], as an argument */
  EXPR_STARRED,     /* *items[0], as an argument or in a tuple, list or set */
  EXPR_MERGED,      /* **items[0], as an argument or in a dictionary */
  EXPR_SUBSCRIPT,   /* items[0][items[1]] */
  EXPR_SLICE,       /* items[0]:items[1]:items[2]; a missing part is EXPR_NONE */
  EXPR_TUPLE,
  EXPR_LIST,
  EXPR_SET,
  EXPR_DICT, /* of EXPR_PAIR and EXPR_MERGED */
  EXPR_PAIR, /* items[0]: items[1] */
  /* In each of these four, items[0] is the element, and the others are EXPR_FOR and EXPR_IF. */
  EXPR_GENERATOR,
  EXPR_LIST_COMPREHENSION,
  EXPR_SET_COMPREHENSION,
  EXPR_DICT_COMPREHENSION,
  EXPR_FOR,       /* for items[0] in items[1] */
  EXPR_IF,        /* if items[0] */
  EXPR_LAMBDA,    /* its EXPR_PARAMETERs, then its body */
  EXPR_PARAMETER, /* `text`, of the ParameterKind `integer`; items[0] is its default, if any */
  EXPR_YIELD,     /* yield items[0], or `yield from` if `integer` is 1 */
  EXPR_AWAIT,     /* await items[0] */
  EXPR_AS,        /* items[0] as items[1], in the statements that have that */
  EXPR_TYPED,     /* (items[0]:items[1]), in rules only */
  EXPR_NAMED,     /* (`text` := items[0]) */
} ExprKind;

/* In the order in which a function lists them. */
typedef enum {
  PARAMETER_POSITIONAL, /* before a `/` */
  PARAMETER_ORDINARY,
  PARAMETER_REST, /* *args */
  PARAMETER_KEYWORD,
  PARAMETER_KEYWORDS, /* **kwargs */
} ParameterKind;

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
  /* Has EXPR_TYPED, and treats line ends as spaces. Outside brackets, `if` ends an expression. */
  GRAMMAR_RULE,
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

/* One expression, up to a comma or anything else that cannot continue it. */
const Expr *parse_expression(Parser *parser, GError **error);
/* The same, but commas make a tuple. */
const Expr *parse_expression_list(Parser *parser, GError **error);
/* What stands between `for` and `in`. */
const Expr *parse_targets(Parser *parser, GError **error);
