/* Has a run of tinygrad save its trace and its profile, and reads them back.
 *
 * A negative VIZ records all that VIZ=1 does and starts no viewer, in every release from 0.12.
 * tinygrad writes to the temporary folder, so TMPDIR keeps its files private. That is enough for
 * any command. In one whose Python also reads PYTHONPATH, sitecustomize.py does the rest. */
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/lines.h"
#include "core/tinygrad/import/tinygrad.h"

#define TRACE_PREFIX "rewrites.pkl"
#define PROFILE_PREFIX "profile.pkl"

GResource *hook_get_resource(void);

static void set(GStrv *environment, const char *name, const char *value) {
  *environment = g_environ_setenv(*environment, name, value, TRUE);
}

static gboolean install_hook(const char *folder, GStrv *environment, GError **error) {
  g_autofree char *home = g_build_filename(folder, "python", NULL);
  g_autofree char *path = g_build_filename(home, "sitecustomize.py", NULL);
  g_autoptr(GBytes) hook =
      g_resource_lookup_data(hook_get_resource(), "/org/uopviz/tinygrad/sitecustomize.py", 0, NULL);
  const char *usual = g_environ_getenv(*environment, "PYTHONPATH");
  g_autofree char *search =
      g_strjoin(":", home, usual != NULL && *usual != '\0' ? usual : NULL, NULL);
  set(environment, "PYTHONPATH", search);
  g_mkdir(home, 0700);
  return file_write(path, hook, error);
}

gboolean tinygrad_prepare_run(const char *folder, GStrv *environment, GError **error) {
  set(environment, "VIZ", "-1");
  set(environment, "PROFILE", "1");
  set(environment, "TRACK_MATCH_STATS", "2");
  /* Kernels that other processes lower are not recorded. VIZ makes 0 the default. */
  if (g_environ_getenv(*environment, "PARALLEL") != NULL)
    set(environment, "PARALLEL", "0");
  set(environment, "UOPVIZ_USUAL_TMPDIR", g_get_tmp_dir());
  set(environment, "TMPDIR", folder);
  return install_hook(folder, environment, error);
}

/* Collecting */

static goffset size_of(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  GStatBuf status;
  return g_stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/* The name of the largest trace, or NULL. */
static char *find_trace(const char *folder, guint *count) {
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  char *largest = NULL;
  for (const char *name; files != NULL && (name = g_dir_read_name(files)) != NULL;) {
    if (!g_str_has_prefix(name, TRACE_PREFIX) || size_of(folder, name) < 0)
      continue;
    ++*count;
    if (largest == NULL || size_of(folder, name) > size_of(folder, largest)) {
      g_free(largest);
      largest = g_strdup(name);
    }
  }
  return largest;
}

static const char *why_no_trace(const char *folder) {
  if (size_of(folder, "imported") >= 0)
    return "imported tinygrad but saved no trace: it compiled nothing, was killed, or left the "
           "work to a process that outlived it";
  if (size_of(folder, "started") >= 0)
    return "never imported tinygrad, so there is no trace";
  return "left no trace: it did not use tinygrad, or did so with another VIZ or TMPDIR than it was "
         "given";
}

static GBytes *read_in(const char *folder, const char *name, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return file_read(path, error);
}

/* A trace is of use without its profile. */
static char *add_profile(Trace *trace, const char *name, const char *folder, const char *ending) {
  g_autofree char *file = g_strconcat(PROFILE_PREFIX, ending, NULL);
  g_autoptr(GBytes) bytes = read_in(folder, file, NULL);
  g_autoptr(GError) error = NULL;
  char *warning = NULL;
  if (bytes == NULL)
    return g_strdup_printf("%s: it saved no profile, so there are no times", name);
  if (!tinygrad_add_profile(trace, name, bytes, &warning, &error))
    return g_strdup_printf("%s; so there are no times", error->message);
  if (warning == NULL && size_of(folder, "started") < 0)
    return g_strdup_printf("%s: it replaced or ignored PYTHONPATH, so kernels are timed only on "
                           "devices that time them; set that before uopviz instead",
                           name);
  return warning;
}

Trace *tinygrad_collect_run(const char *name, const char *folder, char **warning, GError **error) {
  guint count = 0;
  g_autofree char *file = find_trace(folder, &count);
  if (file == NULL) {
    fail(error, ERROR_INPUT, "%s", why_no_trace(folder));
    return NULL;
  }
  g_autoptr(GBytes) bytes = read_in(folder, file, error);
  Trace *trace = bytes != NULL ? tinygrad_read_trusted(name, bytes, warning, error) : NULL;
  if (trace == NULL) {
    g_prefix_error(error, "left no usable trace: ");
    return NULL;
  }
  lines_add(warning, add_profile(trace, name, folder, file + strlen(TRACE_PREFIX)));
  if (count > 1)
    lines_add(warning, g_strdup_printf("%s: %u processes used tinygrad, and this is only the one "
                                       "that compiled the most",
                                       name, count));
  return trace;
}
