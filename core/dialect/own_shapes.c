/* The shapes of our own nodes, read from their text as core/ir/shape.c finds them in a node. In a
 * kernel, a buffer has its size and any other value is a scalar: its lanes are in its type. */
#include <string.h>

#include "core/dialect/sizes.h"
#include "core/ir/shape.h"
#include "core/trace/text.h"

/* `(2,$1)`, where `$1` is the node's second source, or one number. */
static ShapeDraft read_sizes(Shapes *shapes, const TraceNode *node, const char *key) {
  g_autofree char *text = key != NULL ? trace_arg_field(node->arg, key) : g_strdup(node->arg);
  ShapeDraft draft = {.is_wrong = text == NULL};
  for (const char *at = text; !draft.is_wrong && *(at += strspn(at, "(,) ")) != '\0';) {
    char *end = NULL;
    gboolean is_source = *at == '$';
    gint64 number = g_ascii_strtoll(at + is_source, &end, 10);
    draft.is_wrong = end == at + is_source || number < 0 || (is_source && number >= node->n_src);
    if (!draft.is_wrong)
      draft_add(&draft, is_source ? size_of_node(shapes, node->src[number]) : size_number(number));
    at = end;
  }
  return draft;
}

static const TraceShape *given_shape(Shapes *shapes, const TraceNode *node, const char *key) {
  ShapeDraft draft = read_sizes(shapes, node, key);
  return draft_finish(shapes, &draft);
}

static const TraceShape *rearranged(Shapes *shapes, const TraceNode *node, Op op) {
  const TraceShape *source = shapes_known(shapes, node->src[0]);
  ShapeDraft axes = read_sizes(shapes, node, op == OP_PERMUTE ? NULL : "axes"), draft = {0};
  draft_add_shape(&draft, source, 0);
  for (guint i = 0; i < axes.rank; i++) {
    gint64 axis = axes.sizes[i].number;
    if (axis < 0 || axis >= draft.rank)
      return NULL;
    if (op == OP_PERMUTE)
      draft.sizes[i] = source->sizes[axis];
    else
      draft.sizes[axis] = size_number(1);
  }
  return axes.is_wrong ? NULL : draft_finish(shapes, &draft);
}

static const TraceShape *own_shape(Shapes *shapes, const TraceNode *node) {
  Op op;
  if (!op_from_name(node->op, &op) || node->n_src < op_info(op)->min_sources ||
      g_str_equal(node->dtype, "void"))
    return NULL;
  if (op == OP_PERMUTE || op == OP_REDUCE_AXIS)
    return rearranged(shapes, node, op);
  if (op_in(op, OPS_SHAPING))
    return given_shape(shapes, node, op == OP_RESHAPE || op == OP_EXPAND ? NULL : "shape");
  if (op_in(op, OPS_DEFINE))
    return given_shape(shapes, node, "size");
  if (op == OP_ASSIGN || op == OP_AFTER)
    return shapes_known(shapes, node->src[op == OP_ASSIGN]);
  gboolean inherits = op_in(op, OPS_ELEMENTWISE | OPS(FLIP) | OPS(CONTIGUOUS));
  for (guint32 i = 0; i < node->n_src && inherits && strchr(node->dtype, '<') == NULL; i++) {
    const TraceShape *source = shapes_known(shapes, node->src[i]);
    if (source == NULL || source->rank > 0)
      return source;
  }
  return &scalar_shape;
}

const ShapeRules own_shape_rules = {.shape = own_shape};
