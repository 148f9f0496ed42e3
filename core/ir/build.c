#include "core/ir/build.h"

#include "core/ir/arg.h"
#include "core/ir/graph.h"

Node *build_node(Store *store, Op op, DType dtype, Node *const *src, guint n_src) {
  return store_intern(store, &(NodeSpec){op, dtype, .n_src = n_src, .src = src});
}

Node *build_retyped(Store *store, Node *node, DType dtype, Node *const *src, guint n_src) {
  return store_intern(store,
                      &(NodeSpec){node->op, dtype, n_src, node->n_arg, src, node->arg, node->name});
}

Node *build_with_sources(Store *store, Node *node, Node *const *src, guint n_src) {
  return build_retyped(store, node, node->dtype, src, n_src);
}

Node *build_with_source(Store *store, Node *node, guint position, Node *source) {
  g_autofree Node **src = g_memdup2(node->src, node->n_src * sizeof(Node *));
  src[position] = source;
  return build_with_sources(store, node, src, node->n_src);
}

/* Leaves */

Node *build_const(Store *store, DType dtype, Value value) {
  return store_intern(store, &(NodeSpec){OP_CONST, dtype, .n_arg = 1, .arg = &value.i});
}

Node *build_vconst(Store *store, DType dtype, const Value *values) {
  for (guint lane = 1; lane < dtype.lanes; lane++)
    if (values[lane].u != values[0].u)
      return store_intern(store,
                          &(NodeSpec){OP_VCONST, dtype, .n_arg = dtype.lanes, .arg = &values->i});
  return build_const(store, dtype, values[0]);
}

Node *build_int(Store *store, DType dtype, Wide number) {
  return build_const(store, dtype, value_from_wide(dtype.scalar, number));
}

Node *build_float(Store *store, DType dtype, gdouble number) {
  return build_const(store, dtype, value_from_double(dtype.scalar, number));
}

Node *build_bool(Store *store, gboolean truth) {
  return build_int(store, dtype_scalar(TYPE_BOOL), truth);
}

Node *build_size(Store *store, gint64 number) {
  return build_const(store, dtype_scalar(TYPE_INDEX), (Value){.i = number});
}

Node *build_variable(Store *store, const char *name, ScalarType type, gint64 min, gint64 max) {
  gint64 arg[] = {min, max};
  return store_intern(store, &(NodeSpec){OP_DEFINE_VAR, dtype_scalar(type), 0, 2, NULL, arg, name});
}

Node *build_range(Store *store, Node *count, gint64 id, AxisType axis) {
  gint64 arg[] = {id, axis};
  return store_intern(store, &(NodeSpec){OP_RANGE, count->dtype, 1, 2, &count, arg});
}

Node *build_special(Store *store, Node *count, AxisType axis, guint dim) {
  gint64 arg[] = {axis, dim};
  return store_intern(store, &(NodeSpec){OP_SPECIAL, count->dtype, 1, 2, &count, arg});
}

Node *build_global(Store *store, ScalarType type, guint slot, gint64 size) {
  gint64 arg[] = {slot, size, 0};
  DType pointer = dtype_pointer(type, SPACE_GLOBAL, 1);
  return store_intern(store, &(NodeSpec){OP_DEFINE_GLOBAL, pointer, 0, 3, NULL, arg});
}

Node *build_scratch(Store *store, DType pointer, gint64 id, gint64 size) {
  gint64 arg[] = {id, size};
  Op op = pointer.space == SPACE_LOCAL ? OP_DEFINE_LOCAL : OP_DEFINE_REG;
  return store_intern(store, &(NodeSpec){op, pointer, 0, 2, NULL, arg});
}

/* Arithmetic */

Node *build_alu(Store *store, Op op, Node *const *src) {
  DType dtype = src[op == OP_WHERE]->dtype;
  if (op_in(op, OPS_COMPARISON))
    dtype.scalar = TYPE_BOOL;
  return build_node(store, op, dtype, src, op_info(op)->min_sources);
}

Node *build_unary(Store *store, Op op, Node *a) {
  return BUILD(store, op, a->dtype, a);
}

Node *build_binary(Store *store, Op op, Node *a, Node *b) {
  return build_alu(store, op, (Node *const[]){a, b});
}

Node *build_chain(Store *store, Op op, Node *chain, Node *next) {
  return chain == NULL ? next : build_binary(store, op, chain, next);
}

Node *build_binary_int(Store *store, Op op, Node *a, Wide b) {
  return build_binary(store, op, a, build_int(store, a->dtype, b));
}

Node *build_where(Store *store, Node *condition, Node *a, Node *b) {
  return BUILD(store, OP_WHERE, a->dtype, condition, a, b);
}

Node *build_cast(Store *store, Node *a, ScalarType type) {
  return node_scalar(a) == type ? a : BUILD(store, OP_CAST, dtype_with_scalar(a->dtype, type), a);
}

Node *build_bitcast(Store *store, Node *a, ScalarType type) {
  return node_scalar(a) == type ? a
                                : BUILD(store, OP_BITCAST, dtype_with_scalar(a->dtype, type), a);
}

Node *build_negate(Store *store, Node *a) {
  return node_scalar(a) == TYPE_BOOL ? build_invert(store, a)
                                     : build_binary_int(store, OP_MUL, a, -1);
}

Node *build_subtract(Store *store, Node *a, Node *b) {
  return build_binary(store, OP_ADD, a, build_negate(store, b));
}

Node *build_invert(Store *store, Node *a) {
  return build_binary_int(store, node_scalar(a) == TYPE_BOOL ? OP_CMPNE : OP_XOR, a, -1);
}

Node *build_less_equal(Store *store, Node *a, Node *b) {
  if (!scalar_is_float(node_scalar(a)))
    return build_invert(store, build_binary(store, OP_CMPLT, b, a));
  Node *less = build_binary(store, OP_CMPLT, a, b);
  return build_binary(store, OP_OR, less, build_binary(store, OP_CMPEQ, a, b));
}

/* Vectors */

Node *build_gep(Store *store, Node *vector, const gint64 *lanes, guint count) {
  guint in_place = 0;
  while (in_place < count && lanes[in_place] == in_place)
    in_place++;
  if (in_place == count && count == vector->dtype.lanes)
    return vector;
  DType dtype = dtype_with_lanes(vector->dtype, count);
  return store_intern(store, &(NodeSpec){OP_GEP, dtype, 1, count, &vector, lanes});
}

Node *build_vectorize(Store *store, Node *const *scalars, guint count) {
  if (count == 1)
    return scalars[0];
  return build_node(store, OP_VECTORIZE, dtype_with_lanes(scalars[0]->dtype, count), scalars,
                    count);
}

Node *build_broadcast(Store *store, Node *scalar, guint lanes) {
  if (scalar->op == OP_CONST)
    return build_const(store, dtype_with_lanes(scalar->dtype, lanes), node_value(scalar));
  g_autofree Node **copies = g_new(Node *, lanes);
  for (guint lane = 0; lane < lanes; lane++)
    copies[lane] = scalar;
  return build_vectorize(store, copies, lanes);
}

/* Memory and effects */

Node *build_index(Store *store, Node *buffer, Node *offset, Node *gate) {
  return build_node(store, OP_INDEX, dtype_with_lanes(buffer->dtype, offset->dtype.lanes),
                    (Node *const[]){buffer, offset, gate}, gate != NULL ? 3 : 2);
}

Node *build_load(Store *store, Node *address) {
  return BUILD(store, OP_LOAD, dtype_pointee(address->dtype), address);
}

Node *build_store(Store *store, Node *address, Node *value) {
  return BUILD(store, OP_STORE, dtype_scalar(TYPE_VOID), address, value);
}

/* `spec` with `first` and then `rest` as its sources. */
static Node *build_headed(Store *store, NodeSpec spec, Node *first, Node *const *rest,
                          guint count) {
  if (count == 0)
    return first;
  g_autofree Node **src = g_new(Node *, count + 1);
  src[0] = first;
  for (guint i = 0; i < count; i++)
    src[i + 1] = rest[i];
  spec.src = src;
  spec.n_src = count + 1;
  return store_intern(store, &spec);
}

Node *build_after(Store *store, Node *buffer, Node *const *dependencies, guint count) {
  return build_headed(store, (NodeSpec){OP_AFTER, buffer->dtype}, buffer, dependencies, count);
}

Node *build_end(Store *store, Node *effect, Node *const *ranges, guint count) {
  return build_headed(store, (NodeSpec){OP_END, dtype_scalar(TYPE_VOID)}, effect, ranges, count);
}

Node *build_reduce(Store *store, Op op, Node *value, Node *const *ranges, guint count) {
  NodeSpec spec = {OP_REDUCE, value->dtype, .n_arg = 1, .arg = (const gint64[]){op}};
  return build_headed(store, spec, value, ranges, count);
}

Node *build_sink(Store *store, Node *const *src, guint count) {
  return build_node(store, OP_SINK, dtype_scalar(TYPE_VOID), src, count);
}

/* Tensors */

Node *build_with_dims(Store *store, Op op, Node *tensor, const Dim *dims, guint count) {
  g_autoptr(GPtrArray) src = g_ptr_array_new();
  g_ptr_array_add(src, node_key(tensor));
  g_autofree gint64 *words = g_new(gint64, count);
  for (guint i = 0; i < count; i++)
    words[i] = arg_word_for_dim(src, dims[i]);
  return store_intern(store,
                      &(NodeSpec){op, tensor->dtype, src->len, count, nodes_data(src), words});
}

static Node *build_flat(Store *store, Op op, Node *buffer, const char *name, Node *const *src,
                        guint n_src) {
  gint64 arg[] = {buffer->arg[ARG_SLOT], buffer->arg[ARG_SIZE]};
  return store_intern(store, &(NodeSpec){op, dtype_scalar(node_scalar(buffer)), n_src,
                                         G_N_ELEMENTS(arg), src, arg, name});
}

Node *build_contents(Store *store, Node *buffer, const char *name) {
  return build_flat(store, OP_BUFFER, buffer, name, NULL, 0);
}

Node *build_call(Store *store, Node *kernel, Node *output, const char *name,
                 const GPtrArray *bindings) {
  g_autofree Node **src = g_new(Node *, 1 + bindings->len);
  src[0] = kernel;
  for (guint i = 0; i < bindings->len; i++)
    src[1 + i] = g_ptr_array_index(bindings, i);
  return build_flat(store, OP_CALL, output, name, src, 1 + bindings->len);
}
