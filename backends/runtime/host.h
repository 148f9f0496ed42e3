/* Runs kernels that have been compiled for this processor, by whichever compiler. */
#pragma once

#include "backends/codegen/code.h"
#include "backends/runtime/profiler.h"
#include "core/program/backend.h"

/* One share of a kernel's thread axis. `buffers` goes by slot and `variables` by position, in the
 * program that its Code was made of; `scratch` has the Code's `scratch_bytes`, for this call alone.
 */
typedef void (*HostEntry)(gpointer const *buffers, const gint64 *variables, gint64 thread,
                          gpointer scratch);

/* A kernel's entry is exported under its Code's name with this in front. */
#define HOST_ENTRY_PREFIX "enter_"

/* Loaded machine code. */
typedef struct {
  gpointer handle;
  HostEntry (*find)(gpointer handle, const char *symbol, GError **error);
  GDestroyNotify unload;
} HostLibrary;

/* What runs one kernel. */
typedef struct {
  const char *name; /* of its Code */
  Launch launch;
  gsize scratch_bytes;
  GArray *slots, *variables; /* a LoneKernel's; NULL if the Code is of the program itself */
} HostKernel;

/* From a HostKernel, or a Code, for each kernel. They take `library` even if they fail. */
gpointer host_executable_of(const Program *program, const HostKernel *kernels, HostLibrary library,
                            const BuildOptions *options, GError **error);
gpointer host_executable_new(const Program *program, const GPtrArray *codes, HostLibrary library,
                             const BuildOptions *options, GError **error);

/* These fit the Backend interface. */
gboolean host_check(const Target *target, GError **error);
gboolean host_run(gpointer executable, Memory *memory, gdouble *milliseconds, GError **error);
void host_free(gpointer executable);

/* Its later runs are sampled. `profiler` outlives it. */
void host_sample_with(gpointer executable, Profiler *profiler);

/* How many float32 lanes one of the target's vector registers holds. */
guint host_vector_lanes(const Target *target);
