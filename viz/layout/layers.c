#include "viz/layout/layers.h"

#include "viz/scene/loops.h"

enum { UNRANKED = G_MININT, PASSAGE_WIDTH = 2 };

/* Ranking */

static void raise_sources(const Box *box, int rank, int *ranks, const gboolean *is_fixed) {
  for (guint i = 0; i < box->n_ports; i++)
    if (!is_fixed[box->ports[i].source])
      ranks[box->ports[i].source] = MAX(ranks[box->ports[i].source], rank + 1);
}

static int rank_under_sources(const Box *box, const int *ranks) {
  int rank = G_MAXINT;
  for (guint i = 0; i < box->n_ports; i++)
    if (ranks[box->ports[i].source] != UNRANKED)
      rank = MIN(rank, ranks[box->ports[i].source] - 1);
  return rank == G_MAXINT ? UNRANKED : rank;
}

/* What the last box uses sits just above its highest user, so a change far up moves nothing below
 * it. Other users hang just under their sources, and have their own sources just above them. */
static int *rank_boxes(const Scene *scene) {
  guint count = scene->n_boxes;
  int *ranks = g_new(int, count);
  g_autofree gboolean *is_fixed = g_new0(gboolean, count);
  for (guint i = 0; i < count; i++)
    ranks[i] = i + 1 == count ? 0 : UNRANKED;
  for (guint i = count; i-- > 0;)
    if (ranks[i] != UNRANKED)
      raise_sources(&scene->boxes[i], ranks[i], ranks, is_fixed);
  for (guint i = 0; i < count; i++) {
    if (ranks[i] == UNRANKED)
      ranks[i] = rank_under_sources(&scene->boxes[i], ranks);
    is_fixed[i] = ranks[i] != UNRANKED;
  }
  for (guint i = count; i-- > 0;) {
    if (ranks[i] == UNRANKED)
      ranks[i] = 0;
    raise_sources(&scene->boxes[i], ranks[i], ranks, is_fixed);
  }
  return ranks;
}

/* Slots */

/* How far a box's value travels. */
typedef struct {
  guint n_passages, region;
} Reach;

static Reach *find_reaches(const Scene *scene, const int *ranks) {
  Reach *reaches = g_new(Reach, scene->n_boxes);
  for (guint user = 0; user < scene->n_boxes; user++) {
    const Box *box = &scene->boxes[user];
    reaches[user] = (Reach){0, box->region};
    for (guint i = 0; i < box->n_ports; i++) {
      Reach *reach = &reaches[box->ports[i].source];
      guint n_passages = (guint)(ranks[box->ports[i].source] - ranks[user] - 1);
      reach->n_passages = MAX(reach->n_passages, n_passages);
      if (n_passages > 0)
        reach->region = common_region(scene, reach->region, box->region);
    }
  }
  return reaches;
}

/* A region is never narrower than its title, because its last box keeps that much room. */
static void make_room_for_titles(Layers *layers, const Scene *scene) {
  g_autofree gboolean *has_room = g_new0(gboolean, scene->n_regions);
  for (guint i = scene->n_boxes; i-- > 0;) {
    Slot *slot = &layers->slots[layers->slot_of[i]];
    for (guint at = slot->region; at != NO_INDEX && !has_room[at]; at = scene->regions[at].parent) {
      slot->width = MAX(slot->width, region_title_width(&scene->regions[at]));
      has_room[at] = TRUE;
    }
  }
}

static void add_slots(Layers *layers, const Scene *scene, guint box, guint rank, Reach reach) {
  layers->slot_of[box] = layers->n_slots;
  layers->slots[layers->n_slots++] =
      (Slot){box, rank, scene->boxes[box].region, scene->boxes[box].rect.width};
  for (guint i = 1; i <= reach.n_passages; i++)
    layers->slots[layers->n_slots++] = (Slot){box, rank - i, reach.region, PASSAGE_WIDTH};
  layers->n_ranks = MAX(layers->n_ranks, rank + 1);
}

Layers *layers_new(const Scene *scene, guint max_slots) {
  g_autofree int *ranks = rank_boxes(scene);
  return layers_with_ranks(scene, ranks, max_slots);
}

Layers *layers_with_ranks(const Scene *scene, const int *ranks, guint max_slots) {
  g_autofree Reach *reaches = find_reaches(scene, ranks);
  guint64 n_slots = 0;
  int lowest = 0;
  for (guint i = 0; i < scene->n_boxes; i++) {
    n_slots += 1 + reaches[i].n_passages;
    lowest = MIN(lowest, ranks[i]);
  }
  if (n_slots > max_slots)
    return NULL;
  Layers *layers = g_new0(Layers, 1);
  layers->slots = g_new(Slot, n_slots);
  layers->slot_of = g_new(guint, scene->n_boxes);
  for (guint i = 0; i < scene->n_boxes; i++)
    add_slots(layers, scene, i, (guint)(ranks[i] - lowest), reaches[i]);
  make_room_for_titles(layers, scene);
  return layers;
}

void layers_free(Layers *layers) {
  g_free(layers->slots);
  g_free(layers->slot_of);
  g_free(layers);
}
