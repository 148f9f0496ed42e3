/* Python's statements, as a tree. A block is a list, linked by `next`. Annotations are read and
 * dropped. Blocks nest at most MAX_NESTING deep, so a walk may recurse. */
#pragma once

#include "core/syntax/parser.h"

typedef enum {
  STATEMENT_PASS,       /* also an annotation with no value */
  STATEMENT_EXPRESSION, /* value */
  STATEMENT_ASSIGN,     /* items[0] = items[1] = ... = value */
  STATEMENT_UPDATE,     /* items[0] `op`= value */
  STATEMENT_DELETE,     /* del value */
  STATEMENT_ASSERT,     /* assert value, detail */
  STATEMENT_RETURN,     /* return value */
  STATEMENT_RAISE,      /* raise value from detail */
  STATEMENT_BREAK,
  STATEMENT_CONTINUE,
  STATEMENT_GLOBAL,   /* global items */
  STATEMENT_NONLOCAL, /* nonlocal items */
  /* from `name` import items, or without `from` if that is NULL. An item is an EXPR_NAME, which may
   * hold dots or be "*", or an EXPR_AS of one. */
  STATEMENT_IMPORT,
  STATEMENT_MAGIC,   /* IPython's `%name rest` or `!rest`; `name` has the sign, and `value` the rest
                      */
  STATEMENT_IF,      /* if value: body, else: otherwise. An `elif` is an `if` in `otherwise` */
  STATEMENT_WHILE,   /* while value: body, else: otherwise */
  STATEMENT_FOR,     /* for items[0] in value: body, else: otherwise */
  STATEMENT_WITH,    /* with items: body. An item may be an EXPR_AS */
  STATEMENT_TRY,     /* try: body, handlers, else: otherwise, finally: cleanup */
  STATEMENT_HANDLER, /* except value: body. The value may be an EXPR_AS; EXPR_STARRED for `except*`
                      */
  STATEMENT_DEF,     /* decorators, def `name`(items): body */
  STATEMENT_CLASS,   /* decorators, class `name`(items): body */
  STATEMENT_MATCH,   /* match value: body, which holds only cases */
  STATEMENT_CASE,    /* case value if detail: body. The pattern is read as an expression */
} StatementKind;

typedef struct {
  guint count;
  const Expr *const *at;
} Exprs;

/* A part that a statement leaves out is NULL. */
typedef struct Statement {
  StatementKind kind;
  Span span;  /* all of it, with its decorators and blocks */
  Span focus; /* its first token after any decorators */
  gboolean is_async;
  Operator op;
  const char *name;
  const Expr *value, *detail;
  Exprs items, decorators;
  const struct Statement *body, *handlers, *otherwise, *cleanup;
  const struct Statement *next;
} Statement;

/* Reads all of `span`, which starts a line. Sets `first` to NULL if that holds no statement. */
gboolean parse_statements(const Source *source, Span span, Arena *arena, const Statement **first,
                          GError **error);
