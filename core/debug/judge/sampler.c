#include "core/debug/judge/sampler.h"

#include <math.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/debug/judge/draws.h"
#include "core/ir/arg.h"

enum { MAX_DRAWS = 256, MAX_HINTS = 128, ORDINARY_SAMPLES = 3 };

typedef struct {
  Node *leaf;
  Wide value;
} Forced;

struct Sampler {
  SampleKind kind;
  GArray *hints, *forced, *draws;
  CellMap types, drawn, pins;
  guint sample;
  gboolean is_enumerating, has_more_draws;
  GArray *digits; /* guint64: which of its values each draw takes, while enumerating */
};

Sampler *sampler_new(SampleKind kind) {
  Sampler *sampler = g_new0(Sampler, 1);
  sampler->kind = kind;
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
  cell_map_clear(&sampler->pins);
  g_free(sampler);
}

static void add_hint(Sampler *sampler, Cell hint) {
  gboolean is_new = sampler->hints->len < MAX_HINTS && hint.type != TYPE_BOOL;
  for (guint i = 0; i < sampler->hints->len && is_new; i++)
    is_new = g_array_index(sampler->hints, Cell, i).value.u != hint.value.u;
  if (is_new)
    g_array_append_val(sampler->hints, hint);
}

void sampler_add_hints(Sampler *sampler, Node *node) {
  if (node_is(node, OPS_CONSTANT))
    add_hint(sampler, cell_exact(node_scalar(node), node_lane_value(node, 0)));
  for (guint i = 0; i < node->n_arg && node_is(node, OPS(PAD) | OPS(SHRINK) | OPS(VIEW)); i++)
    if (node->arg[i] > 0)
      add_hint(sampler, cell_exact(TYPE_INDEX, (Value){.i = node->arg[i]}));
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

void sampler_release(Sampler *sampler) {
  g_array_set_size(sampler->forced, 0);
}

void sampler_pin(Sampler *sampler, Place place, Cell cell) {
  cell_map_set(&sampler->pins, place, cell);
}

void sampler_forget(Sampler *sampler) {
  g_array_set_size(sampler->draws, 0);
  cell_map_empty(&sampler->drawn);
  sampler->has_more_draws = FALSE;
}

void sampler_begin(Sampler *sampler, guint number) {
  sampler_forget(sampler);
  sampler_release(sampler);
  cell_map_empty(&sampler->pins);
  sampler->sample = number;
  sampler->is_enumerating = FALSE;
}

void sampler_replay(Sampler *sampler, const Sample *sample) {
  sampler_begin(sampler, sample->number);
  for (guint i = 0; i < sample->pins->len; i++) {
    const CellEntry *pin = &g_array_index(sample->pins, CellEntry, i);
    sampler_pin(sampler, pin->place, pin->cell);
  }
}

Sample sampler_save(const Sampler *sampler) {
  GArray *pins = g_array_new(FALSE, FALSE, sizeof(CellEntry));
  g_array_append_vals(pins, sampler->pins.entries, (guint)sampler->pins.count);
  g_array_append_vals(pins, sampler->drawn.entries, (guint)sampler->drawn.count);
  return (Sample){sampler->sample, pins};
}

const GArray *sampler_draws(const Sampler *sampler) {
  return sampler->draws;
}

/* Random values */

gint64 sampler_pick_edge(const Sampler *sampler, guint64 salt, gint64 count) {
  guint64 bits = hash_scramble(sampler->sample, salt);
  Distribution from = draw_below(&bits, 4) == 0 ? DRAW_EDGE : DRAW_HINT;
  return (gint64)draw_integer(from, sampler->hints, bits, 0, count - 1);
}

static Wide draw_position(const Sampler *sampler, const Unknown *unknown, guint64 bits) {
  if (sampler->sample == 1 || sampler->sample == 2)
    return sampler->sample == 1 ? unknown->max : unknown->min;
  Distribution from = (Distribution)draw_below(&bits, N_COMMON_DRAWS);
  if (from == DRAW_ORDINARY || sampler->sample == 0)
    return unknown->min + (Wide)draw_below(&bits, (guint64)((Wide)unknown->max - unknown->min + 1));
  return draw_integer(from, sampler->hints, bits, unknown->min, unknown->max);
}

static Distribution distribution_by_style(guint sample, gboolean is_float) {
  static const Distribution STYLES[][2] = {
      /* Integers, floats */
      {DRAW_COARSE, DRAW_COARSE}, {DRAW_ORDINARY, DRAW_POSITIVE}, {DRAW_HINT, DRAW_ORDINARY},
      {DRAW_ANY, DRAW_ANY},       {DRAW_HINT, DRAW_HINT},         {DRAW_EDGE, DRAW_SMALL},
  };
  return STYLES[sample % G_N_ELEMENTS(STYLES)][is_float];
}

/* Later samples take turns: each unknown its own way; all of them one way; a few odd values among
 * ordinary ones, which a long sum needs; and every unknown the very same value. */
static Distribution distribution_in_turn(guint sample, guint64 *bits) {
  guint64 common = sample;
  if (sample < ORDINARY_SAMPLES)
    return DRAW_ORDINARY;
  switch (sample % 6) {
  case 0:
    return (Distribution)draw_below(&common, N_COMMON_DRAWS);
  case 1:
    return draw_below(bits, 8) == 0 ? (Distribution)draw_below(bits, N_COMMON_DRAWS)
                                    : DRAW_ORDINARY;
  case 4:
    *bits = common;
    return draw_below(bits, 3) == 0 ? DRAW_HINT : DRAW_EDGE;
  default:
    return (Distribution)draw_below(bits, N_COMMON_DRAWS);
  }
}

static Value draw_random(const Sampler *sampler, const Unknown *unknown) {
  ScalarType type = unknown->type;
  guint64 bits = hash_scramble(hash_scramble(sampler->sample, unknown->place.key),
                               (guint64)unknown->place.position);
  if (unknown->bounded)
    return value_from_wide(type, draw_position(sampler, unknown, bits));
  Distribution from = sampler->kind == SAMPLES_BY_STYLE
                          ? distribution_by_style(sampler->sample, scalar_is_float(type))
                          : distribution_in_turn(sampler->sample, &bits);
  if (scalar_is_float(type))
    return draw_float(from, sampler->hints, bits, type, sampler->kind != SAMPLES_ANY);
  if (type == TYPE_BOOL)
    return value_from_wide(type, draw_below(&bits, 2));
  /* An index is exact only while it stays inside int64. */
  ScalarType limits = type == TYPE_INDEX ? TYPE_INT32 : type;
  return value_from_wide(
      type, draw_integer(from, sampler->hints, bits, scalar_min(limits), scalar_max(limits)));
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
    gboolean is_restricted = scalar_is_float(unknown->type) && sampler->kind != SAMPLES_ANY;
    domain *= is_restricted ? INFINITY : count_values(unknown);
  }
  return domain;
}

void sampler_begin_enumeration(Sampler *sampler) {
  sampler_forget(sampler);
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
  sampler_forget(sampler);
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
  const Cell *pin = cell_map_find(&sampler->pins, unknown->place);
  gboolean is_pinned = pin != NULL && scalar_size(pin->type) == scalar_size(unknown->type);
  if (is_pinned && unknown->kind != UNKNOWN_TURN)
    return cell_reinterpret(*pin, unknown->type).value;
  for (guint i = 0; i < sampler->forced->len; i++) {
    const Forced *forced = &g_array_index(sampler->forced, Forced, i);
    if (is_leaf_of(unknown, forced->leaf) &&
        (!unknown->bounded || (forced->value >= unknown->min && forced->value <= unknown->max)))
      return value_from_wide(unknown->type, forced->value);
  }
  if (is_pinned)
    return pin->value;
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
