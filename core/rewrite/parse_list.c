/* From an expression to a list, or to one of its items. */
#include "core/rewrite/term_parser.h"

const Term *parse_list(RuleParser *parser, const Expr *expr, gboolean numeric) {
  const Term *term = parse_term_or_list(parser, expr, numeric);
  if (term == NULL || term_is_list(term))
    return term;
  return rule_error(parser, expr->span, "expected a list, such as x.src, range(4) or [a, b]");
}

const Term *display_term(RuleParser *parser, const Expr *const *items, guint count, Span span,
                         gboolean numeric) {
  g_autofree const Term **parsed = g_new(const Term *, count);
  Term *list = new_term(parser, TERM_LIST, TRUE, span);
  for (guint i = 0; i < count; i++) {
    parsed[i] = items[i]->kind == EXPR_STARRED ? parse_list(parser, items[i]->items[0], numeric)
                                               : parse_term(parser, items[i], numeric);
    if (parsed[i] == NULL)
      return NULL;
    list->numeric &= parsed[i]->numeric;
  }
  return with_operands(parser, list, parsed, count);
}

/* The `if`s from `*clause` on, which it moves past. */
static const Term *filter_term(RuleParser *parser, const Expr *expr, guint *clause) {
  const Term *filter = number_term(parser, number_from_integer(TRUE), expr->span);
  for (; filter != NULL && *clause < expr->n_items && expr->items[*clause]->kind == EXPR_IF;
       ++*clause)
    filter = with_operands(
        parser, new_term(parser, TERM_AND, TRUE, expr->span),
        (const Term *[]){filter, parse_truth(parser, expr->items[*clause]->items[0])}, 2);
  return filter;
}

const Term *comprehension_term(RuleParser *parser, const Expr *expr, guint clause,
                               gboolean numeric) {
  if (clause == expr->n_items)
    return parse_term(parser, expr->items[0], numeric);
  const Expr *name = expr->items[clause]->items[0];
  if (name->kind != EXPR_NAME)
    return rule_error(parser, name->span, "expected one name");
  const Term *items = parse_list(parser, expr->items[clause++]->items[1], FALSE);
  if (items == NULL)
    return NULL;
  /* The parts only ever grow, so no two comprehensions have one position. */
  Variable variable = {name->text, parser->parts++, items->numeric, parser->variables};
  parser->variables = &variable;
  const Term *filter = filter_term(parser, expr, &clause);
  const Term *body = filter != NULL ? comprehension_term(parser, expr, clause, numeric) : NULL;
  parser->variables = variable.outer;
  Term *each = new_term(parser, TERM_EACH, body != NULL && body->numeric, expr->span);
  each->position = variable.position;
  return with_operands(parser, each, (const Term *[]){items, filter, body}, 3);
}

/* `list[i]` is an item, and `vector[i]` a lane. */
const Term *subscript_term(RuleParser *parser, const Expr *expr, gboolean numeric) {
  const Term *owner = parse_term_or_list(parser, expr->items[0], FALSE);
  if (owner == NULL)
    return NULL;
  if (term_is_list(owner))
    return with_operands(parser, new_term(parser, TERM_ITEM, numeric || owner->numeric, expr->span),
                         (const Term *[]){owner, parse_term(parser, expr->items[1], TRUE)}, 2);
  if (numeric || owner->numeric)
    return rule_error(parser, expr->span,
                      numeric ? "a guard computes numbers, and a lane is not one"
                              : "a number has no lanes");
  Term *pick = new_term(parser, TERM_BUILD, FALSE, expr->span);
  pick->op = OP_GEP;
  return with_operands(
      parser, pick, (const Term *[]){owner, parse_term_or_list(parser, expr->items[1], TRUE)}, 2);
}
