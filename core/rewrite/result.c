/* Terms as nodes. A term's type is worked out from its nodes where it has any, and is otherwise the
 * one that its place wants. */
#include "core/ir/arith.h"
#include "core/ir/build.h"
#include "core/ir/verify.h"
#include "core/rewrite/match.h"
#include "core/rewrite/rewriter.h"

static Node *build_term(Attempt *attempt, const Term *term, DType wanted);

static Node *complain(Attempt *attempt, const char *complaint) {
  attempt->complaint = complaint;
  return NULL;
}

/* Types. One with no lanes is unknown. */

static const DType unknown = {0};

static gboolean is_value(DType dtype) {
  return dtype.lanes != 0 && dtype.scalar != TYPE_VOID && !dtype_is_pointer(dtype);
}

static DType or_else(DType dtype, DType fallback) {
  return dtype.lanes != 0 ? dtype : fallback;
}

static DType common_type(DType a, DType b) {
  if (!is_value(a) || !is_value(b))
    return or_else(a, b);
  return dtype_vector(scalar_promote(a.scalar, b.scalar), MAX(a.lanes, b.lanes));
}

static DType own_type(const Attempt *attempt, const Term *term);

static DType operand_type(const Attempt *attempt, const Term *term) {
  DType dtype = unknown;
  for (guint i = term->kind == TERM_OP && term->op == OP_WHERE; i < term->n_operands; i++)
    dtype = common_type(dtype, own_type(attempt, term->operands[i]));
  return dtype;
}

static gboolean compares(const Term *term) {
  return term->kind == TERM_LESS_EQUAL ||
         (term->kind == TERM_OP && op_in(term->op, OPS_COMPARISON));
}

static ScalarType cast_target(const Attempt *attempt, const Term *cast) {
  return cast->n_operands == 2 ? own_type(attempt, cast->operands[1]).scalar : cast->type;
}

static DType own_type(const Attempt *attempt, const Term *term) {
  if (term->numeric || term->kind == TERM_HELPER)
    return unknown;
  if (term->kind == TERM_BINDING)
    return attempt->bindings[term->binding]->dtype;
  if (term->kind == TERM_CAST) {
    guint lanes = own_type(attempt, term->operands[0]).lanes;
    ScalarType target = cast_target(attempt, term);
    return target == TYPE_VOID ? unknown : dtype_vector(target, MAX(lanes, 1));
  }
  if (term->kind == TERM_OP && !op_in(term->op, OPS_ALU))
    return unknown;
  DType operands = operand_type(attempt, term);
  return compares(term) ? dtype_vector(TYPE_BOOL, MAX(operands.lanes, 1)) : operands;
}

/* Nodes */

static Node *checked_node(Attempt *attempt, Op op, DType dtype, Node *const *src, guint count) {
  NodeSpec spec = {op, dtype, .n_src = count, .src = src};
  if (verify_spec(&spec) != NULL)
    return complain(attempt, "an op in the result does not take operands of these types");
  return store_intern(attempt->store, &spec);
}

static Node *cast_node(Attempt *attempt, Op op, Node *node, ScalarType type) {
  DType dtype = dtype_with_scalar(node->dtype, type);
  if (node_scalar(node) == type)
    return node;
  if (!attempt->unfolded && op == OP_CAST && node->op == OP_CONST && is_value(dtype))
    return build_const(attempt->store, dtype,
                       value_cast(type, node_scalar(node), node_value(node)));
  return checked_node(attempt, op, dtype, &node, 1);
}

static Node *convert(Attempt *attempt, Node *node, DType dtype) {
  if (node == NULL || dtype_equal(node->dtype, dtype))
    return node;
  if (!is_value(node->dtype) || !is_value(dtype))
    return complain(attempt, "a pointer or an effect cannot stand for another type");
  node = cast_node(attempt, OP_CAST, node, dtype.scalar);
  if (node == NULL || node->dtype.lanes == dtype.lanes)
    return node;
  if (node->dtype.lanes != 1 && node->op != OP_CONST)
    return complain(attempt, "the result mixes vectors of different lengths");
  return build_broadcast(attempt->store, node, dtype.lanes);
}

static Node *number_node(Attempt *attempt, const Term *term, DType wanted) {
  Number number;
  Value value;
  if (attempt->unknown_number != NULL && (term_has_kind(term, TERM_BINDING, TERM_BINDING) ||
                                          term_has_kind(term, TERM_VMIN, TERM_LANES)))
    return attempt->unknown_number(attempt, term, is_value(wanted) ? wanted : unknown);
  if (!term_number(attempt, term, &number))
    return NULL;
  if (!is_value(wanted))
    wanted = dtype_scalar(number.is_float ? TYPE_FLOAT64 : TYPE_INDEX);
  if (!number_to_value(number, wanted.scalar, &value))
    return complain(attempt, "a number in the result does not fit its type");
  return build_const(attempt->store, wanted, value);
}

/* Does arithmetic on constants at once. A division by zero stays, for a checker to find. */
static Node *alu_node(Attempt *attempt, Op op, Node *const *src) {
  guint count = op_info(op)->min_sources;
  DType operands = src[op == OP_WHERE]->dtype;
  DType dtype = op_in(op, OPS_COMPARISON) ? dtype_with_scalar(operands, TYPE_BOOL) : operands;
  Value values[3];
  guint constants = 0;
  for (; !attempt->unfolded && constants < count && src[constants]->op == OP_CONST; constants++)
    values[constants] = node_value(src[constants]);
  if (constants < count || verify_spec(&(NodeSpec){op, dtype, .n_src = count, .src = src}) != NULL)
    return checked_node(attempt, op, dtype, src, count);
  Value value;
  ArithStatus status = arith_apply(op, operands.scalar, values, &value);
  if (status == ARITH_OVERFLOW)
    return complain(attempt, "a constant in the result would not fit in 64 bits");
  return status == ARITH_OK ? build_const(attempt->store, dtype, value)
                            : build_node(attempt->store, op, dtype, src, count);
}

/* Builds an operator that has no op, and does it at once if its operands are constants. */
static Node *operator_node(Attempt *attempt, TermKind kind, Node *const *src) {
  Store *store = attempt->store;
  if (!is_value(src[0]->dtype))
    return complain(attempt, "an operator needs values");
  Node *node = kind == TERM_LESS_EQUAL ? build_less_equal(store, src[0], src[1])
               : kind == TERM_NEGATE   ? build_negate(store, src[0])
                                       : build_invert(store, src[0]);
  return alu_node(attempt, node->op, node->src);
}

static Node *arithmetic_node(Attempt *attempt, const Term *term, DType wanted) {
  gboolean chooses = term->kind == TERM_OP && term->op == OP_WHERE;
  DType guess = or_else(operand_type(attempt, term), compares(term) ? unknown : wanted);
  Node *src[3] = {NULL};
  DType dtype = unknown;
  /* Nodes first, since only building a helper's result tells its type to the numbers. */
  for (guint i = 0; i < term->n_operands; i++) {
    gboolean condition = chooses && i == 0;
    if (term->operands[i]->numeric)
      continue;
    src[i] = build_term(attempt, term->operands[i], condition ? dtype_scalar(TYPE_BOOL) : guess);
    if (src[i] == NULL)
      return NULL;
    dtype = condition ? dtype : common_type(dtype, src[i]->dtype);
  }
  dtype = or_else(dtype, or_else(guess, dtype_scalar(TYPE_INDEX)));
  if (chooses && src[0] != NULL)
    dtype.lanes = MAX(dtype.lanes, src[0]->dtype.lanes);
  for (guint i = 0; i < term->n_operands; i++) {
    DType place = chooses && i == 0 ? dtype_vector(TYPE_BOOL, dtype.lanes) : dtype;
    src[i] = src[i] != NULL ? src[i] : number_node(attempt, term->operands[i], place);
    if ((src[i] = convert(attempt, src[i], place)) == NULL)
      return NULL;
  }
  return term->kind == TERM_OP ? alu_node(attempt, term->op, src)
                               : operator_node(attempt, term->kind, src);
}

/* The type that an op other than arithmetic wants for a source, given the earlier ones. */
static DType source_type(Op op, Node *const *src, guint position, DType wanted) {
  if ((op == OP_LOAD || op == OP_STORE) && position == 1)
    return dtype_pointee(src[0]->dtype);
  if (op == OP_INDEX && position == 2)
    return dtype_vector(TYPE_BOOL, src[1]->dtype.lanes);
  return op == OP_VECTORIZE ? dtype_with_lanes(wanted, wanted.lanes != 0) : unknown;
}

static DType structure_type(Op op, Node *const *src, guint count, DType wanted) {
  guint lanes = 0;
  switch (op) {
  case OP_INDEX:
    return dtype_with_lanes(src[0]->dtype, src[1]->dtype.lanes);
  case OP_LOAD:
    return dtype_pointee(src[0]->dtype);
  case OP_VECTORIZE:
  case OP_CAT:
    for (guint i = 0; i < count; i++)
      lanes += src[i]->dtype.lanes;
    return dtype_with_lanes(src[0]->dtype, MIN(lanes, MAX_LANES + 1));
  case OP_PTRCAT:
    return wanted;
  default:
    return op_in(op, OPS(AFTER) | OPS(BIND) | OPS_BETWEEN(CONTIGUOUS, ELEMENT))
               ? src[0]->dtype
               : dtype_scalar(TYPE_VOID);
  }
}

static Node *structure_node(Attempt *attempt, const Term *term, DType wanted) {
  guint count = term->n_operands;
  g_autofree Node **src = g_new(Node *, count);
  for (guint i = 0; i < count; i++)
    if ((src[i] = build_term(attempt, term->operands[i], source_type(term->op, src, i, wanted))) ==
        NULL)
      return NULL;
  return checked_node(attempt, term->op, structure_type(term->op, src, count, wanted), src, count);
}

static Node *cast_term_node(Attempt *attempt, const Term *term, DType wanted) {
  ScalarType target = cast_target(attempt, term);
  target = target != TYPE_VOID ? target : wanted.scalar;
  gboolean direct = term->op == OP_CAST && !term->operands[0]->numeric;
  Node *operand = build_term(attempt, term->operands[0], direct ? dtype_scalar(target) : unknown);
  return operand == NULL ? NULL : cast_node(attempt, term->op, operand, target);
}

Node *term_call_helper(Attempt *attempt, const Term *call) {
  Node *arguments[MAX_HELPER_PARAMETERS];
  for (guint i = 0; i < call->n_operands; i++)
    if ((arguments[i] = build_term(attempt, call->operands[i], unknown)) == NULL)
      return NULL;
  return rewriter_call(attempt->rewriter, attempt->rule, call->helper, arguments,
                       &attempt->complaint);
}

static Node *build_term(Attempt *attempt, const Term *term, DType wanted) {
  if (term->numeric)
    return number_node(attempt, term, wanted);
  if (term->kind == TERM_BINDING)
    return attempt->bindings[term->binding];
  if (term->kind == TERM_HELPER)
    return term_call_helper(attempt, term);
  if (term->kind == TERM_CAST)
    return cast_term_node(attempt, term, wanted);
  if (term->kind == TERM_OP && !op_in(term->op, OPS_ALU))
    return structure_node(attempt, term, wanted);
  return arithmetic_node(attempt, term, wanted);
}

Node *term_result(Attempt *attempt) {
  Node *root = attempt->bindings[ROOT_BINDING];
  const Term *term = attempt->rule->result;
  Node *result = build_term(attempt, term, root->dtype);
  if (term->kind != TERM_HELPER)
    result = convert(attempt, result, root->dtype);
  /* The node's users are rebuilt unchecked, and would pick lanes that are not there. */
  if (result != NULL && result->dtype.lanes != root->dtype.lanes)
    return complain(attempt, "the result has other lanes than the node that it would replace");
  if (result == NULL || root->shape->rank == 0 || result->shape->rank != 0 ||
      !is_value(result->dtype))
    return result;
  return build_with_dims(attempt->store, OP_EXPAND, result, root->shape->dims, root->shape->rank);
}
