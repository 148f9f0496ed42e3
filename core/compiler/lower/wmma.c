/* A WMMA of several products, for tensor cores that take one at a time. */
#include "core/compiler/lower/helpers.h"
#include "core/ir/lanes.h"
#include "core/ir/tensor_core.h"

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

HELPER(split_wmma, OPS(WMMA)) {
  Store *store = rewriter_store(rewriter);
  Node *wmma = arguments[0];
  g_autoptr(GPtrArray) products = g_ptr_array_new();
  for (guint i = 0; i < wmma->dtype.lanes / elements_of(wmma, OPERAND_C); i++)
    nodes_add(products, some_products(store, wmma, i, 1));
  return products->len > 1 ? lanes_join(store, products) : decline(rewriter, "it is one product");
}

HELPER(select_wmma, OPS(GEP), OPS(WMMA)) {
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
