/* From an expression to a result or a guard: names, properties and operators. */
#include "core/base/spelling.h"
#include "core/rewrite/term_parser.h"

gboolean term_has_kind(const Term *term, TermKind first, TermKind last) {
  for (guint i = 0; term != NULL && i < term->n_operands; i++)
    if (term_has_kind(term->operands[i], first, last))
      return TRUE;
  return term != NULL && term->kind >= first && term->kind <= last;
}

Term *new_term(RuleParser *parser, TermKind kind, gboolean numeric, Span span) {
  Term *term = arena_array(parser->arena, Term, 1);
  *term = (Term){kind, numeric, .binding = NO_BINDING, .span = span};
  return term;
}

Term *number_term(RuleParser *parser, Number number, Span span) {
  Term *term = new_term(parser, TERM_NUMBER, TRUE, span);
  term->number = number;
  return term;
}

Term *op_term(RuleParser *parser, Op op, Span span) {
  Term *term = new_term(parser, TERM_OP, FALSE, span);
  term->op = op;
  return term;
}

gboolean term_is_constant_name(const Rule *rule, const Term *term) {
  return term->kind == TERM_BINDING && rule->bindings[term->binding].ops == OPS(CONST);
}

static gboolean gives_truth(const Term *term) {
  return term->kind == TERM_LESS_EQUAL ||
         (term->kind == TERM_OP && op_in(term->op, OPS_COMPARISON));
}

/* Of arithmetic that has a node among its operands. A truth is a bool there, and not Python's 1. */
static Folding folding_of(const Rule *rule, const Term *term) {
  const OpSet in_type =
      OPS(ADD) | OPS(MUL) | OPS_BETWEEN(AND, SHL) | OPS(WHERE) | OPS(TRUNC) | OPS(THREEFRY);
  gboolean keeps_low_bits =
      term->kind == TERM_OP ? op_in(term->op, in_type) : term->kind != TERM_LESS_EQUAL;
  Folding folding = keeps_low_bits ? FOLDING_IN_TYPE : FOLDING_EXACT;
  for (guint i = 0; i < term->n_operands; i++) {
    const Term *operand = term->operands[i];
    if (operand->numeric || term_is_constant_name(rule, operand))
      continue;
    if (operand->folding == FOLDING_NONE || gives_truth(operand))
      return FOLDING_NONE;
    folding = MAX(folding, operand->folding);
  }
  return folding;
}

/* An operation on numbers alone is a number. */
Term *with_operands(RuleParser *parser, Term *term, const Term *const *operands, guint count) {
  guint numbers = 0;
  for (guint i = 0; i < count; i++) {
    if (operands[i] == NULL)
      return NULL;
    numbers += operands[i]->numeric;
  }
  term->n_operands = count;
  term->operands = arena_copy(parser->arena, operands, count * sizeof *operands);
  gboolean arithmetic = term->kind == TERM_OP ? term->op != OP_MULACC : term->kind < TERM_CAST;
  term->numeric |= (arithmetic || term->kind == TERM_CHOICE) && numbers == count;
  if (arithmetic && !term->numeric)
    term->folding = folding_of(parser->rule, term);
  return term;
}

Term *with_parsed(RuleParser *parser, Term *term, const Expr *const *operands, guint count,
                  gboolean numeric) {
  g_autofree const Term **parsed = g_new(const Term *, count);
  for (guint i = 0; i < count; i++)
    if ((parsed[i] = parse_term(parser, operands[i], numeric)) == NULL)
      return NULL;
  return with_operands(parser, term, parsed, count);
}

/* Names */

static const Variable *find_variable(const RuleParser *parser, const char *name) {
  const Variable *variable = parser->variables;
  while (variable != NULL && !g_str_equal(variable->name, name))
    variable = variable->outer;
  return variable;
}

static gint find_local(const RuleParser *parser, const char *name) {
  for (guint i = 0; i < parser->n_locals; i++)
    if (g_str_equal(parser->locals[i]->text, name))
      return (gint)i;
  return -1;
}

gboolean rule_has_name(const RuleParser *parser, const char *name) {
  return find_variable(parser, name) != NULL || find_local(parser, name) >= 0 ||
         rule_find_binding(parser->rule, name) != NO_BINDING;
}

/* It sees the pattern's names and the `let`s before it. */
static const Term *local_term(RuleParser *parser, guint position, Span span, gboolean numeric) {
  guint n_locals = parser->n_locals;
  const Variable *variables = g_steal_pointer(&parser->variables);
  parser->n_locals = position;
  const Term *value = parse_term_or_list(parser, parser->locals[position]->items[0], numeric);
  parser->n_locals = n_locals;
  parser->variables = variables;
  if (value == NULL)
    return NULL;
  Term *term = arena_copy(parser->arena, value, sizeof *value);
  term->name = parser->locals[position]->text;
  term->span = span;
  return term;
}

static const Term *binding_term(RuleParser *parser, gint binding, const Expr *expr,
                                gboolean numeric) {
  const Binding *bound = &parser->rule->bindings[binding];
  Term *term = new_term(parser, TERM_BINDING, numeric && bound->kind == BOUND_NODE, expr->span);
  term->binding = binding;
  if (bound->kind == BOUND_REST || (bound->kind == BOUND_OP && numeric)) {
    TermKind kind = bound->kind == BOUND_REST ? TERM_SOURCES : TERM_OP_OF;
    term = with_operands(parser, new_term(parser, kind, kind == TERM_OP_OF, expr->span),
                         (const Term *[]){term}, 1);
    term->position = bound->first;
  } else if (numeric && bound->ops != OPS(CONST)) {
    return rule_error(parser, expr->span, "'%s' is not a constant; use %s.vmin or %s.vmax",
                      expr->text, expr->text, expr->text);
  }
  term->name = bound->name;
  return term;
}

static const Term *unknown_name(RuleParser *parser, const Expr *expr) {
  Spelling spelling = {.typed = expr->text};
  for (guint i = 0; i < parser->rule->n_bindings; i++)
    spelling_offer(&spelling, parser->rule->bindings[i].name);
  for (guint i = 0; i < parser->n_locals; i++)
    spelling_offer(&spelling, parser->locals[i]->text);
  g_autofree char *hint = spelling_hint(&spelling);
  return rule_error(parser, expr->span, "the pattern does not name '%.60s'%s", expr->text, hint);
}

static const Term *name_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  const Variable *variable = find_variable(parser, expr->text);
  if (variable != NULL) {
    Term *term = new_term(parser, TERM_VARIABLE, numeric || variable->numeric, expr->span);
    term->position = variable->position;
    return term;
  }
  gint local = find_local(parser, expr->text),
       binding = rule_find_binding(parser->rule, expr->text);
  if (local >= 0)
    return local_term(parser, (guint)local, expr->span, numeric);
  if (binding != NO_BINDING)
    return binding_term(parser, binding, expr, numeric);
  Op op = OP_NOOP;
  if (!op_from_name(expr->text, &op) || (!numeric && op != OP_NOOP))
    return unknown_name(parser, expr);
  if (numeric)
    return number_term(parser, number_from_integer(op), expr->span);
  return build_term_of(parser, op, &(CallExpr){expr->text, expr->span}, expr->span);
}

static gboolean is_subject(const Term *term) {
  return !term->numeric && term->kind >= TERM_BINDING && term->kind <= TERM_ITEM;
}

const Term *parse_subject(RuleParser *parser, const Expr *expr) {
  const Term *term = parse_term(parser, expr, FALSE);
  return term == NULL || is_subject(term)
             ? term
             : rule_error(parser, expr->span, "expected a name from the pattern");
}

/* Properties */

static const struct {
  const char *name;
  TermKind kind;
} properties[] = {
    {"vmin", TERM_VMIN},   {"vmax", TERM_VMAX},   {"lanes", TERM_LANES},
    {"bits", TERM_BITS},   {"dtype", TERM_DTYPE}, {"op", TERM_OP_OF},
    {"width", TERM_WIDTH}, {"ndim", TERM_RANK},   {"numel", TERM_ELEMENTS},
    {"uses", TERM_USES},   {"axis", TERM_AXIS},   {"reduction", TERM_REDUCTION},
    {"src", TERM_SOURCES}, {"shape", TERM_SHAPE}, {"axes", TERM_AXES},
    {"picks", TERM_PICKS},
};

static const char *dotted(RuleParser *parser, const char *owner, const char *name) {
  gsize size = strlen(owner) + strlen(name) + 2;
  char *text = arena_alloc(parser->arena, size);
  g_stpcpy(g_stpcpy(g_stpcpy(text, owner), "."), name);
  return text;
}

/* NULL, with no error, unless the owner is one that has facts. */
static const Term *fact_term(RuleParser *parser, const Expr *expr, gboolean *is_fact) {
  const char *name = dotted(parser, expr->items[0]->text, expr->text);
  Term *term = new_term(parser, TERM_FACT, TRUE, expr->span);
  term->name = name;
  *is_fact = (term->fact = g_hash_table_lookup(parser->vocabulary->facts, name)) != NULL;
  if (*is_fact)
    return term;
  Spelling spelling = {.typed = name};
  g_autoptr(GList) facts =
      g_list_sort(g_hash_table_get_keys(parser->vocabulary->facts), (GCompareFunc)strcmp);
  for (GList *fact = facts; fact != NULL; fact = fact->next) {
    spelling_offer(&spelling, fact->data);
    *is_fact |= strncmp(fact->data, name, strlen(expr->items[0]->text) + 1) == 0;
  }
  g_autofree char *hint = spelling_hint(&spelling);
  return *is_fact ? rule_error(parser, expr->focus, "there is no fact '%.60s'%s", name, hint)
                  : NULL;
}

static const Term *property_term(RuleParser *parser, const Expr *expr) {
  const Expr *owner = expr->items[0];
  ScalarType type = TYPE_VOID;
  if (expr_as_scalar_type(expr, &type))
    return number_term(parser, number_from_integer(type), expr->span);
  gboolean is_fact = owner->kind == EXPR_NAME && !rule_has_name(parser, owner->text);
  const Term *fact = is_fact ? fact_term(parser, expr, &is_fact) : NULL;
  if (is_fact)
    return fact;
  Spelling spelling = {.typed = expr->text};
  for (gsize i = 0; i < G_N_ELEMENTS(properties); i++) {
    if (!g_str_equal(expr->text, properties[i].name))
      continue;
    TermKind kind = properties[i].kind;
    const Term *subject = parse_subject(parser, owner);
    Term *term = new_term(parser, kind, kind != TERM_SOURCES, expr->span);
    if (subject != NULL && subject->name != NULL)
      term->name = dotted(parser, subject->name, expr->text);
    return with_operands(parser, term, &subject, 1);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(properties); i++)
    spelling_offer(&spelling, properties[i].name);
  g_autofree char *hint = spelling_hint(&spelling);
  return rule_error(parser, expr->focus, "a node has no property '%.60s'%s", expr->text, hint);
}

static const Term *axis_term(RuleParser *parser, const Expr *expr) {
  AxisType axis = AXIS_LOOP;
  if (!axis_from_name(expr->text, &axis))
    return rule_error(parser, expr->span,
                      "the only strings are the kinds of axis, such as \"reduce\"");
  return number_term(parser, number_from_integer(axis), expr->span);
}

/* Operators */

static const Term *negated(RuleParser *parser, const Term *truth, Span span) {
  return with_operands(parser, new_term(parser, TERM_NOT, TRUE, span), &truth, 1);
}

static const Term *unary_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  if (expr->op == OPERATOR_PLUS)
    return parse_term(parser, expr->items[0], numeric);
  if (expr->op == OPERATOR_NOT)
    return negated(parser, parse_truth(parser, expr->items[0]), expr->span);
  TermKind kind = expr->op == OPERATOR_NEGATE ? TERM_NEGATE : TERM_INVERT;
  return with_parsed(parser, new_term(parser, kind, FALSE, expr->span), expr->items, 1, numeric);
}

static gboolean may_name_a_node(const RuleParser *parser, const Expr *expr) {
  return expr->kind == EXPR_SUBSCRIPT ||
         (expr->kind == EXPR_NAME && rule_has_name(parser, expr->text));
}

static gboolean is_op_name(const Rule *rule, const Term *term) {
  return term->kind == TERM_BINDING && rule->bindings[term->binding].kind == BOUND_OP;
}

/* `a == b` of two nodes that are not both constants. Else it sets `*is_identity` to FALSE. */
static const Term *identity_term(RuleParser *parser, const Expr *expr, gboolean *is_identity) {
  const Term *sides[2];
  guint constants = 0;
  for (guint i = 0; i < 2; i++) {
    if ((sides[i] = parse_term(parser, expr->items[i], FALSE)) == NULL)
      return NULL;
    constants += term_is_constant_name(parser->rule, sides[i]);
  }
  for (guint i = 0; i < 2; i++)
    *is_identity &= constants < 2 && is_subject(sides[i]) && !is_op_name(parser->rule, sides[i]);
  const Term *same =
      with_operands(parser, new_term(parser, TERM_SAME_NODE, TRUE, expr->span), sides, 2);
  return expr->op == OPERATOR_EQUAL ? same : negated(parser, same, expr->span);
}

/* Of an op in some ops, a type in some types, or a number in a list. */
static const Term *membership_term(RuleParser *parser, const Expr *expr) {
  const Expr *among = expr->items[1];
  const Term *operands[2] = {parse_term(parser, expr->items[0], TRUE)};
  Term *term = new_term(parser, TERM_IN_SET, TRUE, expr->span);
  TypeSet types;
  if (operands[0] == NULL)
    return NULL;
  TermKind kind = operands[0]->kind;
  if ((term->set = expr_as_ops(among)) != 0) {
    if (kind != TERM_OP_OF && kind != TERM_REDUCTION)
      return rule_error(parser, expr->items[0]->span, "expected an op, such as x.op");
  } else if (kind == TERM_DTYPE && expr_names_types(parser, among)) {
    if (!parse_types(parser, among, &types))
      return NULL;
    term->set = types.scalars;
  } else {
    term->kind = TERM_IN_LIST;
    operands[1] = parse_list(parser, among, TRUE);
  }
  term = with_operands(parser, term, operands, term->kind == TERM_IN_LIST ? 2 : 1);
  return expr->op == OPERATOR_NOT ? negated(parser, term, expr->span) : term;
}

static const Term *choice_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  const Term *condition = parse_truth(parser, expr->items[1]);
  const Term *taken = condition != NULL ? parse_term(parser, expr->items[0], numeric) : NULL;
  const Term *other = taken != NULL ? parse_term(parser, expr->items[2], numeric) : NULL;
  return with_operands(parser, new_term(parser, TERM_CHOICE, FALSE, expr->span),
                       (const Term *[]){condition, taken, other}, 3);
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
    const Term *first = parse_truth(parser, expr->items[0]);
    const Term *second = first != NULL ? parse_truth(parser, expr->items[1]) : NULL;
    return with_operands(parser, new_term(parser, kind, TRUE, expr->span),
                         (const Term *[]){first, second}, 2);
  }
  gboolean is_identity =
      numeric && (expr->op == OPERATOR_EQUAL || expr->op == OPERATOR_NOT_EQUAL) &&
      may_name_a_node(parser, expr->items[0]) && may_name_a_node(parser, expr->items[1]);
  const Term *identity = is_identity ? identity_term(parser, expr, &is_identity) : NULL;
  if (is_identity)
    return identity;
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

const Term *parse_term_or_list(RuleParser *parser, const Expr *expr, gboolean numeric) {
  Number number;
  if (!rule_count_part(parser, expr->span))
    return NULL;
  if (expr_as_number(expr, &number))
    return number_term(parser, number, expr->span);
  switch (expr->kind) {
  case EXPR_NAME:
    return name_term(parser, expr, numeric);
  case EXPR_ATTRIBUTE:
    return property_term(parser, expr);
  case EXPR_UNARY:
    return unary_term(parser, expr, numeric);
  case EXPR_BINARY:
    return binary_term(parser, expr, numeric);
  case EXPR_IN:
    return membership_term(parser, expr);
  case EXPR_CONDITIONAL:
    return choice_term(parser, expr, numeric);
  case EXPR_CALL:
    return call_term(parser, expr, numeric);
  case EXPR_SUBSCRIPT:
    return subscript_term(parser, expr, numeric);
  case EXPR_LIST:
  case EXPR_TUPLE:
    return display_term(parser, expr->items, expr->n_items, expr->span, numeric);
  case EXPR_LIST_COMPREHENSION:
  case EXPR_GENERATOR:
    return comprehension_term(parser, expr, 1, numeric);
  case EXPR_TYPED:
    return rule_error(parser, expr->span, "a type restricts a pattern; a result uses .cast()");
  default:
    return numeric && expr->kind == EXPR_STRING
               ? axis_term(parser, expr)
               : rule_error(parser, expr->span, "this cannot be part of a result or a guard");
  }
}

const Term *parse_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  const Term *term = parse_term_or_list(parser, expr, numeric);
  if (term == NULL || !term_is_list(term))
    return term;
  return rule_error(parser, expr->span, "this is a list; take one item with [0], or all with *");
}

const Term *parse_truth(RuleParser *parser, const Expr *expr) {
  const Term *term = parse_term_or_list(parser, expr, TRUE);
  if (term == NULL || !term_is_list(term))
    return term;
  return with_operands(parser, new_term(parser, TERM_LENGTH, TRUE, expr->span), &term, 1);
}
