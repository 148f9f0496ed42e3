#include "core/debug/judge/draws.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/ir/float_format.h"

#define LARGEST_TAME_FLOAT 1e4

guint64 draw_below(guint64 *bits, guint64 count) {
  *bits = hash_scramble(*bits, 0);
  return count == 0 ? *bits : (guint64)((UnsignedWide)*bits * count >> 64);
}

static gint64 draw_between(guint64 *bits, gint64 min, gint64 max) {
  return min + (gint64)draw_below(bits, (guint64)(max - min + 1));
}

static const Cell *draw_hint(const GArray *hints, guint64 *bits) {
  return &g_array_index(hints, Cell, draw_below(bits, hints->len));
}

static Wide hint_as_integer(const Cell *hint) {
  if (scalar_is_float(hint->type))
    return value_from_double(TYPE_INT64, hint->value.f).i;
  return value_to_wide(hint->type, hint->value);
}

/* A rule changes its mind where its constants, or simple terms of two of them, lie. */
static Wide integer_near_hints(const GArray *hints, guint64 *bits) {
  Wide a = hint_as_integer(draw_hint(hints, bits)), b = hint_as_integer(draw_hint(hints, bits));
  Wide product = wide_fits_int64(a) && wide_fits_int64(b) ? a * b : a;
  Wide terms[] = {a, a, a, -a, a - b, a + b, product, -product, b != 0 ? a / b : a};
  return terms[draw_below(bits, G_N_ELEMENTS(terms))] + draw_between(bits, -1, 1);
}

static Wide integer_edge(guint64 *bits, Wide min, Wide max) {
  Wide power = (Wide)1 << draw_below(bits, 64);
  Wide edges[] = {0, 1, -1, min, max, min + 1, max - 1, min, max, power, power - 1, -power};
  return edges[draw_below(bits, G_N_ELEMENTS(edges))];
}

Wide draw_integer(Distribution from, const GArray *hints, guint64 bits, Wide min, Wide max) {
  Wide number = min + draw_below(&bits, (guint64)(max - min + 1));
  Wide wanted = number;
  if (from == DRAW_EDGE)
    wanted = integer_edge(&bits, min, max);
  else if (from == DRAW_HINT && hints->len > 0)
    wanted = integer_near_hints(hints, &bits);
  else if (from == DRAW_SMALL || from == DRAW_HINT)
    wanted = draw_between(&bits, -4, 9);
  else if (from == DRAW_COARSE)
    wanted = draw_between(&bits, 0, 5);
  else if (from != DRAW_ANY)
    wanted = draw_between(&bits, min < 0 ? -12 : 0, 20);
  else if (draw_below(&bits, 2) == 0)
    wanted = number >> draw_below(&bits, 64);
  return wanted >= min && wanted <= max ? wanted : number;
}

static gdouble float_edge(guint64 *bits, ScalarType type) {
  const FloatFormat *format = float_format(type);
  gdouble largest = float_largest(format);
  gdouble edges[] = {0,
                     0,
                     1,
                     INFINITY,
                     NAN,
                     largest,
                     float_decode(format, 1),
                     float_decode(format, G_GUINT64_CONSTANT(1) << format->mantissa_bits),
                     ldexp(1, (gint)format->mantissa_bits + 1),
                     sqrt(largest) * 2};
  return edges[draw_below(bits, G_N_ELEMENTS(edges))] * (draw_below(bits, 2) == 0 ? 1 : -1);
}

static Value float_near_hints(const GArray *hints, guint64 *bits, ScalarType type) {
  const Cell *first = draw_hint(hints, bits), *second = draw_hint(hints, bits);
  gdouble a = value_to_double(first->type, first->value);
  gdouble b = value_to_double(second->type, second->value);
  gdouble terms[] = {a, a, a, -a, a - b, (a + b) / 2, a * b, a / b};
  Value near = value_from_double(type, terms[draw_below(bits, G_N_ELEMENTS(terms))]);
  gint64 step = draw_below(bits, 2) == 0 ? 0 : draw_between(bits, -1, 1);
  return value_from_bits(type, value_to_bits(type, near) + (guint64)step);
}

static gdouble tame_float(Distribution from, guint64 *bits, gint widest) {
  if (from == DRAW_SMALL)
    return (gdouble)draw_between(bits, -8, 8) / 2;
  if (from == DRAW_COARSE)
    return (gdouble)draw_between(bits, -32, 32) / 16;
  gdouble fraction = (gdouble)((gint64)draw_below(bits, 0) >> 11) * 0x1p-52;
  if (from == DRAW_POSITIVE)
    return 1.125 + fraction;
  return ldexp(fraction, from == DRAW_ORDINARY ? 1 : (gint)draw_between(bits, -3, widest));
}

Value draw_float(Distribution from, const GArray *hints, guint64 bits, ScalarType type,
                 gboolean is_tame) {
  if (from == DRAW_HINT && hints->len > 0) {
    Value near = float_near_hints(hints, &bits, type);
    gdouble size = fabs(near.f);
    if (!is_tame || size == 0 || (size < LARGEST_TAME_FLOAT && size > 1 / LARGEST_TAME_FLOAT))
      return near;
  }
  if (from == DRAW_EDGE && !is_tame)
    return value_from_double(type, float_edge(&bits, type));
  if (from == DRAW_ANY && !is_tame && draw_below(&bits, 2) == 0)
    return value_from_bits(type, draw_below(&bits, 0));
  return value_from_double(type, tame_float(from, &bits, is_tame ? 5 : 12));
}
