/* The event for a write of our own may come before or after that write is known to have ended. So
 * events wait while one is under way, and a file that is still as we left it is not reported. */
#include "app/gui/model/watcher.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <stdlib.h>

#include "core/base/file.h"

struct Watcher {
  gpointer owner;
  FileChanged *changed;
  GPtrArray *watches;
  guint n_writes;
};

typedef struct {
  Watcher *watcher;
  char *path;
  GFileMonitor *monitor;
  char *own_stamp; /* after our last write, or NULL */
  gboolean is_due;
} Watch;

/* NULL if the file is missing. */
static char *stamp_of(const char *path) {
  GStatBuf status;
  if (g_stat(path, &status) != 0)
    return NULL;
  return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                         (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void report_if_due(Watch *watch) {
  if (!watch->is_due || watch->watcher->n_writes > 0)
    return;
  watch->is_due = FALSE;
  g_autofree char *stamp = stamp_of(watch->path);
  if (stamp != NULL && g_strcmp0(stamp, watch->own_stamp) != 0)
    watch->watcher->changed(watch->watcher->owner, watch->path);
}

static void on_event(Watch *watch, GFile *file, GFile *other, GFileMonitorEvent event) {
  watch->is_due |= event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT;
  report_if_due(watch);
}

static void watch_free(gpointer data) {
  Watch *watch = data;
  g_signal_handlers_disconnect_by_data(watch->monitor, watch);
  g_file_monitor_cancel(watch->monitor);
  g_object_unref(watch->monitor);
  g_free(watch->path);
  g_free(watch->own_stamp);
  g_free(watch);
}

Watcher *watcher_new(gpointer owner, FileChanged *changed) {
  Watcher watcher = {owner, changed, g_ptr_array_new_with_free_func(watch_free)};
  return g_memdup2(&watcher, sizeof watcher);
}

void watcher_free(Watcher *watcher) {
  g_ptr_array_unref(watcher->watches);
  g_free(watcher);
}

void watcher_add(Watcher *watcher, const char *path) {
  for (guint i = 0; i < watcher->watches->len; i++)
    if (g_str_equal(((Watch *)watcher->watches->pdata[i])->path, path))
      return;
  /* A monitor does not follow a link. */
  g_autofree char *target = realpath(path, NULL);
  g_autoptr(GFile) file = g_file_new_for_path(target != NULL ? target : path);
  GFileMonitor *monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (monitor == NULL)
    return;
  Watch *watch = g_new(Watch, 1);
  *watch = (Watch){watcher, g_strdup(path), monitor};
  g_signal_connect_swapped(monitor, "changed", G_CALLBACK(on_event), watch);
  g_ptr_array_add(watcher->watches, watch);
}

void watcher_begin_write(Watcher *watcher) {
  watcher->n_writes++;
}

void watcher_end_write(Watcher *watcher, const char *path) {
  watcher->n_writes--;
  for (guint i = 0; i < watcher->watches->len; i++) {
    Watch *watch = watcher->watches->pdata[i];
    if (path != NULL && file_overwrites(path, watch->path)) {
      g_free(watch->own_stamp);
      watch->own_stamp = stamp_of(watch->path);
    }
    report_if_due(watch);
  }
}
