#include "core/compiler/shape/dim.h"
#include "core/eval/eval.h"
#include "core/ir/arg.h"
#include "core/ir/arith.h"
#include "core/ir/build.h"
#include "tests/support/test.h"

enum { N_POINTS = 6 * 4, N_DIMS = 14 };

/* At each point, n is one of 0 to 5 and m one of 1 to 4. */
static Value variable_at(Node *leaf, guint lane, gpointer point) {
  return (Value){.i = *leaf->name == 'n' ? *(gint *)point % 6 : *(gint *)point / 6 + 1};
}

static gint64 value_at(Store *store, Dim dim, gint point) {
  return eval_expression(dim_to_node(store, dim), 0, variable_at, &point, NULL).i;
}

static Dim check_operation(Store *store, GRand *random, Dim a, Dim b) {
  static const struct {
    Op op;
    Dim (*function)(Store *, Dim, Dim);
  } OPERATIONS[] = {{OP_ADD, dim_add},
                    {OP_MUL, dim_multiply},
                    {OP_MIN, dim_min},
                    {OP_MAX, dim_max},
                    {OP_FLOORDIV, dim_floor_divide}};
  gint choice = g_rand_int_range(random, 0, dim_bounds(b).min > 0 ? 5 : 4);
  Dim result = OPERATIONS[choice].function(store, a, b);
  gboolean at_most = dim_at_most(store, a, b);
  for (gint point = 0; point < N_POINTS; point++) {
    Wide expected = 0;
    arith_exact(OPERATIONS[choice].op, value_at(store, a, point), value_at(store, b, point),
                &expected);
    g_assert_cmpint(value_at(store, result, point), ==, (gint64)expected);
    g_assert_true(!at_most || value_at(store, a, point) <= value_at(store, b, point));
  }
  return result;
}

TEST("/shape/dims/random") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(300); round++) {
    g_autoptr(Store) store = store_new();
    Dim dims[N_DIMS] = {{0, build_variable(store, "n", TYPE_INDEX, 0, 5)},
                        {0, build_variable(store, "m", TYPE_INDEX, 1, 4)},
                        {-1},
                        {3}};
    for (gint i = 4; i < N_DIMS; i++)
      dims[i] = check_operation(store, random, dims[g_rand_int_range(random, 0, i)],
                                dims[g_rand_int_range(random, 0, MIN(i, 7))]);
  }
}

TEST("/shape/dims/normal_form") {
  g_autoptr(Store) store = store_new();
  Dim n = {0, build_variable(store, "n", TYPE_INDEX, 0, 20)};
  Dim next = dim_add(store, n, dim_number(1));
  Dim product = dim_multiply(store, next, n);
  g_assert_true(dim_equal(product, dim_add(store, n, dim_multiply(store, n, n))));
  g_assert_true(dim_equal(dim_floor_divide(store, product, next), n));
  g_assert_true(dim_at_most(store, dim_min(store, n, dim_number(9)), n));
  g_assert_false(dim_at_most(store, n, dim_number(19)));
}

TEST("/shape/dims/overflow") {
  g_autoptr(Store) store = store_new();
  Dim huge = dim_multiply(store, dim_number(MAX_DIM), dim_number(4));
  g_assert_true(dim_bounds(huge).min == (Wide)MAX_DIM * 4);
  g_assert_true(shape_largest_count(&(Shape){2, {huge, huge}}) == UNBOUNDED);
}
