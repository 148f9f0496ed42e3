#include "core/ir/arith.h"
#include "core/ir/build.h"
#include "tests/support/test.h"

static Node *small_range(Store *store, GRand *random, const char *name, ScalarType type) {
  const Wide centres[] = {0, 0, 5, -20, 70, scalar_min(type), MIN(scalar_max(type), G_MAXINT64)};
  Wide centre = centres[g_rand_int_range(random, 0, G_N_ELEMENTS(centres))];
  Wide top = MIN(scalar_max(type), G_MAXINT64);
  Wide low = centre - g_rand_int_range(random, 0, 7);
  Wide high = centre + g_rand_int_range(random, 0, 7);
  return build_variable(store, name, type, (gint64)CLAMP(low, scalar_min(type), top),
                        (gint64)CLAMP(high, scalar_min(type), top));
}

static void assert_within(Node *node, Value value) {
  Wide number = value_to_wide(node_scalar(node), value);
  if (number < node->bounds.min || number > node->bounds.max)
    g_error("%s of %s gives %g, outside %g to %g", op_name(node->op),
            scalar_name(node_scalar(node->src[0])), (gdouble)number, (gdouble)node->bounds.min,
            (gdouble)node->bounds.max);
}

TEST("/ir/bounds/hold-every-value-of-every-integer-op") {
  g_autoptr(GRand) random = test_random();
  g_autoptr(Store) store = store_new();
  for (guint round = 0; round < test_rounds(30000); round++) {
    ScalarType type = (ScalarType)g_rand_int_range(random, TYPE_BOOL, TYPE_UINT64 + 1);
    ScalarType other = (ScalarType)g_rand_int_range(random, TYPE_BOOL, TYPE_UINT64 + 1);
    Op op = (Op)g_rand_int_range(random, OP_ADD, OP_CMPEQ + 1);
    Node *a = small_range(store, random, "a", type);
    Node *b = small_range(store, random, "b", type);
    Node *result = build_binary(store, op == OP_FDIV ? OP_FLOORMOD : op, a, b);
    Node *cast = BUILD(store, OP_CAST, dtype_scalar(other), a);
    for (Wide x = a->bounds.min; x <= a->bounds.max && op != OP_THREEFRY; x++) {
      Value operands[] = {value_from_wide(type, x), {0}};
      assert_within(cast, value_cast(other, type, operands[0]));
      for (Wide y = b->bounds.min; y <= b->bounds.max; y++) {
        Value value;
        operands[1] = value_from_wide(type, y);
        if (arith_apply(result->op, type, operands, &value) != ARITH_OVERFLOW)
          assert_within(result, value);
      }
    }
  }
}

TEST("/ir/bounds/are-tight-for-index-arithmetic") {
  g_autoptr(Store) store = store_new();
  Node *i = build_range(store, build_size(store, 10), 0, AXIS_LOOP);
  Node *offset = build_binary_int(store, OP_ADD, build_binary_int(store, OP_MUL, i, -4), 3);
  g_assert_true(offset->bounds.min == -33 && offset->bounds.max == 3);
  Node *row = build_binary_int(store, OP_FLOORDIV, offset, 8);
  g_assert_true(row->bounds.min == -5 && row->bounds.max == 0);
  Node *inside = build_binary_int(store, OP_CMPLT, i, 10);
  g_assert_true(inside->bounds.min == 1);
}
