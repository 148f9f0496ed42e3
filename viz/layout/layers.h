/* A scene's boxes in ranks, with a slot for each box and for each rank that a wire passes.
 *
 * Graphviz could do this itself, but it gives every long edge a chain of its own: 300 users of one
 * value then make 45,000 slots. Here they share one chain. */
#pragma once

#include "viz/scene/scene.h"

typedef struct {
  guint box;  /* the one that is here, or whose value passes here */
  guint rank; /* from 0 at the bottom */
  guint region;
  gdouble width;
  gdouble x; /* of its centre; the layout's to set */
} Slot;

typedef struct {
  Slot *slots; /* each box's own, and then those that its value passes on the way down */
  guint n_slots, n_ranks;
  guint *slot_of; /* for each box */
} Layers;

/* NULL if it would take more than `max_slots`. */
Layers *layers_new(const Scene *scene, guint max_slots);
/* The same, where each box's rank is given. */
Layers *layers_with_ranks(const Scene *scene, const int *ranks, guint max_slots);
void layers_free(Layers *layers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layers, layers_free)

static inline gboolean layers_is_passage(const Layers *layers, guint slot) {
  return layers->slot_of[layers->slots[slot].box] != slot;
}

/* The slot, one rank above the box `user`, that has the value of the box `source`. */
static inline guint layers_feeder(const Layers *layers, guint source, guint user) {
  guint first = layers->slot_of[source];
  return first + layers->slots[first].rank - layers->slots[layers->slot_of[user]].rank - 1;
}
