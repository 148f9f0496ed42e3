/* Vector values, for targets that compute one lane or one tile at a time. */
#include "core/compiler/lower/helpers.h"
#include "core/compiler/symbolic/lanes.h"
#include "core/ir/tensor_core.h"

Node *simplify_gep(Rewriter *rewriter, Node *const *arguments) {
  Node *gep = arguments[0];
  return lanes_pick(rewriter_store(rewriter), gep->src[0], gep->arg, gep->n_arg);
}

Node *split_arithmetic(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *node = arguments[0];
  if (node->dtype.lanes == 1)
    return decline(rewriter, "it is a scalar");
  DType scalar = dtype_with_lanes(node->dtype, 1);
  g_autoptr(GPtrArray) lanes = g_ptr_array_sized_new(node->dtype.lanes);
  for (guint lane = 0; lane < node->dtype.lanes; lane++) {
    Node *src[3];
    for (guint i = 0; i < node->n_src; i++)
      src[i] = lanes_at(store, node->src[i], lane);
    nodes_add(lanes, build_retyped(store, node, scalar, src, node->n_src));
  }
  return lanes_join(store, lanes);
}

Node *spell_out_lanes(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *vector = arguments[0];
  if (keeps_vectors(lowering_of(rewriter)))
    return decline(rewriter, "the target keeps vectors whole");
  g_autoptr(GPtrArray) lanes = g_ptr_array_sized_new(vector->dtype.lanes);
  for (guint lane = 0; lane < vector->dtype.lanes; lane++)
    nodes_add(lanes, lanes_at(store, vector, lane));
  return lanes_join(store, lanes);
}

static guint elements_of(Node *wmma, WmmaOperand operand) {
  return tensor_core_elements(tensor_core_find(wmma->name), operand);
}

/* `count` of a WMMA's products, from `first` on. */
static Node *some_products(Store *store, Node *wmma, guint first, guint count) {
  Node *src[N_OPERANDS];
  for (WmmaOperand operand = OPERAND_A; operand < N_OPERANDS; operand++) {
    guint elements = elements_of(wmma, operand);
    src[operand] = lanes_slice(store, wmma->src[operand], first * elements, count * elements);
  }
  return build_retyped(store, wmma, src[OPERAND_C]->dtype, src, N_OPERANDS);
}

Node *split_wmma(Rewriter *rewriter, Node *const *arguments) {
  Store *store = rewriter_store(rewriter);
  Node *wmma = arguments[0];
  g_autoptr(GPtrArray) products = g_ptr_array_new();
  for (guint i = 0; i < wmma->dtype.lanes / elements_of(wmma, OPERAND_C); i++)
    nodes_add(products, some_products(store, wmma, i, 1));
  return products->len > 1 ? lanes_join(store, products) : decline(rewriter, "it is one product");
}

Node *select_wmma(Rewriter *rewriter, Node *const *arguments) {
  Node *gep = arguments[0];
  Node *wmma = arguments[1];
  guint elements = elements_of(wmma, OPERAND_C);
  gboolean whole = gep->src[0] == wmma && gep->arg[0] % elements == 0 && gep->n_arg % elements == 0;
  for (guint i = 0; whole && i < gep->n_arg; i++)
    whole = gep->arg[i] == gep->arg[0] + i;
  if (!whole)
    return decline(rewriter, "it does not pick a run of whole products");
  return some_products(rewriter_store(rewriter), wmma, (guint)gep->arg[0] / elements,
                       gep->n_arg / elements);
}

Node *with_accumulator(Rewriter *rewriter, Node *const *arguments) {
  if (!dtype_equal(arguments[0]->dtype, arguments[1]->dtype))
    return decline(rewriter, "the accumulator has another type");
  return build_with_source(rewriter_store(rewriter), arguments[0], OPERAND_C, arguments[1]);
}
