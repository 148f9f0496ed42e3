/* Sweeps up and down the ranks. Each slot wants to be at the mean of its neighbours in the rank
 * before; sorting by that orders a rank, and isotonic regression spaces it. */
#include "viz/layout/quick_layout.h"

enum { ORDERING_SWEEPS = 3, SPACING_SWEEPS = 2 };

typedef struct {
  Slot *slot;
  gdouble wish;   /* where it would like to be */
  gdouble weight; /* and how much */
} Place;

/* Neighbours that touch, and so move as one. */
typedef struct {
  guint first;
  gdouble moment, weight;
} Run;

typedef struct {
  Layers *layers;
  GArray **places;            /* for each rank, Place, from the left */
  GArray **links;             /* for each rank, the LayoutLinks to the one above */
  gdouble *moments, *weights; /* for each slot */
  Run *runs;
} Sweeper;

static int compare_wishes(const void *first, const void *second) {
  const Place *a = first, *b = second;
  if (a->wish != b->wish)
    return a->wish < b->wish ? -1 : 1;
  return (a->slot > b->slot) - (a->slot < b->slot);
}

/* The least weighted squares from the wishes at which nothing overlaps. With the room that the
 * slots to its left need taken off each wish, that only asks for positions that never decrease. */
static void space_out(Place *places, guint count, Run *runs) {
  guint n_runs = 0;
  gdouble room = 0;
  for (guint i = 0; i < count; i++) {
    Slot *slot = places[i].slot;
    slot->x = room + slot->width / 2;
    room += slot->width + SLOT_GAP;
    Run run = {i, (places[i].wish - slot->x) * places[i].weight, places[i].weight};
    while (n_runs > 0 &&
           runs[n_runs - 1].moment / runs[n_runs - 1].weight > run.moment / run.weight) {
      Run left = runs[--n_runs];
      run = (Run){left.first, left.moment + run.moment, left.weight + run.weight};
    }
    runs[n_runs++] = run;
  }
  for (guint i = count; i-- > 0; n_runs -= i == runs[n_runs - 1].first)
    places[i].slot->x += runs[n_runs - 1].moment / runs[n_runs - 1].weight;
}

/* A slot with no neighbour on that side follows the one to its left, and gives way easily. */
static void make_wishes(Sweeper *sweeper, guint rank, gboolean upward) {
  const GArray *links = sweeper->links[upward ? rank - 1 : rank];
  for (guint i = 0; i < links->len; i++) {
    const LayoutLink *link = &g_array_index(links, LayoutLink, i);
    guint own = upward ? link->upper : link->lower, other = upward ? link->lower : link->upper;
    sweeper->moments[own] += link->weight * sweeper->layers->slots[other].x;
    sweeper->weights[own] += link->weight;
  }
  gdouble shift = 0;
  for (guint i = 0; i < sweeper->places[rank]->len; i++) {
    Place *place = &g_array_index(sweeper->places[rank], Place, i);
    gsize at = (gsize)(place->slot - sweeper->layers->slots);
    gdouble weight = sweeper->weights[at];
    if (weight > 0)
      shift = sweeper->moments[at] / weight - place->slot->x;
    *place = (Place){place->slot, place->slot->x + shift, MAX(weight * weight, 0.01)};
    sweeper->moments[at] = sweeper->weights[at] = 0;
  }
}

static void sweep(Sweeper *sweeper, gboolean upward, gboolean reorders) {
  guint n_ranks = sweeper->layers->n_ranks;
  for (guint i = 1; i < n_ranks; i++) {
    guint rank = upward ? i : n_ranks - 1 - i;
    GArray *places = sweeper->places[rank];
    make_wishes(sweeper, rank, upward);
    if (reorders)
      g_array_sort(places, compare_wishes);
    space_out(&g_array_index(places, Place, 0), places->len, sweeper->runs);
  }
}

static GArray **arrays_new(guint count, guint element_size) {
  GArray **arrays = g_new(GArray *, count);
  for (guint i = 0; i < count; i++)
    arrays[i] = g_array_new(FALSE, FALSE, element_size);
  return arrays;
}

static void arrays_free(GArray **arrays, guint count) {
  for (guint i = 0; i < count; i++)
    g_array_unref(arrays[i]);
  g_free(arrays);
}

void quick_layout(Layers *layers, const LayoutLink *links, guint n_links) {
  g_autofree gdouble *moments = g_new0(gdouble, layers->n_slots);
  g_autofree gdouble *weights = g_new0(gdouble, layers->n_slots);
  g_autofree Run *runs = g_new(Run, layers->n_slots);
  Sweeper sweeper = {layers,
                     arrays_new(layers->n_ranks, sizeof(Place)),
                     arrays_new(layers->n_ranks, sizeof(LayoutLink)),
                     moments,
                     weights,
                     runs};
  for (Slot *slot = layers->slots; slot < layers->slots + layers->n_slots; slot++)
    g_array_append_vals(sweeper.places[slot->rank], &(Place){slot, 0, 1}, 1);
  for (const LayoutLink *link = links; link < links + n_links; link++)
    g_array_append_vals(sweeper.links[layers->slots[link->lower].rank], link, 1);
  for (guint rank = 0; rank < layers->n_ranks; rank++)
    space_out(&g_array_index(sweeper.places[rank], Place, 0), sweeper.places[rank]->len, runs);
  for (guint i = 0; i < ORDERING_SWEEPS + SPACING_SWEEPS; i++)
    sweep(&sweeper, i % 2 == 0, i < ORDERING_SWEEPS);
  arrays_free(sweeper.places, layers->n_ranks);
  arrays_free(sweeper.links, layers->n_ranks);
}
