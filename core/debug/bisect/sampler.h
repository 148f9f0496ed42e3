/* Chooses the unknowns of one sample after another: ordinary values, edge values, the constants of
 * the firing and their neighbours, or every combination in turn. The same sample always gives the
 * same values. */
#pragma once

#include "core/eval/world.h"

typedef enum {
  FLOATS_ANY,
  FLOATS_ORDINARY, /* finite and of moderate size */
} FloatDomain;

/* An unknown, and the value that it was given. */
typedef struct {
  Unknown unknown;
  Cell cell;
} Draw;

typedef struct Sampler Sampler;

Sampler *sampler_new(FloatDomain floats);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* A Chooser, whose data is a Sampler. */
Cell sampler_choose(const Unknown *unknown, gpointer data);

/* Values at and around this constant are worth trying. */
void sampler_add_hint(Sampler *sampler, Cell constant);
/* The type that a buffer's elements are drawn in; by default, that of the first read. */
void sampler_declare(Sampler *sampler, Node *buffer);
/* From now on this leaf has `value`; of a buffer, in every element. */
void sampler_force(Sampler *sampler, Node *leaf, Wide value);

/* The first samples have ordinary data: with loops and variables anywhere, at their last value, and
 * at their first. */
enum { ORDINARY_SAMPLES = 3 };
void sampler_begin(Sampler *sampler, guint sample);

/* How many combinations the unknowns drawn in this sample have. */
gdouble sampler_domain(const Sampler *sampler);
/* Goes to the first combination, then to each next one; FALSE after the last. */
void sampler_begin_enumeration(Sampler *sampler);
gboolean sampler_advance(Sampler *sampler);

/* The first few hundred of this sample (Draw), in the order that they were asked for. */
const GArray *sampler_draws(const Sampler *sampler);
