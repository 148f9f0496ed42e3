/* loops: a graph as a loop nest.
 *
 * Arguments: step (u), for the graph just after it; kernel (u), for that kernel alone. Without a
 * step, each kernel as it ends up, or else the trace's last graph. */
#include "core/dialect/loops.h"
#include "app/commands/command.h"
#include "app/commands/results/kernel.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/trace/replay.h"

static void append_nest(GString *out, const Schedules *schedules, guint32 pass, TraceId root) {
  g_autoptr(LoopNest) nest = loop_nest_new(schedules, pass, root);
  g_autofree char *text = loop_nest_text(nest);
  g_string_append(out, text);
}

static void append_kernels(GString *out, const Schedules *schedules, guint32 only) {
  Trace *trace = schedules->trace;
  g_autoptr(ChainList) list = schedules->dialect->find_chains(trace);
  for (guint i = 0; i < list->chains->len; i++) {
    const Chain *chain = list->chains->pdata[i];
    if (chain->kind != CHAIN_KERNEL || chain->is_part || chain->passes->len == 0)
      continue;
    const TracePass *last = trace_pass(trace, chain_pass(chain, chain->passes->len - 1));
    const TraceGroup *group = trace_group(trace, last->group);
    if (group->kernel == TRACE_NONE || (only != TRACE_NONE && last->group != only))
      continue;
    g_string_append_printf(out, "%s# kernel %u, %s\n", out->len > 0 ? "\n" : "", group->kernel,
                           group->name);
    append_nest(out, schedules, chain_pass(chain, 0), last->output);
  }
}

gboolean command_loops(const Request *request, Report *report, GError **error) {
  Trace *trace = request->trace;
  TracePart part;
  guint32 step = TRACE_NONE;
  if (!request_part(request, &part, error))
    return FALSE;
  g_variant_dict_lookup(request->arguments, "step", "u", &step);
  gboolean starts_kernel = part.group != TRACE_NONE && (step == 0 || step + 1 == part.first_step);
  if (step != TRACE_NONE && step > trace_n_steps(trace))
    return fail(error, ERROR_INPUT, "there is no step %u; the last is %u", step,
                trace_n_steps(trace));
  if (step != TRACE_NONE && part.group != TRACE_NONE && !starts_kernel &&
      (step < part.first_step || step >= part.end_step))
    return fail(error, ERROR_INPUT, "step %u is not in kernel %u; --step 0 is its first graph",
                step, trace_group(trace, part.group)->kernel);
  g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
  if (step == TRACE_NONE)
    append_kernels(report->text, schedules, part.group);
  step = MIN(step, part.end_step - 1);
  if (starts_kernel && part.first_pass < part.end_pass)
    append_nest(report->text, schedules, part.first_pass,
                trace_pass(trace, part.first_pass)->input);
  else if (report->text->len == 0 && !starts_kernel)
    append_nest(report->text, schedules, replay_pass_of_step(trace, step),
                replay_step(trace, step));
  REPORT_SET(report, UopsResult, report->text->str);
  return TRUE;
}
