/* A map from ids to 32-bit values, for walks that touch a few of millions of nodes.
 *
 * It is open addressed and at most half full, so a search always ends at an empty slot. Walks are
 * frequent enough for GHashTable's calls to show in a profile. Nothing is ever removed. */
#pragma once

#include <glib.h>

/* The value of a key that is absent. It cannot itself be set as a key. */
#define ID_NONE G_MAXUINT32

typedef struct IdMap IdMap;

IdMap *id_map_new(void);
void id_map_free(IdMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IdMap, id_map_free)

guint32 id_map_get(const IdMap *map, guint32 key);
void id_map_set(IdMap *map, guint32 key, guint32 value);
/* Sets a key only if it is absent, and says whether it was. */
gboolean id_map_add(IdMap *map, guint32 key, guint32 value);

static inline gboolean id_map_has(const IdMap *map, guint32 key) {
  return id_map_get(map, key) != ID_NONE;
}
