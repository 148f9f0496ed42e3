#include "core/base/file.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/spelling.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static gboolean write_text(const char *path, const char *text, GError **error) {
  g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
  return file_write(path, bytes, error);
}

static void assert_holds(const Sandbox *sandbox, const char *name, const char *text) {
  g_autoptr(GBytes) bytes = sandbox_read(sandbox, name);
  g_assert_cmpstr(g_bytes_get_data(bytes, NULL), ==, text);
}

TEST("/base/file/a-failed-write-keeps-the-old-file-and-leaves-no-other") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autofree char *path = sandbox_path(sandbox, "kept");
  sandbox_write(sandbox, "kept", "old");
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
  g_autoptr(GError) error = NULL;
  gboolean written = write_text(path, "more than the disk holds", &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  g_assert_false(written);
  assert_contains(error->message, "kept: cannot write");
  assert_holds(sandbox, "kept", "old");
  sandbox_run(sandbox, 0, "ls -A");
  g_assert_cmpstr(sandbox->out, ==, "kept\n");
}

TEST("/base/file/replacing-keeps-links-and-permissions") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "echo old > real && chmod 662 real && ln -s real link");
  g_autofree char *path = sandbox_path(sandbox, "link");
  g_assert_true(write_text(path, "new", NULL));
  assert_holds(sandbox, "real", "new");
  sandbox_run(sandbox, 0, "test -L link && stat -c %%a real");
  g_assert_cmpstr(sandbox->out, ==, "662\n");
}

TEST("/base/file/reading-names-the-file-and-the-cause") {
  g_autoptr(GError) error = NULL;
  g_assert_null(file_read(g_get_tmp_dir(), &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_INPUT);
  assert_contains(error->message, g_get_tmp_dir());
  assert_contains(error->message, "directory");
}

TEST("/base/spelling/suggests-only-what-is-close") {
  const char *const known[] = {"sum", "softmax", "reshape"};
  const char *const cases[][2] = {
      {"summ", "sum"}, {"SoftMax", "softmax"}, {"rehsape", "reshape"}, {"conv", NULL}, {"x", NULL}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    Spelling spelling = {.typed = cases[i][0]};
    for (gsize k = 0; k < G_N_ELEMENTS(known); k++)
      spelling_offer(&spelling, known[k]);
    g_assert_cmpstr(spelling.best, ==, cases[i][1]);
  }
}
