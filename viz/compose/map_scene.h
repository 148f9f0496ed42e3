/* The picture of a kernel map. In place of nodes it has *items*, which number the map's boxes, then
 * its wires, then its repeats. A folded repeat shows its first turn only. */
#pragma once

#include "core/debug/map/map.h"
#include "core/trace/profile.h"
#include "viz/scene/scene.h"

typedef enum { ITEM_BOX, ITEM_WIRE, ITEM_REPEAT, ITEM_NONE } ItemKind;

typedef struct {
  ItemKind kind;
  guint32 index; /* among those of its kind */
} MapItem;

TraceId map_item_id(const KernelMap *map, MapItem item);
MapItem map_item_of(const KernelMap *map, TraceId id);

/* `totals` is from profile_kernel_totals(). NULL if the kernel has no time. */
const KernelTotals *totals_of_kernel(const GArray *totals, guint32 kernel);

/* `opened` lists the repeats (guint32) that are unfolded. */
Scene *scene_of_map(const KernelMap *map, const GArray *totals, const GArray *opened);
