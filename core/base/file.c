#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.h"

enum { MAX_LINKS = 40 };

GResource *data_get_resource(void);

static gboolean fail_on(const char *path, const char *action, const char *cause, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  return fail(error, ERROR_INPUT, "%s: cannot %s: %s", name, action, cause);
}

/* Returns 0 or an errno. g_file_get_contents() cannot stop at a limit, so an endless pipe or device
 * would take all of the machine's memory. `room` is a first guess, and a NUL follows the data. */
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

GBytes *file_read(const char *path, GError **error) {
  int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    fail_on(path, "read", g_strerror(errno), error);
    return NULL;
  }
  struct stat status;
  gsize expected = fstat(descriptor, &status) == 0 ? (gsize)status.st_size : 0;
  GBytes *contents = NULL;
  int code = expected > MAX_FILE_BYTES ? EFBIG : read_all(descriptor, expected + BUFSIZ, &contents);
  close(descriptor);
  g_autofree char *name = g_filename_display_name(path);
  if (code == ENOMEM)
    fail(error, ERROR_MEMORY, "%s: cannot read: ran out of memory", name);
  else if (code != 0)
    fail_on(path, "read", code == EFBIG ? "the limit is 4 GiB" : g_strerror(code), error);
  return contents;
}

/* Returns 0 or an errno. */
static int write_stream(FILE *stream, GBytes *contents) {
  gsize size = g_bytes_get_size(contents);
  gboolean whole = size == 0 || fwrite(g_bytes_get_data(contents, NULL), size, 1, stream) == 1;
  return whole && fflush(stream) == 0 ? 0 : errno;
}

static gboolean write_in_place(const char *path, GBytes *contents, GError **error) {
  FILE *stream = fopen(path, "we");
  int code = stream != NULL ? write_stream(stream, contents) : errno;
  if (stream != NULL)
    fclose(stream);
  return code == 0 || fail_on(path, "write", g_strerror(code), error);
}

/* GLib writes a file beside `target` and renames it. Ctrl+C would leave that file behind, so it is
 * held back. */
static gboolean replace(const char *path, const char *target, int mode, GBytes *contents,
                        GError **error) {
  sigset_t held, previous;
  sigemptyset(&held);
  sigaddset(&held, SIGINT);
  sigaddset(&held, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &held, &previous);
  g_autoptr(GError) cause = NULL;
  g_file_set_contents_full(
      target, g_bytes_get_data(contents, NULL), (gssize)g_bytes_get_size(contents),
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, &cause);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (cause == NULL)
    return TRUE;
  /* The message names the temporary file before it gives the reason. */
  const char *reason = g_strrstr(cause->message, ": ");
  return fail_on(path, "write", reason != NULL ? reason + 2 : cause->message, error);
}

gboolean file_write(const char *path, GBytes *contents, GError **error) {
  if (g_str_equal(path, "-")) {
    int code = write_stream(stdout, contents);
    /* A reader such as `head` has seen all that it wants. */
    return code == 0 || code == EPIPE ||
           fail_on("standard output", "write", g_strerror(code), error);
  }
  struct stat status;
  if (stat(path, &status) != 0)
    return replace(path, path, 0666, contents, error);
  if (!S_ISREG(status.st_mode))
    return write_in_place(path, contents, error);
  /* A symbolic link stays one, and the permissions stay whatever the umask. */
  g_autofree char *real = realpath(path, NULL);
  if (real == NULL || access(real, W_OK) != 0)
    return fail_on(path, "write", g_strerror(errno), error);
  gboolean written = replace(path, real, (int)(status.st_mode & 0777), contents, error);
  if (written)
    chmod(real, status.st_mode & 0777);
  return written;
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
