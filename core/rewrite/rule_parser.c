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

OpSet expr_as_ops(const Expr *expr) {
  if (expr->kind == EXPR_NAME)
    return g_ascii_isupper(expr->text[0]) ? op_set_from_name(expr->text) : 0;
  if (expr->kind != EXPR_BINARY || expr->op != OPERATOR_BIT_OR)
    return 0;
  OpSet right = expr_as_ops(expr->items[1]);
  OpSet left = right == 0 ? 0 : expr_as_ops(expr->items[0]);
  return left == 0 ? 0 : left | right;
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
  g_autoptr(GList) names =
      g_list_sort(g_list_concat(g_hash_table_get_keys(parser->vocabulary->helpers),
                                g_hash_table_get_keys(parser->vocabulary->definitions)),
                  (GCompareFunc)strcmp);
  for (GList *name = names; name != NULL; name = name->next)
    spelling_offer(&spelling, name->data);
  g_autofree char *hint = spelling_hint(&spelling);
  return rule_error(parser, call->name_span, "there is no op, function or helper '%.60s'%s",
                    call->name, hint);
}

/* The body */

static gboolean parse_local(RuleParser *parser, Parser *tokens) {
  const Expr *name = parse_expression(tokens, parser->error);
  if (name == NULL || !parser_expect(tokens, "=", parser->error))
    return FALSE;
  gboolean is_new = name->kind == EXPR_NAME &&
                    rule_find_binding(parser->rule, name->text) == NO_BINDING &&
                    expr_as_ops(name) == 0;
  for (guint i = 0; is_new && i < parser->n_locals; i++)
    is_new = !g_str_equal(parser->locals[i]->text, name->text);
  if (!is_new)
    return rule_error(parser, name->span, "expected a name that the rule does not have yet") !=
           NULL;
  if (parser->n_locals == MAX_LOCALS)
    return rule_error(parser, name->span, "a rule may have %d lets at most", MAX_LOCALS) != NULL;
  const Expr *value = parse_expression(tokens, parser->error);
  Expr local = {EXPR_NAMED, .span = name->span, .text = name->text, .n_items = 1,
                .items = arena_copy(parser->arena, &value, sizeof(Expr *))};
  parser->locals[parser->n_locals++] = arena_copy(parser->arena, &local, sizeof local);
  return value != NULL;
}

/* The `let`s and the guard, in any order. */
static gboolean parse_clauses(RuleParser *parser, Parser *tokens, const Expr **guard) {
  while (parser_peek(tokens).kind != TOKEN_END) {
    if (parser_accept(tokens, "let")) {
      if (!parse_local(parser, tokens))
        return FALSE;
    } else if (*guard != NULL || !parser_accept(tokens, "if")) {
      return source_fail(parser->source, parser_peek(tokens).span, parser->error, "expected %s",
                         *guard == NULL ? "'if' or the end of the rule" : "the end of the rule");
    } else if ((*guard = parse_expression(tokens, parser->error)) == NULL) {
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean parse_parts(RuleParser *parser, Parser *tokens, gboolean has_result) {
  Rule *rule = parser->rule;
  const Expr *pattern = parse_expression(tokens, parser->error), *result = NULL, *guard = NULL;
  if (pattern == NULL || (rule->pattern = parse_pattern(parser, pattern)) == NULL)
    return FALSE;
  rule->bindings[ROOT_BINDING].ops = rule->pattern->ops;
  if (has_result && (!parser_expect(tokens, "=>", parser->error) ||
                     (result = parse_expression(tokens, parser->error)) == NULL))
    return FALSE;
  return parse_clauses(parser, tokens, &guard) &&
         (result == NULL || (rule->result = parse_term(parser, result, FALSE)) != NULL) &&
         (guard == NULL || (rule->guard = parse_truth(parser, guard)) != NULL);
}

static const char *text_of_used(const RuleParser *parser) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < parser->n_used; i++)
    g_string_append_printf(text, "\n%s", parser->used[i]->text);
  return arena_strndup(parser->arena, text->str, text->len);
}

gboolean parse_rule_body(RuleParser *parser, Span span, gboolean has_result) {
  Rule *rule = parser->rule;
  Binding bindings[MAX_BINDINGS] = {{"root", OPS_ANY}};
  rule->bindings = bindings;
  rule->n_bindings = 1;
  g_autoptr(Parser) tokens = parser_new(parser->source, span, GRAMMAR_RULE, parser->arena);
  gboolean parsed = parse_parts(parser, tokens, has_result);
  rule->bindings = arena_copy(parser->arena, bindings, rule->n_bindings * sizeof(Binding));
  rule->definitions = parser->n_used > 0 ? text_of_used(parser) : "";
  return parsed;
}

/* Transforms */

gboolean make_transform(RuleParser *parser, const char *helper, Span span) {
  Rule *rule = parser->rule;
  const Helper *found = g_hash_table_lookup(parser->vocabulary->helpers, helper);
  if (found == NULL)
    return rule_unknown_function(parser, &(CallExpr){helper, span}) != NULL;
  if (!op_in(OP_SINK, found->parameters[0]) || found->parameters[1] != 0)
    return rule_error(parser, span, "%s does not take a whole graph", helper) != NULL;
  Expr sink = {EXPR_NAME, .span = span, .text = "SINK"}, root = sink, callee = sink;
  root.text = "root";
  callee.text = helper;
  Expr call = {EXPR_CALL, .span = span, .n_items = 2, .items = (const Expr *[]){&callee, &root}};
  rule->is_transform = TRUE;
  rule->n_bindings = 1;
  rule->bindings = arena_copy(parser->arena, &(Binding){"root", OPS(SINK)}, sizeof(Binding));
  rule->pattern = parse_pattern(parser, &sink);
  return (rule->result = parse_term(parser, &call, FALSE)) != NULL;
}

gboolean parse_transform_body(RuleParser *parser, Span span) {
  g_autoptr(Parser) tokens = parser_new(parser->source, span, GRAMMAR_RULE, parser->arena);
  const Expr *call = parse_expression(tokens, parser->error);
  if (call == NULL)
    return FALSE;
  if (call->kind != EXPR_CALL || call->n_items != 1 || call->items[0]->kind != EXPR_NAME ||
      parser_peek(tokens).kind != TOKEN_END)
    return rule_error(parser, call->span, "a transform is a helper alone, as in `linearize()`") !=
           NULL;
  return make_transform(parser, call->items[0]->text, call->span);
}
