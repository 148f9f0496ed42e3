/* Turns the expressions of one rule into its pattern, result and guard. Private to the loader. */
#pragma once

#include "core/rewrite/rule.h"
#include "core/syntax/parser.h"

enum { MAX_LOCALS = 32, MAX_DEFINITIONS_USED = 64 };

/* A `def`, or a `type`, which has no parameters and no brackets. */
typedef struct {
  const char *name, *text;
  const Source *source;
  gboolean is_type;
  guint n_parameters;
  const Expr *const *parameters; /* names */
  const Expr *body;
} Definition;

/* What a rule may name, beyond the language itself. Each is by name. */
typedef struct {
  GHashTable *helpers, *facts, *definitions;
} Vocabulary;

/* The variable of a comprehension. */
typedef struct Variable {
  const char *name;
  guint position;
  gboolean numeric;
  const struct Variable *outer;
} Variable;

typedef struct {
  const Source *source;
  Arena *arena;
  Vocabulary *vocabulary;
  Rule *rule;
  guint parts; /* made so far, against MAX_RULE_PARTS */
  GError **error;

  /* The rule's `let`s, as EXPR_NAMED. A name stands for its expression, and is parsed at each use.
   */
  guint n_locals;
  const Expr *locals[MAX_LOCALS];
  const Variable *variables; /* the innermost */
  guint n_used;
  const Definition *used[MAX_DEFINITIONS_USED];
} RuleParser;

/* Reads `pattern => result if guard`, or a pattern and a guard alone if `has_result` is FALSE. */
gboolean parse_rule_body(RuleParser *parser, Span span, gboolean has_result);
/* Reads `helper()`. */
gboolean parse_transform_body(RuleParser *parser, Span span);
/* Makes the parser's rule a transform that calls this helper. */
gboolean make_transform(RuleParser *parser, const char *helper, Span span);
/* Reads `name(a, b) = body`, or `name = types`, into the vocabulary. */
gboolean parse_definition(RuleParser *parser, Span span, gboolean is_type);

const Pattern *parse_pattern(RuleParser *parser, const Expr *expr);
/* `numeric` asks for a number, as in a guard, or for a list of them. */
const Term *parse_term_or_list(RuleParser *parser, const Expr *expr, gboolean numeric);
const Term *parse_term(RuleParser *parser, const Expr *expr, gboolean numeric);
/* A number, or a list, which is true unless it is empty. */
const Term *parse_truth(RuleParser *parser, const Expr *expr);

/* Shared by patterns and terms */

/* Sets the error and returns NULL. */
gpointer rule_error(RuleParser *parser, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Counts one more part; fails if the rule is too large. */
gboolean rule_count_part(RuleParser *parser, Span span);
gint rule_find_binding(const Rule *rule, const char *name);

/* Whether `expr` is a plain number: literals, `float("inf")`, `math.pi` and arithmetic on them. */
gboolean expr_as_number(const Expr *expr, Number *number);
/* `ADD`, `ALU` or `ADD|MUL`; else empty. */
OpSet expr_as_ops(const Expr *expr);
/* Whether it starts as a type, a class of types or an alias does. */
gboolean expr_names_types(const RuleParser *parser, const Expr *expr);
gboolean parse_types(RuleParser *parser, const Expr *expr, TypeSet *types);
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
/* Whether the language itself has a function, a method or an op of this name. */
gboolean is_reserved_function(const char *name);

/* NULL if there is none. */
const Definition *find_definition(const RuleParser *parser, const char *name, gboolean is_type);
/* Its body, with the arguments put in and the call's span. Fails if they do not suit it. */
const Expr *expand_definition(RuleParser *parser, const Definition *definition,
                              const CallExpr *call, Span span);
/* What a method such as `relu` stands for, in simpler terms; NULL if it is no such method. */
const Expr *expand_method(RuleParser *parser, const CallExpr *call, Span span);
gboolean is_method(const char *name);
/* Fails, suggesting a known name. */
gpointer rule_unknown_function(RuleParser *parser, const CallExpr *call);
