/* The bit layouts of the float types, and exact conversion between them and doubles. */
#pragma once

#include "core/ir/dtype.h"

typedef struct {
  guint exponent_bits, mantissa_bits;
  gboolean has_infinity; /* without it, only the all-ones pattern is NaN */
  gboolean saturates;    /* a finite value that is too large becomes the largest finite one */
} FloatFormat;

const FloatFormat *float_format(ScalarType type);

/* Rounds once, to nearest even. Infinity becomes NaN in a format that has none. */
guint64 float_encode(const FloatFormat *format, gdouble number);
gdouble float_decode(const FloatFormat *format, guint64 bits);
gdouble float_largest(const FloatFormat *format);
