#include "core/tinygrad/ir/kernel.h"

#include "core/base/error.h"
#include "core/ir/verify.h"
#include "core/tinygrad/ir/extraction.h"

Node *extraction_build(Extraction *extraction, const NodeSpec *spec) {
  for (guint i = 0; i < spec->n_src; i++)
    if (spec->src[i] == NULL)
      return NULL;
  return verify_spec(spec) == NULL ? store_intern(extraction->store, spec) : NULL;
}

/* Newer versions give the size as a source. */
gboolean extraction_buffer(const Extraction *extraction, const TraceNode *node, ScalarType *type,
                           gint64 *slot, gint64 *size) {
  ValueType element;
  if (!trace_node_is_among(node, "PARAM DEFINE_GLOBAL") ||
      !value_type_of_element(node->dtype, &element) || element.lanes != 1 ||
      !trace_node_integer_field(node, "slot", slot))
    return FALSE;
  *type = element.scalar;
  if (trace_node_integer_field(node, "size", size))
    return TRUE;
  Node *count = node->n_src == 0 ? NULL : extracted(extraction, node->src[0]).value;
  if (count == NULL || !scalar_is_integer(node_scalar(count)) || count->bounds.max > G_MAXINT64)
    return FALSE;
  *size = (gint64)count->bounds.max;
  return TRUE;
}

static Gated extract_elementwise(Extraction *extraction, const TraceNode *node, ValueType type) {
  Gated operands[3];
  for (guint32 i = 0; i < node->n_src; i++) {
    operands[i] = extracted(extraction, node->src[i]);
    Node *value = operands[i].value;
    if (value == NULL || dtype_is_pointer(value->dtype) || node_scalar(value) == TYPE_VOID)
      return (Gated){0};
  }
  return gated_elementwise(extraction->store, type, node, operands);
}

static Gated extract(Extraction *extraction, TraceId id, Stage stage) {
  const TraceNode *node = trace_node(extraction->trace, id);
  ValueType type = {0};
  if (value_type_parse(node->dtype, &type) && type.lanes == 1) {
    if (is_elementwise(node))
      return extract_elementwise(extraction, node, type);
    if (is_variable(node))
      return gated_variable(extraction->store, type, node);
    if (trace_node_is(node, "CONST") && stage == STAGE_KERNEL)
      return gated_constant(extraction->store, type, node->arg);
  }
  if (trace_node_is_among(node, "BIND NOOP CONTIGUOUS DETACH FUSE PRECAST") && node->n_src > 0)
    return extracted(extraction, node->src[0]);
  Node *value = stage == STAGE_KERNEL ? extract_from_loops(extraction, id)
                                      : extract_from_views(extraction, id);
  return (Gated){value, NULL, type.weak};
}

/* These only describe the node that uses them. */
static gboolean is_description(const TraceNode *node) {
  return node->n_src == 0 && trace_node_is_among(node, "DEVICE UNIQUE STACK VECTORIZE VIEW NOOP");
}

static Stage survey(Extraction *extraction, const GArray *order) {
  Stage stage = STAGE_KERNEL;
  for (guint i = 0; i < order->len; i++) {
    const TraceNode *node = trace_node(extraction->trace, ids_at(order, i));
    for (guint32 s = 1; s < node->n_src && trace_node_is(node, "REDUCE"); s++)
      id_map_set(extraction->reduced, node->src[s], TRUE);
    gboolean stores_whole = trace_node_is(node, "STORE") && node->n_src > 0 &&
                            is_buffer(trace_node(extraction->trace, node->src[0]));
    if (stores_whole || trace_node_is(node, "VIEW"))
      stage = STAGE_TENSOR;
  }
  return stage;
}

static gboolean extract_all(Extraction *extraction, const GArray *order, Stage stage,
                            GError **error) {
  for (guint i = 0; i < order->len; i++) {
    TraceId id = ids_at(order, i);
    const TraceNode *node = trace_node(extraction->trace, id);
    Gated part = is_description(node) ? (Gated){0} : extract(extraction, id, stage);
    if (part.value == NULL && !is_description(node))
      return fail(error, ERROR_INPUT, "our compiler has no counterpart of %%%u, a %s of type %s",
                  id, node->op, node->dtype);
    id_map_set(extraction->positions, id, extraction->parts->len);
    g_array_append_val(extraction->parts, part);
  }
  return TRUE;
}

static TraceId find_sink(const Trace *trace, const TraceGroup *kernel) {
  if (kernel->n_passes == 0)
    return TRACE_NONE;
  TraceId root = trace_pass(trace, kernel->first_pass)->input;
  if (trace_node_is(trace_node(trace, root), "PROGRAM") && trace_node(trace, root)->n_src > 0)
    root = trace_node(trace, root)->src[0];
  return trace_node_is(trace_node(trace, root), "SINK") ? root : TRACE_NONE;
}

Node *tinygrad_kernel_graph(const Trace *trace, const TraceGroup *kernel, Store *store,
                            Stage *stage, GError **error) {
  TraceId sink = find_sink(trace, kernel);
  if (sink == TRACE_NONE) {
    fail(error, ERROR_INPUT, "the trace does not hold the graph that it began from");
    return NULL;
  }
  g_autoptr(GArray) order = trace_toposort(trace, sink);
  g_autoptr(IdMap) positions = id_map_new();
  g_autoptr(IdMap) reduced = id_map_new();
  g_autoptr(IdMap) loop_numbers = id_map_new();
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Gated));
  Extraction extraction = {trace, store, positions, parts, reduced, loop_numbers};
  *stage = survey(&extraction, order);
  return extract_all(&extraction, order, *stage, error) ? extracted(&extraction, sink).value : NULL;
}
