/* One element of any node, as a scalar expression. */
#include <string.h>

#include "core/tinygrad/dialect/converter.h"

enum { MAX_CHOICES = 256 };

static Gated zero_like(Store *store, Gated gated) {
  return (Gated){build_int(store, gated.value->dtype, 0)};
}

Gated element_at(Ref ref, gint64 position) {
  Node *index[MAX_RANK];
  index_unflatten(ref_store(ref), facts_of(ref)->dims, build_size(ref_store(ref), position), index);
  return element_of(ref, index);
}

Gated operand_of(Ref operand, Dims dims, Node *const *index) {
  Node *own[MAX_RANK];
  index_of_operand(ref_store(operand), dims, index, facts_of(operand)->dims, own);
  return element_of(operand, own);
}

gboolean constant_of(Ref ref, gint64 position, gint64 *number) {
  Gated gated = element_at(ref, position);
  gboolean is_constant = gated.value->op == OP_CONST && gated.valid == NULL &&
                         scalar_is_integer(node_scalar(gated.value));
  if (is_constant)
    *number = node_value(gated.value).i;
  return is_constant;
}

/* A masked element is 0. Its index is made harmless, so that nothing is read out of bounds for it.
 */
static Gated masked_element(Ref source, Index *index) {
  Store *store = ref_store(source);
  Dims dims = facts_of(source)->dims;
  if (index->gate == NULL)
    return element_of(source, index->at);
  if (dims_count(dims) == 0 || node_is_number(index->gate, 0))
    return (Gated){build_int(store, dtype_scalar(facts_of(source)->type), 0)};
  for (guint axis = 0; axis < dims.rank; axis++)
    index->at[axis] = under_gate(store, index->gate, index->at[axis], build_size(store, 0));
  Gated element = element_of(source, index->at);
  return gated_choice(store, (Gated){index->gate}, element, zero_like(store, element));
}

/* Of a STACK or a list of constants, at an index that is not known. */
static Gated chosen_element(Ref ref, const Facts *facts, Node *const *index) {
  Store *store = ref_store(ref);
  if (facts->dims.rank == 0 || index[0]->op == OP_CONST || facts->dims.sizes[0] > MAX_CHOICES)
    return (Gated){0};
  Node *fixed[MAX_RANK];
  memcpy(fixed, index, facts->dims.rank * sizeof(Node *));
  Gated result = {0};
  for (gint64 i = facts->dims.sizes[0]; i-- > 0;) {
    fixed[0] = build_size(store, i);
    Gated choice = gated_cast(store, element_inside(ref, fixed), facts->type);
    result = result.value == NULL
                 ? choice
                 : gated_choice(store, (Gated){fold_index(store, OP_CMPEQ, index[0], fixed[0])},
                                choice, result);
  }
  return result;
}

static Gated arithmetic_element(Ref ref, const Facts *facts, Node *const *index) {
  const TraceNode *node = ref_node(ref);
  Gated operands[3];
  for (guint32 i = 0; i < (facts->form == FORM_ALU ? node->n_src : 1); i++)
    operands[i] = operand_of(ref_source(ref, i), facts->dims, index);
  if (facts->form == FORM_ALU)
    return gated_arithmetic(ref_store(ref), facts->type, node, operands);
  if (facts->form == FORM_CAST)
    return (Gated){fold_cast(ref_store(ref), operands[0].value, facts->type), operands[0].valid};
  return gated_bitcast(ref_store(ref),
                       gated_cast(ref_store(ref), operands[0], facts_of(ref_source(ref, 0))->type),
                       facts->type);
}

/* The value inside, with each loop held at its part of the index. */
static Gated stage_element(Ref ref, const Facts *facts, Node *const *index) {
  const TraceNode *node = ref_node(ref);
  Ref inner = ref_source(ref, 0);
  if (facts->dims.rank != node->n_src - 1 + facts_of(inner)->dims.rank)
    return (Gated){0};
  for (guint32 i = 1; i < node->n_src; i++) {
    const Facts *loop = facts_of(ref_source(ref, i));
    if (loop->form == FORM_RANGE)
      inner = ref_bind(inner, loop->axis, index[i - 1]);
    else if (loop->n_open > 0)
      return (Gated){0};
  }
  return element_of(inner, index + node->n_src - 1);
}

/* After the address come the alternative and the gate, or in old versions what to wait for. */
static Gated load_element(Ref ref, const Facts *facts, Node *const *index) {
  Store *store = ref_store(ref);
  const TraceNode *node = ref_node(ref);
  Ref place = ref_source(ref, 0);
  Node *at[MAX_RANK];
  index_of_operand(store, facts->dims, index, facts_of(place)->dims, at);
  if (!facts_of(place)->is_memory)
    return node->n_src == 1 ? element_of(place, at) : (Gated){0};
  Address address = address_of(place, at);
  Gated otherwise = {0};
  for (guint32 i = 1; i < node->n_src && address.buffer != NULL; i++) {
    Ref source = ref_source(ref, i);
    const Facts *extra = facts_of(source);
    if (extra->type == TYPE_VOID || extra->form == FORM_RANGE)
      address.buffer =
          pointer_after(ref, address.buffer, (Node *const[]){dependency_of(source)}, 1);
    else if (i == 1)
      otherwise = operand_of(source, facts->dims, index);
    else
      address.gate =
          both_hold(store, address.gate,
                    fold_cast(store, operand_of(source, facts->dims, index).value, TYPE_BOOL));
  }
  /* An image holds halves or floats, and gives floats. */
  if (scalar_is_float(address.type) != scalar_is_float(facts->type) ||
      !scalar_is_float(facts->type))
    address.type =
        scalar_size(address.type) == scalar_size(facts->type) ? facts->type : address.type;
  return (Gated){address_load(ref, address, otherwise.value)};
}

static Gated tensor_element(Ref ref, const Facts *facts, Node *const *index) {
  Store *store = ref_store(ref);
  Gated tensor = tensor_of(ref);
  Node *offset = index_flatten(store, facts->dims, index);
  return (Gated){tensor_read(ref, tensor.value, offset),
                 tensor.valid != NULL ? tensor_read(ref, tensor.valid, offset) : NULL, tensor.weak};
}

/* Sizes and other arithmetic on constants stay expressions, so that they fold. */
static gboolean is_read_as_tensor(Ref ref, const Facts *facts) {
  if (ref.scope->kind != SCOPE_SCHEDULE || !facts_are_closed(facts))
    return FALSE;
  Form form = facts->form;
  if (form == FORM_AFTER)
    return facts_of(ref_source(ref, 0))->form != FORM_VARIABLE;
  if (form == FORM_ALU || form == FORM_CAST || form == FORM_INDEX || form == FORM_STACK ||
      form == FORM_GEP)
    return facts->dims.rank > 0 && !facts->weak && !(form == FORM_STACK && facts->dims.rank == 1);
  return form >= FORM_PARAM && form != FORM_SAME;
}

Gated element_inside(Ref ref, Node *const *index) {
  const Facts *facts = facts_of(ref);
  Index moved;
  Ref source = ref;
  if (facts->is_memory)
    return (Gated){address_load(ref, address_of(ref, index), NULL)};
  if (index_follow(&source, index, &moved))
    return moved.beyond == NULL ? masked_element(source, &moved) : (Gated){0};
  switch (facts->form) {
  case FORM_CONST:
  case FORM_VARIABLE:
  case FORM_RANGE:
  case FORM_SPECIAL: {
    Gated leaf = leaf_element(ref, index);
    return leaf.value != NULL || facts->form != FORM_CONST ? leaf
                                                           : chosen_element(ref, facts, index);
  }
  case FORM_STACK:
    return chosen_element(ref, facts, index);
  case FORM_ALU:
  case FORM_CAST:
  case FORM_BITCAST:
    return arithmetic_element(ref, facts, index);
  case FORM_STAGE:
    return stage_element(ref, facts, index);
  case FORM_REDUCE:
    return reduction_element(ref, index);
  case FORM_WMMA:
    return wmma_element(ref, index);
  case FORM_LOAD:
    return load_element(ref, facts, index);
  case FORM_ASSIGN:
    return ref.scope->kind == SCOPE_SCHEDULE ? operand_of(ref_source(ref, 1), facts->dims, index)
                                             : (Gated){0};
  case FORM_AFTER:
    source = ref_source(ref, 0);
    return ref.scope->kind != SCOPE_SCHEDULE || facts_of(source)->form == FORM_VARIABLE
               ? operand_of(source, facts->dims, index)
               : (Gated){0};
  default:
    return (Gated){0};
  }
}

static Gated find_element(Ref ref, Node *const *index, gpointer data) {
  const Facts *facts = facts_of(ref);
  Ref other = ref;
  Gated element = is_read_as_tensor(ref, facts) ? tensor_element(ref, facts, index)
                  : ref_forward(&other, FALSE)  ? operand_of(other, facts->dims, index)
                                                : element_inside(ref, index);
  if (element.value == NULL || node_scalar(element.value) == TYPE_VOID)
    return (Gated){0};
  /* A constant that does not fit its type is compared as it is. */
  if (element.value->op == OP_CONST && element.weak && facts->form == FORM_CONST)
    return element;
  return (Gated){fold_cast(ref_store(ref), element.value, facts->type), element.valid, facts->weak};
}

Gated element_of(Ref ref, Node *const *index) {
  const Facts *facts = facts_of(ref);
  if (facts->problem != NULL || facts->type == TYPE_VOID)
    return (Gated){
        unknown_at(ref, facts->type == TYPE_VOID ? TYPE_INDEX : facts->type, facts->problem)};
  Gated element = ask_once(ASK_ELEMENT, ref, index, facts->dims.rank, find_element, NULL);
  return element.value != NULL ? element : (Gated){unknown_at(ref, facts->type, NULL)};
}
