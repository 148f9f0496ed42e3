#include "backends/runtime/host.h"

#include <stdlib.h>

#include "backends/runtime/clock.h"
#include "backends/runtime/thread_pool.h"
#include "core/base/error.h"

typedef struct {
  HostEntry entry;
  Launch launch;
  gint64 count; /* of its thread axis, in the current run */
} HostKernel;

typedef struct {
  const Program *program;
  HostLibrary library;
  HostKernel *kernels;
  ThreadPool *pool;
  GPtrArray *scratch; /* by worker */
  gdouble *kernel_ms; /* or NULL */
  Profiler *profiler; /* or NULL */
} HostExecutable;

typedef struct {
  HostEntry entry;
  gpointer *buffers;
  const gint64 *variables;
  gpointer *scratch;
  Profiler *profiler;
  guint kernel;
} Call;

gboolean host_check(const Target *target, GError **error) {
  return !target->has_work_groups ||
         fail(
             error, ERROR_UNAVAILABLE,
             "it takes only CPU targets, and %s has work-groups; --backend interp takes any target",
             target->name);
}

guint host_vector_lanes(const Target *target) {
  return CLAMP(target->vector_bytes / (guint)sizeof(float), 4, MAX_PIECE_LANES);
}

static gboolean add_scratch(HostExecutable *host, guint threads, gsize bytes, GError **error) {
  for (guint i = 0; i < threads; i++) {
    gpointer scratch =
        (guint64)bytes * threads <= MAX_ARRAY_BYTES ? vector_memory_new(bytes) : NULL;
    if (scratch == NULL)
      return fail(error, ERROR_RUN, "there is not enough scratch memory for %u threads", threads);
    g_ptr_array_add(host->scratch, scratch);
  }
  return TRUE;
}

static gboolean load(HostExecutable *host, const GPtrArray *codes, const BuildOptions *options,
                     GError **error) {
  host->kernel_ms = options->kernel_ms;
  gsize scratch_bytes = 0;
  guint threads = 1;
  for (guint i = 0; i < codes->len; i++) {
    const Code *code = g_ptr_array_index(codes, i);
    g_autofree char *symbol = g_strconcat(HOST_ENTRY_PREFIX, code->name, NULL);
    host->kernels[i].entry = host->library.find(host->library.handle, symbol, error);
    host->kernels[i].launch = code->launch;
    if (host->kernels[i].entry == NULL)
      return FALSE;
    scratch_bytes = MAX(scratch_bytes, code->scratch_bytes);
    if (code->launch.global[0] != NULL)
      threads = thread_count(options->threads);
  }
  host->pool = thread_pool_new(threads);
  return add_scratch(host, threads, scratch_bytes, error);
}

gpointer host_executable_new(const Program *program, const GPtrArray *codes, HostLibrary library,
                             const BuildOptions *options, GError **error) {
  HostExecutable *host = g_new(HostExecutable, 1);
  *host = (HostExecutable){program, library, g_new0(HostKernel, codes->len),
                           .scratch = g_ptr_array_new_with_free_func(free)};
  if (!load(host, codes, options, error))
    g_clear_pointer(&host, host_free);
  return host;
}

void host_free(gpointer executable) {
  HostExecutable *host = executable;
  thread_pool_free(host->pool);
  host->library.unload(host->library.handle);
  g_ptr_array_unref(host->scratch);
  g_free(host->kernels);
  g_free(host);
}

void host_sample_with(gpointer executable, Profiler *profiler) {
  ((HostExecutable *)executable)->profiler = profiler;
}

static void call_entry(gpointer data, gint64 first, gint64 end, guint worker) {
  const Call *call = data;
  for (gint64 thread = first; thread < end; thread++)
    call->entry(call->buffers, call->variables, thread, call->scratch[worker]);
}

static void call_entry_sampled(gpointer data, gint64 first, gint64 end, guint worker) {
  const Call *call = data;
  profiler_enter(call->profiler, worker, call->kernel, __builtin_frame_address(0));
  call_entry(data, first, end, worker);
  profiler_leave(call->profiler, worker);
}

gboolean host_run(gpointer executable, Memory *memory, gdouble *milliseconds, GError **error) {
  HostExecutable *host = executable;
  guint n_kernels = host->program->kernels->len;
  for (guint i = 0; i < n_kernels; i++) {
    Grid grid;
    if (!launch_grid(&host->kernels[i].launch, host->program, memory, &grid, error))
      return FALSE;
    host->kernels[i].count = grid.global[0];
  }
  g_autofree gpointer *buffers = g_new(gpointer, memory->arrays->len);
  for (guint slot = 0; slot < memory->arrays->len; slot++)
    buffers[slot] = memory_array(memory, slot)->data;
  ThreadTask task = host->profiler != NULL ? call_entry_sampled : call_entry;
  gdouble start = clock_ms(), now = start;
  for (guint i = 0; i < n_kernels; i++) {
    Call call = {host->kernels[i].entry, buffers,        memory->variables,
                 host->scratch->pdata,   host->profiler, i};
    thread_pool_run(host->pool, task, &call, host->kernels[i].count);
    gdouble began = now;
    now = clock_ms();
    if (host->kernel_ms != NULL)
      host->kernel_ms[i] = now - began;
  }
  *milliseconds = now - start;
  return TRUE;
}
