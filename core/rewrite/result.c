/* Terms as nodes: names, numbers, casts and arithmetic. A term's type is worked out from its nodes
 * where it has any, and is otherwise the one that its place wants. */
#include "core/ir/build.h"
#include "core/ir/fold.h"
#include "core/ir/verify.h"
#include "core/rewrite/rewriter.h"
#include "core/rewrite/term.h"

enum { MAX_OPERANDS = 3 };

/* Types */

static DType or_else(DType dtype, DType fallback) {
  return dtype.lanes != 0 ? dtype : fallback;
}

static gboolean is_integer(DType dtype) {
  return dtype_is_value(dtype) && scalar_is_integer(dtype.scalar);
}

static DType common_type(DType a, DType b) {
  if (!dtype_is_value(a) || !dtype_is_value(b))
    return or_else(a, b);
  return dtype_vector(scalar_promote(a.scalar, b.scalar), MAX(a.lanes, b.lanes));
}

static DType own_type(Attempt *attempt, const Term *term);

static DType operand_type(Attempt *attempt, const Term *term) {
  DType dtype = UNKNOWN_TYPE;
  for (guint i = term->n_operands == 3 && term->op != OP_MULACC; i < term->n_operands; i++)
    dtype = common_type(dtype, own_type(attempt, term->operands[i]));
  return dtype;
}

static gboolean compares(const Term *term) {
  return term->kind == TERM_LESS_EQUAL ||
         (term->kind == TERM_OP && op_in(term->op, OPS_COMPARISON));
}

static ScalarType cast_target(Attempt *attempt, const Term *cast) {
  return cast->n_operands == 2 ? own_type(attempt, cast->operands[1]).scalar : cast->type;
}

/* Unknown where only building the term would tell. */
static DType own_type(Attempt *attempt, const Term *term) {
  if (term->numeric || (term->kind > TERM_CAST && term->kind < TERM_BINDING) ||
      term->kind == TERM_HELPER)
    return UNKNOWN_TYPE;
  if (term->kind >= TERM_BINDING) {
    Node *node = term_subject(attempt, term);
    return node != NULL ? node->dtype : UNKNOWN_TYPE;
  }
  if (term->kind == TERM_CAST) {
    guint lanes = own_type(attempt, term->operands[0]).lanes;
    ScalarType target = cast_target(attempt, term);
    return target == TYPE_VOID ? UNKNOWN_TYPE : dtype_vector(target, MAX(lanes, 1));
  }
  DType operands = operand_type(attempt, term);
  return compares(term) ? dtype_vector(TYPE_BOOL, MAX(operands.lanes, 1)) : operands;
}

/* Nodes */

Node *checked_node(Attempt *attempt, const NodeSpec *spec) {
  if (verify_spec(spec) != NULL)
    return complain(attempt, "an op in the result does not take operands of these types");
  if (attempt->unfolded || !op_in(spec->op, OPS_ELEMENTWISE) ||
      !node_is(spec->src[0], OPS_CONSTANT))
    return store_intern(attempt->store, spec);
  /* Arithmetic on constants is done at once. A division by zero stays, for a checker to find. */
  ArithStatus status = ARITH_OK;
  Node *folded = fold_spec(attempt->store, spec, &status);
  if (status == ARITH_OVERFLOW)
    return complain(attempt, "a constant in the result would not fit in 64 bits");
  return folded != NULL && status == ARITH_OK ? folded : store_intern(attempt->store, spec);
}

Node *cast_node(Attempt *attempt, Op op, Node *node, ScalarType type) {
  if (node_scalar(node) == type)
    return node;
  return checked_node(attempt, &(NodeSpec){op, dtype_with_scalar(node->dtype, type), 1, 0, &node});
}

static Node *convert(Attempt *attempt, Node *node, DType dtype) {
  if (node == NULL || dtype_equal(node->dtype, dtype))
    return node;
  if (!dtype_is_value(node->dtype) || !dtype_is_value(dtype))
    return complain(attempt, "a pointer or an effect cannot stand for another type");
  node = cast_node(attempt, OP_CAST, node, dtype.scalar);
  if (node == NULL || node->dtype.lanes == dtype.lanes)
    return node;
  if (node->dtype.lanes != 1 && node->op != OP_CONST)
    return complain(attempt, "the result mixes vectors of different lengths");
  return build_broadcast(attempt->store, node, dtype.lanes);
}

/* Numbers */

static gboolean has_room(Number number, Place place) {
  if (!is_integer(place.dtype))
    return TRUE;
  Bounds room = type_room(place.dtype.scalar, place.fit);
  return number.is_float ? number.real >= (gdouble)room.min && number.real <= (gdouble)room.max
                         : number.integer >= room.min && number.integer <= room.max;
}

static Node *placed_number(Attempt *attempt, Number number, Place place) {
  Value value;
  if (!dtype_is_value(place.dtype))
    place.dtype = dtype_scalar(number.is_float ? TYPE_FLOAT64 : TYPE_INDEX);
  if (!has_room(number, place) || !number_to_value(number, place.dtype.scalar, &value))
    return complain(attempt, "a number in the result does not fit its type");
  return build_const(attempt->store, place.dtype, value);
}

static Node *number_node(Attempt *attempt, const Term *term, Place place) {
  Number number;
  if (attempt->unknown_number != NULL && term_has_kind(term, TERM_BINDING, TERM_USES))
    return attempt->unknown_number(
        attempt, term, dtype_is_value(place.dtype) ? place.dtype : UNKNOWN_TYPE, place.fit);
  return term_number(attempt, term, &number) ? placed_number(attempt, number, place) : NULL;
}

static gboolean reads_only_integers(Attempt *attempt, const Term *term) {
  if (term->numeric || term->kind == TERM_BINDING)
    return term->numeric || is_integer(attempt->bindings[term->binding]->dtype);
  for (guint i = 0; i < term->n_operands; i++)
    if (!reads_only_integers(attempt, term->operands[i]))
      return FALSE;
  return TRUE;
}

static Node *exact_node(Attempt *attempt, const Term *term, Place place) {
  DType own = own_type(attempt, term);
  gboolean adopts = is_integer(own) && is_integer(place.dtype);
  place.dtype = adopts ? dtype_with_scalar(own, place.dtype.scalar) : own;
  place.fit = adopts ? place.fit : FIT_VALUE;
  return number_node(attempt, term, place);
}

Node *build_item(Attempt *attempt, const Item *item, Place place) {
  if (item->term != NULL)
    return build_term(attempt, item->term, place);
  return item->node != NULL ? item->node : placed_number(attempt, item->number, place);
}

/* Arithmetic */

/* An op's operands are built in two rounds: the nodes, and then the numbers, whose type only the
 * nodes can tell. */
typedef struct {
  Op op;
  DType guess, dtype;
  gboolean takes_numbers;
  guint count, n_numbers;
  Node *src[MAX_OPERANDS];
} Operands;

static Place operand_place(const Operands *operands, DType dtype) {
  const OpSet on_bits = OPS(ADD) | OPS(MUL) | OPS_BETWEEN(AND, XOR) | OPS(WHERE) | OPS(MULACC);
  if (operands->op == OP_WHERE && operands->count == 0)
    return (Place){dtype_vector(TYPE_BOOL, MAX(dtype.lanes, 1))};
  gboolean is_shifted = operands->op == OP_SHL && operands->count == 0;
  return (Place){dtype, op_in(operands->op, on_bits) || is_shifted ? FIT_BITS : FIT_VALUE, TRUE};
}

static gboolean take_operand(Attempt *attempt, const Item *item, gpointer data) {
  Operands *operands = data;
  if (operands->count == MAX_OPERANDS)
    return cannot(attempt, "an op in the result has too many operands");
  gboolean is_number = item->term != NULL ? item->term->numeric : item->node == NULL;
  Node **slot = &operands->src[operands->count];
  if (is_number == operands->takes_numbers) {
    DType dtype = is_number ? operands->dtype : operands->guess;
    if ((*slot = build_item(attempt, item, operand_place(operands, dtype))) == NULL)
      return FALSE;
    if (!is_number && (operands->op != OP_WHERE || operands->count > 0))
      operands->dtype = common_type(operands->dtype, (*slot)->dtype);
  }
  operands->n_numbers += is_number;
  operands->count++;
  return TRUE;
}

static gboolean take_operands(Attempt *attempt, Operands *operands, const Term *const *terms,
                              guint count) {
  operands->count = 0;
  for (guint i = 0; i < count; i++)
    if (term_is_list(terms[i]) ? !list_visit(attempt, terms[i], take_operand, operands)
                               : !take_operand(attempt, &(Item){terms[i]}, operands))
      return FALSE;
  return TRUE;
}

/* Leaves them all of one type, but for a condition. */
static gboolean build_operands(Attempt *attempt, Operands *operands, const Term *const *terms,
                               guint count) {
  if (!take_operands(attempt, operands, terms, count))
    return FALSE;
  gboolean chooses = operands->op == OP_WHERE;
  DType dtype = or_else(operands->dtype, or_else(operands->guess, dtype_scalar(TYPE_INDEX)));
  if (chooses && operands->src[0] != NULL)
    dtype.lanes = MAX(dtype.lanes, operands->src[0]->dtype.lanes);
  operands->dtype = dtype;
  operands->takes_numbers = TRUE;
  if (operands->n_numbers > 0 && !take_operands(attempt, operands, terms, count))
    return FALSE;
  for (guint i = 0; i < operands->count; i++) {
    DType wanted = chooses && i == 0 ? dtype_vector(TYPE_BOOL, dtype.lanes) : dtype;
    if ((operands->src[i] = convert(attempt, operands->src[i], wanted)) == NULL)
      return FALSE;
  }
  return TRUE;
}

static Node *alu_node(Attempt *attempt, Op op, DType operands, Node *const *src, guint count) {
  DType dtype = op_in(op, OPS_COMPARISON) ? dtype_with_scalar(operands, TYPE_BOOL) : operands;
  return checked_node(attempt, &(NodeSpec){op, dtype, count, 0, src});
}

Node *alu_list_node(Attempt *attempt, Op op, const Term *list, DType wanted) {
  Operands operands = {op, op_in(op, OPS_COMPARISON) ? UNKNOWN_TYPE : wanted};
  if (!build_operands(attempt, &operands, &list, 1))
    return NULL;
  return alu_node(attempt, op, operands.dtype, operands.src, operands.count);
}

/* Builds an operator that has no op, and does it at once if its operands are constants. */
static Node *operator_node(Attempt *attempt, TermKind kind, Node *const *src) {
  Store *store = attempt->store;
  if (!dtype_is_value(src[0]->dtype))
    return complain(attempt, "an operator needs values");
  Node *node = kind == TERM_LESS_EQUAL ? build_less_equal(store, src[0], src[1])
               : kind == TERM_NEGATE   ? build_negate(store, src[0])
                                       : build_invert(store, src[0]);
  return alu_node(attempt, node->op, node->src[0]->dtype, node->src, node->n_src);
}

static gboolean is_wider(DType dtype, DType than) {
  return is_integer(dtype) && is_integer(than) &&
         scalar_size(dtype.scalar) > scalar_size(than.scalar);
}

static Node *arithmetic_node(Attempt *attempt, const Term *term, Place place) {
  DType own = operand_type(attempt, term);
  Op op = term->kind == TERM_OP ? term->op : term->kind == TERM_LESS_EQUAL ? OP_CMPLT : OP_MUL;
  Operands operands = {op, or_else(own, compares(term) ? UNKNOWN_TYPE : place.dtype)};
  if (term->folding == FOLDING_IN_TYPE && place.widens && is_wider(place.dtype, own))
    operands.guess = operands.dtype = dtype_with_scalar(own, place.dtype.scalar);
  if (!build_operands(attempt, &operands, term->operands, term->n_operands))
    return NULL;
  return term->kind == TERM_OP ? alu_node(attempt, op, operands.dtype, operands.src, operands.count)
                               : operator_node(attempt, term->kind, operands.src);
}

/* The other terms */

static Node *cast_term_node(Attempt *attempt, const Term *term, DType wanted) {
  ScalarType target = cast_target(attempt, term);
  target = target != TYPE_VOID ? target : wanted.scalar;
  const Term *value = term->operands[0];
  /* A literal is cast as it would be in a kernel. A computed number must survive. */
  gboolean direct = term->op == OP_CAST &&
                    (!value->numeric || (value->kind != TERM_NUMBER && scalar_is_integer(target)));
  Node *operand =
      build_term(attempt, value, (Place){direct ? dtype_scalar(target) : UNKNOWN_TYPE, FIT_VALUE});
  return operand == NULL ? NULL : cast_node(attempt, term->op, operand, target);
}

/* Where the bindings stand for any node, either may be chosen; one that cannot be built never is.
 */
static Node *open_choice_node(Attempt *attempt, const Term *choice, Node *condition, Place place) {
  attempt->open_choices++;
  Node *taken = build_term(attempt, choice->operands[1], place);
  Node *other = build_term(attempt, choice->operands[2], place);
  attempt->open_choices--;
  if (taken == NULL || other == NULL)
    return taken != NULL ? taken : other;
  if (!dtype_equal(taken->dtype, other->dtype) || !dtype_is_value(taken->dtype)) {
    attempt->is_ambiguous = TRUE;
    return taken;
  }
  condition = build_broadcast(attempt->store, condition, taken->dtype.lanes);
  return build_where(attempt->store, condition, taken, other);
}

static Node *choice_node(Attempt *attempt, const Term *choice, Place place) {
  Number truth;
  if (attempt->unknown_number == NULL ||
      !term_has_kind(choice->operands[0], TERM_BINDING, TERM_USES))
    return term_number(attempt, choice->operands[0], &truth)
               ? build_term(attempt, choice->operands[number_is_true(truth) ? 1 : 2], place)
               : NULL;
  Node *condition = number_node(attempt, choice->operands[0], (Place){dtype_scalar(TYPE_BOOL)});
  if (condition == NULL || condition->op != OP_CONST)
    return condition != NULL ? open_choice_node(attempt, choice, condition, place) : NULL;
  return build_term(attempt, choice->operands[node_value(condition).i != 0 ? 1 : 2], place);
}

Node *term_call_helper(Attempt *attempt, const Term *call) {
  Node *arguments[MAX_HELPER_PARAMETERS];
  for (guint i = 0; i < call->n_operands; i++)
    if ((arguments[i] = build_term(attempt, call->operands[i], (Place){UNKNOWN_TYPE})) == NULL)
      return NULL;
  return rewriter_call(attempt->rewriter, attempt->rule, call->helper, arguments,
                       &attempt->complaint);
}

static Node *computed_node(Attempt *attempt, const Term *term, Place place) {
  Item item;
  if (term->kind == TERM_VARIABLE || term->kind == TERM_ITEM)
    return term_item(attempt, term, &item) ? build_item(attempt, &item, place) : NULL;
  if (term->numeric)
    return number_node(attempt, term, place);
  if (term->folding == FOLDING_EXACT && reads_only_integers(attempt, term))
    return exact_node(attempt, term, place);
  switch (term->kind) {
  case TERM_HELPER:
    return term_call_helper(attempt, term);
  case TERM_CAST:
    return cast_term_node(attempt, term, place.dtype);
  case TERM_CHOICE:
    return choice_node(attempt, term, place);
  default:
    return term->kind > TERM_CHOICE ? structure_node(attempt, term, place.dtype)
                                    : arithmetic_node(attempt, term, place);
  }
}

Node *build_term(Attempt *attempt, const Term *term, Place place) {
  return term->kind == TERM_BINDING && !term->numeric ? attempt->bindings[term->binding]
                                                      : computed_node(attempt, term, place);
}

Node *term_result(Attempt *attempt) {
  Node *root = attempt->bindings[ROOT_BINDING];
  const Term *term = attempt->rule->result;
  Node *result =
      term->kind == TERM_HELPER
          ? term_call_helper(attempt, term)
          : convert(attempt, build_term(attempt, term, (Place){root->dtype}), root->dtype);
  /* The node's users are rebuilt unchecked, and would pick lanes that are not there. */
  if (result != NULL && result->dtype.lanes != root->dtype.lanes)
    return complain(attempt, "the result has other lanes than the node that it would replace");
  if (result == NULL || result->shape == root->shape || !dtype_is_value(result->dtype))
    return result;
  if (result->shape->rank == 0 && root->shape->rank != 0)
    return build_with_dims(attempt->store, OP_EXPAND, result, root->shape->dims, root->shape->rank);
  if (term_has_kind(term, TERM_LIKE, TERM_BUILD) && !shape_equal(result->shape, root->shape))
    return complain(attempt, "the result has another shape than the node that it would replace");
  return result;
}
