/* A list of independent tasks, each of a millisecond or so, that threads take in order. */
#pragma once

#include <glib.h>

/* How many processors this process may use. */
guint processor_count(void);

typedef struct Tasks Tasks;

/* Starts on `items`, which must not change, with at most `threads` new threads. NULL if there is
 * nothing to do, or if the system grants no thread. */
Tasks *tasks_start(const GPtrArray *items, GFunc task, gpointer data, guint threads);
/* Helps with the tasks that are left, and waits for the others. */
void tasks_finish(Tasks *tasks);

/* Does them all, on every processor. A single task starts no thread. */
void tasks_run(const GPtrArray *items, GFunc task, gpointer data);
