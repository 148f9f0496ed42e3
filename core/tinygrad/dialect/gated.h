/* tinygrad's arithmetic in our IR, on scalars or on whole tensors.
 *
 * tinygrad has a constant, Invalid, that poisons what is computed from it; WHERE(gate, i, Invalid)
 * is how an index carries its gate. We have none, so a value is translated as a pair. */
#pragma once

#include "core/ir/node.h"
#include "core/trace/trace.h"

typedef struct {
  Node *value;   /* NULL if there is no translation */
  Node *valid;   /* where the value is not Invalid; NULL if that is everywhere */
  gboolean weak; /* it takes the type of what it meets, as a Python number does */
} Gated;

/* `text` is one constant, and may go on after a space or a comma. */
Gated gated_constant(Store *store, ScalarType type, gboolean weak, const char *text);
/* Its bounds, which may be NULL, are cut to what its type holds. */
Gated gated_variable(Store *store, ScalarType type, const char *name, const char *min,
                     const char *max);

gboolean is_arithmetic(const TraceNode *node);
/* Operands of mixed types are promoted, as newer versions of tinygrad do without a cast. */
Gated gated_arithmetic(Store *store, ScalarType type, const TraceNode *node, const Gated *operands);
/* The type that tinygrad gives that node, if it has these operands' types. */
ScalarType arithmetic_type(const TraceNode *node, const Gated *operands, gboolean *weak);

Gated gated_cast(Store *store, Gated gated, ScalarType type);
Gated gated_bitcast(Store *store, Gated gated, ScalarType type);
Gated gated_choice(Store *store, Gated condition, Gated yes, Gated no);

/* Builders that fold constants, so that an index that is known stays a CONST. The first gives NULL
 * if the node would be malformed. */
Node *fold(Store *store, Op op, ScalarType type, Node *const *src, guint count);
Node *fold_index(Store *store, Op op, Node *a, Node *b);
Node *fold_index_by(Store *store, Op op, Node *a, gint64 b);
Node *fold_cast(Store *store, Node *value, ScalarType type);
/* Either may be NULL, for true; and so may the result. */
Node *both_hold(Store *store, Node *a, Node *b);
/* `value`, or `otherwise` where `gate` is false. The gate may be NULL. */
Node *under_gate(Store *store, Node *gate, Node *value, Node *otherwise);
