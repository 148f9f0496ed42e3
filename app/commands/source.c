/* source: the code that a trace holds for its kernels, as its compiler generated it.
 *
 * Arguments: kernel (u), for that one alone. */
#include "app/commands/command.h"
#include "app/commands/results/emit.h"
#include "core/base/error.h"

static void add_kernel(Report *report, Trace *trace, const TraceGroup *group) {
  EmitResult *result = report->result;
  g_autofree char *key = g_strdup_printf("code/%u", group->kernel);
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, key);
  g_autofree char *code = bytes_to_text(bytes);
  if (code == NULL) {
    g_string_append_printf(report->warnings, "the trace holds no code for kernel %u (%s)\n",
                           group->kernel, group->name);
    return;
  }
  g_string_append_printf(report->text, "%s%s%s", result->kernels.len > 0 ? "\n" : "", code,
                         g_str_has_suffix(code, "\n") ? "" : "\n");
  REPORT_ADD(report, result->kernels, EmittedKernel, group->kernel, group->name, code);
}

gboolean command_source(const Request *request, Report *report, GError **error) {
  Trace *trace = request->trace;
  TracePart part;
  if (!request_part(request, &part, error))
    return FALSE;
  const EmitResult *result = REPORT_SET(report, EmitResult, 0);
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    if (trace_group(trace, i)->kernel != TRACE_NONE &&
        (part.group == TRACE_NONE || part.group == i))
      add_kernel(report, trace, trace_group(trace, i));
  if (result->kernels.len > 0)
    return TRUE;
  return fail(error, ERROR_INPUT, "the trace holds no code for %s",
              part.group != TRACE_NONE ? "that kernel" : "any kernel");
}
