#include "tests/support/sandbox.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

#include "core/base/file.h"
#include "tests/support/test.h"

Sandbox *sandbox_new(void) {
  Sandbox *sandbox = g_new0(Sandbox, 1);
  sandbox->folder = g_dir_make_tmp("uopviz-test-XXXXXX", NULL);
  g_assert_nonnull(sandbox->folder);
  return sandbox;
}

static void remove_tree(const char *path) {
  g_autoptr(GDir) folder =
      g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    remove_tree(child);
  }
  g_remove(path);
}

void sandbox_free(Sandbox *sandbox) {
  remove_tree(sandbox->folder);
  g_free(sandbox->folder);
  g_free(sandbox->out);
  g_free(sandbox->err);
  g_free(sandbox);
}

char *sandbox_path(const Sandbox *sandbox, const char *name) {
  return g_build_filename(sandbox->folder, name, NULL);
}

void sandbox_write_bytes(const Sandbox *sandbox, const char *name, GBytes *bytes) {
  g_autofree char *path = sandbox_path(sandbox, name);
  g_autoptr(GError) error = NULL;
  file_write(path, bytes, &error);
  g_assert_no_error(error);
}

void sandbox_write(const Sandbox *sandbox, const char *name, const char *text) {
  g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
  sandbox_write_bytes(sandbox, name, bytes);
}

GBytes *sandbox_read(const Sandbox *sandbox, const char *name) {
  g_autofree char *path = sandbox_path(sandbox, name);
  g_autoptr(GError) error = NULL;
  char *data = NULL;
  gsize size = 0;
  g_file_get_contents(path, &data, &size, &error);
  g_assert_no_error(error);
  return g_bytes_new_take(data, size);
}

static GStrv users_environment(void) {
  g_autofree char *programs = g_path_get_dirname(test_program());
  g_autofree char *path = g_strconcat(programs, ":", g_getenv("PATH"), NULL);
  GStrv environment = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);
  environment = g_environ_setenv(environment, "G_DEBUG", "fatal-criticals", TRUE);
  return g_environ_unsetenv(g_environ_unsetenv(environment, "DISPLAY"), "WAYLAND_DISPLAY");
}

void sandbox_run(Sandbox *sandbox, int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *command = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_auto(GStrv) environment = users_environment();
  g_autoptr(GError) error = NULL;
  int wait_status = 0;
  g_clear_pointer(&sandbox->out, g_free);
  g_clear_pointer(&sandbox->err, g_free);
  g_spawn_sync(sandbox->folder, (char *[]){"/bin/sh", "-c", command, NULL}, environment,
               G_SPAWN_DEFAULT, NULL, NULL, &sandbox->out, &sandbox->err, &wait_status, &error);
  g_assert_no_error(error);
  /* A sanitizer exits with 1, which many tests expect, and a pipe or a worker hides even that. */
  if (strstr(sandbox->err, "Sanitizer") != NULL ||
      strstr(sandbox->err, ": runtime error: ") != NULL)
    g_error("`%s` failed under a sanitizer:\n%s", command, sandbox->err);
  if (!WIFEXITED(wait_status) || WEXITSTATUS(wait_status) != status)
    g_error("`%s` ended with wait status %#x, not exit status %d:\n%s%s", command, wait_status,
            status, sandbox->out, sandbox->err);
}

JsonObject *sandbox_json(const Sandbox *sandbox) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JsonNode) root = json_from_string(sandbox->out, &error);
  g_assert_no_error(error);
  return json_node_dup_object(root);
}
