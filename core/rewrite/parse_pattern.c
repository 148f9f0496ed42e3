/* From an expression to a pattern. */
#include "core/base/spelling.h"
#include "core/rewrite/rule_parser.h"

#define SCALAR(type) (1U << TYPE_##type)
#define SCALARS_BETWEEN(first, last) (2 * SCALAR(last) - SCALAR(first))
#define INTEGERS SCALARS_BETWEEN(INDEX, UINT64)
#define FLOATS SCALARS_BETWEEN(FP8E4M3, FLOAT64)
#define EVERY_SCALAR SCALARS_BETWEEN(BOOL, FLOAT64)
#define VALUES (FORM_SCALAR | FORM_VECTOR)

gboolean pattern_literal_value(const Pattern *pattern, ScalarType type, Value *value) {
  Number literal = pattern->literal;
  if (!number_to_value(literal, type, value))
    return FALSE;
  if (scalar_is_float(type) || (pattern->wraps && type != TYPE_BOOL))
    return TRUE;
  return value_to_wide(type, *value) == (literal.is_float ? (Wide)literal.real : literal.integer);
}

/* Constructors. Each gives NULL for a NULL operand, so that errors pass through. */

static Pattern *new_pattern(RuleParser *parser, PatternKind kind, OpSet ops, Span span) {
  Pattern *pattern = arena_array(parser->arena, Pattern, 1);
  *pattern = (Pattern){kind, ops, ALL_TYPES, NO_BINDING, .arity = ARITY_AT_LEAST, .span = span};
  return pattern;
}

static Pattern *with_sources(RuleParser *parser, Pattern *pattern, const Pattern *a,
                             const Pattern *b, guint count) {
  if (a == NULL || (count == 2 && b == NULL))
    return NULL;
  pattern->arity = ARITY_EXACT;
  pattern->n_sources = count;
  pattern->sources = arena_copy(parser->arena, (const Pattern *[]){a, b}, count * sizeof a);
  return pattern;
}

static Pattern *binary(RuleParser *parser, Op op, const Pattern *a, const Pattern *b, Span span) {
  return with_sources(parser, new_pattern(parser, PATTERN_NODE, (OpSet)1 << op, span), a, b, 2);
}

static Pattern *either(RuleParser *parser, const Pattern *a, const Pattern *b, Span span) {
  if (a == NULL || b == NULL)
    return NULL;
  return with_sources(parser, new_pattern(parser, PATTERN_EITHER, a->ops | b->ops, span), a, b, 2);
}

static Pattern *literal(RuleParser *parser, Number number, gboolean wraps, Span span) {
  Pattern *pattern = new_pattern(parser, PATTERN_LITERAL, OPS(CONST), span);
  pattern->literal = number;
  pattern->wraps = wraps;
  return pattern;
}

static Pattern *restricted(RuleParser *parser, const Pattern *pattern, TypeSet types) {
  if (pattern == NULL)
    return NULL;
  Pattern *copy = arena_copy(parser->arena, pattern, sizeof *pattern);
  copy->types =
      (TypeSet){pattern->types.scalars & types.scalars, pattern->types.forms & types.forms};
  return copy;
}

/* The operators that have no op, as core/ir/build.h builds them */

static Pattern *negation(RuleParser *parser, const Pattern *a, Span span) {
  Pattern *product =
      binary(parser, OP_MUL, a, literal(parser, number_from_integer(-1), TRUE, span), span);
  Number negated;
  /* The 3 of `x - 3` is negated by the first pass that folds constants. */
  if (a != NULL && a->kind == PATTERN_LITERAL &&
      number_apply(OP_MUL, a->literal, number_from_integer(-1), &negated))
    return either(parser, product, literal(parser, negated, TRUE, span), span);
  return product;
}

static Pattern *logical_not(RuleParser *parser, const Pattern *a, Span span) {
  Pattern *truth = literal(parser, number_from_integer(1), FALSE, span);
  truth->types.scalars = SCALAR(BOOL);
  return binary(parser, OP_CMPNE, a, truth, span);
}

static Pattern *inversion(RuleParser *parser, const Pattern *a, Span span) {
  Pattern *ones = literal(parser, number_from_integer(-1), TRUE, span);
  return either(parser, logical_not(parser, a, span), binary(parser, OP_XOR, a, ones, span), span);
}

static Pattern *less_equal(RuleParser *parser, const Pattern *a, const Pattern *b, Span span) {
  const Pattern *exact = restricted(parser, a, (TypeSet){SCALAR(BOOL) | INTEGERS, VALUES});
  const Pattern *real = restricted(parser, a, (TypeSet){FLOATS, VALUES});
  return either(parser, logical_not(parser, binary(parser, OP_CMPLT, b, exact, span), span),
                binary(parser, OP_OR, binary(parser, OP_CMPLT, real, b, span),
                       binary(parser, OP_CMPEQ, real, b, span), span),
                span);
}

/* An operand of `~` or `<=` stands in several alternatives, and counts in each. */
static const Pattern *parse_operand(RuleParser *parser, const Expr *expr, guint position) {
  gboolean orders = expr->op == OPERATOR_LESS_EQUAL || expr->op == OPERATOR_GREATER_EQUAL;
  guint copies = orders ? 3 : expr->op == OPERATOR_INVERT ? 2 : 1;
  guint before = parser->parts;
  const Pattern *operand = parse_pattern(parser, expr->items[position]);
  parser->parts += (parser->parts - before) * (copies - 1);
  return operand != NULL && rule_count_part(parser, expr->span) ? operand : NULL;
}

static const Pattern *unary_pattern(RuleParser *parser, const Expr *expr) {
  if (expr->op == OPERATOR_NOT)
    return rule_error(parser, expr->focus, "'not' belongs in a guard; a pattern writes ~");
  const Pattern *a = parse_operand(parser, expr, 0);
  if (expr->op == OPERATOR_PLUS)
    return a;
  return (expr->op == OPERATOR_NEGATE ? negation : inversion)(parser, a, expr->span);
}

/* A bit for each name in it. */
static guint32 names_in(const Pattern *pattern) {
  guint32 names = pattern->binding != NO_BINDING ? 1U << pattern->binding : 0;
  for (guint i = 0; i < pattern->n_sources; i++)
    names |= names_in(pattern->sources[i]);
  return names;
}

/* A name may be whatever either side makes of it. */
static const Pattern *alternatives(RuleParser *parser, const Expr *expr) {
  Rule *rule = parser->rule;
  guint n_earlier = rule->n_bindings;
  OpSet other[MAX_BINDINGS];
  for (guint i = 0; i < MAX_BINDINGS; i++)
    other[i] = i < n_earlier ? rule->bindings[i].ops : OPS_ANY;
  const Pattern *a = parse_pattern(parser, expr->items[0]);
  guint n_first = rule->n_bindings;
  for (guint i = 0; i < n_first; i++) {
    OpSet in_first = rule->bindings[i].ops;
    rule->bindings[i].ops = other[i];
    other[i] = in_first;
  }
  const Pattern *b = a == NULL ? NULL : parse_pattern(parser, expr->items[1]);
  if (b == NULL)
    return NULL;
  for (guint i = 0; i < n_first; i++)
    rule->bindings[i].ops |= other[i];
  guint64 lopsided = (guint64)(names_in(a) ^ names_in(b)) >> n_earlier << n_earlier;
  if (lopsided != 0)
    return rule_error(parser, expr->focus, "only one side of this 'or' names '%s'",
                      rule->bindings[__builtin_ctzll(lopsided)].name);
  return either(parser, a, b, expr->span);
}

static const Pattern *binary_pattern(RuleParser *parser, const Expr *expr) {
  if (expr->op == OPERATOR_OR)
    return alternatives(parser, expr);
  const Pattern *a = parse_operand(parser, expr, 0);
  const Pattern *b = a == NULL ? NULL : parse_operand(parser, expr, 1);
  Op op = OP_ADD;
  gboolean swapped = FALSE;
  if (b == NULL)
    return NULL;
  if (operator_as_op(expr->op, &op, &swapped))
    return binary(parser, op, swapped ? b : a, swapped ? a : b, expr->span);
  if (expr->op == OPERATOR_LESS_EQUAL || expr->op == OPERATOR_GREATER_EQUAL)
    return less_equal(parser, swapped ? b : a, swapped ? a : b, expr->span);
  if (expr->op == OPERATOR_SUBTRACT)
    return binary(parser, OP_ADD, a, negation(parser, b, expr->span), expr->span);
  return rule_error(parser, expr->focus, "a pattern cannot use '%s'", operator_text(expr->op));
}

/* Names */

static gboolean is_constant_name(const char *name) {
  return name[0] == 'C' && name[1 + strspn(name + 1, "0123456789")] == '\0';
}

static Pattern *bind_name(RuleParser *parser, Pattern *pattern, Binding binding) {
  Rule *rule = parser->rule;
  pattern->binding = rule_find_binding(rule, binding.name);
  pattern->binds_op = binding.kind == BOUND_OP;
  if (pattern->binding > ROOT_BINDING) {
    Binding *earlier = &rule->bindings[pattern->binding];
    earlier->ops &= pattern->ops;
    if (earlier->kind == binding.kind && earlier->first == binding.first)
      return pattern;
    return rule_error(parser, pattern->span, "'%s' already names %s", binding.name,
                      (const char *[]){"a node", "an op", "other sources"}[earlier->kind]);
  }
  if (rule->n_bindings == MAX_BINDINGS)
    return rule_error(parser, pattern->span, "a rule may have %d names at most", MAX_BINDINGS - 1);
  pattern->binding = (gint)rule->n_bindings;
  binding.ops = pattern->ops;
  rule->bindings[rule->n_bindings++] = binding;
  return pattern;
}

static const Pattern *named(RuleParser *parser, const Pattern *inner, Binding binding, Span span) {
  if (inner == NULL)
    return NULL;
  Pattern *pattern = new_pattern(parser, PATTERN_NAMED, inner->ops, span);
  return bind_name(parser, with_sources(parser, pattern, inner, NULL, 1), binding);
}

static const Pattern *name_pattern(RuleParser *parser, const Expr *expr) {
  gboolean constant = is_constant_name(expr->text);
  if (!constant && g_ascii_isupper(expr->text[0])) {
    Spelling spelling = {.typed = expr->text};
    for (Op op = 0; op < N_OPS; op++)
      spelling_offer(&spelling, op_name(op));
    g_autofree char *hint = spelling_hint(&spelling);
    return rule_error(parser, expr->span,
                      "'%.60s' is not an op, a constant (C, C1, …) or a lower-case name%s",
                      expr->text, hint);
  }
  Pattern *pattern = new_pattern(parser, PATTERN_NODE, constant ? OPS(CONST) : OPS_ANY, expr->span);
  return g_str_equal(expr->text, "_") ? pattern : bind_name(parser, pattern, (Binding){expr->text});
}

/* Types */

static const struct {
  const char *name;
  TypeSet types;
} type_classes[] = {
    {"signed", {SCALARS_BETWEEN(INDEX, INT64), VALUES}},
    {"unsigned", {SCALARS_BETWEEN(UINT8, UINT64), VALUES}},
    {"integer", {INTEGERS, VALUES}},
    {"sized", {SCALARS_BETWEEN(INT8, UINT64), VALUES}},
    {"floating", {FLOATS, VALUES}},
    {"scalar", {EVERY_SCALAR, FORM_SCALAR}},
    {"vector", {EVERY_SCALAR, FORM_VECTOR}},
    {"pointer", {EVERY_SCALAR, FORM_POINTER}},
};

static const Definition *alias_of(const RuleParser *parser, const Expr *expr) {
  return expr->kind == EXPR_NAME ? find_definition(parser, expr->text, TRUE) : NULL;
}

gboolean expr_names_types(const RuleParser *parser, const Expr *expr) {
  ScalarType scalar = TYPE_VOID;
  while (expr->kind == EXPR_BINARY)
    expr = expr->items[0];
  for (gsize i = 0; expr->kind == EXPR_NAME && i < G_N_ELEMENTS(type_classes); i++)
    if (g_str_equal(expr->text, type_classes[i].name))
      return TRUE;
  return expr_as_scalar_type(expr, &scalar) || alias_of(parser, expr) != NULL;
}

static gboolean parse_type_name(RuleParser *parser, const Expr *expr, TypeSet *types) {
  const Definition *alias = alias_of(parser, expr);
  if (alias != NULL) {
    const Expr *meaning = expand_definition(parser, alias, &(CallExpr){alias->name}, expr->span);
    return meaning != NULL && parse_types(parser, meaning, types);
  }
  ScalarType scalar = TYPE_VOID;
  if (expr_as_scalar_type(expr, &scalar)) {
    *types = (TypeSet){1U << scalar, VALUES};
    return TRUE;
  }
  Spelling spelling = {.typed = expr->text != NULL ? expr->text : ""};
  for (gsize i = 0; i < G_N_ELEMENTS(type_classes); i++) {
    *types = type_classes[i].types;
    if (expr->kind == EXPR_NAME && g_str_equal(expr->text, type_classes[i].name))
      return TRUE;
    spelling_offer(&spelling, type_classes[i].name);
  }
  for (scalar = 0; scalar < N_SCALAR_TYPES; scalar++)
    spelling_offer(&spelling, scalar_name(scalar));
  g_autofree char *hint = spelling_hint(&spelling);
  return source_fail(parser->source, expr->span, parser->error, "this is not a type%s", hint);
}

gboolean parse_types(RuleParser *parser, const Expr *expr, TypeSet *types) {
  if (expr->kind != EXPR_BINARY || (expr->op != OPERATOR_BIT_OR && expr->op != OPERATOR_BIT_AND))
    return parse_type_name(parser, expr, types);
  TypeSet a;
  TypeSet b;
  if (!parse_types(parser, expr->items[0], &a) || !parse_types(parser, expr->items[1], &b))
    return FALSE;
  *types = expr->op == OPERATOR_BIT_OR ? (TypeSet){a.scalars | b.scalars, a.forms | b.forms}
                                       : (TypeSet){a.scalars & b.scalars, a.forms & b.forms};
  return TRUE;
}

static const Pattern *typed_pattern(RuleParser *parser, const Pattern *pattern, const Expr *type) {
  TypeSet types;
  if (pattern == NULL || !parse_types(parser, type, &types))
    return NULL;
  return restricted(parser, pattern, types);
}

/* Calls */

static gboolean some_op_takes(const Pattern *pattern) {
  guint fewest = pattern->n_sources;
  for (Op op = 0; op < N_OPS; op++)
    if (op_in(op, pattern->ops) && fewest <= op_info(op)->max_sources &&
        (pattern->arity != ARITY_EXACT || fewest >= op_info(op)->min_sources))
      return TRUE;
  return FALSE;
}

/* `op` is the name that the op gets, or NULL. */
static const Pattern *op_pattern(RuleParser *parser, OpSet ops, const char *op,
                                 const CallExpr *call, Span span) {
  if (call->n_arguments > MAX_PATTERN_SOURCES)
    return rule_error(parser, span, "a pattern may list %d sources at most", MAX_PATTERN_SOURCES);
  Pattern *pattern = new_pattern(parser, PATTERN_NODE, ops, span);
  if (op != NULL && bind_name(parser, pattern, (Binding){op, .kind = BOUND_OP}) == NULL)
    return NULL;
  pattern->arity = ARITY_EXACT;
  pattern->sources = arena_array(parser->arena, const Pattern *, call->n_arguments);
  const char *rest = NULL;
  for (guint i = 0; i < call->n_arguments; i++) {
    const Expr *argument = call->arguments[i];
    gboolean last = i + 1 == call->n_arguments;
    if (last &&
        (argument->kind == EXPR_NAMED ? argument->items[0] : argument)->kind == EXPR_ELLIPSIS) {
      pattern->arity = ARITY_AT_LEAST;
      rest = argument->kind == EXPR_NAMED ? argument->text : NULL;
      break;
    }
    if (last && argument->kind == EXPR_STARRED) {
      pattern->arity = ARITY_REPEAT_LAST;
      argument = argument->items[0];
    }
    if ((pattern->sources[pattern->n_sources++] = parse_pattern(parser, argument)) == NULL)
      return NULL;
  }
  if (!some_op_takes(pattern))
    return rule_error(parser, call->name_span, "this op never has %u source%s", pattern->n_sources,
                      pattern->n_sources == 1 ? "" : "s");
  return rest == NULL
             ? pattern
             : named(parser, pattern, (Binding){rest, 0, BOUND_REST, pattern->n_sources}, span);
}

/* A call of something that the file or the rule has given a name. */
static const Pattern *own_call_pattern(RuleParser *parser, const CallExpr *call, Span span) {
  if (call->name == NULL)
    return rule_unknown_function(parser, call);
  const Definition *definition = find_definition(parser, call->name, FALSE);
  if (definition != NULL) {
    const Expr *meaning = expand_definition(parser, definition, call, span);
    return meaning != NULL ? parse_pattern(parser, meaning) : NULL;
  }
  gint binding = rule_find_binding(parser->rule, call->name);
  if (binding != NO_BINDING && parser->rule->bindings[binding].kind == BOUND_OP)
    return op_pattern(parser, parser->rule->bindings[binding].ops, call->name, call, span);
  if (g_hash_table_contains(parser->vocabulary->helpers, call->name))
    return rule_error(parser, call->name_span, "a helper belongs in a result or a guard");
  return rule_unknown_function(parser, call);
}

static const Pattern *call_pattern(RuleParser *parser, const Expr *expr) {
  CallExpr call = expr_as_call(parser, expr);
  const Expr *callee = expr->items[0];
  gboolean names_op = callee->kind == EXPR_NAMED;
  OpSet ops = expr_as_ops(names_op ? callee->items[0] : callee);
  Op op = OP_CONST;
  if (ops != 0 || (call.name != NULL && function_as_op(call.name, &op)))
    return op_pattern(parser, ops != 0 ? ops : (OpSet)1 << op, names_op ? callee->text : NULL,
                      &call, expr->span);
  gboolean cast = g_strcmp0(call.name, "cast") == 0;
  if ((cast || g_strcmp0(call.name, "bitcast") == 0) && call.n_arguments == 2) {
    Pattern *pattern =
        new_pattern(parser, PATTERN_NODE, cast ? OPS(CAST) : OPS(BITCAST), expr->span);
    pattern = with_sources(parser, pattern, parse_pattern(parser, call.arguments[0]), NULL, 1);
    return typed_pattern(parser, pattern, call.arguments[1]);
  }
  const Expr *meaning = expand_method(parser, &call, expr->span);
  return meaning != NULL ? parse_pattern(parser, meaning)
                         : own_call_pattern(parser, &call, expr->span);
}

const Pattern *parse_pattern(RuleParser *parser, const Expr *expr) {
  Number number;
  if (!rule_count_part(parser, expr->span))
    return NULL;
  if (expr_as_number(expr, &number))
    return literal(parser, number, FALSE, expr->span);
  if (expr_as_ops(expr) != 0)
    return new_pattern(parser, PATTERN_NODE, expr_as_ops(expr), expr->span);
  switch (expr->kind) {
  case EXPR_NAME:
    return name_pattern(parser, expr);
  case EXPR_NAMED:
    return named(parser, parse_pattern(parser, expr->items[0]), (Binding){expr->text}, expr->span);
  case EXPR_TYPED:
    return typed_pattern(parser, parse_pattern(parser, expr->items[0]), expr->items[1]);
  case EXPR_UNARY:
    return unary_pattern(parser, expr);
  case EXPR_BINARY:
    return binary_pattern(parser, expr);
  case EXPR_CALL:
    return call_pattern(parser, expr);
  default:
    return rule_error(parser, expr->span, "this cannot be part of a pattern");
  }
}
