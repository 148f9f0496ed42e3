#include "core/ir/arith.h"
#include "tests/decompose/harness.h"
#include "tests/support/test.h"

/* The vectors that Random123 publishes for Threefry-2x32 with 20 rounds, as high word : low word.
 */
TEST("/decompose/threefry") {
  static const guint64 VECTORS[][3] = {
      {0, 0, 0x99ba4efe6b200159},
      {G_MAXUINT64, G_MAXUINT64, 0xbb002be71cb996fc},
      {0x85a308d3243f6a88, 0x0370734413198a2e, 0x483df7a0c4923a9c},
  };
  g_autoptr(Array) counters = new_column(TYPE_UINT64, G_N_ELEMENTS(VECTORS));
  g_autoptr(Array) keys = new_column(TYPE_UINT64, G_N_ELEMENTS(VECTORS));
  for (gsize i = 0; i < G_N_ELEMENTS(VECTORS); i++) {
    ((guint64 *)counters->data)[i] = VECTORS[i][0];
    ((guint64 *)keys->data)[i] = VECTORS[i][1];
  }
  g_autoptr(Array) result = run_expression("x.threefry(y)", "", counters, keys);
  for (gsize i = 0; i < G_N_ELEMENTS(VECTORS); i++)
    g_assert_cmphex(value_at(result, i).u, ==, VECTORS[i][2]);
}

/* On every pair of bytes. A `constant` other than 0 stands for `y`. */
static void check_bytes(ScalarType type, const char *expression, Op op, gint64 constant) {
  g_autoptr(Array) x = new_column(type, 1 << 16);
  g_autoptr(Array) y = new_column(type, 1 << 16);
  for (gsize i = 0; i < x->count; i++) {
    value_store(type, x->data, i, value_from_bits(type, i & 0xff));
    value_store(type, y->data, i,
                constant != 0 ? (Value){.i = constant} : value_from_bits(type, i >> 8));
  }
  g_autoptr(Array) result = run_expression(expression, "", x, y);
  for (gsize i = 0; i < x->count; i++) {
    Value expected;
    arith_apply(op, type, (Value[]){value_at(x, i), value_at(y, i)}, &expected);
    if (value_at(result, i).i != expected.i)
      g_error("%s is wrong at x=%d, y=%d", expression, (int)value_at(x, i).i,
              (int)value_at(y, i).i);
  }
}

TEST("/decompose/floor_division") {
  check_bytes(TYPE_INT8, "x // y", OP_FLOORDIV, 0);
  check_bytes(TYPE_INT8, "x % y", OP_FLOORMOD, 0);
  check_bytes(TYPE_UINT8, "x // y", OP_FLOORDIV, 0);
  check_bytes(TYPE_INT8, "x // 8", OP_FLOORDIV, 8);
  check_bytes(TYPE_INT8, "x % 8", OP_FLOORMOD, 8);
  check_bytes(TYPE_INT8, "x // 7", OP_FLOORDIV, 7);
  check_bytes(TYPE_INT8, "x % 7", OP_FLOORMOD, 7);
  check_bytes(TYPE_INT8, "(x.int() // 7).cast(x.dtype)", OP_FLOORDIV, 7);
  check_bytes(TYPE_INT8, "(x.int() % 7).cast(x.dtype)", OP_FLOORMOD, 7);
}

TEST("/decompose/integer_pow") {
  check_bytes(TYPE_INT8, "x ** y", OP_POW, 0);
  check_bytes(TYPE_UINT8, "x ** y", OP_POW, 0);
  check_bytes(TYPE_INT8, "x ** 77", OP_POW, 77);
}
