/* Constructors. They build exactly what is asked and never simplify, except where a comment says
 * that an operand comes back as it is. */
#pragma once

#include "core/ir/node.h"

Node *build_node(Store *store, Op op, DType dtype, Node *const *src, guint n_src);
/* The same, with the sources written out. */
#define BUILD(store, op, dtype, ...)                         \
  build_node(store, op, dtype, (Node *const[]){__VA_ARGS__}, \
             sizeof((Node *const[]){__VA_ARGS__}) / sizeof(Node *))

Node *build_with_sources(Store *store, Node *node, Node *const *src, guint n_src);
Node *build_with_source(Store *store, Node *node, guint position, Node *source);
/* The op and argument of `node` with another type and other sources. */
Node *build_retyped(Store *store, Node *node, DType dtype, Node *const *src, guint n_src);

/* Leaves */

Node *build_const(Store *store, DType dtype, Value value);
/* A CONST if every lane has the same bits, else a VCONST. */
Node *build_vconst(Store *store, DType dtype, const Value *values);
/* `number` wrapped or rounded to any type. */
Node *build_int(Store *store, DType dtype, Wide number);
Node *build_float(Store *store, DType dtype, gdouble number);
Node *build_bool(Store *store, gboolean truth);
/* A scalar constant of type `index`. */
Node *build_size(Store *store, gint64 number);
Node *build_variable(Store *store, const char *name, ScalarType type, gint64 min, gint64 max);
Node *build_range(Store *store, Node *count, gint64 id, AxisType axis);
Node *build_special(Store *store, Node *count, AxisType axis, guint dim);
Node *build_global(Store *store, ScalarType type, guint slot, gint64 size);
/* A DEFINE_LOCAL or a DEFINE_REG, by the pointer's space. */
Node *build_scratch(Store *store, DType pointer, gint64 id, gint64 size);

/* Arithmetic. The operands have one type, and the result's follows from it. */

Node *build_alu(Store *store, Op op, Node *const *src);
Node *build_unary(Store *store, Op op, Node *a);
Node *build_binary(Store *store, Op op, Node *a, Node *b);
/* `chain op next`, or `next` alone if `chain` is NULL. */
Node *build_chain(Store *store, Op op, Node *chain, Node *next);
/* `b` becomes a constant of `a`'s type. */
Node *build_binary_int(Store *store, Op op, Node *a, Wide b);
Node *build_where(Store *store, Node *condition, Node *a, Node *b);
/* Both keep the lanes, and give back an operand that has the type already. */
Node *build_cast(Store *store, Node *a, ScalarType type);
Node *build_bitcast(Store *store, Node *a, ScalarType type);

/* Operators without an op of their own. Kernels and rules mean these same graphs. */

Node *build_negate(Store *store, Node *a);              /* a * -1; for bool, ~a */
Node *build_subtract(Store *store, Node *a, Node *b);   /* a + -b */
Node *build_invert(Store *store, Node *a);              /* a != True; for integers, a ^ -1 */
Node *build_less_equal(Store *store, Node *a, Node *b); /* ~(b < a); floats: (a < b) | (a == b) */

/* Vectors. Each gives back an operand that is already the whole answer. */

Node *build_gep(Store *store, Node *vector, const gint64 *lanes, guint count);
Node *build_vectorize(Store *store, Node *const *scalars, guint count);
/* A constant stays a CONST. */
Node *build_broadcast(Store *store, Node *scalar, guint lanes);

/* Memory and effects. `gate` may be NULL. */

Node *build_index(Store *store, Node *buffer, Node *offset, Node *gate);
Node *build_load(Store *store, Node *address);
Node *build_store(Store *store, Node *address, Node *value);
/* With no dependencies or ranges, these give back their first operand. */
Node *build_after(Store *store, Node *buffer, Node *const *dependencies, guint count);
Node *build_end(Store *store, Node *effect, Node *const *ranges, guint count);
Node *build_reduce(Store *store, Op op, Node *value, Node *const *ranges, guint count);
Node *build_sink(Store *store, Node *const *src, guint count);

/* Tensors */

/* The flat tensor of all that a DEFINE_GLOBAL holds at first. */
Node *build_contents(Store *store, Node *buffer, const char *name);
/* What `kernel` leaves in the DEFINE_GLOBAL `output`. `bindings` are pairs of each DEFINE_GLOBAL
 * that it reads and the tensor that this holds at first. */
Node *build_call(Store *store, Node *kernel, Node *output, const char *name,
                 const GPtrArray *bindings);
/* A node of `op` on `tensor` whose whole argument is `dims`. */
Node *build_with_dims(Store *store, Op op, Node *tensor, const Dim *dims, guint count);
