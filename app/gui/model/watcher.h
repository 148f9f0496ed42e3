/* Says when another program has written one of some files. */
#pragma once

#include <glib.h>

typedef struct Watcher Watcher;
typedef void FileChanged(gpointer owner, const char *path);

Watcher *watcher_new(gpointer owner, FileChanged *changed);
void watcher_free(Watcher *watcher);

/* The file need not exist yet. Adding it again does nothing. */
void watcher_add(Watcher *watcher, const char *path);

/* Around a write of our own, which is then not reported. `path` is NULL if it failed. */
void watcher_begin_write(Watcher *watcher);
void watcher_end_write(Watcher *watcher, const char *path);
