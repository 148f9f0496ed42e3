/* Ranks are placed from the top. Each is sorted by the mean position of what its slots are linked
 * to above, which keeps wires from crossing, and is then packed about the middle. */
#include "viz/layout/pack_ranks.h"

enum { BOX_GAP = 22, PASSAGE_GAP = 7 };

typedef struct {
  Slot *slot;
  gboolean is_passage;
  const LayoutLink *links; /* upwards */
  guint n_links;
  gdouble pull;
} Member;

static int compare_members(gconstpointer first, gconstpointer second, gpointer unused) {
  const Member *a = first, *b = second;
  if (a->slot->rank != b->slot->rank)
    return a->slot->rank < b->slot->rank ? 1 : -1;
  return (a->pull > b->pull) - (a->pull < b->pull);
}

static gdouble gap_between(const Member *left, const Member *right) {
  return left->is_passage && right->is_passage   ? PASSAGE_GAP
         : left->is_passage || right->is_passage ? 2 * PASSAGE_GAP
                                                 : BOX_GAP;
}

static void pack_rank(const Layers *layers, Member *members, guint count) {
  for (Member *member = members; member < members + count; member++)
    for (guint i = 0; i < member->n_links; i++)
      member->pull += layers->slots[member->links[i].upper].x / member->n_links;
  g_qsort_with_data(members, (gint)count, sizeof *members, compare_members, NULL);
  gdouble end = 0;
  for (guint i = 0; i < count; i++) {
    end += (i > 0 ? gap_between(&members[i - 1], &members[i]) : 0) + members[i].slot->width;
    members[i].slot->x = end - members[i].slot->width / 2;
  }
  for (guint i = 0; i < count; i++)
    members[i].slot->x -= end / 2;
}

void pack_ranks(Layers *layers, const LayoutLink *links, guint n_links) {
  g_autofree Member *members = g_new0(Member, layers->n_slots);
  for (guint i = 0, link = 0; i < layers->n_slots; i++) {
    members[i] = (Member){&layers->slots[i], layers_is_passage(layers, i)};
    for (; link < n_links && links[link].lower == i; link++)
      if (members[i].n_links++ == 0)
        members[i].links = &links[link];
  }
  g_qsort_with_data(members, (gint)layers->n_slots, sizeof *members, compare_members, NULL);
  for (guint first = 0, end = 0; first < layers->n_slots; first = end) {
    while (end < layers->n_slots && members[end].slot->rank == members[first].slot->rank)
      end++;
    pack_rank(layers, &members[first], end - first);
  }
}
