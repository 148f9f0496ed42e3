/* --trace */
#include "viz/export.h"
#include "app/cli/cli.h"
#include "core/base/error.h"
#include "core/base/file.h"

/* A saved trace is the document's own format, not an export. */
enum { FORMAT_UOPTRACE = -1 };

static const struct {
  const char *name;
  gint format;
} formats[] = {
    {"uoptrace", FORMAT_UOPTRACE}, {"json", EXPORT_JSON}, {"txt", EXPORT_TEXT},
    {"html", EXPORT_HTML},         {"dot", EXPORT_DOT},   {"svg", EXPORT_SVG},
    {"png", EXPORT_PNG},           {"pdf", EXPORT_PDF},
};

static const char *format_name(const Arguments *arguments) {
  const char *output = arguments->output;
  if (arguments->format != NULL)
    return arguments->format;
  if (output == NULL || g_str_equal(output, "-") || g_str_has_prefix(output, "/dev/"))
    return arguments->json ? "json" : "txt";
  const char *dot = strrchr(output, '.');
  return dot != NULL && strchr(dot, '/') == NULL ? dot + 1 : arguments->json ? "json" : "";
}

static gboolean choose_format(const Arguments *arguments, gint *format, GError **error) {
  const char *name = format_name(arguments);
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    *format = formats[i].format;
    if (g_ascii_strcasecmp(name, formats[i].name) == 0)
      return TRUE;
  }
  return fail(error, ERROR_INPUT,
              "'%.200s' names no format; use uoptrace, json, txt, html, dot, svg, png or pdf as "
              "the extension or with --format",
              arguments->format != NULL ? arguments->format : arguments->output);
}

/* --step, else the last step of the trace or of --kernel. */
static guint32 chosen_step(const Arguments *arguments, const Trace *trace) {
  if (arguments->step >= 0)
    return (guint32)arguments->step;
  for (guint32 step = trace_n_steps(trace); arguments->kernel >= 0 && step > 0; step--) {
    const TracePass *pass = trace_pass(trace, trace_firing(trace, step)->pass);
    if (trace_group(trace, pass->group)->kernel == arguments->kernel)
      return step;
  }
  return trace_n_steps(trace);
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

static gboolean write_export(const Arguments *arguments, Document *document, gint format,
                             GError **error) {
  Trace *trace = document_trace(document);
  const char *path = arguments->output != NULL ? arguments->output : "-";
  if (arguments->step >= 0)
    remember_step(trace, (guint32)arguments->step);
  if (format == FORMAT_UOPTRACE)
    return document_save(document, path, !arguments->without_inputs, error);
  g_autoptr(Worker) layout = worker_new_for_role("layout");
  const Recipe *recipe = document_recipe(document);
  ExportOptions options = {
      .format = (ExportFormat)format,
      .title = recipe != NULL ? recipe->source->name : document_name(document),
      .step = format == EXPORT_HTML ? saved_step(trace) : chosen_step(arguments, trace),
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

ExitStatus cli_export(const Arguments *arguments, const Call *call, GError **error) {
  gint format = 0;
  if (!choose_format(arguments, &format, error))
    return EXIT_BAD_INPUT;
  g_autoptr(Document) document = cli_open(arguments, arguments->files[0], TRUE, call, error);
  if (document == NULL || !cli_check_position(arguments, document_trace(document), error) ||
      !write_export(arguments, document, format, error))
    return EXIT_BAD_INPUT;
  const char *failure = trace_failure(document_trace(document));
  if (failure == NULL)
    return EXIT_DONE;
  fail(error, ERROR_COMPILE, "%s: %s", document_name(document), failure);
  return EXIT_FAILED;
}
