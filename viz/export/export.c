#include "core/base/error.h"
#include "viz/export/formats.h"
#include "viz/scene/escape.h"

enum { MAX_CAPTION_CHARACTERS = 200 };

gboolean export_includes(const ExportOptions *options, const TraceGroup *group) {
  return options->kernel == TRACE_NONE || group->kernel == options->kernel;
}

char *export_caption(const Trace *trace, const ExportOptions *options) {
  g_autoptr(GString) raw = g_string_new(options->title);
  g_string_append_printf(raw, "%sstep %u/%u · ", raw->len > 0 ? " · " : "", options->step,
                         trace_n_steps(trace));
  if (options->step == 0) {
    g_string_append(raw, "the input");
  } else {
    const TraceFiring *firing = trace_firing(trace, options->step);
    g_string_append_printf(raw, "%s · %s", trace_pass(trace, firing->pass)->name,
                           trace_rule(trace, firing->rule)->name);
  }
  GString *caption = g_string_new(NULL);
  append_printable(caption, raw->str);
  if (g_utf8_strlen(caption->str, -1) > MAX_CAPTION_CHARACTERS) {
    const char *end = g_utf8_offset_to_pointer(caption->str, MAX_CAPTION_CHARACTERS);
    g_string_append(g_string_truncate(caption, (gsize)(end - caption->str)), "…");
  }
  return g_string_free(caption, FALSE);
}

static gboolean write_format(GString *out, Trace *trace, const ExportOptions *options,
                             char **warning, GError **error) {
  if (options->format >= EXPORT_DOT && trace_n_passes(trace) == 0)
    return fail(error, ERROR_INPUT, "the trace holds no graph to draw");
  switch (options->format) {
  case EXPORT_JSON:
    export_json(out, trace, options);
    return TRUE;
  case EXPORT_TEXT:
    export_text(out, trace, options);
    return TRUE;
  case EXPORT_HTML:
    export_html(out, trace, options);
    return TRUE;
  case EXPORT_CHROME:
    export_chrome(out, trace);
    return TRUE;
  case EXPORT_DOT:
    export_dot(out, trace, options);
    return TRUE;
  default:
    return export_picture(out, trace, options, warning, error);
  }
}

GBytes *export_trace(Trace *trace, const ExportOptions *options, char **warning, GError **error) {
  /* A file's name may be any bytes. */
  g_autofree char *title = g_utf8_make_valid(options->title != NULL ? options->title : "", -1);
  ExportOptions settled = *options;
  settled.title = title;
  settled.step = MIN(options->step, trace_n_steps(trace));
  g_autoptr(GString) out = g_string_new(NULL);
  if (!write_format(out, trace, &settled, warning, error))
    return NULL;
  return g_string_free_to_bytes(g_steal_pointer(&out));
}
