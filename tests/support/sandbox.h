/* A temporary folder, and the built uopviz run in it as a user would. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct {
  char *folder;
  char *out, *err; /* of the last run */
} Sandbox;

Sandbox *sandbox_new(void);
/* Removes the folder and its files. */
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

char *sandbox_path(const Sandbox *sandbox, const char *name);
void sandbox_write(const Sandbox *sandbox, const char *name, const char *text);
void sandbox_write_bytes(const Sandbox *sandbox, const char *name, GBytes *bytes);
/* The data is followed by a NUL. */
GBytes *sandbox_read(const Sandbox *sandbox, const char *name);

/* Runs a shell command, with `uopviz` on its path and no display. Fails the test unless it exits
 * with `status`, and no sanitizer complains. */
void sandbox_run(Sandbox *sandbox, int status, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The last run's standard output. */
JsonObject *sandbox_json(const Sandbox *sandbox);
