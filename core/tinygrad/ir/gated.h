/* tinygrad's scalar arithmetic in our IR.
 *
 * tinygrad has a constant, Invalid, that poisons what is computed from it; WHERE(gate, i, Invalid)
 * is how an index carries its gate. We have none, so a value is translated as a pair. */
#pragma once

#include "core/ir/node.h"
#include "core/tinygrad/words.h"
#include "core/trace/trace.h"

typedef struct {
  Node *value;   /* NULL if there is no translation */
  Node *valid;   /* where the value is not Invalid; NULL if that is everywhere */
  gboolean weak; /* it takes the type of what it meets, as a Python number does */
} Gated;

/* A trace's type that is neither void nor a pointer. */
typedef struct {
  ScalarType scalar;
  guint lanes;
  gboolean weak;
} ValueType;

gboolean value_type_parse(const char *text, ValueType *type);
/* The same of what a pointer points to; any other type is its own. */
gboolean value_type_of_element(const char *text, ValueType *type);

static inline gboolean trace_node_is(const TraceNode *node, const char *op) {
  return g_str_equal(node->op, op);
}

static inline gboolean trace_node_is_among(const TraceNode *node, const char *ops) {
  return word_is_among(node->op, ops);
}

gboolean trace_node_integer_field(const TraceNode *node, const char *key, gint64 *number);

/* `text` is one constant, and may go on after a space. */
Gated gated_constant(Store *store, ValueType type, const char *text);
gboolean is_variable(const TraceNode *node);
/* Its bounds, cut to what its type holds. */
Gated gated_variable(Store *store, ValueType type, const TraceNode *node);

gboolean is_elementwise(const TraceNode *node);
/* Operands of mixed types are promoted, as newer versions of tinygrad do without a cast. */
Gated gated_elementwise(Store *store, ValueType type, const TraceNode *node, const Gated *operands);

Gated gated_cast(Store *store, Gated gated, ScalarType type);
/* Either may be NULL, for true. */
Node *both_hold(Store *store, Node *a, Node *b);
