#include "core/rewrite/rule_parser.h"

#include <math.h>

#include "core/base/spelling.h"

gpointer rule_error(RuleParser *parser, Span span, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  source_fail(parser->source, span, parser->error, "%s", message);
  return NULL;
}

gboolean rule_count_part(RuleParser *parser, Span span) {
  if (++parser->parts <= MAX_RULE_PARTS)
    return TRUE;
  rule_error(parser, span, "this rule is too large; the limit is %d parts", MAX_RULE_PARTS);
  return FALSE;
}

gint rule_find_binding(const Rule *rule, const char *name) {
  /* From the end, so that a pattern's own `root` hides the implicit one. */
  for (guint i = rule->n_bindings; i-- > 0;)
    if (g_str_equal(rule->bindings[i].name, name))
      return (gint)i;
  return NO_BINDING;
}

/* Operators and numbers */

gboolean operator_as_op(Operator symbol, Op *op, gboolean *swapped) {
  *swapped = symbol == OPERATOR_GREATER || symbol == OPERATOR_GREATER_EQUAL;
  *op = op_of_operator(symbol == OPERATOR_GREATER ? OPERATOR_LESS : symbol);
  return *op != N_OPS;
}

static gboolean is_name(const Expr *expr, const char *name) {
  return expr->kind == EXPR_NAME && g_str_equal(expr->text, name);
}

static gboolean math_constant(const Expr *attribute, Number *number) {
  static const struct {
    const char *name;
    gdouble value;
  } constants[] = {{"pi", G_PI}, {"e", G_E}, {"tau", 2 * G_PI}, {"inf", INFINITY}, {"nan", NAN}};
  for (gsize i = 0; is_name(attribute->items[0], "math") && i < G_N_ELEMENTS(constants); i++) {
    *number = number_from_real(constants[i].value);
    if (g_str_equal(attribute->text, constants[i].name))
      return TRUE;
  }
  return FALSE;
}

static gboolean float_of_string(const Expr *call, Number *number) {
  Value value = {0};
  gboolean valid = is_name(call->items[0], "float") && call->n_items == 2 &&
                   call->items[1]->kind == EXPR_STRING &&
                   value_parse(TYPE_FLOAT64, call->items[1]->text, &value);
  *number = number_from_real(value.f);
  return valid;
}

static gboolean arithmetic_on_numbers(const Expr *expr, Number *number) {
  Number a;
  Number b = number_from_integer(-1);
  Op op = OP_MUL;
  gboolean swapped = FALSE;
  if (!expr_as_number(expr->items[0], &a) ||
      (expr->n_items == 2 && !expr_as_number(expr->items[1], &b)))
    return FALSE;
  if (expr->op == OPERATOR_NEGATE || expr->op == OPERATOR_INVERT)
    return expr->items[0]->kind != EXPR_BOOL &&
           number_apply(expr->op == OPERATOR_NEGATE ? OP_MUL : OP_XOR, a, b, number);
  if (expr->op == OPERATOR_SUBTRACT)
    return number_apply(OP_MUL, b, number_from_integer(-1), &b) &&
           number_apply(OP_ADD, a, b, number);
  return operator_as_op(expr->op, &op, &swapped) &&
         number_apply(op, swapped ? b : a, swapped ? a : b, number);
}

gboolean expr_as_number(const Expr *expr, Number *number) {
  switch (expr->kind) {
  case EXPR_INTEGER:
  case EXPR_BOOL:
    *number = number_from_integer(expr->integer);
    return TRUE;
  case EXPR_FLOAT:
    *number = number_from_real(expr->number);
    return TRUE;
  case EXPR_ATTRIBUTE:
    return math_constant(expr, number);
  case EXPR_CALL:
    return float_of_string(expr, number);
  case EXPR_UNARY:
  case EXPR_BINARY:
    return arithmetic_on_numbers(expr, number);
  default:
    return FALSE;
  }
}

gboolean expr_as_scalar_type(const Expr *expr, ScalarType *type) {
  gboolean qualified = expr->kind == EXPR_ATTRIBUTE && is_name(expr->items[0], "dtypes");
  return (qualified || expr->kind == EXPR_NAME) && scalar_from_name(expr->text, type);
}

/* Calls */

static const struct {
  const char *name;
  Op op;
} functions[] = {
    {"max", OP_MAX},     {"maximum", OP_MAX},
    {"min", OP_MIN},     {"minimum", OP_MIN},
    {"where", OP_WHERE}, {"cdiv", OP_CDIV},
    {"cmod", OP_CMOD},   {"exp2", OP_EXP2},
    {"log2", OP_LOG2},   {"sin", OP_SIN},
    {"sqrt", OP_SQRT},   {"trunc", OP_TRUNC},
    {"pow", OP_POW},     {"reciprocal", OP_RECIPROCAL},
};

gboolean function_as_op(const char *name, Op *op) {
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++) {
    *op = functions[i].op;
    if (g_str_equal(name, functions[i].name))
      return TRUE;
  }
  return FALSE;
}

CallExpr expr_as_call(RuleParser *parser, const Expr *call) {
  const Expr *callee = call->items[0];
  if (callee->kind != EXPR_ATTRIBUTE)
    return (CallExpr){callee->kind == EXPR_NAME ? callee->text : NULL, callee->span,
                      call->n_items - 1, call->items + 1};
  const Expr **arguments = arena_copy(parser->arena, call->items, call->n_items * sizeof(Expr *));
  arguments[0] = callee->items[0];
  return (CallExpr){callee->text, callee->focus, call->n_items, arguments};
}

gpointer rule_unknown_function(RuleParser *parser, const CallExpr *call) {
  if (call->name == NULL)
    return rule_error(parser, call->name_span, "this cannot be called");
  Spelling spelling = {.typed = call->name};
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
    spelling_offer(&spelling, functions[i].name);
  for (Op op = 0; op < N_OPS; op++)
    spelling_offer(&spelling, op_name(op));
  g_autoptr(GList) helpers =
      g_list_sort(g_hash_table_get_keys(parser->helpers), (GCompareFunc)strcmp);
  for (GList *helper = helpers; helper != NULL; helper = helper->next)
    spelling_offer(&spelling, helper->data);
  g_autofree char *hint = spelling_hint(&spelling);
  return rule_error(parser, call->name_span, "there is no op, function or helper '%.60s'%s",
                    call->name, hint);
}

/* The body */

static const Term *parse_part(RuleParser *parser, Parser *tokens, gboolean numeric) {
  const Expr *expr = parse_expression(tokens, parser->error);
  return expr == NULL ? NULL : parse_term(parser, expr, numeric);
}

static gboolean parse_parts(RuleParser *parser, Parser *tokens, gboolean has_result) {
  Rule *rule = parser->rule;
  const Expr *pattern = parse_expression(tokens, parser->error);
  if (pattern == NULL || (rule->pattern = parse_pattern(parser, pattern)) == NULL)
    return FALSE;
  rule->bindings[ROOT_BINDING].ops = rule->pattern->ops;
  if (has_result && (!parser_expect(tokens, "=>", parser->error) ||
                     (rule->result = parse_part(parser, tokens, FALSE)) == NULL))
    return FALSE;
  return !parser_accept(tokens, "if") || (rule->guard = parse_part(parser, tokens, TRUE)) != NULL;
}

gboolean parse_rule_body(RuleParser *parser, Span span, gboolean has_result) {
  Rule *rule = parser->rule;
  Binding bindings[MAX_BINDINGS] = {{"root", OPS_ANY}};
  rule->bindings = bindings;
  rule->n_bindings = 1;
  g_autoptr(Parser) tokens = parser_new(parser->source, span, GRAMMAR_RULE, parser->arena);
  gboolean parsed = parse_parts(parser, tokens, has_result);
  rule->bindings = arena_copy(parser->arena, bindings, rule->n_bindings * sizeof(Binding));
  if (!parsed || parser_peek(tokens).kind == TOKEN_END)
    return parsed;
  return source_fail(parser->source, parser_peek(tokens).span, parser->error, "expected %s",
                     rule->guard == NULL ? "'if' or the end of the rule" : "the end of the rule");
}
