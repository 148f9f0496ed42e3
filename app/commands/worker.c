/* The compile worker: everything that rules, LLVM, Z3 or generated code could bring down. */
#include "app/commands/command.h"
#include "backends/registry.h"
#include "core/compiler/pipeline/compile.h"
#include "core/trace/file.h"

enum { PROGRESS_INTERVAL_US = 50000 };

typedef struct {
  WorkerChannel *channel;
  TraceWriter *writer;
  gint64 last_progress;
} Job;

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

/* So that a saved trace shows its code even to a release that would generate other code. */
static void attach_code(const Compilation *compilation) {
  const Program *program = compilation->program;
  const Language *language = language_find("llvm", NULL);
  if (!language->suits(program->target))
    language = language_find("linear", NULL);
  for (guint number = 0; number < program->kernels->len; number++) {
    g_autoptr(Listing) listing = language_render(language, program, number, NULL);
    if (listing == NULL)
      continue;
    g_autofree char *key = g_strdup_printf("code/%u", number);
    g_autoptr(GBytes) code = g_bytes_new(listing->text->str, listing->text->len);
    trace_set_attachment(compilation->trace, key, code);
  }
}

static GVariant *serve_compile(Job *job, const Recipe *recipe, GError **error) {
  CompileHooks hooks = {.keep_trace = TRUE, .on_trace = send_trace, .data = job};
  g_autoptr(Compilation) compilation = compile(recipe, &hooks, error);
  if (compilation != NULL) {
    send_trace(compilation->trace, job);
    if (compilation_is_runnable(compilation, NULL))
      attach_code(compilation);
    send_piece(job, trace_writer_close(job->writer));
  }
  g_clear_pointer(&job->writer, trace_writer_free);
  return compilation != NULL ? g_variant_new("()") : NULL;
}

static GVariant *serve_command(Job *job, const char *name, const Recipe *recipe, GBytes *encoded,
                               GVariant *arguments, GError **error) {
  g_autofree char *warning = NULL;
  g_autoptr(Trace) trace = NULL;
  if (g_bytes_get_size(encoded) > 0 &&
      (trace = trace_file_decode("trace", encoded, &warning, error)) == NULL)
    return NULL;
  g_autoptr(GVariantDict) dictionary = g_variant_dict_new(arguments);
  const Command *command = command_find(name);
  g_autoptr(Report) report = report_new(command->result);
  Request request = {recipe, trace, dictionary, &(Progress){send_progress, job}};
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
  if (g_str_equal(name, JOB_COMPILE))
    return serve_compile(&job, recipe, error);
  return serve_command(&job, name, recipe, trace_bytes, arguments, error);
}
