/* From a call to a result or a guard: of an op, a function, a helper, a definition or a name. */
#include "core/rewrite/term_parser.h"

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

static gboolean has_star(const CallExpr *call) {
  for (guint i = 0; i < call->n_arguments; i++)
    if (call->arguments[i]->kind == EXPR_STARRED)
      return TRUE;
  return FALSE;
}

static gpointer not_a_number(RuleParser *parser, const CallExpr *call) {
  return rule_error(parser, call->name_span, "a guard computes numbers, and %s is not one",
                    call->name);
}

/* Helpers */

static OpSet possible_ops(const Rule *rule, const Term *term) {
  if (term->kind == TERM_BINDING)
    return rule->bindings[term->binding].ops;
  /* Arithmetic on constants is done at once, and anything else might be too. A size may be a node.
   */
  return term->numeric && term->kind != TERM_VARIABLE && term->kind != TERM_ITEM ? OPS(CONST)
                                                                                 : OPS_ANY;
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

/* Ops */

enum { MAX_FIELDS = 2 };

typedef struct {
  OpSet ops;
  const char *fields[MAX_FIELDS + 1]; /* in the order of core/ir/arg.h */
  const char *example;
} Keywords;

static const Keywords keywords[] = {
    {OPS(VCONST), {"values"}, "values=[1, 2]"},
    {OPS(RESHAPE) | OPS(EXPAND), {"shape"}, "x, shape=[2, 3]"},
    {OPS(PAD) | OPS(SHRINK), {"shape", "offset"}, "x, shape=[4], offset=[1]"},
    {OPS(PERMUTE) | OPS(FLIP), {"axes"}, "x, axes=[1, 0]"},
    {OPS(REDUCE_AXIS), {"reduction", "axes"}, "x, reduction=ADD, axes=[1]"},
    {OPS(REDUCE), {"reduction"}, "x, loop, reduction=ADD"},
    {OPS(GEP), {"picks"}, "x, picks=[1, 0]"},
    {OPS_ANY},
};

static const Expr *find_keyword(const CallExpr *call, const char *name) {
  for (guint i = 0; i < call->n_arguments; i++)
    if (call->arguments[i]->kind == EXPR_KEYWORD && g_str_equal(call->arguments[i]->text, name))
      return call->arguments[i]->items[0];
  return NULL;
}

const Term *build_term_of(RuleParser *parser, Op op, const CallExpr *call, Span span) {
  const Keywords *wanted = keywords;
  while (!op_in(op, wanted->ops))
    wanted++;
  if (wanted->example == NULL && op_info(op)->layout != LAYOUT_NONE)
    return rule_error(parser, call->name_span,
                      "%s has an argument, so only a helper, or a matched %s's name, can build it",
                      call->name, call->name);
  const Term *operands[1 + MAX_FIELDS];
  CallExpr sources = *call;
  guint count = 1;
  for (const char *const *field = wanted->fields; *field != NULL; field++, sources.n_arguments--) {
    const Expr *value = find_keyword(call, *field);
    if (value == NULL)
      return rule_error(parser, call->name_span, "this needs its %s, as in %s(%s)", *field,
                        call->name, wanted->example);
    if ((operands[count++] = parse_term_or_list(parser, value, op != OP_VCONST)) == NULL)
      return NULL;
  }
  if (!has_star(call) &&
      !check_count(parser, &sources, op_info(op)->min_sources, op_info(op)->max_sources))
    return NULL;
  operands[0] = display_term(parser, sources.arguments, sources.n_arguments, span, FALSE);
  Term *term = new_term(parser, TERM_BUILD, FALSE, span);
  term->op = op;
  return with_operands(parser, term, operands, count);
}

/* `dtypes.int32` or `x.dtype`. */
static const Term *parse_type(RuleParser *parser, const Expr *expr) {
  ScalarType type = TYPE_VOID;
  if (expr_as_scalar_type(expr, &type))
    return number_term(parser, number_from_integer(type), expr->span);
  if (expr->kind != EXPR_ATTRIBUTE || !g_str_equal(expr->text, "dtype"))
    return rule_error(parser, expr->span, "expected a type, such as dtypes.int32 or x.dtype");
  return parse_term(parser, expr, TRUE);
}

static const Term *cast_term(RuleParser *parser, Op op, const CallExpr *call, Span span) {
  Term *term = new_term(parser, TERM_CAST, FALSE, span);
  term->op = op;
  gboolean typed = g_ascii_islower(call->name[0]);
  if (!check_count(parser, call, typed ? 2 : 1, typed ? 2 : 1))
    return NULL;
  if (!typed || expr_as_scalar_type(call->arguments[1], &term->type))
    return with_parsed(parser, term, call->arguments, 1, FALSE);
  const Term *value = parse_term(parser, call->arguments[0], FALSE);
  const Term *type = value != NULL ? parse_type(parser, call->arguments[1]) : NULL;
  return type != NULL ? with_operands(parser, term, (const Term *[]){value, type->operands[0]}, 2)
                      : NULL;
}

static const Term *op_call_term(RuleParser *parser, Op op, const CallExpr *call, Span span,
                                gboolean numeric) {
  if (numeric && (!op_in(op, OPS_UNARY | OPS_BINARY | OPS(WHERE)) || has_star(call)))
    return not_a_number(parser, call);
  if (op == OP_CAST || op == OP_BITCAST)
    return cast_term(parser, op, call, span);
  if (!op_in(op, OPS_ALU) || has_star(call))
    return build_term_of(parser, op, call, span);
  if (!check_count(parser, call, op_info(op)->min_sources, op_info(op)->max_sources))
    return NULL;
  return with_parsed(parser, op_term(parser, op, span), call->arguments, call->n_arguments,
                     numeric);
}

static const Term *like_term(RuleParser *parser, const Expr *callee, const CallExpr *call,
                             Span span) {
  const Term *like = parse_subject(parser, callee);
  const Term *sources =
      like != NULL ? display_term(parser, call->arguments, call->n_arguments, span, FALSE) : NULL;
  return with_operands(parser, new_term(parser, TERM_LIKE, FALSE, span),
                       (const Term *[]){like, sources}, 2);
}

/* Functions that give numbers */

typedef struct {
  const char *name;
  TermKind kind;
  guint fewest, most;
} Function;

static const Function functions[] = {
    {"gcd", TERM_GCD, 1, MAX_RULE_PARTS},
    {"abs", TERM_ABS, 1, 1},
    {"bit_length", TERM_BIT_LENGTH, 1, 1},
    {"fits", TERM_FITS, 2, 2},
    {"depends", TERM_DEPENDS, 2, 2},
    {"len", TERM_LENGTH, 1, 1},
    {"all", TERM_ALL, 1, 1},
    {"any", TERM_ANY, 1, 1},
    {"range", TERM_RANGE, 1, 3},
};

static const Function *find_function(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
    if (g_str_equal(name, functions[i].name))
      return &functions[i];
  return NULL;
}

/* Of a node, it asks about every value that it can have. */
static const Term *fits_term(RuleParser *parser, const CallExpr *call, Term *term) {
  const Expr *first = call->arguments[0];
  const Term *value =
      parse_term(parser, first, first->kind != EXPR_NAME && first->kind != EXPR_SUBSCRIPT);
  if (value == NULL)
    return NULL;
  if (!value->numeric && value->kind >= TERM_BINDING && value->kind <= TERM_ITEM &&
      !term_is_constant_name(parser->rule, value))
    term->kind = TERM_KEEPS;
  else if (!value->numeric && (value = parse_term(parser, first, TRUE)) == NULL)
    return NULL;
  return with_operands(parser, term,
                       (const Term *[]){value, parse_type(parser, call->arguments[1])}, 2);
}

static const Term *function_term(RuleParser *parser, const Function *function, const CallExpr *call,
                                 Span span) {
  Term *term = new_term(parser, function->kind, TRUE, span);
  if (!check_count(parser, call, function->fewest, function->most))
    return NULL;
  if (term->kind == TERM_FITS)
    return fits_term(parser, call, term);
  if (term->kind == TERM_DEPENDS) {
    const Term *node = parse_subject(parser, call->arguments[0]);
    const Term *loop = node != NULL ? parse_subject(parser, call->arguments[1]) : NULL;
    return with_operands(parser, term, (const Term *[]){node, loop}, 2);
  }
  if (term->kind < TERM_LENGTH || term->kind > TERM_ANY)
    return with_parsed(parser, term, call->arguments, call->n_arguments, TRUE);
  const Term *list = parse_list(parser, call->arguments[0], term->kind != TERM_LENGTH);
  return with_operands(parser, term, &list, 1);
}

static gboolean name_as_op(const char *name, Op *op) {
  *op = name[0] == 'c' ? OP_CAST : OP_BITCAST;
  return g_str_equal(name, "cast") || g_str_equal(name, "bitcast") || function_as_op(name, op) ||
         op_from_name(name, op);
}

gboolean is_reserved_function(const char *name) {
  Op op = OP_CONST;
  return find_function(name) != NULL || name_as_op(name, &op) || op_set_from_name(name) != 0 ||
         is_method(name);
}

const Term *call_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  CallExpr call = expr_as_call(parser, expr);
  Op op = OP_CONST;
  if (call.name == NULL)
    return rule_unknown_function(parser, &call);
  const Function *function = find_function(call.name);
  if (function != NULL && (numeric || function->kind != TERM_ABS))
    return function_term(parser, function, &call, expr->span);
  const Definition *definition = find_definition(parser, call.name, FALSE);
  if (definition != NULL) {
    const Expr *meaning = expand_definition(parser, definition, &call, expr->span);
    return meaning != NULL ? parse_term_or_list(parser, meaning, numeric) : NULL;
  }
  const Helper *helper = g_hash_table_lookup(parser->vocabulary->helpers, call.name);
  if (helper != NULL)
    return helper_term(parser, helper, &call, new_term(parser, TERM_HELPER, numeric, expr->span));
  if (name_as_op(call.name, &op))
    return op_call_term(parser, op, &call, expr->span, numeric);
  const Expr *meaning = expand_method(parser, &call, expr->span);
  if (meaning != NULL)
    return parse_term(parser, meaning, numeric);
  if (expr->items[0]->kind != EXPR_NAME || !rule_has_name(parser, call.name))
    return rule_unknown_function(parser, &call);
  return numeric ? not_a_number(parser, &call)
                 : like_term(parser, expr->items[0], &call, expr->span);
}
