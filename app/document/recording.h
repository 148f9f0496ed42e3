/* Runs a user's command, and takes the trace that its compiler makes. */
#pragma once

#include "app/document/jobs.h"

/* The words as a shell would take them, to name the run by. Free it. */
char *recording_name(const char *const *command);

/* Blocks until the command ends. Its output goes to standard error, and its working directory is
 * ours. A command that fails but leaves a trace adds to `warning`.
 *
 * With a cancellable in `call`, it gets no input, its last line of output is the progress, and a
 * failure quotes its last lines. Nothing that it started outlives it, and cancelling kills it.
 * Without one it shares our terminal, where Ctrl+C ends it and its trace is still taken. */
Trace *recording_run(const char *const *command, const Call *call, char **warning, GError **error);
