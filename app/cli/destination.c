#include "app/cli/destination.h"

#include "app/cli/usage.h"
#include "core/base/error.h"
#include "core/base/file.h"

static const char *output_path(const Arguments *arguments) {
  return arguments->output != NULL ? arguments->output : "-";
}

/* Without a file for it, the kernel is part of the report. */
static gboolean writes_reduced_kernel(const Arguments *arguments) {
  return arguments->action == ACTION_REDUCE && !g_str_equal(output_path(arguments), "-");
}

static gboolean is_export(Content content) {
  return content == CONTENT_TRACE || (content >= CONTENT_PNG && content <= CONTENT_SVG);
}

static Content export_content(const Arguments *arguments) {
  const char *path = output_path(arguments);
  if (arguments->format != NULL)
    return content_of_word(arguments->format);
  if (content_of_name(path) != CONTENT_UNKNOWN)
    return content_of_name(path);
  if (arguments->json)
    return CONTENT_JSON;
  return g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/") ? CONTENT_TEXT : CONTENT_UNKNOWN;
}

static Content report_content(const Arguments *arguments) {
  Content named = content_of_name(output_path(arguments));
  if (arguments->action == ACTION_RUN && named == CONTENT_TRACE)
    return CONTENT_TRACE;
  if (arguments->action == ACTION_BISECT && (named == CONTENT_TRACE || named == CONTENT_HTML))
    return named;
  if (writes_reduced_kernel(arguments))
    return CONTENT_KERNEL;
  if (arguments->json || named == CONTENT_JSON)
    return CONTENT_JSON;
  if (arguments->action == ACTION_SIMPLIFY)
    return CONTENT_KERNEL;
  /* Only the trace knows which language its code is in. */
  if (arguments->action == ACTION_EMIT && g_str_equal(arguments->subject, "source"))
    return named >= CONTENT_C ? named : CONTENT_TEXT;
  Content code =
      arguments->action == ACTION_EMIT ? content_of_word(arguments->subject) : CONTENT_TEXT;
  return code >= CONTENT_KERNEL ? code : CONTENT_TEXT;
}

gboolean destination_choose_content(Arguments *arguments, GError **error) {
  gboolean exports = arguments->action == ACTION_TRACE;
  arguments->content = exports ? export_content(arguments) : report_content(arguments);
  return !exports || is_export(arguments->content) ||
         fail(
             error, ERROR_INPUT,
             "'%.200s' names no format; use uoptrace, json, txt, html, chrome, dot, svg, png or pdf as "
             "the extension or with --format",
             arguments->format != NULL ? arguments->format : arguments->output);
}

gboolean destination_is_apart(const Arguments *arguments) {
  if (arguments->action == ACTION_TRACE)
    return arguments->json && arguments->content != CONTENT_JSON;
  return arguments->content == CONTENT_TRACE || arguments->content == CONTENT_HTML ||
         writes_reduced_kernel(arguments);
}

static gboolean check_distinct(const char *a, const char *b, GError **error) {
  if (!file_outputs_collide(a, b))
    return TRUE;
  const char *named = g_str_equal(a, "-") ? b : a;
  g_autofree char *name = g_filename_display_name(g_str_equal(named, "-") ? "<stdout>" : named);
  return fail(error, ERROR_INPUT, "%s: two outputs would be written here; give each its own file",
              name);
}

static gboolean check_collisions(const Arguments *arguments, GError **error) {
  const char *path = output_path(arguments);
  gboolean apart = destination_is_apart(arguments);
  if (apart && !check_distinct(path, "-", error))
    return FALSE;
  return arguments->save == NULL || (check_distinct(arguments->save, path, error) &&
                                     (!apart || check_distinct(arguments->save, "-", error)));
}

/* Among the formats of --trace, txt is one of its own. */
static gboolean check_export_name(const Arguments *arguments, GError **error) {
  return arguments->action != ACTION_TRACE || arguments->content == CONTENT_TEXT ||
         content_of_name(output_path(arguments)) != CONTENT_TEXT ||
         fail(error, ERROR_INPUT, "%s: the name says plain text, but --format says %s",
              arguments->output, arguments->format);
}

gboolean destination_check(Arguments *arguments, GError **error) {
  if (arguments->action == ACTION_WINDOW)
    return TRUE;
  const char *path = output_path(arguments);
  const char *save = arguments->save;
  arguments->resaves = arguments->content == CONTENT_TRACE && !g_str_equal(path, "-") &&
                       !usage_alters_trace(arguments) && file_overwrites(path, arguments->files[0]);
  return check_collisions(arguments, error) &&
         (arguments->resaves || output_check_inputs(path, arguments->inputs, error)) &&
         (!destination_is_apart(arguments) || output_check_inputs("-", arguments->inputs, error)) &&
         (save == NULL || (output_check_inputs(save, arguments->inputs, error) &&
                           output_check_name(save, CONTENT_ARRAY, error))) &&
         output_check_name(path, arguments->content, error) && check_export_name(arguments, error);
}

static gboolean holds_run(const Document *document) {
  g_autoptr(GBytes) run = trace_get_attachment(document->trace, "run");
  return run != NULL;
}

gboolean destination_check_resave(const Arguments *arguments, const Document *document,
                                  GError **error) {
  return !arguments->resaves ||
         (document->is_saved_trace && document->warning == NULL &&
          (arguments->action != ACTION_RUN || !holds_run(document))) ||
         output_check_inputs(arguments->output, arguments->inputs, error);
}
