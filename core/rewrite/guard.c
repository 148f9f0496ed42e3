/* Terms as numbers. */
#include "core/rewrite/term.h"

static gboolean apply(Attempt *attempt, Op op, Number a, Number b, Number *result) {
  return number_apply(op, a, b, result) ||
         cannot(
             attempt,
             "it divides by zero, passes 128 bits, or has numbers that do not suit the operator");
}

static gboolean gcd_number(Attempt *attempt, const Term *term, Number *result) {
  Wide divisor = 0;
  for (guint i = 0; i < term->n_operands; i++) {
    if (!term_number(attempt, term->operands[i], result) ||
        !apply(attempt, OP_OR, *result, *result, result))
      return FALSE;
    divisor = wide_gcd(divisor, result->integer);
  }
  *result = number_from_integer(divisor);
  return TRUE;
}

/* `and`, `or`, `if` and `where` compute only the operand that they give. */
static gboolean chosen_number(Attempt *attempt, const Term *term, Number *result) {
  if (!term_number(attempt, term->operands[0], result))
    return FALSE;
  gboolean truth = number_is_true(*result);
  if (term->n_operands == 3)
    return term_number(attempt, term->operands[truth ? 1 : 2], result);
  return truth == (term->kind == TERM_OR) || term_number(attempt, term->operands[1], result);
}

static gboolean operator_number(Attempt *attempt, const Term *term, Number *result) {
  Number a;
  Number b = number_from_integer(-1);
  if (!term_number(attempt, term->operands[0], &a) ||
      (term->n_operands == 2 && !term_number(attempt, term->operands[1], &b)))
    return FALSE;
  switch (term->kind) {
  case TERM_NOT:
    return apply(attempt, OP_CMPEQ, a, number_from_integer(0), result);
  case TERM_NEGATE:
    return apply(attempt, OP_MUL, a, b, result);
  case TERM_INVERT:
    return apply(attempt, OP_XOR, a, b, result);
  case TERM_ABS:
    return apply(attempt, OP_MUL, a, b, &b) && apply(attempt, OP_MAX, a, b, result);
  case TERM_BIT_LENGTH:
    *result = number_from_integer(bit_length(a.integer));
    return !a.is_float || cannot(attempt, "only an integer has a bit_length");
  case TERM_FITS:
    *result = number_from_integer(number_fits(a, (ScalarType)b.integer));
    return TRUE;
  case TERM_IN_SET:
    *result = number_from_integer((Wide)(term->set >> a.integer & 1));
    return TRUE;
  case TERM_LESS_EQUAL:
    return apply(attempt, OP_CMPLT, a, b, result) &&
           (number_is_true(*result) || apply(attempt, OP_CMPEQ, a, b, result));
  default:
    return apply(attempt, term->op, a, b, result);
  }
}

static gboolean asked_number(Attempt *attempt, const Term *term, Number *number) {
  if (attempt->rewriter == NULL)
    return cannot(attempt, "only a running pass can tell");
  *number = number_from_integer(term->kind == TERM_FACT
                                    ? term->fact->read(rewriter_environment(attempt->rewriter))
                                    : term_call_helper(attempt, term) != NULL);
  return TRUE;
}

gboolean term_number(Attempt *attempt, const Term *term, Number *number) {
  Item item;
  if (term->kind == TERM_NUMBER)
    *number = term->number;
  else if (term->kind == TERM_BINDING && attempt->bindings[term->binding]->op == OP_CONST)
    *number = number_of_constant(attempt->bindings[term->binding]);
  else if (term->kind >= TERM_USES && term->kind <= TERM_KEEPS)
    return property_number(attempt, term, number);
  else if (term->kind >= TERM_BINDING && term->kind <= TERM_ITEM)
    return term_item(attempt, term, &item) && item_number(attempt, &item, number);
  else if (term->kind == TERM_HELPER || term->kind == TERM_FACT)
    return asked_number(attempt, term, number);
  else if (term->kind >= TERM_IN_LIST)
    return list_summary(attempt, term, number);
  else if (term->kind == TERM_GCD)
    return gcd_number(attempt, term, number);
  else if (term->kind == TERM_AND || term->kind == TERM_OR || term->n_operands == 3)
    return chosen_number(attempt, term, number);
  else
    return operator_number(attempt, term, number);
  return TRUE;
}
