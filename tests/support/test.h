/* Declares a GLib test where it is written:
 *
 *   TEST("/ir/bounds/add") {
 *     g_assert_cmpint(...);
 *   }
 */
#pragma once

#include <glib.h>

#define TEST(path) TEST_NAMED(path, G_PASTE(test_on_line_, __LINE__))
#define TEST_NAMED(path, name)                                            \
  static void name(void);                                                 \
  __attribute__((constructor)) static void G_PASTE(enlist_, name)(void) { \
    test_enlist(path, name);                                              \
  }                                                                       \
  static void name(void)

void test_enlist(const char *path, GTestFunc function);
/* For a constructor that finds its tests as it runs. `path` and `data` must last. */
void test_enlist_with_data(const char *path, GTestDataFunc function, gconstpointer data);

/* Property tests draw from this. The seed is fixed unless UOPVIZ_TEST_SEED is set. */
GRand *test_random(void);
/* `usual`, times UOPVIZ_TEST_SCALE for a long run. */
guint test_rounds(guint usual);

/* The built uopviz. */
const char *test_program(void);
/* A path under the source tree. Free it. */
char *test_source_path(const char *relative);

#define assert_contains(text, part) test_assert_contains(text, part, __FILE__, __LINE__)
void test_assert_contains(const char *text, const char *part, const char *file, int line);
