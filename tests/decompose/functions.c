/* The decomposed functions, and those built on them, against libm in long double. Each result is
 * logged with its worst error, which docs/decompositions.md lists. */
#include <float.h>
#include <math.h>

#include "tests/decompose/harness.h"
#include "tests/support/test.h"

typedef struct {
  const char *expression;
  long double (*exact)(long double x);
  gdouble narrow_ulps, wide_ulps; /* allowed in float32 and in float64 */
  gdouble flushes_below;          /* smaller results may be 0, in units of the least normal value */
} Function;

static long double exact_sigmoid(long double x) {
  return 1 / (1 + expl(-x));
}

static long double exact_silu(long double x) {
  return x * exact_sigmoid(x);
}

static long double exact_gelu(long double x) {
  return x * exact_sigmoid(sqrtl(8 / M_PIl) * (x + 0.044715L * x * x * x));
}

static const gdouble SPECIALS[] = {
    0,
    1,
    2,
    3,
    0.5,
    1.5,
    INFINITY,
    NAN,
    FLT_MIN,
    FLT_TRUE_MIN,
    FLT_MAX,
    DBL_MIN,
    DBL_TRUE_MIN,
    DBL_MAX,
    128,
    149.5,
    150,
    1024,
    1074.5,
    1075,
    0x1p24 + 2,
    0x1p53 - 1,
    /* The float32 and the float64 that lie closest to a multiple of π/2, and their doubles. */
    16367173 * 0x1p72,
    16367173 * 0x1p73,
    6381956970095103 * 0x1p797,
    6381956970095103 * 0x1p798,
};
enum { N_SPECIALS = 2 * G_N_ELEMENTS(SPECIALS) };

static Value special(ScalarType type, gsize number) {
  return value_from_double(type, (number % 2 == 0 ? 1 : -1) * SPECIALS[number / 2]);
}

static Value draw_argument(GRand *random, ScalarType type, gsize position) {
  gdouble unit = g_rand_double_range(random, -1, 1);
  switch (position % 4) {
  case 0:
    return random_bits(random, type);
  case 1:
    return value_from_double(type, ldexp(unit, g_rand_int_range(random, -3, 12)));
  case 2:
    return value_from_double(type, 1 + ldexp(unit, -g_rand_int_range(random, 0, 24)));
  default:
    return value_from_double(type, g_rand_int_range(random, 1, 100000) * G_PI_2);
  }
}

/* For float16, every value. */
static Array *arguments_of(ScalarType type) {
  g_autoptr(GRand) random = test_random();
  Array *x = new_column(type, type == TYPE_FLOAT16 ? 1 << 16 : test_rounds(1 << 15));
  for (gsize i = 0; i < x->count; i++)
    value_store(type, x->data, i,
                type == TYPE_FLOAT16 ? value_from_bits(type, i)
                : i < N_SPECIALS     ? special(type, i)
                                     : draw_argument(random, type, i));
  return x;
}

/* Infinite if a zero has the wrong sign. */
static gdouble error_of(ScalarType type, Value got, long double exact) {
  if (exact == 0 && (got.f != 0 || !signbit(got.f) != !signbit(exact)))
    return INFINITY;
  return value_ulps_apart(type, got, value_from_double(type, (gdouble)exact));
}

static void check_function(const Function *function, ScalarType type) {
  g_autoptr(Array) x = arguments_of(type);
  g_autoptr(Array) result = run_expression(function->expression, "--decompose", x, NULL);
  gdouble allowed = type == TYPE_FLOAT64   ? function->wide_ulps
                    : type == TYPE_FLOAT32 ? function->narrow_ulps
                                           : 1;
  gdouble tiny = function->flushes_below * (type == TYPE_FLOAT64 ? DBL_MIN : FLT_MIN);
  gdouble worst = 0;
  for (gsize i = 0; i < x->count; i++) {
    long double exact = function->exact(value_at(x, i).f);
    Value got = value_at(result, i);
    gdouble error = fabsl(exact) < tiny && fabs(got.f) < tiny ? 0 : error_of(type, got, exact);
    /* Where 2x overflows, cos promises the error that a result near 1 may have. */
    if (function->exact == cosl &&
        isinf(value_from_double(MAX(type, TYPE_FLOAT32), 2 * value_at(x, i).f).f) &&
        isfinite(exact))
      error = (gdouble)fabsl(got.f - exact) / (type == TYPE_FLOAT64 ? DBL_EPSILON : FLT_EPSILON);
    if (error > allowed)
      g_error("%s of the %s %a is %a, not %La", function->expression, scalar_name(type),
              value_at(x, i).f, got.f, exact);
    worst = MAX(worst, error);
  }
  g_test_message("%s in %s: %g ulp", function->expression, scalar_name(type), worst);
}

TEST("/decompose/functions") {
  static const Function FUNCTIONS[] = {
      {"x.exp2()", exp2l, 4, 4},
      {"x.log2()", log2l, 4, 4},
      {"x.sin()", sinl, 4, 4},
      {"x.log()", logl, 4, 4},
      {"x.cos()", cosl, 8, 8},
      {"x.tanh()", tanhl, 8, 8},
      {"x.exp()", expl, 80, 1024},
      {"x.sigmoid()", exact_sigmoid, 80, 1024, 1},
      {"x.silu()", exact_silu, 80, 1024, 1024},
      {"x.gelu()", exact_gelu, 320, 4096, 1024},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
    check_function(&FUNCTIONS[i], TYPE_FLOAT16);
    check_function(&FUNCTIONS[i], TYPE_FLOAT32);
    check_function(&FUNCTIONS[i], TYPE_FLOAT64);
  }
}

/* Every pair of special values, then exponents that take each base across the range of results. */
static void draw_powers(Array *x, Array *y) {
  g_autoptr(GRand) random = test_random();
  ScalarType type = x->type;
  gdouble range = type == TYPE_FLOAT64 ? 1100 : type == TYPE_FLOAT32 ? 160 : 26;
  for (gsize i = 0; i < x->count; i++) {
    gboolean is_special = i < (gsize)N_SPECIALS * N_SPECIALS;
    Value base = is_special ? special(type, i / N_SPECIALS) : draw_argument(random, type, i);
    gdouble exponent = g_rand_double_range(random, -range, range) / log2(fabs(base.f));
    value_store(type, x->data, i, base);
    value_store(type, y->data, i,
                is_special ? special(type, i % N_SPECIALS)
                           : value_from_double(type, i % 3 == 0 ? round(exponent) : exponent));
  }
}

static void check_pow(ScalarType type, gdouble allowed) {
  g_autoptr(Array) x = new_column(type, test_rounds(1 << 15));
  g_autoptr(Array) y = new_column(type, x->count);
  draw_powers(x, y);
  g_autoptr(Array) result = run_expression("x ** y", "--decompose", x, y);
  gdouble worst = 0;
  for (gsize i = 0; i < x->count; i++) {
    long double exact = powl(value_at(x, i).f, value_at(y, i).f);
    gdouble error = error_of(type, value_at(result, i), exact);
    if (error > allowed)
      g_error("in %s, %a ** %a is %a, not %La", scalar_name(type), value_at(x, i).f,
              value_at(y, i).f, value_at(result, i).f, exact);
    worst = MAX(worst, error);
  }
  g_test_message("x ** y in %s: %g ulp", scalar_name(type), worst);
}

TEST("/decompose/pow") {
  check_pow(TYPE_FLOAT16, 1);
  check_pow(TYPE_FLOAT32, 8);
  check_pow(TYPE_FLOAT64, 32);
}

TEST("/decompose/float_remainder") {
  g_autoptr(GRand) random = test_random();
  for (ScalarType type = TYPE_FLOAT32; type <= TYPE_FLOAT64; type++) {
    g_autoptr(Array) x = new_column(type, 1 << 13);
    g_autoptr(Array) y = new_column(type, x->count);
    for (gsize i = 0; i < x->count; i++) {
      gboolean is_special = i < (gsize)N_SPECIALS * N_SPECIALS;
      value_store(type, x->data, i,
                  is_special ? special(type, i / N_SPECIALS) : random_bits(random, type));
      value_store(type, y->data, i,
                  is_special ? special(type, i % N_SPECIALS) : random_bits(random, type));
    }
    g_autoptr(Array) result = run_expression("cmod(x, y)", "", x, y);
    for (gsize i = 0; i < x->count; i++)
      if (error_of(type, value_at(result, i), fmod(value_at(x, i).f, value_at(y, i).f)) > 0)
        g_error("cmod(%a, %a) is %a", value_at(x, i).f, value_at(y, i).f, value_at(result, i).f);
  }
}
