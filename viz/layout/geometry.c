/* Slots arrive with a rank and a place across the page. Wires are added between adjacent ranks, and
 * only then is each rank given its height, since a wire that goes far across needs more room to
 * bend. Wires bend only between ranks, so none passes through a box. */
#include "viz/layout/geometry.h"

#include <math.h>
#include <stdlib.h>

#include "viz/layout/layout_worker.h"

enum { MIN_BEND_HEIGHT = 14, MAX_BEND_HEIGHT = 110, REGION_FOOT = 8 };

/* A rank's band of the page. From the top: room for the wires to bend, the titles of the regions
 * that begin here, the ports, the boxes, and the feet of the regions that end here. */
typedef struct {
  gdouble height, widest_bend;
  guint n_titles, n_feet;
  gdouble bend_top, bend_bottom, top;
} Band;

typedef struct {
  guint top_rank, bottom_rank;
  guint n_titles, n_feet; /* its own, and those of the regions inside it on the same ranks */
  gdouble left, right;
} Extent;

typedef struct {
  Scene *scene;
  Layers *layers;
  Band *bands;
  Extent *extents; /* for each region */
} Page;

/* Across */

static void include(Extent *outer, const Extent *inner) {
  if (inner->top_rank >= outer->top_rank)
    outer->n_titles =
        MAX(inner->n_titles + 1, inner->top_rank > outer->top_rank ? 0 : outer->n_titles);
  if (inner->bottom_rank <= outer->bottom_rank)
    outer->n_feet =
        MAX(inner->n_feet + 1, inner->bottom_rank < outer->bottom_rank ? 0 : outer->n_feet);
  outer->top_rank = MAX(outer->top_rank, inner->top_rank);
  outer->bottom_rank = MIN(outer->bottom_rank, inner->bottom_rank);
  outer->left = MIN(outer->left, inner->left - CLUSTER_MARGIN);
  outer->right = MAX(outer->right, inner->right + CLUSTER_MARGIN);
}

/* The last extent is the whole page's. */
static Extent *extent_of(const Page *page, guint region) {
  return &page->extents[MIN(region, page->scene->n_regions)];
}

static void find_extents(Page *page) {
  const Scene *scene = page->scene;
  for (guint i = 0; i <= scene->n_regions; i++)
    page->extents[i] = (Extent){.bottom_rank = G_MAXUINT, .left = INFINITY, .right = -INFINITY};
  for (guint i = 0; i < page->layers->n_slots; i++) {
    const Slot *slot = &page->layers->slots[i];
    Extent own = {
        slot->rank, slot->rank, 0, 0, slot->x - slot->width / 2, slot->x + slot->width / 2};
    include(extent_of(page, slot->region), &own);
  }
  for (guint i = scene->n_regions; i-- > 0;)
    include(extent_of(page, scene->regions[i].parent), &page->extents[i]);
}

/* Whole pixels keep lines and text sharp at natural size. */
static void place_across(Page *page) {
  find_extents(page);
  gdouble left = extent_of(page, NO_INDEX)->left;
  for (guint i = 0; i < page->layers->n_slots; i++)
    page->layers->slots[i].x = round(page->layers->slots[i].x - left);
  find_extents(page);
  page->scene->width = ceil(extent_of(page, NO_INDEX)->right);
  for (guint i = 0; i < page->scene->n_boxes; i++) {
    Rect *rect = &page->scene->boxes[i].rect;
    rect->x = page->layers->slots[page->layers->slot_of[i]].x - floor(rect->width / 2);
  }
}

/* Wires */

static int compare_starts(const void *first, const void *second) {
  const Wire *a = first, *b = second;
  return (a->from.x > b->from.x) - (a->from.x < b->from.x);
}

static gdouble room_for(const Wire *wire) {
  return port_width(&(Port){wire->source, wire->key});
}

/* In the order that the wires arrive, so that none cross, and straight down where there is room. */
static void spread_ports(Wire *wires, guint count, Rect box) {
  qsort(wires, count, sizeof *wires, compare_starts);
  gdouble inset = floor(box.width / (2 * count + 2)), limit = box.x + MAX(BOX_PADDING + 4, inset);
  for (guint i = 0; i < count; i++) {
    wires[i].to.x = MAX(MIN(wires[i].from.x, box.x + box.width - inset), limit);
    limit = wires[i].to.x + room_for(&wires[i]);
  }
  limit = box.x + box.width;
  for (guint i = count; i-- > 0;)
    limit = wires[i].to.x = MIN(wires[i].to.x, limit - room_for(&wires[i]));
}

static void add_wire(Page *page, guint from, guint to, const Port *port, const guint *arriving) {
  const Slot *slots = page->layers->slots;
  page->scene->wires[page->scene->n_wires++] =
      (Wire){.from.x = slots[from].x,
             .to.x = slots[to].x,
             .source = slots[from].box,
             .user = port != NULL ? slots[to].box : NO_INDEX,
             .previous = layers_is_passage(page->layers, from) ? arriving[from] : NO_INDEX,
             .key = port != NULL ? port->key : "",
             .node = port != NULL ? port->node : TRACE_NONE};
}

/* Returns the rank that each wire ends at. */
static guint *add_wires(Page *page) {
  Scene *scene = page->scene;
  const Layers *layers = page->layers;
  guint count = layers->n_slots - scene->n_boxes;
  for (guint i = 0; i < scene->n_boxes; i++)
    count += scene->boxes[i].n_ports;
  scene->wires = arena_array(scene->arena, Wire, count);
  guint *ranks = g_new(guint, count);
  g_autofree guint *arriving = g_new(guint, layers->n_slots);
  for (guint slot = 0; slot < layers->n_slots; slot++) {
    guint user = layers->slots[slot].box, first = arriving[slot] = scene->n_wires;
    const Box *box = &scene->boxes[user];
    if (layers_is_passage(layers, slot)) {
      add_wire(page, slot - 1, slot, NULL, arriving);
    } else if (box->n_ports > 0) {
      for (const Port *port = box->ports; port < box->ports + box->n_ports; port++)
        add_wire(page, layers_feeder(layers, port->source, user), slot, port, arriving);
      spread_ports(&scene->wires[first], box->n_ports, box->rect);
    }
    for (guint i = first; i < scene->n_wires; i++)
      ranks[i] = layers->slots[slot].rank;
  }
  return ranks;
}

/* A box with one wire need not send it from its middle, if it can then go straight down. */
static void straighten_wires(Scene *scene) {
  g_autofree guint *n_leaving = g_new0(guint, scene->n_boxes);
  for (const Wire *wire = scene->wires; wire < scene->wires + scene->n_wires; wire++)
    n_leaving[wire->source] += wire->previous == NO_INDEX;
  for (Wire *wire = scene->wires; wire < scene->wires + scene->n_wires; wire++) {
    gdouble leeway = scene->boxes[wire->source].rect.width / 2 - 2 * BOX_PADDING;
    if (wire->previous == NO_INDEX && n_leaving[wire->source] == 1 &&
        fabs(wire->to.x - wire->from.x) < leeway)
      wire->from.x = wire->to.x;
  }
}

/* Down */

static Band *band_of_box(const Page *page, guint box) {
  return &page->bands[page->layers->slots[page->layers->slot_of[box]].rank];
}

static void size_bands(Page *page, const guint *wire_ranks) {
  const Scene *scene = page->scene;
  for (guint i = 0; i < scene->n_boxes; i++)
    band_of_box(page, i)->height = MAX(band_of_box(page, i)->height, scene->boxes[i].rect.height);
  for (guint i = 0; i < scene->n_wires; i++) {
    Band *band = &page->bands[wire_ranks[i]];
    band->widest_bend = MAX(band->widest_bend, fabs(scene->wires[i].to.x - scene->wires[i].from.x));
  }
  for (const Extent *extent = page->extents; extent < page->extents + scene->n_regions; extent++) {
    Band *top = &page->bands[extent->top_rank], *bottom = &page->bands[extent->bottom_rank];
    top->n_titles = MAX(top->n_titles, extent->n_titles);
    bottom->n_feet = MAX(bottom->n_feet, extent->n_feet);
  }
}

/* Wires that go far across get more height, or they would run together. */
static void stack_bands(Page *page) {
  gdouble y = -MIN_BEND_HEIGHT;
  for (guint rank = page->layers->n_ranks; rank-- > 0;) {
    Band *band = &page->bands[rank];
    band->bend_top = y;
    band->bend_bottom = y + MIN(MIN_BEND_HEIGHT + round(band->widest_bend / 14), MAX_BEND_HEIGHT);
    band->top = band->bend_bottom + band->n_titles * REGION_TITLE_HEIGHT + PORT_HEIGHT;
    y = band->top + band->height + band->n_feet * REGION_FOOT;
  }
  page->scene->height = y + CLUSTER_MARGIN;
}

static void place_wire(const Page *page, Wire *wire, const Band *band) {
  Rect source = page->scene->boxes[wire->source].rect;
  wire->from.y = wire->previous == NO_INDEX ? source.y + source.height
                                            : page->scene->wires[wire->previous].to.y;
  wire->to.y = band->top;
  wire->bend_top = band->bend_top;
  wire->bend_bottom = band->bend_bottom;
}

static Rect region_rect(const Page *page, const Extent *extent) {
  const Band *first = &page->bands[extent->top_rank], *last = &page->bands[extent->bottom_rank];
  gdouble top = first->top - PORT_HEIGHT - (extent->n_titles - 0.5) * REGION_TITLE_HEIGHT;
  gdouble bottom = last->top + last->height + extent->n_feet * REGION_FOOT;
  return (Rect){floor(extent->left), top, ceil(extent->right - extent->left), bottom - top};
}

void geometry_place(Scene *scene, Layers *layers) {
  g_autofree Band *bands = g_new0(Band, layers->n_ranks);
  g_autofree Extent *extents = g_new(Extent, scene->n_regions + 1);
  Page page = {scene, layers, bands, extents};
  place_across(&page);
  g_autofree guint *wire_ranks = add_wires(&page);
  straighten_wires(scene);
  size_bands(&page, wire_ranks);
  stack_bands(&page);
  for (guint i = 0; i < scene->n_boxes; i++)
    scene->boxes[i].rect.y = band_of_box(&page, i)->top;
  for (guint i = 0; i < scene->n_wires; i++)
    place_wire(&page, &scene->wires[i], &bands[wire_ranks[i]]);
  for (guint i = 0; i < scene->n_regions; i++)
    scene->regions[i].rect = region_rect(&page, &extents[i]);
}
