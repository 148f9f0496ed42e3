/* --trace, and the trace that --run or --bisect saves. */
#include "viz/export/export.h"
#include "app/cli/cli.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/debug/dialects.h"
#include "core/trace/verdict.h"

static const ExportFormat formats[N_CONTENTS] = {
    [CONTENT_JSON] = EXPORT_JSON, [CONTENT_TEXT] = EXPORT_TEXT,     [CONTENT_HTML] = EXPORT_HTML,
    [CONTENT_DOT] = EXPORT_DOT,   [CONTENT_SVG] = EXPORT_SVG,       [CONTENT_PNG] = EXPORT_PNG,
    [CONTENT_PDF] = EXPORT_PDF,   [CONTENT_CHROME] = EXPORT_CHROME,
};

/* What is to be exported. */
typedef struct {
  Document *document;
  TracePart part; /* of --kernel */
  gint64 step;    /* that of --step in the document's own trace, or -1 */
} Selection;

/* A file that stands for a trace holds the kernel alone. Text and pictures are read beside the
 * whole trace, and keep its numbers. */
static gboolean is_cut(const Arguments *arguments) {
  Content content = arguments->content;
  return arguments->kernel != NULL && (content == CONTENT_TRACE || content == CONTENT_JSON ||
                                       content == CONTENT_CHROME || content == CONTENT_HTML);
}

static gboolean select_position(const Arguments *arguments, Selection *selection, GError **error) {
  Trace *trace = selection->document->trace;
  guint32 before = selection->document->steps_before;
  selection->step = arguments->step >= 0 ? arguments->step - before : -1;
  selection->part =
      (TracePart){.first_step = before + 1, .end_step = before + trace_n_steps(trace) + 1};
  return (arguments->kernel == NULL || is_cut(arguments) ||
          trace_kernel_part(trace, arguments->kernel, &selection->part, error)) &&
         cli_check_step(arguments, trace, &selection->part, error);
}

/* --step, else the last step of the trace or of --kernel. */
static gboolean choose_picture_step(const Arguments *arguments, const Selection *selection,
                                    guint32 *step, GError **error) {
  const TracePart *part = &selection->part;
  *step = selection->step >= 0 ? (guint32)selection->step : part->end_step - 1;
  return arguments->kernel == NULL || part->end_step > part->first_step ||
         fail(error, ERROR_INPUT, "kernel %u has no step to draw",
              trace_group(selection->document->trace, part->group)->kernel);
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

/* Whether --step has said to open there, and not on the trace's finding. */
static gboolean is_saved_step_chosen(Trace *trace) {
  g_autoptr(GVariantDict) fields = saved_view(trace);
  gboolean is_chosen = FALSE;
  g_variant_dict_lookup(fields, "step-is-chosen", "b", &is_chosen);
  return is_chosen;
}

static void remember_step(Trace *trace, guint32 step, gboolean is_chosen) {
  g_autoptr(GVariantDict) fields = saved_view(trace);
  g_variant_dict_insert(fields, "step", "u", step);
  g_variant_dict_insert(fields, "step-is-chosen", "b", is_chosen);
  g_autoptr(GVariant) updated = g_variant_ref_sink(g_variant_dict_end(fields));
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(updated);
  trace_set_attachment(trace, "view", bytes);
}

gboolean cli_save_trace(const Arguments *arguments, Document *document, gint64 step,
                        GError **error) {
  if (step >= 0)
    remember_step(document->trace, (guint32)step, TRUE);
  return document_save(document, arguments->output != NULL ? arguments->output : "-",
                       !arguments->without_inputs, error);
}

static gboolean write_export(const Arguments *arguments, const Selection *selection,
                             GError **error) {
  Document *document = selection->document;
  if (arguments->content == CONTENT_TRACE)
    return cli_save_trace(arguments, document, selection->step, error);
  Trace *trace = document->trace;
  const char *path = arguments->output != NULL ? arguments->output : "-";
  ExportFormat format = formats[arguments->content];
  guint32 step = selection->step >= 0 ? (guint32)selection->step : saved_step(trace);
  if (format >= EXPORT_DOT && !choose_picture_step(arguments, selection, &step, error))
    return FALSE;
  g_autoptr(Worker) layout = worker_new_for_role("layout");
  const Recipe *recipe = document->recipe;
  ExportOptions options = {
      .format = format,
      .title = recipe != NULL ? recipe->source->name : document->name,
      .step = step,
      .is_step_chosen = selection->step >= 0 || is_saved_step_chosen(trace),
      .kernel = arguments->kernel != NULL ? trace_group(trace, selection->part.group)->kernel
                                          : TRACE_NONE,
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

gboolean cli_save_report(const Arguments *arguments, Document *document, GError **error) {
  Selection selection = {document, .step = -1};
  remember_step(document->trace, trace_wrong_step(document->trace, saved_step(document->trace)),
                FALSE);
  if (arguments->kernel == NULL)
    return write_export(arguments, &selection, error);
  TracePart part;
  if (!trace_kernel_part(document->trace, arguments->kernel, &part, error))
    return FALSE;
  g_autoptr(Trace) cut = trace_cut(document->trace, &part);
  Document of_kernel = {.name = document->name, .trace = cut};
  selection.document = &of_kernel;
  return write_export(arguments, &selection, error);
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
  DocumentSource source = arguments_source(arguments, 0);
  source.kernel = is_cut(arguments) ? arguments->kernel : NULL;
  g_autoptr(Document) document = cli_open(arguments, &source, TRUE, call, error);
  Selection selection = {document};
  if (document == NULL || !usage_check(arguments, cli_kind_of(document), error) ||
      !select_position(arguments, &selection, error) || !write_export(arguments, &selection, error))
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
