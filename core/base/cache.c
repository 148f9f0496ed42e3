#include "core/base/cache.h"

#include <string.h>

#include "core/base/hash.h"

typedef struct {
  GList link;
  GBytes *key;
  gpointer value;
  GDestroyNotify free_value;
  gsize bytes;
} Entry;

struct Cache {
  GHashTable *entries;
  GQueue by_use; /* the latest first */
  gsize bytes;
};

GBytes *cache_key_new(const char *kind, GBytes *first, GBytes *second) {
  GString *key = g_string_new(NULL);
  g_string_printf(key, "%s %zu ", kind, g_bytes_get_size(first));
  g_string_append_len(key, g_bytes_get_data(first, NULL), (gssize)g_bytes_get_size(first));
  g_string_append_len(key, g_bytes_get_data(second, NULL), (gssize)g_bytes_get_size(second));
  return g_string_free_to_bytes(key);
}

/* Keys are long, and GLib's hash takes a byte at a time. */
static guint hash_key(gconstpointer key) {
  gsize size = 0;
  const char *data = g_bytes_get_data((GBytes *)key, &size);
  guint64 hash = size, word = 0;
  gsize at = 0;
  for (; at + sizeof word <= size; at += sizeof word) {
    memcpy(&word, data + at, sizeof word);
    hash = hash_add(hash, word);
  }
  for (; at < size; at++)
    hash = hash_add(hash, (guchar)data[at]);
  return (guint)hash;
}

GHashTable *cache_table_new(GDestroyNotify free_value) {
  return g_hash_table_new_full(hash_key, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_value);
}

static void entry_free(gpointer data) {
  Entry *entry = data;
  entry->free_value(entry->value);
  g_free(entry);
}

Cache *cache_new(void) {
  Cache *cache = g_new0(Cache, 1);
  cache->entries = cache_table_new(entry_free);
  return cache;
}

void cache_free(Cache *cache) {
  g_hash_table_unref(cache->entries);
  g_free(cache);
}

gpointer cache_find(Cache *cache, GBytes *key) {
  Entry *entry = g_hash_table_lookup(cache->entries, key);
  if (entry == NULL)
    return NULL;
  g_queue_unlink(&cache->by_use, &entry->link);
  g_queue_push_head_link(&cache->by_use, &entry->link);
  return entry->value;
}

void cache_add(Cache *cache, GBytes *key, gpointer value, GDestroyNotify free_value, gsize bytes) {
  Entry *entry = g_new(Entry, 1);
  *entry = (Entry){{entry}, key, value, free_value, bytes + sizeof *entry + g_bytes_get_size(key)};
  gboolean was_absent = g_hash_table_insert(cache->entries, g_bytes_ref(key), entry);
  g_assert(was_absent);
  g_queue_push_head_link(&cache->by_use, &entry->link);
  cache->bytes += entry->bytes;
}

void cache_trim(Cache *cache, gsize bytes) {
  while (cache->bytes > bytes) {
    const Entry *oldest = g_queue_pop_tail_link(&cache->by_use)->data;
    cache->bytes -= oldest->bytes;
    g_hash_table_remove(cache->entries, oldest->key);
  }
}
