/* --trace */
#include "viz/export/export.h"
#include "app/cli/cli.h"
#include "core/base/error.h"
#include "core/base/file.h"

static const ExportFormat formats[N_CONTENTS] = {
    [CONTENT_JSON] = EXPORT_JSON, [CONTENT_TEXT] = EXPORT_TEXT, [CONTENT_HTML] = EXPORT_HTML,
    [CONTENT_DOT] = EXPORT_DOT,   [CONTENT_SVG] = EXPORT_SVG,   [CONTENT_PNG] = EXPORT_PNG,
    [CONTENT_PDF] = EXPORT_PDF,
};

static guint32 kernel_at(const Trace *trace, guint32 step) {
  return step > 0
             ? trace_group(trace, trace_pass(trace, trace_firing(trace, step)->pass)->group)->kernel
             : TRACE_NONE;
}

/* --step, else the last step of the trace or of --kernel. */
static gboolean choose_picture_step(const Arguments *arguments, const Trace *trace, guint32 *step,
                                    GError **error) {
  gboolean is_given = arguments->step >= 0;
  *step = is_given ? (guint32)arguments->step : trace_n_steps(trace);
  if (arguments->kernel < 0)
    return TRUE;
  while (!is_given && *step > 0 && kernel_at(trace, *step) != arguments->kernel)
    --*step;
  if (kernel_at(trace, *step) == arguments->kernel)
    return TRUE;
  return is_given
             ? fail(error, ERROR_INPUT, "step %u is not in kernel %u", *step,
                    (guint)arguments->kernel)
             : fail(error, ERROR_INPUT, "kernel %u has no step to draw", (guint)arguments->kernel);
}

/* Where the trace was left, with its bookmarks and notes. */
static GVariantDict *saved_view(Trace *trace) {
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, "view");
  g_autoptr(GVariant) view = NULL;
  if (bytes != NULL)
    view = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  return g_variant_dict_new(view);
}

static guint32 saved_step(Trace *trace) {
  g_autoptr(GVariantDict) fields = saved_view(trace);
  guint32 step = 0;
  g_variant_dict_lookup(fields, "step", "u", &step);
  return MIN(step, trace_n_steps(trace));
}

static void remember_step(Trace *trace, guint32 step) {
  g_autoptr(GVariantDict) fields = saved_view(trace);
  g_variant_dict_insert(fields, "step", "u", step);
  g_autoptr(GVariant) updated = g_variant_ref_sink(g_variant_dict_end(fields));
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(updated);
  trace_set_attachment(trace, "view", bytes);
}

gboolean cli_save_trace(const Arguments *arguments, Document *document, GError **error) {
  if (arguments->step >= 0)
    remember_step(document->trace, (guint32)arguments->step);
  return document_save(document, arguments->output != NULL ? arguments->output : "-",
                       !arguments->without_inputs, error);
}

static gboolean write_export(const Arguments *arguments, Document *document, GError **error) {
  if (arguments->content == CONTENT_TRACE)
    return cli_save_trace(arguments, document, error);
  Trace *trace = document->trace;
  const char *path = arguments->output != NULL ? arguments->output : "-";
  ExportFormat format = formats[arguments->content];
  guint32 step = arguments->step >= 0 ? (guint32)arguments->step : saved_step(trace);
  if (format >= EXPORT_DOT && !choose_picture_step(arguments, trace, &step, error))
    return FALSE;
  g_autoptr(Worker) layout = worker_new_for_role("layout");
  const Recipe *recipe = document->recipe;
  ExportOptions options = {
      .format = format,
      .title = recipe != NULL ? recipe->source->name : document->name,
      .step = step,
      .kernel = arguments->kernel >= 0 ? (guint32)arguments->kernel : TRACE_NONE,
      .timings = arguments->timings,
      .colour = arguments->output == NULL && console_has_colour(),
      .dark = arguments->dark,
      .focus = arguments->focus,
      .layout = layout,
  };
  g_autofree char *warning = NULL;
  g_autoptr(GBytes) bytes = export_trace(trace, &options, &warning, error);
  console_say(warning);
  return bytes != NULL && file_write(path, bytes, error);
}

/* For --json, when the export itself is something else. */
static gboolean answer(const Arguments *arguments, const Trace *trace, GError **error) {
  g_autofree char *name =
      g_filename_display_name(arguments->output != NULL ? arguments->output : "-");
  g_autoptr(JsonObject) json = json_object_new();
  json_object_set_string_member(json, "output", name);
  json_object_set_int_member(json, "steps", trace_n_steps(trace));
  return console_write_json(NULL, json, error);
}

ExitStatus cli_export(const Arguments *arguments, const Call *call, GError **error) {
  g_autoptr(Document) document = cli_open(arguments, arguments->files[0], TRUE, call, error);
  if (document == NULL || !usage_check(arguments, cli_kind_of(document), error) ||
      !cli_check_position(arguments, document->trace, error) ||
      !write_export(arguments, document, error))
    return EXIT_BAD_INPUT;
  const char *failure = trace_failure(document->trace);
  if (failure == NULL)
    return !destination_is_apart(arguments) || answer(arguments, document->trace, error)
               ? EXIT_DONE
               : EXIT_BAD_INPUT;
  g_autoptr(GError) stopped = NULL;
  fail(&stopped, ERROR_COMPILE, "%s: %s", document->name, failure);
  /* JSON on standard output is the one answer, and holds the failure. */
  gboolean has_answered = arguments->output == NULL || file_outputs_collide(arguments->output, "-");
  return console_fail(stopped, arguments->json && !has_answered);
}
