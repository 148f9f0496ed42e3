#include "core/base/cache.h"

#include "tests/support/test.h"

static void count_free(gpointer count) {
  ++*(guint *)count;
}

TEST("/base/cache/drops-what-has-gone-unused-for-longest") {
  enum { BYTES = 10000 };
  g_autoptr(Cache) cache = cache_new();
  g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  guint freed[3] = {0};
  /* The same letters, cut at another place each time. */
  for (guint i = 0; i < G_N_ELEMENTS(freed); i++) {
    g_autoptr(GBytes) first = g_bytes_new("abc", i);
    g_autoptr(GBytes) second = g_bytes_new(&"abc"[i], 3 - i);
    g_ptr_array_add(keys, cache_key_new("kind", first, second));
    g_assert_null(cache_find(cache, keys->pdata[i]));
    cache_add(cache, keys->pdata[i], &freed[i], count_free, BYTES);
  }
  g_assert_true(cache_find(cache, keys->pdata[0]) == &freed[0]);
  cache_trim(cache, (gsize)3 * BYTES);
  g_assert_null(cache_find(cache, keys->pdata[1]));
  g_assert_cmpmem(freed, sizeof freed, ((guint[]){0, 1, 0}), sizeof freed);
  cache_trim(cache, 0);
  g_assert_cmpmem(freed, sizeof freed, ((guint[]){1, 1, 1}), sizeof freed);
}
