/* Compile workers for the whole application. Each job borrows one, so that a long bisection never
 * holds up a recompile, and the next job finds it warm. Safe from any thread. */
#pragma once

#include "app/commands/command.h"

typedef struct WorkerPool WorkerPool;

WorkerPool *worker_pool_new(void);
WorkerPool *worker_pool_ref(WorkerPool *pool);
void worker_pool_unref(WorkerPool *pool);

/* Held by work that times kernels, so that two timings do not slow each other. */
GMutex *worker_pool_stopwatch(WorkerPool *pool);

/* The time-out and the search's settings of every call. Set them before any work starts. */
void worker_pool_set_terms(WorkerPool *pool, const Call *terms);

/* A call on those terms, which must be returned. The work that follows an edit has a worker of its
 * own, which remembers the versions before it and outlives short work that is cancelled. */
Call worker_pool_borrow(WorkerPool *pool, GCancellable *cancellable, gboolean follows_edit);
/* May block, while a spare worker exits. */
void worker_pool_return(WorkerPool *pool, const Call *call);
