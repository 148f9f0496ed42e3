/* What a rule can ask of a node. */
#include <math.h>

#include "core/ir/arg.h"
#include "core/rewrite/rewriter.h"
#include "core/rewrite/term.h"

static Number bound_of(Node *node, gboolean upper) {
  if (node->op == OP_CONST)
    return number_of_constant(node);
  if (scalar_is_float(node_scalar(node)))
    return number_from_real(upper ? INFINITY : -INFINITY);
  return number_from_integer(upper ? node->bounds.max : node->bounds.min);
}

static gboolean keeps_values(Node *node, ScalarType type) {
  if (scalar_is_float(node_scalar(node)))
    return scalar_is_float(type) && float_holds_float(type, node_scalar(node));
  Bounds room = type_room(type, FIT_VALUE);
  return node->bounds.min >= room.min && node->bounds.max <= room.max;
}

static gboolean count_elements(Attempt *attempt, const Shape *shape, Wide *count) {
  *count = 1;
  for (guint axis = 0; axis < shape->rank; axis++)
    if (shape->dims[axis].node != NULL ||
        __builtin_mul_overflow(*count, shape->dims[axis].value, count))
      return cannot(attempt, "its shape is symbolic");
  return TRUE;
}

static gboolean relation(Attempt *attempt, const Term *term, Node *node, Wide *holds) {
  Number type;
  if (term->kind == TERM_KEEPS) {
    if (!term_number(attempt, term->operands[1], &type))
      return FALSE;
    *holds = type.integer != TYPE_VOID && keeps_values(node, (ScalarType)type.integer);
    return TRUE;
  }
  Node *other = term_subject(attempt, term->operands[1]);
  *holds =
      other != NULL && (term->kind == TERM_SAME_NODE ? node == other : node_is_inside(node, other));
  return other != NULL;
}

static gboolean argument_word(Attempt *attempt, TermKind kind, Node *node, Wide *word) {
  if (kind == TERM_REDUCTION && !node_is(node, OPS(REDUCE) | OPS(REDUCE_AXIS)))
    return cannot(attempt, "only a REDUCE or a REDUCE_AXIS has a reduction");
  if (kind == TERM_AXIS && !node_is(node, OPS(RANGE) | OPS(SPECIAL)))
    return cannot(attempt, "only a RANGE or a SPECIAL has an axis");
  *word = node->arg[kind == TERM_REDUCTION ? ARG_OP
                    : node->op == OP_RANGE ? ARG_RANGE_AXIS
                                           : ARG_SPECIAL_AXIS];
  return TRUE;
}

static Wide plain_property(TermKind kind, Node *node) {
  switch (kind) {
  case TERM_LANES:
    return node->dtype.lanes;
  case TERM_BITS:
    return (Wide)scalar_size(node_scalar(node)) * 8;
  case TERM_DTYPE:
    return node->dtype.scalar;
  case TERM_OP_OF:
    return node->op;
  case TERM_WIDTH:
    return node->dtype.width;
  default:
    return node->shape->rank;
  }
}

gboolean property_number(Attempt *attempt, const Term *term, Number *number) {
  Node *node = term_subject(attempt, term->operands[0]);
  if (node == NULL)
    return FALSE;
  *number = number_from_integer(0);
  if (term->kind == TERM_USES) {
    number->integer =
        attempt->rewriter == NULL
            ? -1
            : rewriter_count_uses(attempt->rewriter, attempt->bindings[ROOT_BINDING], node);
    return number->integer >= 0 || cannot(attempt, "only a running pass knows a node's uses");
  }
  if (term->kind <= TERM_VMAX)
    *number = bound_of(node, term->kind == TERM_VMAX);
  else if (term->kind <= TERM_RANK)
    number->integer = plain_property(term->kind, node);
  else if (term->kind == TERM_ELEMENTS)
    return count_elements(attempt, node->shape, &number->integer);
  else if (term->kind <= TERM_REDUCTION)
    return argument_word(attempt, term->kind, node, &number->integer);
  else
    return relation(attempt, term, node, &number->integer);
  return TRUE;
}
