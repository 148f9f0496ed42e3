#include "core/ir/arith.h"

#include <math.h>

#include "core/ir/float_format.h"
#include "tests/support/test.h"

static gint64 integer_op(Op op, ScalarType type, gint64 a, gint64 b) {
  Value result;
  arith_apply(op, type, (const Value[]){{.i = a}, {.i = b}}, &result);
  return result.i;
}

static gdouble float_op(Op op, ScalarType type, gdouble a, gdouble b, gdouble c) {
  Value result;
  arith_apply(op, type, (const Value[]){{.f = a}, {.f = b}, {.f = c}}, &result);
  return result.f;
}

TEST("/ir/arith/int8-agrees-with-c-on-every-pair") {
  for (gint a = -128; a < 128; a++) {
    for (gint b = -128; b < 128; b++) {
      g_assert_cmpint(integer_op(OP_ADD, TYPE_INT8, a, b), ==, (gint8)(a + b));
      g_assert_cmpint(integer_op(OP_MUL, TYPE_INT8, a, b), ==, (gint8)(a * b));
      gboolean in_range = b >= 0 && b < 8;
      g_assert_cmpint(integer_op(OP_SHL, TYPE_INT8, a, b), ==,
                      in_range ? (gint8)(a * (1 << b)) : 0);
      g_assert_cmpint(integer_op(OP_SHR, TYPE_INT8, a, b), ==, a >> (in_range ? b : 7));
      gint floored = b == 0 ? 0 : (gint)floor((gdouble)a / b);
      g_assert_cmpint(integer_op(OP_FLOORDIV, TYPE_INT8, a, b), ==, (gint8)floored);
      g_assert_cmpint(integer_op(OP_FLOORMOD, TYPE_INT8, a, b), ==, b == 0 ? 0 : a - floored * b);
      g_assert_cmpint(integer_op(OP_CDIV, TYPE_INT8, a, b), ==, b == 0 ? 0 : (gint8)(a / b));
      g_assert_cmpint(integer_op(OP_CMOD, TYPE_INT8, a, b), ==, b == 0 ? 0 : a % b);
    }
  }
}

TEST("/ir/arith/an-index-reports-overflow-and-a-sized-type-wraps") {
  Value operands[] = {{.i = G_MAXINT64}, {.i = 2}};
  Value result;
  g_assert_cmpint(arith_apply(OP_MUL, TYPE_INDEX, operands, &result), ==, ARITH_OVERFLOW);
  g_assert_cmpint(arith_apply(OP_MUL, TYPE_INT64, operands, &result), ==, ARITH_OK);
  g_assert_cmpint(result.i, ==, -2);
  g_assert_cmpint(integer_op(OP_MUL, TYPE_UINT64, -1, -1), ==, 1);
  g_assert_cmpint(integer_op(OP_CDIV, TYPE_INT64, G_MININT64, -1), ==, G_MININT64);
  g_assert_cmpint(integer_op(OP_POW, TYPE_UINT8, 3, 200), ==, 161);
}

TEST("/ir/arith/maximum-lets-nan-win-and-orders-the-zeros") {
  g_assert_true(isnan(float_op(OP_MAX, TYPE_FLOAT32, 1, NAN, 0)));
  g_assert_true(isnan(float_op(OP_MIN, TYPE_FLOAT32, NAN, 1, 0)));
  g_assert_false(signbit(float_op(OP_MAX, TYPE_FLOAT32, -0.0, 0.0, 0)));
  g_assert_true(signbit(float_op(OP_MIN, TYPE_FLOAT32, 0.0, -0.0, 0)));
}

/* Not by a cast: GCC 12's vectoriser drops adjacent conversions to float and back. */
static gdouble random_float32(GRand *random, gint exponent) {
  return value_from_double(TYPE_FLOAT32, ldexp(g_rand_double_range(random, -1, 1), exponent)).f;
}

TEST("/ir/arith/multiply-add-rounds-once") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(20000); round++) {
    gdouble a = random_float32(random, 1);
    gdouble b = random_float32(random, 1);
    gdouble c = random_float32(random, g_rand_int_range(random, -60, 30));
    g_assert_cmpfloat(float_op(OP_MULACC, TYPE_FLOAT32, a, b, c), ==,
                      fmaf((gfloat)a, (gfloat)b, (gfloat)c));
  }
  /* The sum lies just off a tie that rounding it to a double first would land on. */
  g_assert_cmpfloat(float_op(OP_MULACC, TYPE_FLOAT32, 1 + 0x1p-12, 1 + 0x1p-12, 0x1p-80), ==,
                    fmaf(1 + 0x1p-12F, 1 + 0x1p-12F, 0x1p-80F));
}

/* The known-answer vectors of Random123, by Salmon, Moraes, Dror and Shaw. */
TEST("/ir/arith/threefry-gives-the-published-answers") {
  g_assert_cmphex((guint64)integer_op(OP_THREEFRY, TYPE_UINT64, 0, 0), ==, 0x99ba4efe6b200159);
  g_assert_cmphex((guint64)integer_op(OP_THREEFRY, TYPE_UINT64, -1, -1), ==, 0xbb002be71cb996fc);
}

TEST("/ir/value/float32-encodes-as-the-hardware-does") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(50000); round++) {
    gdouble number = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -155, 131));
    const FloatFormat *format = float_format(TYPE_FLOAT32);
    g_assert_cmpfloat(float_decode(format, float_encode(format, number)), ==, (gfloat)number);
  }
}

TEST("/ir/value/every-small-float-survives-bits-and-text") {
  for (ScalarType type = TYPE_FP8E4M3; type <= TYPE_BFLOAT16; type++) {
    for (guint64 bits = 0; bits < 1U << 8 * scalar_size(type); bits++) {
      Value value = value_from_bits(type, bits);
      g_autoptr(GString) text = g_string_new(NULL);
      value_append(text, type, value);
      g_assert_true(value_parse(type, text->str, &value));
      g_assert_cmphex(value_to_bits(type, value), ==, bits);
    }
  }
}

TEST("/ir/value/casts-at-the-edges") {
  g_assert_cmpfloat(value_from_double(TYPE_FLOAT16, 65519).f, ==, 65504);
  g_assert_true(isinf(value_from_double(TYPE_FLOAT16, 65520).f));
  g_assert_cmpfloat(value_from_double(TYPE_FP8E4M3, 1e9).f, ==, 448);
  g_assert_cmpfloat(value_from_double(TYPE_FP8E5M2, -1e9).f, ==, -57344);
  g_assert_cmpint(value_from_double(TYPE_INT32, 1e30).i, ==, G_MAXINT32);
  g_assert_cmpint(value_from_double(TYPE_UINT8, -1.5).i, ==, 255);
  g_assert_cmpint(value_from_double(TYPE_INT64, NAN).i, ==, 0);
  /* Through a double this would round to a tie, and then down. */
  Wide above_tie = ((Wide)1 << 60) + ((Wide)1 << 36) + 1;
  g_assert_cmpfloat(value_from_wide(TYPE_FLOAT32, above_tie).f, ==, 0x1p60 + 0x1p37);
}

TEST("/ir/dtype/promotion-follows-the-lattice") {
  const ScalarType cases[][3] = {
      {TYPE_BOOL, TYPE_UINT8, TYPE_UINT8},         {TYPE_INT8, TYPE_UINT8, TYPE_INT16},
      {TYPE_INT32, TYPE_UINT32, TYPE_INT64},       {TYPE_INDEX, TYPE_UINT16, TYPE_UINT16},
      {TYPE_INT64, TYPE_UINT64, TYPE_FLOAT32},     {TYPE_INT64, TYPE_FLOAT16, TYPE_FLOAT16},
      {TYPE_FLOAT16, TYPE_BFLOAT16, TYPE_FLOAT32}, {TYPE_FP8E4M3, TYPE_FP8E5M2, TYPE_FLOAT16},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_assert_cmpint(scalar_promote(cases[i][0], cases[i][1]), ==, cases[i][2]);
    g_assert_cmpint(scalar_promote(cases[i][1], cases[i][0]), ==, cases[i][2]);
  }
}
