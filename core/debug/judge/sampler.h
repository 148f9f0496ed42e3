/* Chooses the unknowns of one sample after another: ordinary values, edge values, the graph's own
 * constants and their neighbours, or every combination in turn.
 *
 * A value is a function of the sample's number and the unknown's place, and of nothing else. So two
 * graphs see the same inputs whatever order they read them in, and a buffer of any size costs no
 * memory. A sample can also pin some places, or all that belongs to one leaf, to chosen values. */
#pragma once

#include "core/eval/world.h"

typedef enum {
  SAMPLES_ANY,
  SAMPLES_ORDINARY, /* floats are finite and of moderate size */
  /* For whole programs, where one odd value would drown the rest: each sample fills all memory in
   * one style. */
  SAMPLES_BY_STYLE,
} SampleKind;

/* An unknown, and the value that it was given. */
typedef struct {
  Unknown unknown;
  Cell cell;
} Draw;

/* What it takes to have the same inputs again. */
typedef struct {
  guint number;
  GArray *pins; /* CellEntry */
} Sample;

typedef struct Sampler Sampler;

Sampler *sampler_new(SampleKind kind);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* A Chooser, whose data is a Sampler. */
Cell sampler_choose(const Unknown *unknown, gpointer data);

/* Values at and around a constant, or the edges of a view, are worth trying. */
void sampler_add_hints(Sampler *sampler, Node *node);
/* The type that a buffer's elements are drawn in; by default, that of the first read. */
void sampler_declare(Sampler *sampler, Node *buffer);

/* Both drop what was forced or pinned before. In the first samples, loops and variables are
 * anywhere, at their last value, and at their first. */
void sampler_begin(Sampler *sampler, guint number);
void sampler_replay(Sampler *sampler, const Sample *sample);
/* The current sample, with its draws so far as pins. Free `pins`. */
Sample sampler_save(const Sampler *sampler);
/* Empties the list of draws. */
void sampler_forget(Sampler *sampler);

/* In this sample the leaf has `value`; of a buffer, in every element that is not pinned. */
void sampler_force(Sampler *sampler, Node *leaf, Wide value);
/* Undoes every sampler_force(). */
void sampler_release(Sampler *sampler);
void sampler_pin(Sampler *sampler, Place place, Cell cell);

/* A number below `count`, mostly at an end or near a hint. `salt` tells one from the next. */
gint64 sampler_pick_edge(const Sampler *sampler, guint64 salt, gint64 count);

/* How many combinations the unknowns drawn in this sample have. */
gdouble sampler_domain(const Sampler *sampler);
/* Goes to the first combination, then to each next one; FALSE after the last. */
void sampler_begin_enumeration(Sampler *sampler);
gboolean sampler_advance(Sampler *sampler);

/* The first few hundred of this sample (Draw), in the order that they were asked for. */
const GArray *sampler_draws(const Sampler *sampler);
