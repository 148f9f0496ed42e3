/* The nodes of a schedule that no loop is open in, as tensors of ours.
 *
 * Arithmetic, movement and reduction have a counterpart each, which keeps the graph's structure and
 * is quick to evaluate. Anything else is a kernel that stores the node's element at each index. */
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/storage.h"

static gboolean has_dims(Node *tensor, Dims dims) {
  gboolean is_same = tensor->shape->rank == dims.rank;
  for (guint axis = 0; axis < dims.rank && is_same; axis++)
    is_same = tensor->shape->dims[axis].value == dims.sizes[axis];
  return is_same;
}

gint64 tensor_count(Node *tensor) {
  gint64 count = 1;
  for (guint axis = 0; axis < tensor->shape->rank; axis++)
    count *= tensor->shape->dims[axis].value;
  return count;
}

static Node *build_moved(Ref ref, Op op, Node *tensor, const gint64 *words, guint count) {
  return build_checked(ref, &(NodeSpec){op, tensor->dtype, 1, count, &tensor, words});
}

Node *tensor_fill(Ref ref, Node *tensor, Dims dims) {
  if (has_dims(tensor, dims))
    return tensor;
  gint64 padded[MAX_RANK];
  guint rank = tensor->shape->rank;
  for (guint axis = 0; axis < dims.rank && rank > 0 && rank < dims.rank; axis++)
    padded[axis] = axis + rank < dims.rank ? 1 : tensor->shape->dims[axis + rank - dims.rank].value;
  if (rank > 0 && rank < dims.rank)
    tensor = tensor_with_dims(ref, tensor, (Dims){dims.rank, padded});
  return has_dims(tensor, dims) ? tensor
                                : build_moved(ref, OP_EXPAND, tensor, dims.sizes, dims.rank);
}

Node *tensor_with_dims(Ref ref, Node *tensor, Dims dims) {
  while (tensor->op == OP_RESHAPE && !has_dims(tensor, dims))
    tensor = tensor->src[0];
  if (tensor_count(tensor) != dims_count(dims))
    return tensor_fill(ref,
                       tensor->shape->rank == 0
                           ? tensor
                           : unknown_at(ref, node_scalar(tensor), "its size changes"),
                       dims);
  return has_dims(tensor, dims) ? tensor
                                : build_moved(ref, OP_RESHAPE, tensor, dims.sizes, dims.rank);
}

static Node *flattened(Ref ref, Node *tensor) {
  return tensor_with_dims(ref, tensor, (Dims){1, (const gint64[]){tensor_count(tensor)}});
}

Node *tensor_in_window(Ref ref, Op op, Node *tensor, Dims dims, const gint64 *offsets) {
  gint64 words[2 * MAX_RANK];
  gboolean is_whole = has_dims(tensor, dims);
  for (guint axis = 0; axis < dims.rank; axis++) {
    words[axis] = dims.sizes[axis];
    words[dims.rank + axis] = offsets[axis];
    is_whole &= offsets[axis] == 0;
  }
  return is_whole ? tensor
                  : tensor_fill(ref, build_moved(ref, op, tensor, words, 2 * dims.rank), dims);
}

Node *tensor_overlay(Ref ref, Node *part, Node *whole, Dims dims, const gint64 *offsets) {
  gint64 sizes[MAX_RANK];
  for (guint axis = 0; axis < dims.rank; axis++)
    sizes[axis] = part->shape->dims[axis].value;
  Node *ones = tensor_fill(ref, build_bool(ref_store(ref), TRUE), (Dims){dims.rank, sizes});
  return build_where(ref_store(ref), tensor_in_window(ref, OP_PAD, ones, dims, offsets),
                     tensor_in_window(ref, OP_PAD, part, dims, offsets), whole);
}

/* Kernels */

Node *new_pointer(Converter *converter, const char *name, ScalarType type, gint64 count) {
  guint slot = program_add_buffer(converter->base.names, name, BUFFER_INPUT, type, 1, &count, NULL);
  return build_global(converter->base.store, type, slot, count);
}

Node *tensor_pointer(Ref ref, Node *flat) {
  Converter *converter = ref.scope->converter;
  Node *pointer = g_hash_table_lookup(converter->pointers, flat);
  if (pointer != NULL)
    return pointer;
  g_autofree char *name = g_strdup_printf("%%%u", ref.id);
  pointer = flat->op == OP_BUFFER
                ? build_global(ref_store(ref), node_scalar(flat), (guint)flat->arg[ARG_SLOT],
                               tensor_count(flat))
                : new_pointer(converter, name, node_scalar(flat), tensor_count(flat));
  g_hash_table_insert(converter->pointers, node_key(flat), node_key(pointer));
  g_hash_table_insert(converter->pointers, node_key(pointer), node_key(flat));
  return pointer;
}

Node *tensor_read(Ref ref, Node *tensor, Node *position) {
  while (tensor->op == OP_RESHAPE || (tensor->op == OP_EXPAND && tensor_count(tensor->src[0]) == 1))
    tensor = tensor->src[0];
  if (node_is(tensor, OPS(CONST) | OPS(UNKNOWN)))
    return tensor;
  Store *store = ref_store(ref);
  position = tensor_count(tensor) == 1 ? build_size(store, 0) : position;
  return build_load(
      store, build_index(store, tensor_pointer(ref, flattened(ref, tensor)), position, NULL));
}

Node *output_pointer(Ref ref, ScalarType type, gint64 count) {
  Converter *converter = ref.scope->converter;
  g_autofree char *key = g_strdup_printf("output %u %u %" G_GINT64_FORMAT, ref.id, type, count);
  Node *pointer = g_hash_table_lookup(converter->storages, key);
  if (pointer == NULL) {
    g_autofree char *name = g_strdup_printf("%%%u", ref.id);
    pointer = new_pointer(converter, name, type, count);
    g_hash_table_insert(converter->storages, g_steal_pointer(&key), node_key(pointer));
  }
  return pointer;
}

Node *tensor_after(Ref ref, Node *pointer, Node *initial, Node *effect) {
  Store *store = ref_store(ref);
  effect = close_open_loops(store, effect);
  Node *kernel = build_sink(store, &effect, 1);
  g_autoptr(GPtrArray) nodes = graph_toposort(kernel);
  g_autoptr(GPtrArray) bindings = g_ptr_array_new();
  g_ptr_array_add(bindings, node_key(pointer));
  g_ptr_array_add(bindings, node_key(initial));
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    Node *contents = node->op == OP_DEFINE_GLOBAL
                         ? g_hash_table_lookup(ref.scope->converter->pointers, node)
                         : NULL;
    if (contents == NULL || node == pointer)
      continue;
    g_ptr_array_add(bindings, node_key(node));
    g_ptr_array_add(bindings, node_key(contents));
  }
  g_autofree char *name = g_strdup_printf("%%%u", ref.id);
  return build_call(store, kernel, pointer, name, bindings);
}

/* A tensor of `count` elements, which has `value` at `position` for every turn of their loops. */
static Node *tensor_from_loops(Ref ref, gint64 count, Node *position, Node *value) {
  Store *store = ref_store(ref);
  Node *pointer = output_pointer(ref, node_scalar(value), count);
  Node *zeros = tensor_fill(ref, build_int(store, value->dtype, 0), (Dims){1, &count});
  return tensor_after(ref, pointer, zeros,
                      build_store(store, build_index(store, pointer, position, NULL), value));
}

Node *tensor_retype(Ref ref, Node *flat, ScalarType type) {
  Store *store = ref_store(ref);
  ScalarType own = node_scalar(flat);
  if (own == TYPE_INDEX || type == TYPE_INDEX)
    return build_cast(store, flat, type);
  if (scalar_size(own) == scalar_size(type))
    return build_bitcast(store, flat, type);
  gint64 count = tensor_count(flat) * scalar_size(own) / scalar_size(type);
  guint unit = MIN(scalar_size(own), scalar_size(type));
  Node *position = loop_over(ref, MAX_RANK, count, AXIS_LOOP);
  Address address = {tensor_pointer(ref, flat),
                     fold_index_by(store, OP_MUL, position, scalar_size(type) / unit), type,
                     .unit = unit};
  return tensor_from_loops(ref, count, position, address_load(ref, address, NULL));
}

/* The loops are a STAGE's own, and new ones for the rest of the shape. */
static Gated tensor_by_elements(Ref ref, const Facts *facts) {
  guint n_own = facts->form == FORM_STAGE ? ref_node(ref)->n_src - 1 : 0;
  if (n_own > facts->dims.rank)
    return (Gated){0};
  Node *index[MAX_RANK];
  for (guint axis = 0; axis < facts->dims.rank; axis++)
    index[axis] =
        axis < n_own
            ? fold_cast(ref_store(ref), element_at(ref_source(ref, 1 + axis), 0).value, TYPE_INDEX)
            : loop_over(ref, axis, facts->dims.sizes[axis], AXIS_LOOP);
  Gated element =
      facts->form == FORM_STAGE
          ? operand_of(ref_source(ref, 0),
                       (Dims){facts->dims.rank - n_own, facts->dims.sizes + n_own}, index + n_own)
      : facts->form == FORM_AFTER ? (Gated){state_element(ref, index)}
                                  : element_inside(ref, index);
  if (element.value == NULL)
    return element;
  Node *position = index_flatten(ref_store(ref), facts->dims, index);
  gint64 count = dims_count(facts->dims);
  return (Gated){tensor_from_loops(ref, count, position,
                                   fold_cast(ref_store(ref), element.value, facts->type)),
                 element.valid != NULL ? tensor_from_loops(ref, count, position, element.valid)
                                       : NULL};
}

/* Counterparts */

static Gated operand_tensor(Ref operand, Dims dims) {
  Gated tensor = tensor_of(operand);
  if (facts_of(operand)->dims.rank == 0)
    return tensor;
  return (Gated){tensor_fill(operand, tensor.value, dims),
                 tensor.valid != NULL ? tensor_fill(operand, tensor.valid, dims) : NULL,
                 tensor.weak};
}

static Gated arithmetic_tensor(Ref ref, const Facts *facts) {
  Gated operands[3];
  for (guint32 i = 0; i < ref_node(ref)->n_src; i++)
    operands[i] = operand_tensor(ref_source(ref, i), facts->dims);
  return gated_arithmetic(ref_store(ref), facts->type, ref_node(ref), operands);
}

static Node *moved_tensor(Ref ref, const Facts *facts, Node *tensor, const gint64 *offsets) {
  gint64 axes[MAX_RANK];
  guint count = 0;
  switch (facts->form) {
  case FORM_RESHAPE:
    return tensor_with_dims(ref, tensor, facts->dims);
  case FORM_EXPAND:
    return tensor_fill(ref, tensor, facts->dims);
  case FORM_PERMUTE:
    return build_moved(ref, OP_PERMUTE, tensor, facts->numbers, facts->dims.rank);
  case FORM_FLIP:
    for (guint axis = 0; axis < facts->dims.rank; axis++)
      if (facts->numbers[axis])
        axes[count++] = axis;
    return build_moved(ref, OP_FLIP, tensor, axes, count);
  default:
    return tensor_in_window(ref, facts->form == FORM_PAD ? OP_PAD : OP_SHRINK, tensor, facts->dims,
                            offsets);
  }
}

/* Padding is valid, so it is what is Invalid that moves. */
static Gated movement_tensor(Ref ref, const Facts *facts) {
  gint64 offsets[MAX_RANK] = {0};
  for (guint axis = 0; axis < facts->dims.rank && facts->form >= FORM_PAD; axis++) {
    offsets[axis] = facts->numbers[axis];
    if (facts->is_moving && !constant_of(ref_source(ref, 1), axis, &offsets[axis]))
      return tensor_by_elements(ref, facts);
  }
  Store *store = ref_store(ref);
  Gated source = tensor_of(ref_source(ref, 0));
  Node *valid = source.valid == NULL ? NULL
                : facts->form != FORM_PAD
                    ? moved_tensor(ref, facts, source.valid, offsets)
                    : build_invert(store, moved_tensor(ref, facts,
                                                       build_invert(store, source.valid), offsets));
  return (Gated){moved_tensor(ref, facts, source.value, offsets), valid};
}

static Node *reduced(Ref ref, const Facts *facts, Op op, Node *tensor) {
  gint64 words[1 + MAX_RANK] = {op};
  guint count = 1;
  for (guint axis = 0; axis < tensor->shape->rank; axis++)
    if (facts->numbers[axis])
      words[count++] = axis;
  return count == 1 ? tensor : build_moved(ref, OP_REDUCE_AXIS, tensor, words, count);
}

static Gated reduction_tensor(Ref ref, const Facts *facts) {
  Op op;
  if (ref_node(ref)->n_src > 1 || !reduction_op(ref_node(ref), &op))
    return tensor_by_elements(ref, facts);
  Gated source = gated_cast(ref_store(ref), tensor_of(ref_source(ref, 0)), facts->type);
  return (Gated){reduced(ref, facts, op, source.value),
                 source.valid != NULL ? reduced(ref, facts, OP_MIN, source.valid) : NULL};
}

static Gated bitcast_tensor(Ref ref, const Facts *facts) {
  Ref source = ref_source(ref, 0);
  if (scalar_size(facts_of(source)->type) == scalar_size(facts->type))
    return gated_bitcast(ref_store(ref),
                         gated_cast(ref_store(ref), tensor_of(source), facts_of(source)->type),
                         facts->type);
  return (Gated){tensor_retype(ref, flat_tensor_of(source, NULL), facts->type)};
}

static Gated devices_tensor(Ref ref, const Facts *facts) {
  Store *store = ref_store(ref);
  Ref source = ref_source(ref, 0);
  Dims part = facts_of(source)->dims;
  gint64 count = facts->form == FORM_UNSHARD ? dims_count(facts->dims) / MAX(dims_count(part), 1)
                                             : facts_of(source)->n_devices;
  Op op = OP_ADD;
  g_autoptr(GArray) axes = form_numbers(ref_node(ref), NULL);
  if (facts->form == FORM_UNSHARD ? axes->len != 1 || !facts_are_closed(facts_of(source))
                                  : !reduction_op(ref_node(ref), &op))
    return (Gated){0};
  Node *whole = build_int(store, dtype_scalar(facts->type), 0);
  for (gint64 device = 0; device < count; device++) {
    Ref shard = ref_on_device(source, device);
    Node *next =
        tensor_with_dims(ref, build_cast(store, flat_tensor_of(shard, NULL), facts->type), part);
    gint64 offsets[MAX_RANK] = {0};
    if (facts->form == FORM_UNSHARD)
      offsets[numbers_at(axes, 0)] = device * part.sizes[numbers_at(axes, 0)];
    whole = facts->form == FORM_UNSHARD ? tensor_overlay(ref, next, whole, facts->dims, offsets)
            : device == 0               ? next
                                        : build_binary(store, op, whole, next);
  }
  return (Gated){whole};
}

static Gated tensor_by_form(Ref ref, const Facts *facts) {
  Span span;
  switch (facts->form) {
  case FORM_CONST:
  case FORM_VARIABLE:
  case FORM_RANGE:
    return facts->dims.rank == 0 ? element_at(ref, 0) : tensor_by_elements(ref, facts);
  case FORM_PARAM:
  case FORM_BUFFER:
  case FORM_SLICE:
  case FORM_AFTER:
    if (facts->form == FORM_AFTER && facts_of(ref_source(ref, 0))->form == FORM_VARIABLE)
      return element_at(ref, 0);
    return span_of(ref, FALSE, &span) ? (Gated){contents_read(ref, state_of(ref), &span)}
                                      : tensor_by_elements(ref, facts);
  case FORM_ALU:
    return arithmetic_tensor(ref, facts);
  case FORM_CAST:
    return gated_cast(ref_store(ref), tensor_of(ref_source(ref, 0)), facts->type);
  case FORM_BITCAST:
    return bitcast_tensor(ref, facts);
  case FORM_REDUCE:
    return reduction_tensor(ref, facts);
  case FORM_UNSHARD:
  case FORM_ALLREDUCE:
    return devices_tensor(ref, facts);
  case FORM_ASSIGN:
    return span_of(ref, FALSE, &span) ? (Gated){contents_read(ref, state_of(ref), &span)}
                                      : tensor_of(ref_source(ref, 1));
  default:
    return facts->form >= FORM_RESHAPE && facts->form <= FORM_SHRINK
               ? movement_tensor(ref, facts)
               : tensor_by_elements(ref, facts);
  }
}

static Gated find_tensor(Ref ref, Node *const *index, gpointer data) {
  const Facts *facts = facts_of(ref);
  Ref other = ref;
  if (!facts_are_closed(facts))
    return (Gated){0};
  Gated tensor = ref_forward(&other, FALSE) ? tensor_of(other) : tensor_by_form(ref, facts);
  if (tensor.value == NULL)
    return tensor;
  gboolean keeps_type = facts->form == FORM_CONST || (tensor.weak && facts->form == FORM_SAME);
  return (Gated){tensor_with_dims(ref,
                                  keeps_type ? tensor.value
                                             : fold_cast(ref_store(ref), tensor.value, facts->type),
                                  facts->dims),
                 tensor.valid != NULL ? tensor_with_dims(ref, tensor.valid, facts->dims) : NULL,
                 facts->weak || (keeps_type && tensor.weak)};
}

Gated tensor_of(Ref ref) {
  const Facts *facts = facts_of(ref);
  Node *device = ref_bound(ref, AXIS_OF_DEVICE);
  gboolean has_value = facts->problem == NULL && facts->type != TYPE_VOID &&
                       (device == NULL || device->op == OP_CONST);
  Gated tensor = has_value ? ask_once(ASK_TENSOR, ref_on_device(ref, ref_device(ref)), NULL, 0,
                                      find_tensor, NULL)
                           : (Gated){0};
  if (tensor.value != NULL)
    return tensor;
  return (Gated){tensor_fill(
      ref, unknown_at(ref, facts->type == TYPE_VOID ? TYPE_INDEX : facts->type, facts->problem),
      facts->dims)};
}

/* Nothing is owed to an element that is Invalid, and nothing is unknown about that. */
Node *flat_tensor_of(Ref ref, Node *otherwise) {
  Store *store = ref_store(ref);
  Gated tensor = tensor_of(ref);
  Node *value = flattened(ref, facts_of(ref)->type != TYPE_VOID
                                   ? fold_cast(store, tensor.value, facts_of(ref)->type)
                                   : tensor.value);
  if (tensor.valid == NULL)
    return value;
  otherwise = otherwise != NULL ? fold_cast(store, otherwise, node_scalar(value))
                                : build_node(store, OP_UNKNOWN, value->dtype, NULL, 0);
  return build_where(store, flattened(ref, tensor.valid), value, otherwise);
}
