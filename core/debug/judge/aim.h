/* Samples aimed at the places where a large graph is most likely to be wrong, and where random
 * turns of its loops would almost never land: the two sides of each gate's edge. */
#pragma once

#include "core/debug/judge/sampler.h"

/* The comparisons of integers among `nodes` that change with a loop, added to `gates`. */
void aim_find_gates(const GPtrArray *nodes, GPtrArray *gates);

/* Each gate takes this many samples. */
enum { AIMS_PER_GATE = 2 };

/* Forces the loops of the sampler's current sample to the turns of aim number `aim`. */
void aim_at_gate(Sampler *sampler, const GPtrArray *gates, guint aim);

typedef enum {
  AIM_UNSURE,
  AIM_HITS,   /* these turns write the element, unless a gate says no; and no others do */
  AIM_MISSES, /* no turns write it */
} Aim;

/* Forces the loops to turns at which `store` writes element `position` of its buffer. */
Aim aim_at_element(Sampler *sampler, Node *store, gint64 position);
