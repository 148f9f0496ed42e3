/* From an expression to a result or a guard. `numeric` asks for a number, as in a guard. */
#include "core/base/spelling.h"
#include "core/rewrite/rule_parser.h"

gboolean term_has_kind(const Term *term, TermKind first, TermKind last) {
  for (guint i = 0; term != NULL && i < term->n_operands; i++)
    if (term_has_kind(term->operands[i], first, last))
      return TRUE;
  return term != NULL && term->kind >= first && term->kind <= last;
}

static Term *new_term(RuleParser *parser, TermKind kind, gboolean numeric, Span span) {
  Term *term = arena_array(parser->arena, Term, 1);
  *term = (Term){kind, numeric, .binding = NO_BINDING, .span = span};
  return term;
}

/* An operation on numbers alone is a number. */
static Term *with_operands(RuleParser *parser, Term *term, const Term *const *operands,
                           guint count) {
  term->n_operands = count;
  term->operands = arena_copy(parser->arena, operands, count * sizeof *operands);
  guint numbers = 0;
  for (guint i = 0; i < count; i++)
    numbers += operands[i]->numeric;
  gboolean arithmetic = term->kind == TERM_OP ? op_in(term->op, OPS_UNARY | OPS_BINARY | OPS(WHERE))
                                              : term->kind < TERM_CAST;
  term->numeric |= arithmetic && numbers == count;
  return term;
}

static Term *with_parsed(RuleParser *parser, Term *term, const Expr *const *operands, guint count,
                         gboolean numeric) {
  g_autofree const Term **parsed = g_new(const Term *, count);
  for (guint i = 0; i < count; i++)
    if ((parsed[i] = parse_term(parser, operands[i], numeric)) == NULL)
      return NULL;
  return with_operands(parser, term, parsed, count);
}

static Term *op_term(RuleParser *parser, Op op, Span span) {
  Term *term = new_term(parser, TERM_OP, FALSE, span);
  term->op = op;
  return term;
}

/* Names */

static gint find_binding(RuleParser *parser, const Expr *expr) {
  const Rule *rule = parser->rule;
  if (expr->kind != EXPR_NAME) {
    rule_error(parser, expr->span, "expected a name from the pattern");
    return NO_BINDING;
  }
  gint binding = rule_find_binding(rule, expr->text);
  if (binding != NO_BINDING)
    return binding;
  Spelling spelling = {.typed = expr->text};
  for (guint i = 0; i < rule->n_bindings; i++)
    spelling_offer(&spelling, rule->bindings[i].name);
  g_autofree char *hint = spelling_hint(&spelling);
  rule_error(parser, expr->span, "the pattern does not name '%.60s'%s", expr->text, hint);
  return NO_BINDING;
}

static gboolean is_constant(const Rule *rule, gint binding) {
  return rule->bindings[binding].ops == OPS(CONST);
}

static const Term *name_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  if (!numeric && g_str_equal(expr->text, "NOOP"))
    return op_term(parser, OP_NOOP, expr->span);
  Term *term = new_term(parser, TERM_BINDING, numeric, expr->span);
  if ((term->binding = find_binding(parser, expr)) == NO_BINDING)
    return NULL;
  if (numeric && !is_constant(parser->rule, term->binding))
    return rule_error(parser, expr->span, "'%s' is not a constant; use %s.vmin or %s.vmax",
                      expr->text, expr->text, expr->text);
  return term;
}

static const Term *type_term(RuleParser *parser, ScalarType type, Span span) {
  Term *term = new_term(parser, TERM_NUMBER, TRUE, span);
  term->number = number_from_integer(type);
  return term;
}

static const Term *property_term(RuleParser *parser, const Expr *expr) {
  static const char *const names[] = {"vmin", "vmax", "lanes", "bits", "dtype"};
  ScalarType type = TYPE_VOID;
  if (expr_as_scalar_type(expr, &type))
    return type_term(parser, type, expr->span);
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    if (g_str_equal(expr->text, names[i])) {
      Term *term = new_term(parser, (TermKind)(TERM_VMIN + i), TRUE, expr->span);
      term->binding = find_binding(parser, expr->items[0]);
      return term->binding == NO_BINDING ? NULL : term;
    }
  }
  return rule_error(parser, expr->focus, "expected vmin, vmax, lanes, bits or dtype");
}

/* Operators */

static const Term *unary_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  if (expr->op == OPERATOR_PLUS)
    return parse_term(parser, expr->items[0], numeric);
  gboolean logical = expr->op == OPERATOR_NOT;
  TermKind kind = logical ? TERM_NOT : expr->op == OPERATOR_NEGATE ? TERM_NEGATE : TERM_INVERT;
  return with_parsed(parser, new_term(parser, kind, logical, expr->span), expr->items, 1,
                     numeric || logical);
}

static gboolean compares_nodes(const Rule *rule, const Expr *expr) {
  if (expr->op != OPERATOR_EQUAL && expr->op != OPERATOR_NOT_EQUAL)
    return FALSE;
  guint constants = 0;
  for (guint i = 0; i < 2; i++) {
    const Expr *side = expr->items[i];
    gint binding = side->kind == EXPR_NAME ? rule_find_binding(rule, side->text) : NO_BINDING;
    if (binding == NO_BINDING)
      return FALSE;
    constants += is_constant(rule, binding);
  }
  return constants < 2;
}

static const Term *identity_term(RuleParser *parser, const Expr *expr) {
  const Term *same = with_parsed(parser, new_term(parser, TERM_SAME_NODE, TRUE, expr->span),
                                 expr->items, 2, FALSE);
  if (same == NULL || expr->op == OPERATOR_EQUAL)
    return same;
  return with_operands(parser, new_term(parser, TERM_NOT, TRUE, expr->span), &same, 1);
}

static const Term *subtraction_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  const Term *a = parse_term(parser, expr->items[0], numeric);
  Term *negate = new_term(parser, TERM_NEGATE, FALSE, expr->items[1]->span);
  const Term *b = a == NULL ? NULL : with_parsed(parser, negate, expr->items + 1, 1, numeric);
  if (b == NULL)
    return NULL;
  return with_operands(parser, op_term(parser, OP_ADD, expr->span), (const Term *[]){a, b}, 2);
}

static const Term *binary_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  if (expr->op == OPERATOR_AND || expr->op == OPERATOR_OR) {
    TermKind kind = expr->op == OPERATOR_AND ? TERM_AND : TERM_OR;
    return with_parsed(parser, new_term(parser, kind, TRUE, expr->span), expr->items, 2, TRUE);
  }
  if (numeric && compares_nodes(parser->rule, expr))
    return identity_term(parser, expr);
  if (expr->op == OPERATOR_SUBTRACT)
    return subtraction_term(parser, expr, numeric);
  Op op = OP_ADD;
  gboolean swapped = FALSE;
  gboolean has_op = operator_as_op(expr->op, &op, &swapped);
  if (!has_op && expr->op != OPERATOR_LESS_EQUAL && expr->op != OPERATOR_GREATER_EQUAL)
    return rule_error(parser, expr->focus, "a rule cannot use '%s'", operator_text(expr->op));
  Term *term = has_op ? op_term(parser, op, expr->span)
                      : new_term(parser, TERM_LESS_EQUAL, FALSE, expr->span);
  const Expr *operands[] = {expr->items[swapped ? 1 : 0], expr->items[swapped ? 0 : 1]};
  return with_parsed(parser, term, operands, 2, numeric);
}

/* Calls */

static gboolean check_count(RuleParser *parser, const CallExpr *call, guint fewest, guint most) {
  if (call->n_arguments >= fewest && call->n_arguments <= most)
    return TRUE;
  return source_fail(
      parser->source, call->name_span, parser->error, "%s takes %s%u operand%s, not %u", call->name,
      fewest == most             ? ""
      : call->n_arguments > most ? "at most "
                                 : "at least ",
      call->n_arguments > most ? most : fewest, most == 1 ? "" : "s", call->n_arguments);
}

static OpSet possible_ops(const Rule *rule, const Term *term) {
  if (term->numeric)
    return OPS(CONST);
  if (term->kind == TERM_BINDING)
    return rule->bindings[term->binding].ops;
  /* Arithmetic on constants is done at once, and anything else might be too. */
  return OPS_ANY;
}

static gboolean check_argument(RuleParser *parser, const Term *call, guint position) {
  const Term *argument = call->operands[position];
  OpSet accepted = call->helper->parameters[position];
  if ((possible_ops(parser->rule, argument) & ~accepted) == 0)
    return TRUE;
  g_autoptr(GString) names = g_string_new(NULL);
  op_set_append(names, accepted);
  return source_fail(parser->source, argument->span, parser->error,
                     "%s takes %s here, which the pattern does not guarantee", call->helper->name,
                     names->str);
}

static const Term *helper_term(RuleParser *parser, const Helper *helper, const CallExpr *call,
                               Term *term) {
  guint count = 0;
  while (count < MAX_HELPER_PARAMETERS && helper->parameters[count] != 0)
    count++;
  term->helper = helper;
  parser->rule->calls_helper = TRUE;
  if (!check_count(parser, call, count, count) ||
      with_parsed(parser, term, call->arguments, count, FALSE) == NULL)
    return NULL;
  for (guint i = 0; i < count; i++)
    if (!check_argument(parser, term, i))
      return NULL;
  return term;
}

static const Term *cast_term(RuleParser *parser, Op op, const CallExpr *call, Span span) {
  Term *term = new_term(parser, TERM_CAST, FALSE, span);
  term->op = op;
  gboolean typed = g_ascii_islower(call->name[0]);
  if (!check_count(parser, call, typed ? 2 : 1, typed ? 2 : 1))
    return NULL;
  if (!typed || expr_as_scalar_type(call->arguments[1], &term->type))
    return with_parsed(parser, term, call->arguments, 1, FALSE);
  const Expr *type = call->arguments[1];
  if (type->kind != EXPR_ATTRIBUTE || !g_str_equal(type->text, "dtype"))
    return rule_error(parser, type->span, "expected a type, such as dtypes.int32 or x.dtype");
  return with_parsed(parser, term, (const Expr *[]){call->arguments[0], type->items[0]}, 2, FALSE);
}

static const Term *op_call_term(RuleParser *parser, Op op, const CallExpr *call, Span span,
                                gboolean numeric) {
  const OpInfo *info = op_info(op);
  if (numeric && !op_in(op, OPS_UNARY | OPS_BINARY | OPS(WHERE)))
    return rule_error(parser, call->name_span, "a guard computes numbers, and %s is not one",
                      call->name);
  if (op == OP_CAST || op == OP_BITCAST)
    return cast_term(parser, op, call, span);
  if (info->layout != LAYOUT_NONE)
    return rule_error(parser, call->name_span, "%s has an argument, so only a helper can build it",
                      call->name);
  if (!check_count(parser, call, info->min_sources, info->max_sources))
    return NULL;
  return with_parsed(parser, op_term(parser, op, span), call->arguments, call->n_arguments,
                     numeric);
}

static const Term *numeric_call_term(RuleParser *parser, TermKind kind, const CallExpr *call,
                                     Span span) {
  if (!check_count(parser, call, 1, kind == TERM_ABS ? 1 : MAX_RULE_PARTS))
    return NULL;
  return with_parsed(parser, new_term(parser, kind, TRUE, span), call->arguments, call->n_arguments,
                     TRUE);
}

static const Term *call_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  CallExpr call = expr_as_call(parser, expr);
  Op op = OP_CONST;
  if (call.name == NULL)
    return rule_unknown_function(parser, &call);
  if (g_str_equal(call.name, "gcd") || (numeric && g_str_equal(call.name, "abs")))
    return numeric_call_term(parser, call.name[0] == 'g' ? TERM_GCD : TERM_ABS, &call, expr->span);
  if (g_str_equal(call.name, "cast") || g_str_equal(call.name, "bitcast"))
    return op_call_term(parser, call.name[0] == 'c' ? OP_CAST : OP_BITCAST, &call, expr->span,
                        numeric);
  if (function_as_op(call.name, &op) || op_from_name(call.name, &op))
    return op_call_term(parser, op, &call, expr->span, numeric);
  const Helper *helper = g_hash_table_lookup(parser->helpers, call.name);
  if (helper != NULL)
    return helper_term(parser, helper, &call, new_term(parser, TERM_HELPER, numeric, expr->span));
  const Expr *meaning = expand_method(parser, &call, expr->span);
  return meaning != NULL ? parse_term(parser, meaning, numeric)
                         : rule_unknown_function(parser, &call);
}

const Term *parse_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  Number number;
  if (!rule_count_part(parser, expr->span))
    return NULL;
  if (expr_as_number(expr, &number)) {
    Term *term = new_term(parser, TERM_NUMBER, TRUE, expr->span);
    term->number = number;
    return term;
  }
  switch (expr->kind) {
  case EXPR_NAME:
    return name_term(parser, expr, numeric);
  case EXPR_ATTRIBUTE:
    return property_term(parser, expr);
  case EXPR_UNARY:
    return unary_term(parser, expr, numeric);
  case EXPR_BINARY:
    return binary_term(parser, expr, numeric);
  case EXPR_CALL:
    return call_term(parser, expr, numeric);
  case EXPR_TYPED:
    return rule_error(parser, expr->span, "a type restricts a pattern; a result uses .cast()");
  default:
    return rule_error(parser, expr->span, "this cannot be part of a result or a guard");
  }
}
