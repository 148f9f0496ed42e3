/* Threads that share out a range of work items, with a delay of microseconds: between the kernels
 * of a program they spin rather than sleep. */
#pragma once

#include <glib.h>

typedef struct ThreadPool ThreadPool;

enum { MAX_THREADS = 1024 };

/* Does the items from `first` up to `end`. `worker` is below the pool's size, and no two calls that
 * run at once have the same. */
typedef void (*ThreadTask)(gpointer data, gint64 first, gint64 end, guint worker);

/* How many threads a request stands for; 0 asks for one on each processor that may be used. */
guint thread_count(guint requested);

/* The caller counts as one of the threads. If the system grants fewer, the pool makes do. */
ThreadPool *thread_pool_new(guint threads);
void thread_pool_free(ThreadPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThreadPool, thread_pool_free)

/* Returns when all `count` items are done. */
void thread_pool_run(ThreadPool *pool, ThreadTask task, gpointer data, gint64 count);
