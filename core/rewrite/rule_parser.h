/* Turns the expressions of one rule into its pattern, result and guard. Private to the loader. */
#pragma once

#include "core/rewrite/rule.h"
#include "core/syntax/parser.h"

typedef struct {
  const Source *source;
  Arena *arena;
  GHashTable *helpers; /* by name */
  Rule *rule;
  guint parts; /* made so far, against MAX_RULE_PARTS */
  GError **error;
} RuleParser;

/* Reads `pattern => result if guard`, or a pattern and a guard alone if `has_result` is FALSE. */
gboolean parse_rule_body(RuleParser *parser, Span span, gboolean has_result);

const Pattern *parse_pattern(RuleParser *parser, const Expr *expr);
const Term *parse_term(RuleParser *parser, const Expr *expr, gboolean numeric);

/* Shared by patterns and terms */

/* Sets the error and returns NULL. */
gpointer rule_error(RuleParser *parser, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Counts one more part; fails if the rule is too large. */
gboolean rule_count_part(RuleParser *parser, Span span);
gint rule_find_binding(const Rule *rule, const char *name);

/* Whether `expr` is a plain number: literals, `float("inf")`, `math.pi` and arithmetic on them. */
gboolean expr_as_number(const Expr *expr, Number *number);
/* `int32` or `dtypes.int32`. */
gboolean expr_as_scalar_type(const Expr *expr, ScalarType *type);
/* The op of an operator that has one. `a > b` is CMPLT with `swapped` set. */
gboolean operator_as_op(Operator symbol, Op *op, gboolean *swapped);

/* A call of a function, or of a method, whose receiver then is the first argument. */
typedef struct {
  const char *name; /* NULL if what is called is not a name */
  Span name_span;
  guint n_arguments;
  const Expr **arguments;
} CallExpr;

CallExpr expr_as_call(RuleParser *parser, const Expr *call);
/* The op of a function or method such as `max` or `exp2`. */
gboolean function_as_op(const char *name, Op *op);
/* What a method such as `relu` stands for, in simpler terms; NULL if it is no such method. */
const Expr *expand_method(RuleParser *parser, const CallExpr *call, Span span);
/* Fails, suggesting a known name. */
gpointer rule_unknown_function(RuleParser *parser, const CallExpr *call);
