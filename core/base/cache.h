/* Work that was done before, found by all the bytes that decided it. For one thread.
 *
 * Nothing is dropped but by cache_trim(), so what is found may be used until then. */
#pragma once

#include <glib.h>

typedef struct Cache Cache;

Cache *cache_new(void);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

/* The two parts as one key. `kind` keeps the users of a cache apart. */
GBytes *cache_key_new(const char *kind, GBytes *first, GBytes *second);
/* A table by such keys, which it owns. */
GHashTable *cache_table_new(GDestroyNotify free_value);

/* NULL if it is absent. */
gpointer cache_find(Cache *cache, GBytes *key);
/* Takes `value`, which holds about `bytes` of memory. The key must be absent. */
void cache_add(Cache *cache, GBytes *key, gpointer value, GDestroyNotify free_value, gsize bytes);

/* Drops what has gone unused for longest, until the keys and the values fit in `bytes`. */
void cache_trim(Cache *cache, gsize bytes);
