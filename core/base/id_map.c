#include "core/base/id_map.h"

#include <string.h>

enum { INITIAL_BITS = 7 };

typedef struct {
  guint32 key, value;
} Slot;

struct IdMap {
  Slot *slots;
  guint bits;
  gsize used;
};

static gsize capacity(const IdMap *map) {
  return (gsize)1 << map->bits;
}

static void allocate(IdMap *map, guint bits) {
  map->bits = bits;
  map->slots = memset(g_new(Slot, capacity(map)), 0xff, capacity(map) * sizeof(Slot));
}

IdMap *id_map_new(void) {
  IdMap *map = g_new0(IdMap, 1);
  allocate(map, INITIAL_BITS);
  return map;
}

void id_map_free(IdMap *map) {
  g_free(map->slots);
  g_free(map);
}

/* The key's slot, or the empty one where it belongs. */
static Slot *find_slot(const IdMap *map, guint32 key) {
  gsize at = (key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) >> (64 - map->bits);
  while (map->slots[at].key != key && map->slots[at].key != ID_NONE)
    at = (at + 1) & (capacity(map) - 1);
  return &map->slots[at];
}

static void grow(IdMap *map) {
  g_autofree Slot *old = map->slots;
  gsize count = capacity(map);
  allocate(map, map->bits + 2);
  for (gsize i = 0; i < count; i++)
    if (old[i].key != ID_NONE)
      *find_slot(map, old[i].key) = old[i];
}

guint32 id_map_get(const IdMap *map, guint32 key) {
  return find_slot(map, key)->value;
}

static void fill(IdMap *map, Slot *slot, Slot entry) {
  map->used += slot->key == ID_NONE;
  *slot = entry;
  if (map->used * 2 > capacity(map))
    grow(map);
}

void id_map_set(IdMap *map, guint32 key, guint32 value) {
  fill(map, find_slot(map, key), (Slot){key, value});
}

gboolean id_map_add(IdMap *map, guint32 key, guint32 value) {
  Slot *slot = find_slot(map, key);
  if (slot->value != ID_NONE)
    return FALSE;
  fill(map, slot, (Slot){key, value});
  return TRUE;
}
