#include "core/ir/value.h"

#include <math.h>
#include <string.h>

#include "core/ir/float_format.h"

typedef union {
  gfloat f;
  guint32 u;
} Single;

static Value wrap(ScalarType type, guint64 bits) {
  guint spare = 64 - 8 * scalar_size(type);
  if (scalar_is_signed(type))
    return (Value){.i = (gint64)(bits << spare) >> spare};
  return (Value){.u = bits << spare >> spare};
}

static Value round_to(ScalarType type, gdouble number) {
  if (type == TYPE_FLOAT64)
    return (Value){.f = number};
  if (type == TYPE_FLOAT32)
    return (Value){.f = (gfloat)number};
  const FloatFormat *format = float_format(type);
  return (Value){.f = float_decode(format, float_encode(format, number))};
}

/* Cuts to 53 bits and sets the last if any were lost, so that rounding the double to a narrower
 * type is one rounding of the integer. */
static gdouble round_to_odd(Wide number) {
  UnsignedWide magnitude = number < 0 ? -(UnsignedWide)number : (UnsignedWide)number;
  gint shift = 0;
  for (; magnitude >> 53 != 0; shift++)
    magnitude = magnitude >> 1 | (magnitude & 1);
  gdouble result = ldexp((gdouble)(guint64)magnitude, shift);
  return number < 0 ? -result : result;
}

Value value_from_wide(ScalarType type, Wide number) {
  if (type == TYPE_BOOL || type == TYPE_VOID)
    return (Value){.i = number != 0};
  if (type == TYPE_FLOAT64)
    return (Value){.f = (gdouble)number};
  return scalar_is_float(type) ? round_to(type, round_to_odd(number)) : wrap(type, (guint64)number);
}

static Value truncate_to(ScalarType type, gdouble number) {
  ScalarType wide = scalar_size(type) == 8 || type == TYPE_UINT32 ? TYPE_INT64 : TYPE_INT32;
  Wide low = scalar_min(wide);
  Wide high = scalar_max(type == TYPE_UINT64 ? type : wide);
  Wide whole = isnan(number) ? 0 : (Wide)CLAMP(number, -0x1p65, 0x1p65);
  return wrap(type, (guint64)CLAMP(whole, low, high));
}

Value value_from_double(ScalarType type, gdouble number) {
  if (scalar_is_float(type))
    return round_to(type, number);
  return scalar_is_integer(type) ? truncate_to(type, number) : (Value){.i = number != 0};
}

gdouble value_to_double(ScalarType type, Value value) {
  if (scalar_is_float(type))
    return value.f;
  return type == TYPE_UINT64 ? (gdouble)value.u : (gdouble)value.i;
}

Value value_cast(ScalarType to, ScalarType from, Value value) {
  if (to == from)
    return value;
  return scalar_is_float(from) ? value_from_double(to, value.f)
                               : value_from_wide(to, value_to_wide(from, value));
}

guint64 value_to_bits(ScalarType type, Value value) {
  if (type == TYPE_FLOAT32 && !isnan(value.f))
    return ((Single){.f = (gfloat)value.f}).u;
  if (scalar_size(type) == 8)
    return value.u;
  if (scalar_is_float(type))
    return float_encode(float_format(type), value.f);
  return value.u & ((G_GUINT64_CONSTANT(1) << 8 * scalar_size(type)) - 1);
}

Value value_from_bits(ScalarType type, guint64 bits) {
  Single single = {.u = (guint32)bits};
  if (type == TYPE_FLOAT32 && !isnan(single.f))
    return (Value){.f = single.f};
  if (scalar_size(type) == 8)
    return (Value){.u = bits};
  if (scalar_is_float(type))
    return (Value){.f = float_decode(float_format(type), bits)};
  return scalar_is_integer(type) ? wrap(type, bits) : (Value){.i = (guint8)bits != 0};
}

Value value_load(ScalarType type, gconstpointer memory, gsize index) {
  switch (scalar_size(type)) {
  case 1:
    return value_from_bits(type, ((const guint8 *)memory)[index]);
  case 2:
    return value_from_bits(type, ((const guint16 *)memory)[index]);
  case 4:
    return value_from_bits(type, ((const guint32 *)memory)[index]);
  default:
    return value_from_bits(type, ((const guint64 *)memory)[index]);
  }
}

void value_store(ScalarType type, gpointer memory, gsize index, Value value) {
  guint64 bits = value_to_bits(type, value);
  switch (scalar_size(type)) {
  case 1:
    ((guint8 *)memory)[index] = (guint8)bits;
    break;
  case 2:
    ((guint16 *)memory)[index] = (guint16)bits;
    break;
  case 4:
    ((guint32 *)memory)[index] = (guint32)bits;
    break;
  default:
    ((guint64 *)memory)[index] = bits;
  }
}

gboolean value_same(ScalarType type, Value a, Value b) {
  return a.u == b.u || (scalar_is_float(type) && isnan(a.f) && isnan(b.f));
}

/* Floats in order, as consecutive integers; both zeros are 0. */
static Wide float_rank(ScalarType type, Value value) {
  guint64 sign = G_GUINT64_CONSTANT(1) << (8 * scalar_size(type) - 1);
  guint64 bits = value_to_bits(type, value);
  return (bits & sign) != 0 ? -(Wide)(bits ^ sign) : (Wide)bits;
}

gdouble value_ulps_apart(ScalarType type, Value a, Value b) {
  if (!scalar_is_float(type))
    return (gdouble)wide_abs(value_to_wide(type, a) - value_to_wide(type, b));
  if (isnan(a.f) || isnan(b.f))
    return isnan(a.f) && isnan(b.f) ? 0 : INFINITY;
  return (gdouble)wide_abs(float_rank(type, a) - float_rank(type, b));
}

static void append_finite(GString *out, ScalarType type, gdouble number) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (number == trunc(number) && fabs(number) < 1e7) {
    g_string_append(out, g_ascii_formatd(text, sizeof text, "%.1f", number));
    return;
  }
  for (guint digits = 1; digits <= 17; digits++) {
    char format[8];
    g_snprintf(format, sizeof format, "%%.%ug", digits);
    g_ascii_formatd(text, sizeof text, format, number);
    if (round_to(type, g_ascii_strtod(text, NULL)).f == number)
      break;
  }
  g_string_append(out, text);
  if (strpbrk(text, ".e") == NULL)
    g_string_append(out, ".0");
}

void value_append(GString *out, ScalarType type, Value value) {
  if (type == TYPE_BOOL)
    g_string_append(out, value.i != 0 ? "True" : "False");
  else if (!scalar_is_float(type))
    wide_append(out, value_to_wide(type, value));
  else if (isfinite(value.f))
    append_finite(out, type, value.f);
  else if (isinf(value.f))
    g_string_append(out, value.f < 0 ? "-inf" : "inf");
  else if (value.u == round_to(type, NAN).u)
    g_string_append(out, "nan");
  else
    g_string_append_printf(out, "nan:0x%" G_GINT64_MODIFIER "x", value_to_bits(type, value));
}

static gboolean parse_float(ScalarType type, const char *text, Value *value) {
  guint64 bits = 0;
  if (g_str_has_prefix(text, "nan:0x")) {
    gboolean valid =
        g_ascii_string_to_unsigned(text + strlen("nan:0x"), 16, 0, G_MAXUINT64, &bits, NULL);
    *value = value_from_bits(type, bits);
    return valid;
  }
  char *end = NULL;
  *value = round_to(type, g_ascii_strtod(text, &end));
  return end != text && *end == '\0';
}

/* GLib makes its C locale when it reads its first number. A thread that waits for that can come
 * back with errno set, and GLib then refuses a good number. So read one before any thread runs. */
__attribute__((constructor)) static void prepare_number_parsing(void) {
  g_ascii_strtoull("0", NULL, 10);
}

gboolean value_parse(ScalarType type, const char *text, Value *value) {
  if (scalar_is_float(type))
    return parse_float(type, text, value);
  if (scalar_is_signed(type))
    return g_ascii_string_to_signed(text, 10, (gint64)scalar_min(type), (gint64)scalar_max(type),
                                    &value->i, NULL);
  if (scalar_is_unsigned(type))
    return g_ascii_string_to_unsigned(text, 10, 0, (guint64)scalar_max(type), &value->u, NULL);
  value->i = g_str_equal(text, "True");
  return type == TYPE_BOOL && (value->i != 0 || g_str_equal(text, "False"));
}
