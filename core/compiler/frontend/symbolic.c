/* Variables, and arithmetic on them, as sizes. */
#include "core/compiler/frontend/object.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"

enum { HAS_TENSOR = 1, HAS_INDEX = 2 };

/* What lies at or under a node. Sources have lower ids, so one pass serves every node. */
static guint8 traits_of(Context *context, Node *node) {
  GByteArray *known = context->traits;
  while (known->len <= node->id) {
    Node *next = store_node(context->store, known->len);
    guint8 traits = (node_is(next, OPS_ELEMENTWISE | OPS_BETWEEN(CONST, BIND)) ? 0 : HAS_TENSOR) |
                    (node_scalar(next) == TYPE_INDEX ? HAS_INDEX : 0);
    for (guint i = 0; i < next->n_src; i++)
      traits |= known->data[next->src[i]->id];
    g_byte_array_append(known, &traits, 1);
  }
  return known->data[node->id];
}

gboolean object_is_symbolic(Context *context, const Object *object) {
  return object->kind == OBJECT_TENSOR && object->tensor.node->shape->rank == 0 &&
         !(traits_of(context, object->tensor.node) & HAS_TENSOR);
}

gboolean depends_on_variable(Context *context, Node *node) {
  return (traits_of(context, node) & HAS_INDEX) != 0;
}

gboolean object_is_size(const Object *object) {
  return object->kind == OBJECT_TENSOR
             ? node_scalar(object->tensor.node) == TYPE_INDEX
             : object->kind == OBJECT_INT && wide_abs(object->integer) <= MAX_DIM;
}

Dim size_of(Context *context, const Object *size) {
  return size->kind == OBJECT_INT ? dim_number((gint64)size->integer)
                                  : dim_from_node(context->store, size->tensor.node);
}

/* Arithmetic on Variables of a sized type, redone in `index`. NULL if it may wrap, or is too long.
 */
static Node *as_index(Store *store, Node *node, guint *nodes_left) {
  ScalarType type = node_scalar(node);
  if (type == TYPE_INDEX)
    return node;
  if (!scalar_is_integer(type) || (*nodes_left)-- == 0) {
    *nodes_left = 0;
    return NULL;
  }
  Node *same = NULL;
  if (node->op == OP_CONST && wide_abs(node->bounds.min) <= MAX_DIM) {
    same = build_size(store, (gint64)node->bounds.min);
  } else if (node->op == OP_CAST) {
    same = as_index(store, node->src[0], nodes_left);
  } else if (node_is(node, OPS(ADD) | OPS(MUL) | OPS(MAX) | OPS(MIN) | OPS_DIVISION)) {
    Node *a = as_index(store, node->src[0], nodes_left);
    Node *b = as_index(store, node->src[1], nodes_left);
    same = a != NULL && b != NULL ? build_binary(store, node->op, a, b) : NULL;
  }
  return same != NULL && bounds_fit_type(same->bounds, type) ? same : NULL;
}

gboolean expect_dim(Context *context, const Object *object, Dim *dim) {
  enum { MAX_TYPED_NODES = 256 };
  if (object->kind == OBJECT_INT) {
    *dim = dim_number((gint64)object->integer);
    return object_is_size(object) ||
           reject(context, "%s is too large for a size", describe_object(context, object));
  }
  Node *node = object->kind == OBJECT_TENSOR ? tensor_value(context, object) : NULL;
  if (node != NULL && object_is_symbolic(context, object) && depends_on_variable(context, node))
    node = as_index(context->store, node, &(guint){MAX_TYPED_NODES});
  else
    node = NULL;
  if (node == NULL)
    return reject_kind(context, "an integer or a Variable", object) != NULL;
  *dim = dim_from_node(context->store, node);
  return TRUE;
}
