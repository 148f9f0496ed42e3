/* bfloat16 and FP8, against the conversions of core/ir, which share no code with these. */
#include <math.h>

#include "core/ir/arith.h"
#include "tests/decompose/harness.h"
#include "tests/support/test.h"

static const ScalarType TYPES[] = {TYPE_FP8E4M3, TYPE_FP8E5M2, TYPE_BFLOAT16};

static gsize count_codes(ScalarType type) {
  return (gsize)1 << 8 * scalar_size(type);
}

static void check_cast(const Array *x, ScalarType type) {
  g_autofree char *expression = g_strdup_printf("x.cast('%s')", scalar_name(type));
  g_autoptr(Array) result = run_expression(expression, "", x, NULL);
  for (gsize i = 0; i < x->count; i++)
    if (!value_same(type, value_at(result, i), value_cast(type, x->type, value_at(x, i))))
      g_error("%s of the %s %a is %a", expression, scalar_name(x->type),
              value_to_double(x->type, value_at(x, i)), value_to_double(type, value_at(result, i)));
}

static Array *every_code(ScalarType type) {
  Array *x = new_column(type, count_codes(type));
  for (gsize i = 0; i < x->count; i++)
    value_store(scalar_integer(scalar_size(type), FALSE), x->data, i, (Value){.u = i});
  return x;
}

TEST("/decompose/small_floats/every_code") {
  g_autoptr(Array) halves = every_code(TYPE_FLOAT16);
  for (gsize t = 0; t < G_N_ELEMENTS(TYPES); t++) {
    g_autoptr(Array) x = every_code(TYPES[t]);
    check_cast(x, TYPE_FLOAT32);
    check_cast(x, TYPE_INT32);
    check_cast(x, TYPES[(t + 1) % G_N_ELEMENTS(TYPES)]);
    check_cast(halves, TYPES[t]);
  }
}

static Value beside(ScalarType type, Value value, gint steps) {
  return value_from_bits(type, value_to_bits(type, value) + (guint64)(gint64)steps);
}

/* Each code, each point halfway to the next, and their neighbours, where rounding twice would show.
 */
static Array *rounding_edges(ScalarType from, ScalarType to) {
  Array *x = new_column(from, 6 * count_codes(to));
  for (gsize i = 0; i < x->count; i++) {
    gdouble low = value_from_bits(to, i / 6).f;
    gdouble high = value_from_bits(to, (i / 6 + i / 3 % 2) % count_codes(to)).f;
    value_store(from, x->data, i,
                beside(from, value_from_double(from, (low + high) / 2), (gint)(i % 3) - 1));
  }
  return x;
}

TEST("/decompose/small_floats/one_rounding") {
  g_autoptr(GRand) random = test_random();
  static const ScalarType SOURCES[] = {TYPE_FLOAT32, TYPE_FLOAT64, TYPE_INT32, TYPE_INT64,
                                       TYPE_UINT64};
  for (gsize t = 0; t < G_N_ELEMENTS(TYPES); t++)
    for (gsize s = 0; s < G_N_ELEMENTS(SOURCES); s++) {
      g_autoptr(Array) x = rounding_edges(SOURCES[s], TYPES[t]);
      for (gsize i = 0; i < x->count; i += 7)
        value_store(x->type, x->data, i, random_bits(random, x->type));
      check_cast(x, TYPES[t]);
    }
}

static gdouble round_trip(ScalarType from, gdouble number, const char *type) {
  g_autoptr(Array) x = new_column(from, 1);
  value_store(from, x->data, 0, value_from_double(from, number));
  g_autofree char *expression = g_strdup_printf("x.cast(dtypes.%s).contiguous().float()", type);
  g_autoptr(Array) result = run_expression(expression, "", x, NULL);
  return value_at(result, 0).f;
}

TEST("/decompose/small_floats/known_values") {
  /* Subnormals are kept, a NaN stays one, and 1.0627 is not first rounded to the tie at 1.0625. */
  g_assert_cmpfloat(round_trip(TYPE_FLOAT32, 0x3p-9, "fp8e4m3"), ==, 0x3p-9);
  g_assert_true(
      isnan(round_trip(TYPE_FLOAT16, value_from_bits(TYPE_FLOAT16, 0x7c01).f, "fp8e5m2")));
  g_assert_cmpfloat(round_trip(TYPE_FLOAT32, 1.0627, "fp8e4m3"), ==, 1.125);
  g_assert_cmpfloat(round_trip(TYPE_FLOAT32, 1e9, "fp8e4m3"), ==, 448);
  g_assert_cmpfloat(round_trip(TYPE_FLOAT32, -INFINITY, "fp8e5m2"), ==, -INFINITY);
}

static void check_arithmetic(ScalarType type, const char *expression, Op op) {
  g_autoptr(GRand) random = test_random();
  g_autoptr(Array) x = new_column(type, 1 << 16);
  g_autoptr(Array) y = new_column(type, x->count);
  for (gsize i = 0; i < x->count; i++) {
    value_store(type, x->data, i, value_from_bits(type, i % count_codes(type)));
    value_store(type, y->data, i,
                scalar_size(type) == 1 ? value_from_bits(type, i >> 8) : random_bits(random, type));
  }
  g_autoptr(Array) result = run_expression(expression, "", x, y);
  for (gsize i = 0; i < x->count; i++) {
    Value expected;
    arith_apply(op, type, (Value[]){value_at(x, i), value_at(y, i)}, &expected);
    if (!value_same(result->type, value_at(result, i), expected))
      g_error("%s is wrong in %s at x=%a, y=%a", expression, scalar_name(type), value_at(x, i).f,
              value_at(y, i).f);
  }
}

TEST("/decompose/small_floats/arithmetic") {
  for (ScalarType type = TYPE_FP8E4M3; type <= TYPE_BFLOAT16; type++) {
    check_arithmetic(type, "x + y", OP_ADD);
    check_arithmetic(type, "x * y", OP_MUL);
    check_arithmetic(type, "x / y", OP_FDIV);
    check_arithmetic(type, "x.maximum(y)", OP_MAX);
    check_arithmetic(type, "x < y", OP_CMPLT);
  }
}

TEST("/decompose/small_floats/powers_saturate") {
  g_autoptr(Array) x = new_column(TYPE_FP8E4M3, 1);
  value_store(x->type, x->data, 0, value_from_double(x->type, 256));
  g_autoptr(Array) exponential = run_expression("x.exp2()", "", x, NULL);
  g_autoptr(Array) power = run_expression("x ** (x / 8)", "", x, NULL);
  g_assert_cmpfloat(value_at(exponential, 0).f, ==, 448);
  g_assert_cmpfloat(value_at(power, 0).f, ==, 448);
}
