#include "tests/tinygrad/traces.h"

#include "core/tinygrad/import/tinygrad.h"
#include "tests/support/test.h"

static char *path_of(const char *name) {
  g_autofree char *relative = g_strdup_printf("tests/tinygrad/traces/%s.pkl.gz", name);
  return test_source_path(relative);
}

char *recorded_path(const char *name) {
  g_autofree char *path = path_of(name);
  return g_shell_quote(path);
}

Trace *recorded_trace(const char *name) {
  g_autofree char *path = path_of(name), *warning = NULL;
  g_autoptr(GError) error = NULL;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &error);
  g_assert_no_error(error);
  g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
  Trace *trace = tinygrad_read(name, bytes, NULL, &warning, &error);
  g_assert_no_error(error);
  return trace;
}
