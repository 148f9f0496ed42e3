/* A table from places to cells that keeps its order of insertion and empties at once. It is
 * consulted for every element that is evaluated, which GHashTable's boxed keys are too slow for. */
#pragma once

#include "core/eval/cell.h"

typedef struct {
  guint64 key;
  gint64 position;
} Place;

typedef struct {
  Place place;
  Cell cell;
} CellEntry;

/* All zeros is an empty one. */
typedef struct {
  CellEntry *entries;
  gsize count, capacity;
  struct CellBucket *buckets;
  guint32 generation;
} CellMap;

/* Scrambles `value` into `seed`. */
static inline guint64 hash_mix(guint64 seed, guint64 value) {
  guint64 bits = (seed * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) ^ (value + 1);
  bits = (bits ^ (bits >> 31)) * G_GUINT64_CONSTANT(0xd6e8feb86659fd93);
  bits = (bits ^ (bits >> 32)) * G_GUINT64_CONSTANT(0xd6e8feb86659fd93);
  return bits ^ (bits >> 32);
}

/* NULL if there is none. Valid until the next change. */
const Cell *cell_map_find(const CellMap *map, Place place);
void cell_map_set(CellMap *map, Place place, Cell cell);
void cell_map_empty(CellMap *map);
/* Frees what it holds. */
void cell_map_clear(CellMap *map);
