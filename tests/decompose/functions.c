/* The decomposed functions, and those built on them, against libm in long double. Each result is
 * logged with its worst error, which docs/decompositions.md lists. */
#include <float.h>
#include <math.h>

#include "tests/decompose/harness.h"
#include "tests/support/test.h"

typedef struct {
  const char *expression;
  long double (*exact)(long double x);
  gdouble ulps; /* allowed in float32 and in float64 */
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

static long double exact_erf_gelu(long double x) {
  return x * erfcl(-x * M_SQRT1_2l) / 2;
}

static long double exact_quick_gelu(long double x) {
  return x * exact_sigmoid(1.702 * x);
}

static long double exact_softplus(long double x) {
  return x > 100 ? x : log1pl(expl(x));
}

static long double exact_steep_softplus(long double x) {
  return exact_softplus(x * 0.7) / 0.7;
}

static long double exact_logsigmoid(long double x) {
  return -exact_softplus(-x);
}

static long double exact_mish(long double x) {
  return x * tanhl(exact_softplus(x));
}

static long double exact_elu(long double x) {
  return x < 0 ? expm1l(x) : x;
}

static long double exact_celu(long double x) {
  return x < 0 ? 3 * expm1l(x / 3) : x;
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
    /* Around where exp, cosh and sigmoid leave the range of each type. */
    0x1.62e42ep6,
    0x1.62e430p6,
    89,
    100,
    0x1.62e42fefa39efp9,
    0x1.62e42fefa39f0p9,
    710.4,
    740,
    1e-9,
    1e-5,
    0x1p24 + 2,
    0x1p53 - 1,
    /* The float32 and the float64 that lie closest to a multiple of π/2, and their doubles. */
    16367173 * 0x1p72,
    16367173 * 0x1p73,
    6381956970095103 * 0x1p797,
    6381956970095103 * 0x1p798,
    /* Too large to double: two near a multiple of 2π, and the float32 with the least cosine. */
    16712125 * 0x1p104,
    6221301883130153 * 0x1p971,
    16655493 * 0x1p104,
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

/* Fast math may be wrong at all other values. */
static gboolean is_ordinary(long double value) {
  return fabsl(value) >= 0x1p-32 && fabsl(value) <= 0x1p32;
}

static void check_function(const Function *function, ScalarType type, const char *options) {
  g_autoptr(Array) x = arguments_of(type);
  g_autoptr(Array) result = run_expression(function->expression, options, x, NULL);
  gboolean is_fast = strstr(options, "--fast-math") != NULL;
  gdouble allowed = type == TYPE_FLOAT16 ? 1 : function->ulps;
  gdouble worst = 0;
  for (gsize i = 0; i < x->count; i++) {
    long double exact = function->exact(value_at(x, i).f);
    if (is_fast && !(is_ordinary(value_at(x, i).f) && is_ordinary(exact)))
      continue;
    gdouble error = error_of(type, value_at(result, i), exact);
    if (error > allowed)
      g_error("%s of the %s %a is %a, not %La, with %s", function->expression, scalar_name(type),
              value_at(x, i).f, value_at(result, i).f, exact, options);
    worst = MAX(worst, error);
  }
  g_test_message("%s in %s: %g ulp", function->expression, scalar_name(type), worst);
}

static const Function FUNCTIONS[] = {
    {"x.exp2()", exp2l, 4},
    {"x.log2()", log2l, 4},
    {"x.sin()", sinl, 4},
    {"x.exp()", expl, 4},
    {"x.log()", logl, 4},
    {"x.log10()", log10l, 4},
    {"x.cos()", cosl, 8},
    {"x.tan()", tanl, 8},
    {"x.asin()", asinl, 4},
    {"x.acos()", acosl, 4},
    {"x.atan()", atanl, 4},
    {"x.sinh()", sinhl, 4},
    {"x.cosh()", coshl, 4},
    {"x.tanh()", tanhl, 4},
    {"x.asinh()", asinhl, 6},
    {"x.acosh()", acoshl, 6},
    {"x.atanh()", atanhl, 6},
    {"x.erf()", erfl, 4},
    {"x.sigmoid()", exact_sigmoid, 4},
    {"x.silu()", exact_silu, 4},
    {"x.gelu()", exact_gelu, 6},
    {"x.gelu('none')", exact_erf_gelu, 8},
    {"x.quick_gelu()", exact_quick_gelu, 6},
    {"x.softplus()", exact_softplus, 6},
    {"x.softplus(0.7)", exact_steep_softplus, 8},
    {"x.logsigmoid()", exact_logsigmoid, 6},
    {"x.mish()", exact_mish, 8},
    {"x.elu()", exact_elu, 4},
    {"x.celu(3)", exact_celu, 4},
};

TEST("/decompose/functions") {
  for (gsize i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
    check_function(&FUNCTIONS[i], TYPE_FLOAT16, "--decompose");
    check_function(&FUNCTIONS[i], TYPE_FLOAT32, "--decompose");
    check_function(&FUNCTIONS[i], TYPE_FLOAT64, "--decompose");
  }
}

TEST("/decompose/fast_math") {
  for (gsize i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++)
    check_function(&FUNCTIONS[i], TYPE_FLOAT32, "--decompose --fast-math");
  g_autoptr(Array) masked = new_column(TYPE_FLOAT32, 1);
  value_store(TYPE_FLOAT32, masked->data, 0, (Value){.f = -INFINITY});
  g_autoptr(Array) weight = run_expression("x.exp()", "--fast-math", masked, NULL);
  g_assert_cmpfloat(value_at(weight, 0).f, ==, 0);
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
