#include <math.h>

#include "core/eval/cell.h"
#include "core/ir/build.h"
#include "tests/support/test.h"

static Cell apply_to(Node *node, Cell x) {
  Errors errors = {.allowed = TRUE};
  Cell k = cell_exact(TYPE_FLOAT32, node_value(node->src[0]->src[1]));
  Cell product = cell_apply(node->src[0], (const Cell[]){x, k}, errors);
  Cell c = cell_exact(TYPE_FLOAT32, node_value(node->src[1]));
  return cell_apply(node, (const Cell[]){product, c, x}, errors);
}

TEST("/eval/cells/an-error-that-cancels-is-small-and-still-a-bound") {
  g_autoptr(Store) store = store_new();
  g_autoptr(GRand) random = test_random();
  DType real = dtype_scalar(TYPE_FLOAT32);
  Node *x = build_cast(store, build_variable(store, "x", TYPE_INT32, 0, 9), TYPE_FLOAT32);
  Node *product = build_binary(store, OP_MUL, x, build_float(store, real, 1 / G_LN2));
  Node *rest = BUILD(store, OP_MULACC, real, product, build_float(store, real, -G_LN2), x);
  for (guint round = 0; round < test_rounds(1000); round++) {
    Cell given = cell_exact(TYPE_FLOAT32,
                            value_from_double(TYPE_FLOAT32, g_rand_double_range(random, -20, 20)));
    Cell moved =
        cell_exact(TYPE_FLOAT32,
                   value_from_double(TYPE_FLOAT32,
                                     given.value.f + g_rand_double_range(random, -0.009, 0.009)));
    given.error = 0.01;
    Cell result = apply_to(rest, given);
    g_assert_cmpfloat(result.error, <, 1e-4);
    g_assert_cmpfloat(fabs(apply_to(rest, moved).value.f - result.value.f), <=, result.error);
  }
}

static Cell product_of(const gfloat *factors, guint count) {
  Errors errors = ERRORS_ALLOWED;
  Accumulator product = {cell_exact(TYPE_FLOAT32, value_from_double(TYPE_FLOAT32, 1))};
  for (guint i = 0; i < count; i++) {
    Cell factor = cell_exact(TYPE_FLOAT32, value_from_double(TYPE_FLOAT32, factors[i]));
    accumulator_add(&product, OP_MUL, &factor, errors);
  }
  return accumulator_finish(&product, OP_MUL, TYPE_FLOAT32);
}

TEST("/eval/cells/a-product-of-zero-is-sure-only-if-no-order-overflows") {
  g_assert_cmpfloat(product_of((const gfloat[]){0, 1e10F, 1e10F}, 3).error, <, 1e-30);
  /* From the right, this is infinity times 0. */
  g_assert_true(isinf(product_of((const gfloat[]){0, 1e30F, 1e30F}, 3).error));
}
