#include "tests/support/test.h"

#include <string.h>

typedef struct {
  const char *path;
  GTestFunc function; /* or NULL, and then these: */
  GTestDataFunc data_function;
  gconstpointer data;
} Enlisted;

/* Constructors run before g_test_init() may be called, so tests wait here. */
static GArray *enlisted;

static void enlist(Enlisted test) {
  if (enlisted == NULL)
    enlisted = g_array_new(FALSE, FALSE, sizeof(Enlisted));
  g_array_append_val(enlisted, test);
}

void test_enlist(const char *path, GTestFunc function) {
  enlist((Enlisted){path, function});
}

void test_enlist_with_data(const char *path, GTestDataFunc function, gconstpointer data) {
  enlist((Enlisted){path, .data_function = function, .data = data});
}

static guint number_from_environment(const char *name, guint fallback) {
  const char *text = g_getenv(name);
  return text == NULL ? fallback : (guint)g_ascii_strtoull(text, NULL, 10);
}

GRand *test_random(void) {
  return g_rand_new_with_seed(number_from_environment("UOPVIZ_TEST_SEED", 1));
}

guint test_rounds(guint usual) {
  return usual * number_from_environment("UOPVIZ_TEST_SCALE", 1);
}

const char *test_program(void) {
  return BUILD_ROOT "/app/uopviz";
}

char *test_source_path(const char *relative) {
  return g_build_filename(SOURCE_ROOT, relative, NULL);
}

void test_assert_contains(const char *text, const char *part, const char *file, int line) {
  if (text != NULL && strstr(text, part) != NULL)
    return;
  g_autofree char *message =
      g_strdup_printf("expected \"%s\" in:\n%s", part, text != NULL ? text : "NULL");
  g_assertion_message(G_LOG_DOMAIN, file, line, "assert_contains", message);
}

static void skip(void) {
  g_test_skip("listed in UOPVIZ_TEST_SKIP");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const char *list = g_getenv("UOPVIZ_TEST_SKIP");
  g_auto(GStrv) skipped = g_strsplit(list != NULL ? list : "", ":", -1);
  for (guint i = 0; enlisted != NULL && i < enlisted->len; i++) {
    const Enlisted *test = &g_array_index(enlisted, Enlisted, i);
    if (g_strv_contains((const char *const *)skipped, test->path))
      g_test_add_func(test->path, skip);
    else if (test->function != NULL)
      g_test_add_func(test->path, test->function);
    else
      g_test_add_data_func(test->path, test->data, test->data_function);
  }
  return g_test_run();
}
