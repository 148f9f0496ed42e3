/* Terms as numbers. */
#include <math.h>

#include "core/rewrite/match.h"

static Number bound_of(Node *node, gboolean upper) {
  if (node->op == OP_CONST)
    return number_of_constant(node);
  if (scalar_is_float(node_scalar(node)))
    return number_from_real(upper ? INFINITY : -INFINITY);
  return number_from_integer(upper ? node->bounds.max : node->bounds.min);
}

static Number property_of(Node *node, TermKind kind) {
  switch (kind) {
  case TERM_BINDING:
    return number_of_constant(node);
  case TERM_LANES:
    return number_from_integer(node->dtype.lanes);
  case TERM_BITS:
    return number_from_integer((Wide)scalar_size(node_scalar(node)) * 8);
  case TERM_DTYPE:
    return number_from_integer(node->dtype.scalar);
  default:
    return bound_of(node, kind == TERM_VMAX);
  }
}

static gboolean apply(Attempt *attempt, Op op, Number a, Number b, Number *result) {
  if (number_apply(op, a, b, result))
    return TRUE;
  attempt->complaint = "it divides by zero, or its numbers do not suit the operator";
  return FALSE;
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

/* `and`, `or` and `where` compute only the operand that they give. */
static gboolean chosen_number(Attempt *attempt, const Term *term, Number *result) {
  if (!term_number(attempt, term->operands[0], result))
    return FALSE;
  gboolean truth = number_is_true(*result);
  if (term->kind == TERM_OP)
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
  case TERM_LESS_EQUAL:
    return apply(attempt, OP_CMPLT, a, b, result) &&
           (number_is_true(*result) || apply(attempt, OP_CMPEQ, a, b, result));
  default:
    return apply(attempt, term->op, a, b, result);
  }
}

gboolean term_number(Attempt *attempt, const Term *term, Number *number) {
  Node *const *bindings = attempt->bindings;
  if (term->kind == TERM_NUMBER)
    *number = term->number;
  else if (term->binding != NO_BINDING)
    *number = property_of(bindings[term->binding], term->kind);
  else if (term->kind == TERM_SAME_NODE)
    *number = number_from_integer(bindings[term->operands[0]->binding] ==
                                  bindings[term->operands[1]->binding]);
  else if (term->kind == TERM_HELPER)
    *number = number_from_integer(term_call_helper(attempt, term) != NULL);
  else if (term->kind == TERM_GCD)
    return gcd_number(attempt, term, number);
  else if (term->kind == TERM_AND || term->kind == TERM_OR || term->n_operands == 3)
    return chosen_number(attempt, term, number);
  else
    return operator_number(attempt, term, number);
  return TRUE;
}
