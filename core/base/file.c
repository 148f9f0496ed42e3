#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/error.h"

enum { MAX_LINKS = 40 };

GResource *data_get_resource(void);

static gboolean fail_on(const char *path, const char *action, int code, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  if (code == ENOMEM)
    return fail(error, ERROR_MEMORY, "%s: cannot %s: ran out of memory", name, action);
  return fail(error, ERROR_INPUT, "%s: cannot %s: %s", name, action, g_strerror(code));
}

/* Both return 0 or an errno. A file too large for memory must not end the window, so this does not
 * grow a GString. `room` is a first guess, and a NUL follows the data. */
static int read_all(int descriptor, gsize room, GBytes **contents) {
  g_autofree char *data = NULL;
  for (gsize size = 0; size <= MAX_FILE_BYTES;) {
    if (data == NULL || size == room) {
      room = MAX(room, 2 * size);
      char *grown = g_try_realloc(data, room + 1);
      if (grown == NULL)
        return ENOMEM;
      data = grown;
    }
    gssize count = read(descriptor, data + size, room - size);
    if (count < 0 && errno != EINTR)
      return errno;
    size += (gsize)MAX(count, 0);
    if (count == 0) {
      data[size] = '\0';
      *contents = g_bytes_new_take(g_steal_pointer(&data), size);
      return 0;
    }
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
  struct stat status;
  gsize expected = fstat(descriptor, &status) == 0 ? (gsize)status.st_size : 0;
  GBytes *contents = NULL;
  int code = expected > MAX_FILE_BYTES ? EFBIG : read_all(descriptor, expected + BUFSIZ, &contents);
  close(descriptor);
  if (code != 0)
    fail_on(path, "read", code, error);
  return contents;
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

/* Where a file would be made for `path`, at which there is none yet, or only a dangling link. */
static char *place_of_new_file(const char *path) {
  g_autofree char *place = g_strdup(path);
  for (guint links = 0;; links++) {
    g_autofree char *folder = g_path_get_dirname(place);
    g_autofree char *target = links < MAX_LINKS ? g_file_read_link(place, NULL) : NULL;
    if (target == NULL) {
      g_autofree char *real = realpath(folder, NULL);
      const char *slash = strrchr(place, '/');
      return g_build_filename(real != NULL ? real : folder, slash != NULL ? slash + 1 : place,
                              NULL);
    }
    g_free(place);
    place = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
  }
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

static gboolean identify(const char *path, int standard, struct stat *status) {
  return (g_str_equal(path, "-") ? fstat(standard, status) : stat(path, status)) == 0;
}

static gboolean is_one_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

gboolean file_overwrites(const char *output, const char *input) {
  struct stat written, source;
  return identify(output, STDOUT_FILENO, &written) && identify(input, STDIN_FILENO, &source) &&
         S_ISREG(source.st_mode) && is_one_file(&written, &source);
}

gboolean file_outputs_collide(const char *a, const char *b) {
  struct stat first, second;
  if (identify(a, STDOUT_FILENO, &first) && identify(b, STDOUT_FILENO, &second))
    return is_one_file(&first, &second) && !S_ISCHR(first.st_mode);
  g_autofree char *first_place = place_of_new_file(a);
  g_autofree char *second_place = place_of_new_file(b);
  return g_str_equal(first_place, second_place);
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
