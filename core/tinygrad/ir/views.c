/* A kernel that tinygrad gives as tensors seen through views, as it did until October 2025. */
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/tinygrad/ir/extraction.h"

/* `arg` is in our spelling. */
static Node *build_from_text(Extraction *extraction, Op op, Node *tensor, const char *arg) {
  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autofree char *name = NULL;
  if (tensor == NULL || !arg_parse(op, tensor->dtype, arg, words, &name, NULL))
    return NULL;
  return extraction_build(extraction, &(NodeSpec){op, tensor->dtype, 1, words->len, &tensor,
                                                  (const gint64 *)words->data});
}

static Node *apply_views(Extraction *extraction, Node *tensor, const TraceNode *views) {
  g_auto(GStrv) texts = g_strsplit(views->arg != NULL ? views->arg : "?", " then ", -1);
  for (char **text = texts; *text != NULL; text++)
    tensor = build_from_text(extraction, OP_VIEW, tensor, *text);
  return tensor;
}

static Node *extract_buffer(Extraction *extraction, const TraceNode *node) {
  ScalarType type;
  gint64 arg[2];
  if (!extraction_buffer(extraction, node, &type, &arg[0], &arg[1]))
    return NULL;
  g_autofree char *name = g_strdup_printf("data%" G_GINT64_FORMAT, arg[0]);
  return extraction_build(extraction,
                          &(NodeSpec){OP_BUFFER, dtype_scalar(type), 0, 2, NULL, arg, name});
}

/* A constant takes its shape from a view of nothing, which VALID also turns into a mask. */
static Node *extract_filled(Extraction *extraction, const TraceNode *node) {
  ValueType type;
  if (!value_type_parse(node->dtype, &type) || type.lanes != 1)
    return NULL;
  Gated constant =
      gated_constant(extraction->store, type, trace_node_is(node, "VALID") ? "True" : node->arg);
  if (constant.value == NULL)
    return NULL;
  Node *value = gated_cast(extraction->store, constant, type.scalar).value;
  const TraceNode *view = node->n_src == 0 ? NULL : trace_node(extraction->trace, node->src[0]);
  return view == NULL || !trace_node_is(view, "VIEW") ? value
                                                      : apply_views(extraction, value, view);
}

/* Whether tinygrad meant to fuse it is no concern of ours. */
static Node *extract_reduction(Extraction *extraction, Node *tensor, const TraceNode *node) {
  g_auto(GStrv) parts = g_strsplit(node->arg != NULL ? node->arg : "?", " fuse=", 2);
  return build_from_text(extraction, OP_REDUCE_AXIS, tensor, parts[0]);
}

static gboolean is_row_major(Node *view) {
  if (view->op == OP_BUFFER)
    return TRUE;
  if (view->op != OP_VIEW || view->src[0]->op != OP_BUFFER || view->arg[ARG_VIEW_OFFSET] != 0)
    return FALSE;
  Wide stride = 1;
  for (guint axis = view->shape->rank; axis-- > 0 && stride <= MAX_DIM;) {
    gint64 size = arg_list(view, LIST_SHAPE)[axis];
    if (size != 1 && arg_list(view, LIST_STRIDES)[axis] != stride)
      return FALSE;
    stride *= size;
  }
  return TRUE;
}

Node *extract_from_views(Extraction *extraction, TraceId id) {
  const TraceNode *node = trace_node(extraction->trace, id);
  Node *first = node->n_src == 0 ? NULL : extracted(extraction, node->src[0]).value;
  if (is_buffer(node))
    return extract_buffer(extraction, node);
  if (trace_node_is_among(node, "CONST VALID"))
    return extract_filled(extraction, node);
  if (first == NULL)
    return NULL;
  if (trace_node_is(node, "VIEW"))
    return apply_views(extraction, first, node);
  if (trace_node_is(node, "REDUCE_AXIS"))
    return extract_reduction(extraction, first, node);
  if (trace_node_is(node, "STORE") && node->n_src == 2 && is_row_major(first))
    return extracted(extraction, node->src[1]).value;
  if (trace_node_is(node, "SINK") && node->n_src == 1)
    return build_sink(extraction->store, &first, 1);
  return trace_node_is(node, "LOAD") && node->n_src == 1 ? first : NULL;
}
