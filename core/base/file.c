#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/error.h"

GResource *data_get_resource(void);

static gboolean fail_on(const char *path, const char *action, int code, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  return fail(error, ERROR_INPUT, "%s: cannot %s: %s", name, action, g_strerror(code));
}

/* Both return 0 or an errno. */
static int read_all(int descriptor, GString *contents) {
  char block[64 * 1024];
  while (contents->len <= MAX_FILE_BYTES) {
    gssize count = read(descriptor, block, sizeof block);
    if (count == 0)
      return 0;
    if (count > 0)
      g_string_append_len(contents, block, count);
    else if (errno != EINTR)
      return errno;
  }
  return EFBIG;
}

static int write_all(int descriptor, GBytes *contents) {
  gsize left = 0;
  const char *data = g_bytes_get_data(contents, &left);
  while (left > 0) {
    gssize count = write(descriptor, data, left);
    if (count < 0 && errno != EINTR)
      return errno;
    data += MAX(count, 0);
    left -= (gsize)MAX(count, 0);
  }
  return 0;
}

GBytes *file_read(const char *path, GError **error) {
  int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    fail_on(path, "read", errno, error);
    return NULL;
  }
  g_autoptr(GString) contents = g_string_new(NULL);
  struct stat status;
  gboolean too_large = fstat(descriptor, &status) == 0 && (guint64)status.st_size > MAX_FILE_BYTES;
  int code = too_large ? EFBIG : read_all(descriptor, contents);
  close(descriptor);
  if (code != 0) {
    fail_on(path, "read", code, error);
    return NULL;
  }
  return g_string_free_to_bytes(g_steal_pointer(&contents));
}

static int write_in_place(const char *path, GBytes *contents) {
  int descriptor = open(path, O_WRONLY | O_CLOEXEC);
  if (descriptor < 0)
    return errno;
  int code = write_all(descriptor, contents);
  close(descriptor);
  return code;
}

/* `existing` is what `path` was, or NULL. */
static int replace(const char *path, const struct stat *existing, GBytes *contents) {
  if (existing != NULL && access(path, W_OK) != 0)
    return errno;
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *temporary = g_build_filename(folder, ".uopviz-XXXXXX", NULL);
  int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return errno;
  if (existing != NULL)
    fchmod(descriptor, existing->st_mode & 0777);
  int code = write_all(descriptor, contents);
  /* Syncing matters only if a power cut could cost an earlier file. */
  if (code == 0 && existing != NULL && fsync(descriptor) != 0)
    code = errno;
  if (close(descriptor) != 0 && code == 0)
    code = errno;
  if (code == 0 && g_rename(temporary, path) != 0)
    code = errno;
  if (code != 0)
    g_unlink(temporary);
  return code;
}

/* Holds back Ctrl+C, which would leave the temporary file behind. */
static int replace_uninterrupted(const char *path, const struct stat *existing, GBytes *contents) {
  sigset_t held;
  sigset_t previous;
  sigemptyset(&held);
  sigaddset(&held, SIGINT);
  sigaddset(&held, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &held, &previous);
  int code = replace(path, existing, contents);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return code;
}

static int write_file(const char *path, GBytes *contents) {
  struct stat status;
  if (stat(path, &status) != 0)
    return replace_uninterrupted(path, NULL, contents);
  if (!S_ISREG(status.st_mode))
    return write_in_place(path, contents);
  /* A symbolic link stays one. */
  g_autofree char *real = realpath(path, NULL);
  return real == NULL ? errno : replace_uninterrupted(real, &status, contents);
}

gboolean file_write(const char *path, GBytes *contents, GError **error) {
  gboolean to_stdout = g_str_equal(path, "-");
  int code = to_stdout ? write_all(STDOUT_FILENO, contents) : write_file(path, contents);
  /* A reader such as `head` has seen all that it wants. */
  if (code == 0 || (to_stdout && code == EPIPE))
    return TRUE;
  return fail_on(to_stdout ? "standard output" : path, "write", code, error);
}

GBytes *data_file_read(const char *path) {
  g_autofree char *full = g_strconcat("/org/uopviz/", path, NULL);
  return g_resource_lookup_data(data_get_resource(), full, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GStrv data_folder_list(const char *path) {
  g_autofree char *full = g_strconcat("/org/uopviz/", path, NULL);
  GStrv names =
      g_resource_enumerate_children(data_get_resource(), full, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  if (names == NULL)
    return g_new0(char *, 1);
  qsort(names, g_strv_length(names), sizeof *names, compare_names);
  return names;
}
