#include "core/base/id_map.h"

#include "tests/support/test.h"

TEST("/base/id-map/agrees-with-an-array") {
  enum { N_KEYS = 5000, SPACING = 65536 };
  guint32 expected[N_KEYS];
  memset(expected, 0xff, sizeof expected);
  g_autoptr(IdMap) map = id_map_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint32 value = 0; value < 2 * N_KEYS; value++) {
    guint32 key = g_rand_int(random) % N_KEYS;
    gboolean overwrites = g_rand_boolean(random), is_new = expected[key] == ID_NONE;
    if (overwrites)
      id_map_set(map, key * SPACING, value);
    else
      g_assert_cmpint(id_map_add(map, key * SPACING, value), ==, is_new);
    if (overwrites || is_new)
      expected[key] = value;
  }
  for (guint32 key = 0; key < N_KEYS; key++)
    g_assert_cmpuint(id_map_get(map, key * SPACING), ==, expected[key]);
  g_assert_false(id_map_has(map, ID_NONE));
}
