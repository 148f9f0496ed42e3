#include "viz/layout/layout.h"

#include "core/base/error.h"
#include "viz/layout/geometry.h"
#include "viz/layout/pack_ranks.h"
#include "viz/layout/quick_layout.h"

/* Graphviz takes about a second over the first number, and grows quadratically. */
enum { MAX_GRAPHVIZ_SLOTS = 1500, MAX_SLOTS = 150000 };

/* How much each kind of link wants to be vertical. A long wire should run straight. */
enum { WEIGHT_PLAIN = 2, WEIGHT_PASSING = 8, WEIGHT_BRANCH = 1 };

static void add_link(GArray *links, guint lower, guint upper, guint weight) {
  LayoutLink link = {lower, upper, weight};
  g_array_append_val(links, link);
}

/* Graphviz would rank each unconnected part from the bottom, so one extra slot holds together the
 * boxes that nothing uses and that stand level with the last. */
static void tie_parts(const Scene *scene, const Layers *layers, GArray *slots, GArray *links) {
  g_autofree gboolean *is_used = g_new0(gboolean, layers->n_slots);
  for (guint i = 0; i < links->len; i++)
    is_used[g_array_index(links, LayoutLink, i).upper] = TRUE;
  guint level = layers->slots[layers->slot_of[scene->n_boxes - 1]].rank;
  for (guint i = 0; i < layers->n_slots; i++)
    if (!is_used[i] && layers->slots[i].rank == level)
      add_link(links, slots->len, i, WEIGHT_BRANCH);
  LayoutSlot tie = {1, NO_INDEX};
  g_array_append_val(slots, tie);
}

static void link_slots(const Scene *scene, const Layers *layers, GArray *links) {
  for (guint slot = 0; slot < layers->n_slots; slot++) {
    guint user = layers->slots[slot].box;
    if (layers_is_passage(layers, slot)) {
      add_link(links, slot, slot - 1,
               layers_is_passage(layers, slot - 1) ? WEIGHT_PASSING : WEIGHT_BRANCH);
      continue;
    }
    for (guint i = 0; i < scene->boxes[user].n_ports; i++) {
      guint feeder = layers_feeder(layers, scene->boxes[user].ports[i].source, user);
      add_link(links, slot, feeder,
               layers_is_passage(layers, feeder) ? WEIGHT_BRANCH : WEIGHT_PLAIN);
    }
  }
}

static GVariant *fixed_array(const char *type, GArray *array) {
  return g_variant_new_fixed_array(G_VARIANT_TYPE(type), array->data, array->len,
                                   g_array_get_element_size(array));
}

static GVariant *make_request(const Scene *scene, const Layers *layers) {
  g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(LayoutSlot));
  g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(LayoutLink));
  for (guint i = 0; i < scene->n_regions; i++)
    g_array_append_val(parents, scene->regions[i].parent);
  for (guint i = 0; i < layers->n_slots; i++) {
    LayoutSlot slot = {(guint32)layers->slots[i].width, layers->slots[i].region};
    g_array_append_val(slots, slot);
  }
  link_slots(scene, layers, links);
  tie_parts(scene, layers, slots, links);
  return g_variant_new(LAYOUT_REQUEST_FORMAT, fixed_array("u", parents), fixed_array("(uu)", slots),
                       fixed_array("(uuu)", links));
}

static gboolean ask_graphviz(const Scene *scene, Layers *layers, Worker *worker,
                             const WorkerCall *call, GError **error) {
  g_autoptr(GVariant) reply = worker_call(worker, make_request(scene, layers), call, error);
  if (reply == NULL)
    return FALSE;
  gsize count = 0;
  const gdouble *centres = g_variant_get_fixed_array(reply, &count, sizeof *centres);
  if (count < layers->n_slots)
    return fail(error, ERROR_RUN, "the layout is incomplete");
  for (guint i = 0; i < layers->n_slots; i++)
    layers->slots[i].x = centres[i];
  return TRUE;
}

void layout_scene_plainly(Scene *scene) {
  scene->n_regions = 0;
  for (guint i = 0; i < scene->n_boxes; i++)
    scene->boxes[i].region = NO_INDEX;
  g_autoptr(Layers) layers = layers_new(scene, G_MAXUINT);
  g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(LayoutLink));
  link_slots(scene, layers, links);
  quick_layout(layers, (const LayoutLink *)(gpointer)links->data, links->len);
  geometry_place(scene, layers);
}

void layout_scene_in_ranks(Scene *scene, const int *ranks) {
  g_autoptr(Layers) layers = layers_with_ranks(scene, ranks, G_MAXUINT);
  g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(LayoutLink));
  link_slots(scene, layers, links);
  pack_ranks(layers, (const LayoutLink *)(gpointer)links->data, links->len);
  geometry_place(scene, layers);
}

gboolean layout_scene(Scene *scene, Worker *worker, const WorkerCall *call, GError **error) {
  g_autoptr(Layers) layers = layers_new(scene, MAX_SLOTS);
  if (layers == NULL)
    return fail(error, ERROR_TIMEOUT, "the graph has too many long edges");
  if (layers->n_slots > MAX_GRAPHVIZ_SLOTS) {
    layout_scene_plainly(scene);
    return TRUE;
  }
  if (!ask_graphviz(scene, layers, worker, call, error))
    return FALSE;
  geometry_place(scene, layers);
  return TRUE;
}
