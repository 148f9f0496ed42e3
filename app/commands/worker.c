/* The compile worker: everything that rules, LLVM, Z3 or generated code could bring down. */
#include <malloc.h>

#include "app/commands/command.h"
#include "backends/llvm/llvm.h"
#include "backends/registry.h"
#include "core/compiler/pipeline/compile.h"
#include "core/trace/file.h"

enum { PROGRESS_INTERVAL_US = 50000 };

/* What a worker keeps between requests, so that an edit costs only what it changed. */
enum {
  MAX_KERNEL_BYTES = 64 << 20,
  MAX_ARRAYS_BYTES = 512 << 20,
  MAX_KEPT_NODES = 1 << 20,
  MAX_SPARE_BYTES = 256 << 20,
  MAX_HEAP_BLOCK_BYTES = 32 << 20
};

static struct {
  Cache *kernels;           /* their lowerings, their text and their machine code */
  Cache *arrays;            /* seeded inputs */
  Compilation *compilation; /* the last that was traced, which a run usually follows; or NULL */
  GBytes *recipe;           /* of that, as it was resolved */
} kept;

typedef struct {
  WorkerChannel *channel;
  TraceWriter *writer;
  gint64 last_progress;
} Job;

/* Faulting it in again would be a fifth of the next edit's time. */
static void keep_freed_memory(void) {
  mallopt(M_TRIM_THRESHOLD, MAX_SPARE_BYTES);
  mallopt(M_MMAP_THRESHOLD, MAX_HEAP_BLOCK_BYTES);
}

static void send_progress(gpointer data, gdouble fraction, const char *activity) {
  Job *job = data;
  gint64 now = g_get_monotonic_time();
  if (now - job->last_progress < PROGRESS_INTERVAL_US)
    return;
  job->last_progress = now;
  g_autofree char *text = g_utf8_make_valid(activity != NULL ? activity : "", -1);
  worker_notify(job->channel, g_variant_new(JOB_PROGRESS, fraction, text));
}

/* Takes `piece`. */
static void send_piece(Job *job, GBytes *piece) {
  worker_notify(job->channel, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, piece, TRUE));
  g_bytes_unref(piece);
}

static void send_trace(Trace *trace, gpointer data) {
  Job *job = data;
  if (job->writer == NULL)
    job->writer = trace_writer_new(trace);
  send_piece(job, trace_writer_flush(job->writer));
}

/* Of each kernel; empty if it cannot be written. */
static GPtrArray *render_kernels(const Program *program) {
  if (language_find("llvm", NULL)->suits(program->target))
    return llvm_render_each(program, kept.kernels);
  GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (guint number = 0; number < program->kernels->len; number++) {
    g_autoptr(Listing) listing =
        language_render(language_find("linear", NULL), program, number, NULL);
    g_ptr_array_add(texts, listing != NULL ? g_bytes_new(listing->text->str, listing->text->len)
                                           : g_bytes_new(NULL, 0));
  }
  return texts;
}

/* So that a saved trace shows its code even to a release that would generate other code. */
static void attach_code(const Compilation *compilation) {
  g_autoptr(GPtrArray) texts = render_kernels(compilation->program);
  for (guint number = 0; number < texts->len; number++) {
    g_autofree char *key = g_strdup_printf("code/%u", number);
    if (g_bytes_get_size(texts->pdata[number]) > 0)
      trace_set_attachment(compilation->trace, key, texts->pdata[number]);
  }
}

static GVariant *serve_compile(Job *job, const Recipe *recipe, GVariant *arguments,
                               GError **error) {
  keep_freed_memory();
  g_clear_pointer(&kept.compilation, compilation_free);
  g_clear_pointer(&kept.recipe, g_bytes_unref);
  CompileHooks hooks = {
      .keep_trace = TRUE, .on_trace = send_trace, .data = job, .cache = kept.kernels};
  g_variant_lookup(arguments, JOB_IN_ORDER, "b", &hooks.in_order);
  g_autoptr(Compilation) compilation = compile(recipe, &hooks, error);
  if (compilation != NULL) {
    send_trace(compilation->trace, job);
    if (compilation_is_runnable(compilation, NULL))
      attach_code(compilation);
    send_piece(job, trace_writer_close(job->writer));
  }
  g_clear_pointer(&job->writer, trace_writer_free);
  if (compilation == NULL)
    return NULL;
  if (store_size(compilation->program->store) <= MAX_KEPT_NODES) {
    kept.recipe = trace_get_attachment(compilation->trace, "recipe");
    g_clear_pointer(&compilation->trace, trace_unref);
    kept.compilation = g_steal_pointer(&compilation);
  }
  return g_variant_new("()");
}

static gboolean fits_cache(const Program *program) {
  Wide bytes = 0;
  for (guint slot = 0; slot < program->buffers->len; slot++) {
    const BufferInfo *buffer = program_buffer(program, slot);
    bytes += (Wide)buffer_count(buffer) * scalar_size(buffer->type);
  }
  return bytes <= MAX_ARRAYS_BYTES;
}

/* Whatever is wrong is left for the run to say. */
static GVariant *serve_prepare(const Recipe *recipe) {
  g_autoptr(Compilation) compilation =
      compile(recipe, &(CompileHooks){.cache = kept.kernels}, NULL);
  if (compilation == NULL || !compilation_is_runnable(compilation, NULL) ||
      backend_for(recipe, compilation->program->target, NULL) != &llvm_backend)
    return g_variant_new("()");
  BuildOptions options = {1, !recipe_has_foreign_rules(recipe), .cache = kept.kernels};
  gpointer executable = llvm_backend.build(compilation->program, &options, NULL);
  g_clear_pointer(&executable, llvm_backend.free);
  if (fits_cache(compilation->program))
    memory_free(memory_new_shared(compilation->program, recipe, kept.arrays, NULL));
  return g_variant_new("()");
}

static GVariant *serve_command(Job *job, const char *name, Request request, GBytes *encoded,
                               GVariant *arguments, GError **error) {
  g_autofree char *warning = NULL;
  g_autoptr(Trace) trace = NULL;
  if (g_bytes_get_size(encoded) > 0 &&
      (trace = trace_file_decode("trace", encoded, &warning, error)) == NULL)
    return NULL;
  g_autoptr(GVariantDict) dictionary = g_variant_dict_new(arguments);
  const Command *command = command_find(name);
  g_autoptr(Report) report = report_new(command->result);
  request.trace = trace;
  request.arguments = dictionary;
  request.progress = &(Progress){send_progress, job};
  return command->function(&request, report, error) ? report_to_variant(report) : NULL;
}

GVariant *compile_worker_handle(GVariant *request, WorkerChannel *channel, GError **error) {
  g_autofree char *name = NULL;
  g_autoptr(GVariant) recipe_field = NULL;
  g_autoptr(GVariant) trace_field = NULL;
  g_autoptr(GVariant) arguments = NULL;
  g_variant_get(request, JOB_REQUEST, &name, &recipe_field, &trace_field, &arguments);
  g_autoptr(GBytes) recipe_bytes = g_variant_get_data_as_bytes(recipe_field);
  g_autoptr(GBytes) trace_bytes = g_variant_get_data_as_bytes(trace_field);
  g_autoptr(Recipe) recipe = NULL;
  if (g_bytes_get_size(recipe_bytes) > 0 && (recipe = recipe_decode(recipe_bytes, error)) == NULL)
    return NULL;
  Job job = {channel, NULL, g_get_monotonic_time()};
  if (kept.kernels == NULL) {
    kept.kernels = cache_new();
    kept.arrays = cache_new();
  }
  gboolean is_traced = kept.recipe != NULL && g_bytes_equal(kept.recipe, recipe_bytes);
  Request asked = {recipe, .kernels = kept.kernels, .arrays = kept.arrays,
                   .compilation = is_traced ? kept.compilation : NULL};
  GVariant *reply = g_str_equal(name, JOB_COMPILE) ? serve_compile(&job, recipe, arguments, error)
                    : g_str_equal(name, JOB_PREPARE)
                        ? serve_prepare(recipe)
                        : serve_command(&job, name, asked, trace_bytes, arguments, error);
  cache_trim(kept.kernels, MAX_KERNEL_BYTES);
  cache_trim(kept.arrays, MAX_ARRAYS_BYTES);
  return reply;
}
