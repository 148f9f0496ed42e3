#include "core/eval/cell_map.h"

#include "core/base/hash.h"

enum { FIRST_CAPACITY = 16, BUCKETS_PER_ENTRY = 2 };

/* A bucket of an older generation is free. */
typedef struct CellBucket {
  guint32 generation, entry;
} Bucket;

static Bucket *bucket_for(const CellMap *map, Place place) {
  gsize mask = map->capacity * BUCKETS_PER_ENTRY - 1;
  for (gsize at = hash_scramble(place.key, (guint64)place.position) & mask;; at = (at + 1) & mask) {
    Bucket *bucket = &map->buckets[at];
    if (bucket->generation != map->generation)
      return bucket;
    const Place *held = &map->entries[bucket->entry].place;
    if (held->key == place.key && held->position == place.position)
      return bucket;
  }
}

static void rebuild_buckets(CellMap *map) {
  g_free(map->buckets);
  map->buckets = g_new0(Bucket, map->capacity * BUCKETS_PER_ENTRY);
  map->generation = 1;
  for (gsize i = 0; i < map->count; i++)
    *bucket_for(map, map->entries[i].place) = (Bucket){map->generation, (guint32)i};
}

const Cell *cell_map_find(const CellMap *map, Place place) {
  if (map->count == 0)
    return NULL;
  const Bucket *bucket = bucket_for(map, place);
  return bucket->generation == map->generation ? &map->entries[bucket->entry].cell : NULL;
}

void cell_map_set(CellMap *map, Place place, Cell cell) {
  if (map->count == map->capacity) {
    map->capacity = MAX(FIRST_CAPACITY, 2 * map->capacity);
    map->entries = g_renew(CellEntry, map->entries, map->capacity);
    rebuild_buckets(map);
  }
  Bucket *bucket = bucket_for(map, place);
  if (bucket->generation != map->generation)
    *bucket = (Bucket){map->generation, (guint32)map->count++};
  map->entries[bucket->entry] = (CellEntry){place, cell};
}

void cell_map_empty(CellMap *map) {
  if (map->count == 0)
    return;
  map->count = 0;
  if (++map->generation == 0)
    rebuild_buckets(map);
}

void cell_map_clear(CellMap *map) {
  g_free(map->entries);
  g_free(map->buckets);
  *map = (CellMap){0};
}
