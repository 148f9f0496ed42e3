#include "backends/runtime/host.h"

#include <stdlib.h>

#include "backends/runtime/clock.h"
#include "backends/runtime/thread_pool.h"
#include "core/base/error.h"

typedef struct {
  HostEntry entry;
  Launch launch;
  GArray *slots, *variables; /* or NULL */
  /* These are of the current run. */
  gint64 count; /* of its thread axis */
  gpointer *own_buffers;
  gint64 *own_variables;
} Loaded;

typedef struct {
  const Program *program;
  HostLibrary library;
  Loaded *kernels;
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

static gboolean load_kernel(Loaded *loaded, const HostKernel *kernel, HostLibrary library,
                            GError **error) {
  g_autofree char *symbol = g_strconcat(HOST_ENTRY_PREFIX, kernel->name, NULL);
  *loaded = (Loaded){library.find(library.handle, symbol, error), kernel->launch};
  if (kernel->slots != NULL) {
    loaded->slots = g_array_ref(kernel->slots);
    loaded->variables = g_array_ref(kernel->variables);
    loaded->own_buffers = g_new(gpointer, kernel->slots->len);
    loaded->own_variables = g_new(gint64, kernel->variables->len);
  }
  return loaded->entry != NULL;
}

static gboolean load(HostExecutable *host, const HostKernel *kernels, const BuildOptions *options,
                     GError **error) {
  host->kernel_ms = options->kernel_ms;
  gsize scratch_bytes = 0;
  gboolean has_threads = FALSE;
  for (guint i = 0; i < host->program->kernels->len; i++) {
    if (!load_kernel(&host->kernels[i], &kernels[i], host->library, error))
      return FALSE;
    scratch_bytes = MAX(scratch_bytes, kernels[i].scratch_bytes);
    has_threads |= kernels[i].launch.global[0] != NULL;
  }
  guint threads = has_threads ? thread_count(options->threads) : 1;
  host->pool = thread_pool_new(threads);
  return add_scratch(host, threads, scratch_bytes, error);
}

gpointer host_executable_of(const Program *program, const HostKernel *kernels, HostLibrary library,
                            const BuildOptions *options, GError **error) {
  HostExecutable *host = g_new(HostExecutable, 1);
  *host = (HostExecutable){program, library, g_new0(Loaded, program->kernels->len),
                           .scratch = g_ptr_array_new_with_free_func(free)};
  if (!load(host, kernels, options, error))
    g_clear_pointer(&host, host_free);
  return host;
}

gpointer host_executable_new(const Program *program, const GPtrArray *codes, HostLibrary library,
                             const BuildOptions *options, GError **error) {
  g_autofree HostKernel *kernels = g_new(HostKernel, codes->len);
  for (guint i = 0; i < codes->len; i++) {
    const Code *code = g_ptr_array_index(codes, i);
    kernels[i] = (HostKernel){code->name, code->launch, code->scratch_bytes};
  }
  return host_executable_of(program, kernels, library, options, error);
}

void host_free(gpointer executable) {
  HostExecutable *host = executable;
  thread_pool_free(host->pool);
  host->library.unload(host->library.handle);
  g_ptr_array_unref(host->scratch);
  for (guint i = 0; i < host->program->kernels->len; i++) {
    g_clear_pointer(&host->kernels[i].slots, g_array_unref);
    g_clear_pointer(&host->kernels[i].variables, g_array_unref);
    g_free(host->kernels[i].own_buffers);
    g_free(host->kernels[i].own_variables);
  }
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

static void fill_own_tables(Loaded *kernel, const Memory *memory) {
  for (guint i = 0; i < kernel->slots->len; i++)
    kernel->own_buffers[i] = memory_array(memory, g_array_index(kernel->slots, guint, i))->data;
  for (guint i = 0; i < kernel->variables->len; i++)
    kernel->own_variables[i] = memory->variables[g_array_index(kernel->variables, guint, i)];
}

gboolean host_run(gpointer executable, Memory *memory, gdouble *milliseconds, GError **error) {
  HostExecutable *host = executable;
  guint n_kernels = host->program->kernels->len;
  for (guint i = 0; i < n_kernels; i++) {
    Grid grid;
    if (!launch_grid(&host->kernels[i].launch, host->program, memory, &grid, error))
      return FALSE;
    host->kernels[i].count = grid.global[0];
    if (host->kernels[i].slots != NULL)
      fill_own_tables(&host->kernels[i], memory);
  }
  g_autofree gpointer *buffers = g_new(gpointer, memory->arrays->len);
  for (guint slot = 0; slot < memory->arrays->len; slot++)
    buffers[slot] = memory_array(memory, slot)->data;
  ThreadTask task = host->profiler != NULL ? call_entry_sampled : call_entry;
  gdouble start = clock_ms(), now = start;
  for (guint i = 0; i < n_kernels; i++) {
    const Loaded *kernel = &host->kernels[i];
    Call call = {kernel->entry,
                 kernel->slots != NULL ? kernel->own_buffers : buffers,
                 kernel->slots != NULL ? kernel->own_variables : memory->variables,
                 host->scratch->pdata,
                 host->profiler,
                 i};
    thread_pool_run(host->pool, task, &call, kernel->count);
    gdouble began = now;
    now = clock_ms();
    if (host->kernel_ms != NULL)
      host->kernel_ms[i] = now - began;
  }
  *milliseconds = now - start;
  return TRUE;
}
