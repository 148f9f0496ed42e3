/* One scalar value, whose type is kept elsewhere, and its conversions. */
#pragma once

#include "core/ir/dtype.h"

/* Bool is 0 or 1. An integer is extended to 64 bits by its own signedness. A float is the double
 * that equals it. */
typedef union {
  gint64 i;
  guint64 u;
  gdouble f;
} Value;

/* Wraps to an integer type, rounds to a float type. */
Value value_from_wide(ScalarType type, Wide number);
/* As a CAST from float64. */
Value value_from_double(ScalarType type, gdouble number);

/* Of bool or an integer. */
static inline Wide value_to_wide(ScalarType type, Value value) {
  return type == TYPE_UINT64 ? (Wide)value.u : (Wide)value.i;
}

gdouble value_to_double(ScalarType type, Value value);
Value value_cast(ScalarType to, ScalarType from, Value value);

/* The value's form in memory, in the low bits. NaN payloads survive both ways. */
guint64 value_to_bits(ScalarType type, Value value);
Value value_from_bits(ScalarType type, guint64 bits);
Value value_load(ScalarType type, gconstpointer memory, gsize index);
void value_store(ScalarType type, gpointer memory, gsize index, Value value);

/* The same bits, all NaNs counting as one. */
gboolean value_same(ScalarType type, Value a, Value b);
/* How many representable floats apart two are: 0 for two NaNs, infinite for one. */
gdouble value_ulps_apart(ScalarType type, Value a, Value b);

/* The shortest text that reads back as the same value, in any locale: "True", "-3", "0.1", "inf".
 */
void value_append(GString *out, ScalarType type, Value value);
gboolean value_parse(ScalarType type, const char *text, Value *value);
