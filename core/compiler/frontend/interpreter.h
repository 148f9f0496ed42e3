/* Runs the kernel language: the kernel itself, and the library that defines its functions. */
#pragma once

#include "core/compiler/frontend/object.h"

typedef enum {
  STATEMENT_SKIPPED,
  STATEMENT_ASSIGN, /* `value` goes to each of `targets`, of which there may be none */
  STATEMENT_UPDATE, /* targets[0] `op`= value */
  STATEMENT_CHECK,  /* a kernel's `assert`, which counts only for the tensors that it reads */
  /* The rest are for the library alone. */
  STATEMENT_IF,     /* if value: body */
  STATEMENT_FOR,    /* for targets[0] in value: body */
  STATEMENT_RETURN, /* return value */
  STATEMENT_ASSERT, /* assert condition, parts of a message…; `value` is that tuple */
} StatementKind;

typedef struct Statement {
  StatementKind kind;
  Span span; /* of its value, or of what it asserts */
  const Expr *value;
  const Expr **targets;
  guint n_targets;
  Operator op;
  const struct Statement *body; /* the rest of the line */
  const struct Statement *next;
} Statement;

typedef struct {
  Context *context;
  const Source *source;
  Parser *parser;
  gboolean is_library;
} Reader;

/* statement.c */

/* Moves past line ends and semicolons. Returns whether anything follows. */
gboolean reader_has_more(Reader *reader);
Statement *read_statement(Reader *reader);

/* execute.c */

/* Gives what the statement computed; for a skipped one, None. */
Object *execute_statement(Context *context, const Statement *statement);
/* Gives what the body returns. */
Object *execute_body(Context *context, const Statement *body);

/* evaluate.c */

Object *evaluate(Context *context, const Expr *expr);
/* Appends the value of `expr` to `items`, or each of its values if it is starred. */
gboolean evaluate_into(Context *context, const Expr *expr, GPtrArray *items);
/* Whether a condition holds. Fails if that depends on a Variable. */
gboolean decide(Context *context, const Object *condition, gboolean *holds);
/* Makes `span` the place of errors and of new nodes, unless the library is running. */
void set_site(Context *context, Span span);
/* Gives the nodes made since the last call their origin. Fails if there are too many. */
gboolean place_new_nodes(Context *context);

/* shown.c */

/* The last tensor in `value` that can be a kernel's result, or else NULL. */
Object *find_shown(Object *value);
/* Of the expression at `span`, only the tensors whose values it reads. Gives one, or None. */
Object *evaluate_readings(Context *context, Span span);
Object *evaluate_format(Context *context, const Expr *expr);

/* names.c */

/* NULL, and no error, if there is none. A kernel sees no name that starts with an underscore. */
Object *find_global(Context *context, const char *name);
Object *find_name(Context *context, const char *name);
Object *find_attribute(Context *context, Object *owner, const char *name);

/* call.c */

Object *evaluate_call(Context *context, const Expr *expr);
Object *call_function(Context *context, const Object *function, Object *const *values, guint count);
Object *call_library(Context *context, const char *name, Object *a, Object *b);

/* library.c */

/* Fills the context's globals. */
gboolean load_library(Context *context);

/* operators.c, numbers.c and subscript.c */

Object *apply_unary(Context *context, Operator op, Object *operand);
Object *apply_binary(Context *context, Operator op, Object *a, Object *b);
/* An ALU op, on plain numbers or on tensors. */
Object *apply_op(Context *context, Op op, Object *a, Object *b);
Object *compute_on_numbers(Context *context, Op op, const Object *a, const Object *b);
Object *apply_subscript(Context *context, Object *owner, Object *index);
gboolean store_subscript(Context *context, Object *owner, Object *index, Object *value);
/* A tuple or a list as it is, or a tuple of a tensor's rows. */
Object *expect_items(Context *context, Object *value);

/* Each table ends at a row without a name. */
extern const Primitive plain_primitives[];
extern const Primitive number_primitives[];
extern const Primitive elementwise_primitives[];
extern const Primitive movement_primitives[];
extern const Primitive storage_primitives[];
extern const Primitive aliasing_primitives[];
extern const Primitive shown_primitives[];
