/* From a kernel's tensors to loops, loads and a store: an ELEMENT is pushed down through each op.
 */
#include "core/compiler/schedule/helpers.h"
#include "core/compiler/shape/view.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum { ELEMENT_TENSOR, ELEMENT_GATE, ELEMENT_INDICES };

/* The next id for a RANGE, after any that the pass's input has. */
static gpointer first_free_id(Rewriter *rewriter, Node *input) {
  gint64 *id = g_new0(gint64, 1);
  gboolean is_untouched =
      input->op == OP_SINK && input->n_src == 1 && input->src[0]->op == OP_ASSIGN;
  g_autoptr(GPtrArray) nodes = is_untouched ? g_ptr_array_new() : graph_toposort(input);
  for (guint i = 0; i < nodes->len; i++)
    if (nodes_at(nodes, i)->op == OP_RANGE && nodes_at(nodes, i)->arg[ARG_ID] < G_MAXINT32)
      *id = MAX(*id, nodes_at(nodes, i)->arg[ARG_ID] + 1);
  return id;
}

static const PassStateKind NEXT_ID = {first_free_id, g_free};

/* The index along an axis of `size`. If that takes a loop, it is added to `ranges`. */
static Node *loop_over(Rewriter *rewriter, Dim size, AxisType axis, GPtrArray *ranges) {
  Store *store = rewriter_store(rewriter);
  if (dim_is(size, 1))
    return build_size(store, 0);
  gint64 *id = rewriter_pass_state(rewriter, &NEXT_ID);
  Node *range = build_range(store, dim_to_node(store, size), (*id)++, axis);
  g_ptr_array_add(ranges, node_key(range));
  return range;
}

/* A tensor of rank 0 is the same everywhere and always safe to read, so it takes no gate. */
static Node *element(Store *store, Node *tensor, Node *gate, Node *const *indices) {
  guint rank = tensor->shape->rank;
  if (node_is(tensor, OPS(CONST) | OPS(DEFINE_VAR)))
    return tensor;
  Node *sources[ELEMENT_INDICES + MAX_RANK] = {tensor, rank > 0 ? gate : build_bool(store, TRUE)};
  for (guint axis = 0; axis < rank; axis++)
    sources[ELEMENT_INDICES + axis] = indices[axis];
  return build_node(store, OP_ELEMENT, tensor->dtype, sources, ELEMENT_INDICES + rank);
}

static gboolean is_stored(Node *tensor) {
  return node_is(tensor, OPS(BUFFER) | OPS(ASSIGN));
}

static Node *address(Store *store, Node *stored, Node *position, Node *gate) {
  Node *buffer = stored->op == OP_ASSIGN ? stored->src[0] : stored;
  Wide size = shape_largest_count(buffer->shape);
  Node *global = build_global(store, node_scalar(buffer), (guint)buffer->arg[ARG_SLOT],
                              (gint64)MIN(size, MAX_DIM));
  return build_index(store, global, position, node_is_number(gate, TRUE) ? NULL : gate);
}

static Node *row_major_position(Store *store, const Shape *shape, Node *const *indices) {
  View whole = view_contiguous(store, shape);
  return view_position(store, &whole, indices);
}

HELPER(assign_as_loops, OPS(SINK)) {
  Store *store = rewriter_store(rewriter);
  Node *sink = arguments[0];
  if (sink->n_src != 1 || sink->src[0]->op != OP_ASSIGN)
    return decline(rewriter, "it is not a SINK of one ASSIGN");
  Node *assign = sink->src[0];
  if (shape_largest_count(assign->shape) == 0)
    return build_with_source(store, sink, 0, build_node(store, OP_NOOP, sink->dtype, NULL, 0));
  g_autoptr(GPtrArray) ranges = g_ptr_array_new();
  Node *indices[MAX_RANK];
  for (guint axis = 0; axis < assign->shape->rank; axis++)
    indices[axis] = loop_over(rewriter, assign->shape->dims[axis], AXIS_LOOP, ranges);
  Node *always = build_bool(store, TRUE);
  Node *write = build_store(
      store, address(store, assign, row_major_position(store, assign->shape, indices), always),
      element(store, assign->src[1], always, indices));
  return build_with_source(store, sink, 0,
                           build_end(store, write, nodes_data(ranges), ranges->len));
}

/* The tensor of an ELEMENT, if it is one of `ops` and has an index for each axis. */
static Node *indexed_tensor(Rewriter *rewriter, Node *node, OpSet ops) {
  Node *tensor = node->src[ELEMENT_TENSOR];
  if (!node_is(tensor, ops))
    return decline(rewriter, "its tensor is another op");
  gboolean is_indexed = node->n_src == ELEMENT_INDICES + tensor->shape->rank;
  for (guint i = ELEMENT_INDICES; i < node->n_src; i++)
    is_indexed &= node_scalar(node->src[i]) == TYPE_INDEX;
  return is_indexed ? tensor : decline(rewriter, "it does not have an index for each axis");
}

HELPER(element_of_memory, OPS(ELEMENT)) {
  Store *store = rewriter_store(rewriter);
  Node *stored = indexed_tensor(rewriter, arguments[0], OPS(BUFFER) | OPS(ASSIGN));
  if (stored == NULL)
    return NULL;
  Node *position = row_major_position(store, stored->shape, arguments[0]->src + ELEMENT_INDICES);
  return build_load(store, address(store, stored, position, arguments[0]->src[ELEMENT_GATE]));
}

/* Memory is flat already, so the position needs no taking apart. */
static Node *read_through(Store *store, const View *view, Node *source, Node *gate,
                          Node *const *indices) {
  if (is_stored(source))
    return build_load(store, address(store, source, view_position(store, view, indices), gate));
  Node *source_indices[MAX_RANK];
  view_source_indices(store, view, source->shape, indices, source_indices);
  return element(store, source, gate, source_indices);
}

HELPER(element_of_view, OPS(ELEMENT)) {
  Store *store = rewriter_store(rewriter);
  Node *tensor = indexed_tensor(rewriter, arguments[0], OPS_VIEWING);
  if (tensor == NULL)
    return NULL;
  Node *const *indices = arguments[0]->src + ELEMENT_INDICES;
  Node *gate = arguments[0]->src[ELEMENT_GATE];
  View view = view_of(store, tensor);
  Node *mask = view_mask(store, &view, indices);
  if (mask == NULL)
    return read_through(store, &view, tensor->src[0], gate, indices);
  gate = node_is_number(gate, TRUE) ? mask : build_binary(store, OP_AND, gate, mask);
  return build_where(store, mask, read_through(store, &view, tensor->src[0], gate, indices),
                     build_int(store, tensor->dtype, 0));
}

HELPER(element_of_reduction, OPS(ELEMENT)) {
  Store *store = rewriter_store(rewriter);
  Node *reduction = indexed_tensor(rewriter, arguments[0], OPS(REDUCE_AXIS));
  if (reduction == NULL)
    return NULL;
  Node *source = reduction->src[0];
  Node *indices[MAX_RANK];
  memcpy(indices, arguments[0]->src + ELEMENT_INDICES, source->shape->rank * sizeof *indices);
  g_autoptr(GPtrArray) ranges = g_ptr_array_new();
  for (guint i = 1; i < reduction->n_arg; i++)
    indices[reduction->arg[i]] =
        loop_over(rewriter, source->shape->dims[reduction->arg[i]], AXIS_REDUCE, ranges);
  Node *value = element(store, source, arguments[0]->src[ELEMENT_GATE], indices);
  Op op = (Op)reduction->arg[ARG_OP];
  /* Over axes of one there is no loop, but a sum still starts from +0, which turns -0 into +0. */
  if (ranges->len == 0 && op == OP_ADD && scalar_is_float(node_scalar(value)))
    return build_binary(store, OP_ADD, value, build_float(store, value->dtype, 0));
  return build_reduce(store, op, value, nodes_data(ranges), ranges->len);
}
