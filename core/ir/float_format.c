#include "core/ir/float_format.h"

#include <math.h>

#include "core/ir/value.h"

enum { DOUBLE_MANTISSA_BITS = 52 };
#define DOUBLE_EXPONENT_MASK (G_GUINT64_CONSTANT(0x7ff) << DOUBLE_MANTISSA_BITS)

const FloatFormat *float_format(ScalarType type) {
  static const FloatFormat formats[N_SCALAR_TYPES] = {
      [TYPE_FP8E4M3] = {4, 3, FALSE, TRUE},  [TYPE_FP8E5M2] = {5, 2, TRUE, TRUE},
      [TYPE_FLOAT16] = {5, 10, TRUE, FALSE}, [TYPE_BFLOAT16] = {8, 7, TRUE, FALSE},
      [TYPE_FLOAT32] = {8, 23, TRUE, FALSE}, [TYPE_FLOAT64] = {11, 52, TRUE, FALSE},
  };
  return &formats[type];
}

static guint64 ones(guint count) {
  return (G_GUINT64_CONSTANT(1) << count) - 1;
}

static guint magnitude_bits(const FloatFormat *format) {
  return format->exponent_bits + format->mantissa_bits;
}

static gint bias(const FloatFormat *format) {
  return (gint)ones(format->exponent_bits - 1);
}

/* The first magnitude that is not finite: infinity, or NaN where there is none. */
static guint64 first_special(const FloatFormat *format) {
  return format->has_infinity ? ones(format->exponent_bits) << format->mantissa_bits
                              : ones(magnitude_bits(format));
}

static guint64 encode_nan(const FloatFormat *format, guint64 bits) {
  guint64 payload =
      (bits & ones(DOUBLE_MANTISSA_BITS)) >> (DOUBLE_MANTISSA_BITS - format->mantissa_bits);
  guint64 quiet = G_GUINT64_CONSTANT(1) << (format->mantissa_bits - 1);
  return first_special(format) | (payload != 0 ? payload : quiet);
}

static guint64 encode_finite(const FloatFormat *format, gdouble magnitude) {
  gint lowest = 1 - bias(format);
  gint exponent = magnitude == 0 ? lowest : MAX(ilogb(magnitude), lowest);
  /* The leading one, and any carry from rounding, add themselves to the exponent field. */
  guint64 significand =
      (guint64)nearbyint(ldexp(magnitude, (gint)format->mantissa_bits - exponent));
  guint64 bits = ((guint64)(exponent - lowest) << format->mantissa_bits) + significand;
  return MIN(bits, first_special(format) - (format->saturates ? 1 : 0));
}

guint64 float_encode(const FloatFormat *format, gdouble number) {
  guint64 bits = ((Value){.f = number}).u;
  guint64 sign = bits >> 63 << magnitude_bits(format);
  if (isnan(number))
    return sign | encode_nan(format, bits);
  return sign | (isinf(number) ? first_special(format) : encode_finite(format, fabs(number)));
}

gdouble float_decode(const FloatFormat *format, guint64 bits) {
  guint64 sign = bits >> magnitude_bits(format) & 1;
  guint64 magnitude = bits & ones(magnitude_bits(format));
  guint64 mantissa = bits & ones(format->mantissa_bits);
  if (magnitude >= first_special(format)) {
    guint64 payload = mantissa << (DOUBLE_MANTISSA_BITS - format->mantissa_bits);
    return ((Value){.u = sign << 63 | DOUBLE_EXPONENT_MASK | payload}).f;
  }
  gint field = (gint)(magnitude >> format->mantissa_bits);
  guint64 significand = mantissa | (guint64)(field != 0) << format->mantissa_bits;
  gdouble number =
      ldexp((gdouble)significand, MAX(field, 1) - bias(format) - (gint)format->mantissa_bits);
  return sign != 0 ? -number : number;
}

gdouble float_largest(const FloatFormat *format) {
  return float_decode(format, first_special(format) - 1);
}
