#include "core/debug/bisect/sampler.h"

#include <math.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/ir/float_format.h"

enum { MAX_DRAWS = 256, MAX_HINTS = 48 };

/* How one unknown is drawn. */
typedef enum { DRAW_ORDINARY, DRAW_EDGE, DRAW_HINT, DRAW_SMALL, DRAW_ANY, N_WAYS } Way;

typedef struct {
  Node *leaf;
  Wide value;
} Forced;

struct Sampler {
  FloatDomain floats;
  GArray *hints, *forced, *draws;
  CellMap types, drawn;
  guint sample;
  gboolean is_enumerating, has_more_draws;
  GArray *digits; /* guint64: which of its values each draw takes, while enumerating */
};

Sampler *sampler_new(FloatDomain floats) {
  Sampler *sampler = g_new0(Sampler, 1);
  sampler->floats = floats;
  sampler->hints = g_array_new(FALSE, FALSE, sizeof(Cell));
  sampler->forced = g_array_new(FALSE, FALSE, sizeof(Forced));
  sampler->draws = g_array_new(FALSE, FALSE, sizeof(Draw));
  sampler->digits = g_array_new(FALSE, TRUE, sizeof(guint64));
  return sampler;
}

void sampler_free(Sampler *sampler) {
  g_array_unref(sampler->hints);
  g_array_unref(sampler->forced);
  g_array_unref(sampler->draws);
  g_array_unref(sampler->digits);
  cell_map_clear(&sampler->types);
  cell_map_clear(&sampler->drawn);
  g_free(sampler);
}

void sampler_add_hint(Sampler *sampler, Cell constant) {
  if (sampler->hints->len < MAX_HINTS && constant.type != TYPE_BOOL)
    g_array_append_val(sampler->hints, constant);
}

static ScalarType buffer_type(Sampler *sampler, guint64 key, ScalarType otherwise) {
  const Cell *declared = cell_map_find(&sampler->types, (Place){key, 0});
  if (declared != NULL)
    return declared->type;
  cell_map_set(&sampler->types, (Place){key, 0}, cell_zero(otherwise));
  return otherwise;
}

void sampler_declare(Sampler *sampler, Node *buffer) {
  buffer_type(sampler, buffer_key(buffer, 0), node_scalar(buffer));
}

void sampler_force(Sampler *sampler, Node *leaf, Wide value) {
  Forced forced = {leaf, value};
  g_array_append_val(sampler->forced, forced);
}

static void forget_draws(Sampler *sampler) {
  g_array_set_size(sampler->draws, 0);
  cell_map_empty(&sampler->drawn);
  sampler->has_more_draws = FALSE;
}

void sampler_begin(Sampler *sampler, guint sample) {
  forget_draws(sampler);
  sampler->sample = sample;
  sampler->is_enumerating = FALSE;
}

const GArray *sampler_draws(const Sampler *sampler) {
  return sampler->draws;
}

/* Random values */

/* Takes a number below `count` from a stream of bits. */
static guint64 take(guint64 *bits, guint64 count) {
  *bits = hash_scramble(*bits, 0);
  return count == 0 ? *bits : (guint64)((UnsignedWide)*bits * count >> 64);
}

static gint64 take_between(guint64 *bits, gint64 min, gint64 max) {
  return min + (gint64)take(bits, (guint64)(max - min + 1));
}

static const Cell *take_hint(const Sampler *sampler, guint64 *bits) {
  return &g_array_index(sampler->hints, Cell, take(bits, sampler->hints->len));
}

static Wide hint_as_integer(const Cell *hint) {
  if (scalar_is_float(hint->type))
    return value_from_double(TYPE_INT64, hint->value.f).i;
  return value_to_wide(hint->type, hint->value);
}

/* A rule changes its mind where its constants, or simple terms of two of them, lie. */
static Wide integer_near_hints(const Sampler *sampler, guint64 *bits) {
  Wide a = hint_as_integer(take_hint(sampler, bits)), b = hint_as_integer(take_hint(sampler, bits));
  Wide product = wide_fits_int64(a) && wide_fits_int64(b) ? a * b : a;
  Wide terms[] = {a, a, a, -a, a - b, a + b, product, -product, b != 0 ? a / b : a};
  return terms[take(bits, G_N_ELEMENTS(terms))] + take_between(bits, -1, 1);
}

static Wide integer_edge(guint64 *bits, Wide min, Wide max) {
  Wide power = (Wide)1 << take(bits, 64);
  Wide edges[] = {0, 1, -1, min, max, min + 1, max - 1, min, max, power, power - 1, -power};
  return edges[take(bits, G_N_ELEMENTS(edges))];
}

static Wide draw_integer(const Sampler *sampler, Way way, guint64 bits, Wide min, Wide max) {
  Wide number = min + take(&bits, (guint64)(max - min + 1));
  Wide wanted = number;
  if (way == DRAW_EDGE)
    wanted = integer_edge(&bits, min, max);
  else if (way == DRAW_HINT)
    wanted = integer_near_hints(sampler, &bits);
  else if (way == DRAW_SMALL)
    wanted = take_between(&bits, -4, 9);
  else if (way == DRAW_ORDINARY)
    wanted = take_between(&bits, min < 0 ? -12 : 0, 20);
  else if (take(&bits, 2) == 0)
    wanted = number >> take(&bits, 64);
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
  return edges[take(bits, G_N_ELEMENTS(edges))] * (take(bits, 2) == 0 ? 1 : -1);
}

static Value float_near_hints(const Sampler *sampler, guint64 *bits, ScalarType type) {
  const Cell *first = take_hint(sampler, bits), *second = take_hint(sampler, bits);
  gdouble a = value_to_double(first->type, first->value);
  gdouble b = value_to_double(second->type, second->value);
  gdouble terms[] = {a, a, a, -a, a - b, (a + b) / 2, a * b, a / b};
  Value near = value_from_double(type, terms[take(bits, G_N_ELEMENTS(terms))]);
  gint64 step = take(bits, 2) == 0 ? 0 : take_between(bits, -1, 1);
  return value_from_bits(type, value_to_bits(type, near) + (guint64)step);
}

static Value draw_float(const Sampler *sampler, Way way, guint64 bits, ScalarType type) {
  gboolean is_ordinary = sampler->floats == FLOATS_ORDINARY;
  if (way == DRAW_SMALL && !is_ordinary)
    return value_from_double(type, (gdouble)take_between(&bits, -8, 8) / 2);
  if (way == DRAW_EDGE && !is_ordinary)
    return value_from_double(type, float_edge(&bits, type));
  if (way == DRAW_HINT && !is_ordinary)
    return float_near_hints(sampler, &bits, type);
  if (way == DRAW_ANY && !is_ordinary && take(&bits, 2) == 0)
    return value_from_bits(type, take(&bits, 0));
  gdouble fraction = (gdouble)((gint64)take(&bits, 0) >> 11) * 0x1p-52;
  gint scale = way == DRAW_ORDINARY ? 1 : (gint)take_between(&bits, -3, is_ordinary ? 4 : 12);
  return value_from_double(type, fraction * (1 << (scale + 3)) / 8);
}

static Wide draw_position(const Sampler *sampler, const Unknown *unknown, guint64 bits) {
  if (sampler->sample == 1 || sampler->sample == 2)
    return sampler->sample == 1 ? unknown->max : unknown->min;
  Way way = (Way)take(&bits, N_WAYS);
  if (way == DRAW_ORDINARY || sampler->sample == 0 ||
      (way == DRAW_HINT && sampler->hints->len == 0))
    return unknown->min + (Wide)take(&bits, (guint64)((Wide)unknown->max - unknown->min + 1));
  return draw_integer(sampler, way, bits, unknown->min, unknown->max);
}

/* Later samples take turns: each unknown its own way; all of them one way; a few odd values among
 * ordinary ones, which a long sum needs; and every unknown the very same value. */
static Way choose_way(const Sampler *sampler, guint64 *bits) {
  guint64 common = sampler->sample;
  if (sampler->sample < ORDINARY_SAMPLES)
    return DRAW_ORDINARY;
  switch (sampler->sample % 6) {
  case 0:
    return (Way)take(&common, N_WAYS);
  case 1:
    return take(bits, 8) == 0 ? (Way)take(bits, N_WAYS) : DRAW_ORDINARY;
  case 4:
    *bits = common;
    return take(bits, 3) == 0 ? DRAW_HINT : DRAW_EDGE;
  default:
    return (Way)take(bits, N_WAYS);
  }
}

static Value draw_random(const Sampler *sampler, const Unknown *unknown) {
  ScalarType type = unknown->type;
  guint64 bits = hash_scramble(hash_scramble(sampler->sample, unknown->place.key),
                               (guint64)unknown->place.position);
  if (unknown->bounded)
    return value_from_wide(type, draw_position(sampler, unknown, bits));
  Way way = choose_way(sampler, &bits);
  way = way == DRAW_HINT && sampler->hints->len == 0 ? DRAW_SMALL : way;
  if (scalar_is_float(type))
    return draw_float(sampler, way, bits, type);
  /* An index is exact only while it stays inside int64. */
  ScalarType limits = type == TYPE_INDEX ? TYPE_INT32 : type;
  return value_from_wide(type,
                         draw_integer(sampler, way, bits, scalar_min(limits), scalar_max(limits)));
}

/* Every value in turn */

static gdouble count_values(const Unknown *unknown) {
  if (unknown->bounded)
    return (gdouble)((Wide)unknown->max - unknown->min + 1);
  return unknown->type == TYPE_BOOL ? 2 : ldexp(1, 8 * (gint)scalar_size(unknown->type));
}

gdouble sampler_domain(const Sampler *sampler) {
  gdouble domain = sampler->has_more_draws ? INFINITY : 1;
  for (guint i = 0; i < sampler->draws->len; i++) {
    const Unknown *unknown = &g_array_index(sampler->draws, Draw, i).unknown;
    gboolean is_restricted = scalar_is_float(unknown->type) && sampler->floats == FLOATS_ORDINARY;
    domain *= is_restricted ? INFINITY : count_values(unknown);
  }
  return domain;
}

void sampler_begin_enumeration(Sampler *sampler) {
  forget_draws(sampler);
  g_array_set_size(sampler->digits, 0);
  sampler->is_enumerating = TRUE;
}

/* Which unknowns are asked for may depend on the earlier ones, so this walks a tree. */
gboolean sampler_advance(Sampler *sampler) {
  guint depth = sampler->draws->len;
  while (depth > 0 && (gdouble)++g_array_index(sampler->digits, guint64, depth - 1) >=
                          count_values(&g_array_index(sampler->draws, Draw, depth - 1).unknown))
    depth--;
  g_array_set_size(sampler->digits, depth);
  forget_draws(sampler);
  return depth > 0;
}

static Value draw_next(Sampler *sampler, const Unknown *unknown) {
  guint depth = sampler->draws->len;
  g_array_set_size(sampler->digits, MAX(sampler->digits->len, depth + 1));
  guint64 digit = g_array_index(sampler->digits, guint64, depth);
  return unknown->bounded ? value_from_wide(unknown->type, unknown->min + (Wide)digit)
                          : value_from_bits(unknown->type, digit);
}

/* Choosing */

/* A leaf may have been given another type between the two sides of a firing. */
static gboolean is_leaf_of(const Unknown *unknown, Node *leaf) {
  Node *node = unknown->node;
  if (unknown->kind == UNKNOWN_MEMORY)
    return node_is(leaf, OPS_DEFINE | OPS(BUFFER)) && buffer_key(leaf, 0) == unknown->place.key;
  if (unknown->kind == UNKNOWN_VARIABLE)
    return leaf->op == OP_DEFINE_VAR && g_str_equal(leaf->name, node->name);
  return unknown->kind == UNKNOWN_TURN && leaf->op == node->op &&
         memcmp(leaf->arg, node->arg, node->n_arg * sizeof *node->arg) == 0;
}

static Value draw(Sampler *sampler, const Unknown *unknown) {
  for (guint i = 0; i < sampler->forced->len; i++) {
    const Forced *forced = &g_array_index(sampler->forced, Forced, i);
    if (is_leaf_of(unknown, forced->leaf) &&
        (!unknown->bounded || (forced->value >= unknown->min && forced->value <= unknown->max)))
      return value_from_wide(unknown->type, forced->value);
  }
  gboolean enumerates = sampler->is_enumerating && sampler->draws->len < MAX_DRAWS;
  return enumerates ? draw_next(sampler, unknown) : draw_random(sampler, unknown);
}

Cell sampler_choose(const Unknown *unknown, gpointer data) {
  Sampler *sampler = data;
  gboolean is_pure = sampler->has_more_draws && !sampler->is_enumerating;
  const Cell *known = is_pure ? NULL : cell_map_find(&sampler->drawn, unknown->place);
  if (known != NULL)
    return *known;
  Draw made = {*unknown};
  if (unknown->kind == UNKNOWN_MEMORY)
    made.unknown.type = buffer_type(sampler, unknown->place.key, unknown->type);
  made.cell = cell_exact(made.unknown.type, draw(sampler, &made.unknown));
  /* Past the limit, a value is still a function of its place and the sample alone. */
  sampler->has_more_draws = sampler->draws->len == MAX_DRAWS;
  if (!sampler->has_more_draws) {
    g_array_append_val(sampler->draws, made);
    cell_map_set(&sampler->drawn, unknown->place, made.cell);
  }
  return made.cell;
}
