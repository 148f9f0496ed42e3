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

/* NULL if there is none. Valid until the next change. */
const Cell *cell_map_find(const CellMap *map, Place place);
void cell_map_set(CellMap *map, Place place, Cell cell);
void cell_map_empty(CellMap *map);
/* Frees what it holds. */
void cell_map_clear(CellMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellMap, cell_map_clear)
