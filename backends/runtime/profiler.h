/* Finds where kernels on this processor spend their time, by interrupting their threads with a
 * timer. It needs no privileges. A process has one profiler at a time. */
#pragma once

#include "backends/runtime/heat.h"

/* An instruction in memory. The assembler writes these, so every field is a whole word. */
typedef struct {
  guint64 address;
  guint64 line;         /* in the kernel's Heat */
  guint64 starts_block; /* a jump may lead here */
} SampleSite;

typedef struct Profiler Profiler;

Profiler *profiler_new(guint n_kernels);
/* Every other thread that entered it must have ended. */
void profiler_free(Profiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiler, profiler_free)

/* The kernel's samples go to `heat`. `sites` has `count` instructions in order, and one more whose
 * address is where they end. */
void profiler_watch(Profiler *profiler, guint kernel, const SampleSite *sites, guint count,
                    Heat *heat);

/* A worker of the thread pool calls these around a kernel. `frame` is that of the caller. */
void profiler_enter(Profiler *profiler, guint worker, guint kernel, gconstpointer frame);
void profiler_leave(Profiler *profiler, guint worker);

/* The samples so far that fell in a kernel. */
guint profiler_count(const Profiler *profiler);
