/* The inputs that once broke a reader. */
#include "core/base/file.h"
#include "tests/fuzz/readers.h"
#include "tests/support/test.h"

static guint replay_folder(const FuzzedReader *reader) {
  g_autofree char *corpus = test_source_path("tests/fuzz/corpus");
  g_autofree char *path = g_build_filename(corpus, reader->name, NULL);
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  guint count = 0;
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL; count++) {
    g_autofree char *file = g_build_filename(path, name, NULL);
    g_autoptr(GBytes) bytes = file_read(file, NULL);
    g_test_message("%s", file);
    reader->read(bytes);
  }
  return count;
}

TEST("/fuzz/every-reader-survives-its-corpus") {
  for (const FuzzedReader *reader = fuzzed_readers; reader->name != NULL; reader++)
    g_assert_cmpuint(replay_folder(reader), >, 0);
}
