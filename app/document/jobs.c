#include "app/document/jobs.h"

#include "core/base/error.h"
#include "core/trace/file.h"

typedef struct {
  const Progress *progress;
  GByteArray *trace;
} Listener;

static void on_notice(GVariant *notice, gpointer data) {
  Listener *listener = data;
  if (g_variant_is_of_type(notice, G_VARIANT_TYPE_BYTESTRING)) {
    g_byte_array_append(listener->trace, g_variant_get_data(notice),
                        (guint)g_variant_get_size(notice));
    return;
  }
  gdouble fraction = 0;
  g_autofree char *activity = NULL;
  g_variant_get(notice, JOB_PROGRESS, &fraction, &activity);
  progress_report(listener->progress, fraction, activity);
}

/* Takes `bytes`, which may be NULL. */
static GVariant *bytes_variant(GBytes *bytes) {
  g_autoptr(GBytes) owned = bytes != NULL ? bytes : g_bytes_new(NULL, 0);
  return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, owned, TRUE);
}

static GVariant *new_request(const char *command, const Recipe *recipe, Trace *trace,
                             GVariant *arguments) {
  return g_variant_new(JOB_REQUEST, command,
                       bytes_variant(recipe != NULL ? recipe_encode(recipe) : NULL),
                       bytes_variant(trace != NULL ? trace_file_encode(trace) : NULL),
                       arguments != NULL ? arguments : g_variant_new("a{sv}", NULL));
}

static GVariant *send_request(GVariant *request, const char *activity, gboolean patient,
                              const Call *call, GByteArray *trace, GError **error) {
  guint seconds = call->timeout_seconds != 0 ? call->timeout_seconds
                  : patient                  ? PATIENT_TIMEOUT_SECONDS
                                             : DEFAULT_TIMEOUT_SECONDS;
  Listener listener = {call->progress, trace};
  WorkerCall terms = {activity,          MIN(seconds, G_MAXUINT / 1000) * 1000,
                      call->cancellable, on_notice,
                      &listener,         call->grace_ms};
  return worker_call(call->worker, request, &terms, error);
}

/* Gives the trace's file, or as much of it as came before `loss`. */
static GBytes *receive_trace(const Recipe *recipe, gboolean in_order, const Call *call,
                             GError **loss) {
  GByteArray *stream = g_byte_array_new();
  GVariant *arguments = g_variant_new_parsed("{%s: <%b>}", JOB_IN_ORDER, in_order);
  g_autoptr(GVariant) reply = send_request(new_request(JOB_COMPILE, recipe, NULL, arguments),
                                           "the compiler", FALSE, call, stream, loss);
  return g_byte_array_free_to_bytes(stream);
}

static gboolean is_crash(const GError *loss) {
  return loss != NULL && (loss->code == ERROR_RUN || loss->code == ERROR_MEMORY);
}

Trace *job_compile(const Recipe *recipe, const Call *call, GError **error) {
  g_autoptr(GError) loss = NULL;
  g_autoptr(GBytes) bytes = receive_trace(recipe, FALSE, call, &loss);
  /* A thread that was ahead may have taken down passes that come before its own. */
  if (is_crash(loss)) {
    g_clear_error(&loss);
    g_bytes_unref(bytes);
    bytes = receive_trace(recipe, TRUE, call, &loss);
  }
  g_autofree char *warning = NULL;
  if (loss == NULL)
    return trace_file_decode(recipe->source->name, bytes, &warning, error);
  gboolean died = is_crash(loss) || loss->code == ERROR_TIMEOUT;
  Trace *trace = died ? trace_file_decode(recipe->source->name, bytes, &warning, NULL) : NULL;
  if (trace != NULL)
    trace_set_failure(trace, loss->message);
  else
    g_propagate_error(error, g_steal_pointer(&loss));
  return trace;
}

gboolean job_prepare(const Recipe *recipe, const Call *call, GError **error) {
  g_autoptr(GVariant) reply = send_request(new_request(JOB_PREPARE, recipe, NULL, NULL),
                                           "the compiler", FALSE, call, NULL, error);
  return reply != NULL;
}

Report *job_ask(const char *name, RecordType *type, gboolean patient, const Recipe *recipe,
                Trace *trace, GVariant *arguments, const Call *call, GError **error) {
  g_autofree char *activity = g_strconcat("the ", name, NULL);
  g_autoptr(GVariant) reply = send_request(new_request(name, recipe, trace, arguments), activity,
                                           patient, call, NULL, error);
  return reply != NULL ? report_from_variant(type, reply, error) : NULL;
}
